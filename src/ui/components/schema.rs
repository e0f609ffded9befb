//! The OpenAPI view: the schemas of one group version as a tree, with inert fields marked.

use yew::prelude::*;

use super::raw::raw_document;
use super::widgets::{
    Choice, RemedyButton, Select, callout, checkbox, command_line, empty_state, search_box, symbol, toggle,
    use_copy,
};
use super::{Dispatch, edit, history, use_dispatch};
use crate::scenario::link::Field;
use crate::scenario::question::RawQuery;
use crate::scenario::report::{SchemaPanel, SchemaRow};
use crate::ui::bindings;
use crate::ui::model::verdict::Tone;
use crate::ui::model::{Action, SchemaOptions, State};

pub fn schema_view(state: &State, dispatch: &Dispatch) -> Html {
    let Some(panel) = &state.results.schema else { return Html::default() };
    let options = &state.schema;
    let set = dispatch.with(Action::SetSchemaOptions);
    let set_raw = edit(&set, options, |options, raw| options.raw = raw);
    let document = RawQuery { path: panel.path.clone(), aggregated: false, with_marks: true };
    let toggled = options.raw.is_none().then_some(document);
    let asked_for = options.query.api_version.as_ref().filter(|asked| !panel.api_versions.contains(asked));
    html! {
        <>
            <div class="bar">
                if let Some(raw) = &options.raw {
                    {checkbox("With x-kubecompat-inert marks", raw.with_marks,
                        edit(&set_raw.reform(Some), raw, |raw, on| raw.with_marks = on), false)}
                } else {
                    {tree_controls(panel, options, &set)}
                }
                {toggle("Raw JSON", options.raw.is_some(), set_raw.reform(move |_| toggled.clone()))}
            </div>
            if let Some(raw) = &options.raw {
                {raw_document(raw, state.results.raw.as_ref())}
            } else {
                <div class="callouts">
                    if let Some(asked) = asked_for {
                        {callout(Tone::Neutral, &format!("This server does not serve {asked}. Discovery says why."))}
                    }
                    if let Some(reason) = &panel.not_published {
                        {callout(Tone::Neutral, reason)}
                    }
                </div>
                {tree(state, panel)}
                if panel.not_published.is_none() {
                    {command_line(&format!("kubectl get --raw {}", panel.path))}
                }
            }
        </>
    }
}

fn tree_controls(panel: &SchemaPanel, options: &SchemaOptions, set: &Callback<SchemaOptions>) -> Html {
    let choices: Vec<_> = panel.api_versions.iter().map(Choice::plain).collect();
    // An open row shows all its fields, which would bury what a new filter finds.
    let mut options = options.clone();
    options.query.expanded.clear();
    options.target = None;
    let options = &options;
    html! {
        <>
            <Select id="api-version" label="API" {choices} value={panel.api_version.clone()}
                onchange={edit(set, options, |options, version| options.query.api_version = Some(version))} />
            {search_box("Search fields", &options.query.search, edit(set, options, |options, search| options.query.search = search))}
            {checkbox("Inert only", options.query.inert_only, edit(set, options, |options, on| options.query.inert_only = on), false)}
        </>
    }
}

fn tree(state: &State, panel: &SchemaPanel) -> Html {
    let query = &state.schema.query;
    if panel.rows.is_empty() {
        let inert = if query.inert_only { "inert " } else { "" };
        let matching = if query.search.is_empty() { "" } else { " that matches" };
        return empty_state(&format!("{} has no {inert}field{matching}.", panel.api_version));
    }
    let field = |row: &SchemaRow| {
        let link = state.link_to(Field { api_version: panel.api_version.clone(), path: row.path.clone() });
        let is_target = state.schema.target.as_ref() == Some(&row.path);
        html! { <FieldRow key={row.path.clone()} row={row.clone()} fragment={link.to_fragment()} {is_target} /> }
    };
    html! {
        <div class="card">
            <ul class="tree" aria-label="Fields">{for panel.rows.iter().map(field)}</ul>
            if panel.truncated {
                {empty_state("There are more. Narrow the search to see them.")}
            }
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct FieldRowProps {
    row: SchemaRow,
    fragment: AttrValue,
    is_target: bool,
}

#[component]
fn FieldRow(FieldRowProps { row, fragment, is_target }: &FieldRowProps) -> Html {
    let dispatch = use_dispatch();
    let item = use_node_ref();
    use_effect_with((*is_target, row.depth, item.clone()), |(is_target, depth, item)| {
        let Some(item) = item.cast() else { return };
        bindings::set_style(&item, "--depth", &depth.to_string());
        if *is_target {
            bindings::reveal(&item, "center");
        }
    });
    let class = classes!(row.inert.as_ref().map(|_| "inert"), is_target.then_some("target"));
    html! {
        <li ref={item} {class} aria-level={(row.depth + 1).to_string()}
            aria-current={is_target.then_some("location")}>
            <div class="field-line">
                if row.expandable {
                    <button type="button" class="name" aria-expanded={row.expanded.to_string()}
                        onclick={dispatch.on_click(Action::ToggleSchemaRow(row.path.clone()))}>
                        {&row.name}
                    </button>
                } else {
                    <span class="name">{&row.name}</span>
                }
                if row.type_name != row.name {
                    <code class="type">{&row.type_name}</code>
                }
                if row.required {
                    <span class="badge">{"required"}</span>
                }
                if let Some(stage) = &row.stage {
                    <span class="badge accent" title={stage.reason.clone()}>{&stage.name}</span>
                }
                if let Some(inert) = &row.inert {
                    <span class="badge inert">{symbol(Tone::Dropped)}{format!("inert: {}", inert.outcome)}</span>
                }
                if row.unverified && row.inert.is_none() {
                    <span class="badge" title="Whether a gate guards this field could not be measured">{"unverified"}</span>
                }
                if row.inert_below > 0 && !row.expanded {
                    <span class="inert-below">{format!("{} inert inside", row.inert_below)}</span>
                }
                {history::strip(&row.history, *is_target, &dispatch)}
                <FieldLink path={row.path.clone()} {fragment} />
            </div>
            if let Some(description) = &row.description {
                <details class="description">
                    <summary>{&description.text}</summary>
                    if let Some(source) = &description.source {
                        <p>{format!("Description from {source}.")}</p>
                    }
                </details>
            }
            if !row.values.is_empty() {
                <code class="values" title={row.values.join(", ")}>{row.values.join(" | ")}</code>
            }
            if let Some(inert) = &row.inert {
                <div class="detail"><span>{&inert.reason}</span><RemedyButton remedy={inert.remedy.clone()} /></div>
            }
        </li>
    }
}

#[derive(PartialEq, Properties)]
struct FieldLinkProps {
    path: AttrValue,
    fragment: AttrValue,
}

/// A click copies the link. Following it would only lead here again.
#[component]
fn FieldLink(FieldLinkProps { path, fragment }: &FieldLinkProps) -> Html {
    let (copy, outcome) = use_copy(fragment.clone());
    let onclick = copy.reform({
        let fragment = fragment.clone();
        move |event: MouseEvent| {
            event.prevent_default();
            bindings::show_fragment(&fragment).into()
        }
    });
    let label = match *outcome {
        None => "Link",
        Some(true) => "Link copied",
        Some(false) => "Link is in the address bar",
    };
    html! {
        <a class="field-link" href={fragment} aria-label={format!("{label}: {path}")} {onclick}
            onblur={move |_| outcome.set(None)}>
            {label}
        </a>
    }
}
