//! The OpenAPI view: the schemas of one group version as a tree, with inert fields marked.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::link::with_field;
use kubecompat_scenario::question::RawQuery;
use kubecompat_scenario::report::{SchemaPanel, SchemaRow};
use yew::prelude::*;

use super::raw::raw_document;
use super::widgets::{
    Choice, RemedyButton, Select, callout, checkbox, command_line, empty_state, search_box, symbol, toggle,
    use_copy,
};
use super::{Dispatch, edit, history, use_dispatch};
use crate::bindings;
use crate::model::{Action, SchemaOptions, State};

pub fn schema_view(state: &State, dispatch: &Dispatch) -> Html {
    let (options, panel) = (&state.schema, state.results.schema.as_ref());
    let set = dispatch.with(Action::SetSchemaOptions);
    let set_raw = edit(&set, options, |options, raw| options.raw = raw);
    let toggled = panel.filter(|_| options.raw.is_none()).map(|panel| RawQuery::of(panel.path.clone()));
    html! {
        <>
            <div class="bar">
                if let Some(raw) = &options.raw {
                    {checkbox("With x-kubecompat-inert marks", raw.with_marks,
                        edit(&set_raw.reform(Some), raw, |raw, on| raw.with_marks = on), false)}
                } else if let Some(panel) = panel {
                    {tree_controls(panel, options, &set)}
                }
                if options.raw.is_some() || panel.is_some() {
                    {toggle("Raw JSON", options.raw.is_some(), set_raw.reform(move |_| toggled.clone()))}
                }
            </div>
            if let Some(raw) = &options.raw {
                {raw_document(raw, state.results.raw.as_ref())}
            } else if let Some(panel) = panel {
                <div class="callouts">
                    {for panel.missing.iter().map(|why| callout(Outcome::Warned, why))}
                    {for panel.not_published.iter().map(|why| callout(Outcome::NotChecked, why))}
                    {for panel.summary.iter().map(|summary| html! { <h2 class="lead">{summary}</h2> })}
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
    options.query.collapsed.clear();
    options.query.target = None;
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
    // A shared scenario is packed once, and not for each row.
    let view = AttrValue::from(state.link_to_schemas().to_fragment());
    let field = |row: &SchemaRow| {
        let is_target = panel.target.as_ref() == Some(&row.path);
        html! { <FieldRow key={row.path.clone()} row={row.clone()} api_version={panel.api_version.clone()} view={&view} {is_target} /> }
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
    api_version: String,
    /// The fragment that leads to this view.
    view: AttrValue,
    is_target: bool,
}

#[component]
fn FieldRow(FieldRowProps { row, api_version, view, is_target }: &FieldRowProps) -> Html {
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
                        onclick={dispatch.on_click(Action::FoldSchemaRow(row.path.clone(), !row.expanded))}>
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
                    <span class="badge inert">{symbol(Outcome::Dropped)}{format!("inert: {}", inert.outcome)}</span>
                }
                if row.unverified && row.inert.is_none() {
                    <span class="badge" title="Whether a gate guards this field could not be measured">{"unverified"}</span>
                }
                if row.inert_below > 0 && !row.expanded {
                    <span class="inert-below">{format!("{} inert inside", row.inert_below)}</span>
                }
                if row.omitted > 0 {
                    {dispatch.named_button("link more", &format!("{} more", row.omitted), format!("{} more in {}", row.omitted, row.name),
                        Some(Action::FoldSchemaRow(row.path.clone(), true)))}
                }
                {history::strip(&row.history, *is_target, &dispatch)}
                <FieldLink api_version={api_version.clone()} path={row.path.clone()} {view} />
            </div>
            // A row that only leads the way keeps to one line.
            if let Some(description) = row.description.as_ref().filter(|_| row.omitted == 0) {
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
    api_version: String,
    path: String,
    view: AttrValue,
}

/// A click copies the link. Following it would only lead here again.
#[component]
fn FieldLink(FieldLinkProps { api_version, path, view }: &FieldLinkProps) -> Html {
    let dispatch = use_dispatch();
    let fragment = AttrValue::from(with_field(view, api_version, path));
    let (copy, outcome) = use_copy(fragment.clone());
    let onclick = copy.reform({
        let (fragment, point) = (fragment.clone(), Action::PointAtField(api_version.clone(), path.clone()));
        move |event: MouseEvent| {
            event.prevent_default();
            dispatch.send(point.clone());
            (bindings::site_url() + &fragment).into()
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
