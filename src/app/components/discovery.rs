//! The Discovery view: what is served, in the server's order, and why the rest is not.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::look::Only;
use kubecompat_scenario::question::RawQuery;
use kubecompat_scenario::report::{ApiNote, DiscoveryPanel, Mark, ResourceRow, VersionRow};
use yew::prelude::*;

use super::raw::raw_document;
use super::widgets::{
    Choice, RemedyButton, Select, checkbox, command_line, empty_state, search_box, symbol, toggle, wrapping,
};
use super::{Dispatch, edit, history, use_dispatch};
use crate::model::{Action, DiscoveryOptions, State};

pub fn discovery_view(state: &State, dispatch: &Dispatch) -> Html {
    let (options, results) = (&state.discovery, &state.results);
    let set = dispatch.with(Action::SetDiscoveryOptions);
    let set_raw = edit(&set, options, |options, raw| options.raw = raw);
    let set_only = edit(&set, options, |options, only| options.only = only);
    let only = |label, only| {
        checkbox(
            label,
            options.only == Some(only),
            set_only.reform(move |on: bool| on.then_some(only)),
            false,
        )
    };
    let toggled = options.raw.is_none().then(|| RawQuery::of("/apis".into()));
    html! {
        <>
            <div class="bar">
                if let Some(raw) = &options.raw {
                    {raw_controls(results.raw.as_ref().map_or(&[], |(_, panel)| &panel.documents), raw, &set_raw.reform(Some))}
                } else {
                    {search_box("Filter resources", &options.filter, edit(&set, options, |options, filter| options.filter = filter))}
                    {only("Served only", Only::Served)}
                    {only("Not served only", Only::NotServed)}
                }
                {toggle("Raw JSON", options.raw.is_some(), set_raw.reform(move |_| toggled.clone()))}
            </div>
            if let Some(raw) = &options.raw {
                {raw_document(raw, results.raw.as_ref())}
            } else if let Some(panel) = &results.discovery {
                <Resources {panel} options={options.clone()} />
                {command_line("kubectl api-resources")}
            }
        </>
    }
}

fn raw_controls(documents: &[String], raw: &RawQuery, set: &Callback<RawQuery>) -> Html {
    let choices: Vec<_> = documents.iter().map(Choice::plain).collect();
    html! {
        <>
            <Select id="document" label="Document" {choices} value={raw.path.clone()} onchange={set.reform(RawQuery::of)} />
            if raw.has_aggregated_form() {
                {checkbox("Ask for aggregated discovery", raw.aggregated, edit(set, raw, |raw, on| raw.aggregated = on), false)}
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ResourcesProps {
    panel: Rc<DiscoveryPanel>,
    options: DiscoveryOptions,
}

#[component]
fn Resources(ResourcesProps { panel, options }: &ResourcesProps) -> Html {
    let dispatch = use_dispatch();
    // The names of APIs are ASCII, and the tables for the rest of Unicode would add 5 kB to the download.
    let needle = options.filter.trim().to_ascii_lowercase();
    let has_needle = |word: &String| word.to_ascii_lowercase().contains(&needle);
    let is_wanted = |is_served| options.only != Some(if is_served { Only::NotServed } else { Only::Served });
    let section = |version: &VersionRow| {
        let is_shown = |resource: &&ResourceRow| {
            let mut words = [&version.api_version, &resource.name, &resource.kind]
                .into_iter()
                .chain(&resource.short_names);
            is_wanted(resource.not_served.is_none()) && words.any(has_needle)
        };
        let resources: Vec<_> = version.resources.iter().filter(is_shown).collect();
        (!resources.is_empty()).then(|| version_rows(version, &resources, &dispatch))
    };
    let sections: Vec<_> =
        panel.groups.iter().flat_map(|group| &group.versions).filter_map(section).collect();
    // A note has kinds alone, and a filter is often a plural.
    let names_kind = |kind: &String| {
        has_needle(kind) || needle.starts_with(kind.to_ascii_lowercase().trim_end_matches('y'))
    };
    let notes = |all: &[ApiNote]| -> Vec<Html> {
        let shown = all.iter().filter(|note| is_wanted(note.mark != Mark::Removed));
        shown
            .filter(|note| has_needle(&note.api_version) || note.kinds.iter().any(names_kind))
            .map(api_note)
            .collect()
    };
    let (changes, removed) = (notes(&panel.changes), notes(&panel.removed));
    html! {
        <>
            if !changes.is_empty() || (needle.is_empty() && options.only.is_none()) {
                <section class="api-notes" aria-label="What the flags change">
                    <h2>{&panel.summary}</h2>
                    <ul class="card" hidden={changes.is_empty()}>{for changes.iter().cloned()}</ul>
                </section>
            }
            if !sections.is_empty() {
                <div class="card">
                    <table class="resources" aria-label="Resources">
                        // With every child keyed, a version keeps its open history when the release changes.
                        <thead key="head">
                            <tr>
                                for title in ["Resource", "Scope", "Stored as", "Releases"] {
                                    <th scope="col">{title}</th>
                                }
                            </tr>
                        </thead>
                        {for sections}
                    </table>
                </div>
            } else if removed.is_empty() {
                {empty_state("No resource matches.")}
            }
            if !removed.is_empty() {
                <section class="api-notes" aria-label="Removed APIs">
                    <h2>{"Removed from this binary, so that no flag brings them back:"}</h2>
                    <ul class="card">{for removed}</ul>
                </section>
            }
        </>
    }
}

fn api_note(note: &ApiNote) -> Html {
    let outcome = match note.mark {
        Mark::Added => Outcome::Accepted,
        Mark::Same => Outcome::NotChecked,
        Mark::Removed => Outcome::NotServed,
    };
    html! {
        <li>
            {symbol(outcome)}
            <p>
                <code>{wrapping(&note.api_version)}</code>{" "}<span class="kinds">{note.kinds.join(", ")}</span>
                <span class="hint">{wrapping(&note.text)}</span>
            </p>
            <RemedyButton remedy={note.remedy.clone()} />
        </li>
    }
}

fn version_rows(version: &VersionRow, resources: &[&ResourceRow], dispatch: &Dispatch) -> Html {
    // A reason that holds for a whole version is given once.
    let same_reason =
        |a: &ResourceRow, b: &ResourceRow| (&a.not_served, &a.remedy) == (&b.not_served, &b.remedy);
    let shared = resources
        .first()
        .filter(|first| !version.served && resources.iter().all(|other| same_reason(first, other)));
    html! {
        <tbody key={version.api_version.clone()} aria-label={version.api_version.clone()}>
            <tr class="version">
                <th colspan="4" scope="rowgroup">
                    <code>{wrapping(&version.api_version)}</code>
                    if version.preferred {
                        <span class="badge accent">{"preferred"}</span>
                    }
                    if !version.served {
                        <span class="badge">{"not served"}</span>
                    }
                    {history::strip(&version.history, false, dispatch)}
                </th>
            </tr>
            if let Some(resource) = shared {
                {absence(resource)}
            }
            for resource in resources {
                {resource_row(resource, &version.api_version, dispatch)}
                if shared.is_none() {
                    {absence(resource)}
                }
                if let Some(warning) = &resource.deprecation {
                    <tr class="note"><td colspan="4"><div>{symbol(Outcome::Warned)}<span>{wrapping(warning)}</span></div></td></tr>
                }
            }
        </tbody>
    }
}

fn resource_row(resource: &ResourceRow, api_version: &str, dispatch: &Dispatch) -> Html {
    // The group of the storage version is named only where it is another.
    let own_group = api_version.trim_end_matches(|c| c != '/');
    html! {
        <tr class={classes!("resource", resource.not_served.as_ref().map(|_| "absent"))}>
            <th scope="row">
                <code class="name">{&resource.name}</code>
                if !resource.short_names.is_empty() {
                    <code class="aside" title="Short names">{format!(" {}", resource.short_names.join(", "))}</code>
                }
                <div class="aside">
                    <span class="kind" title="Kind">{&resource.kind}</span>
                    if !resource.subresources.is_empty() {
                        <span title="Subresources">{format!(" /{}", resource.subresources.join(" /"))}</span>
                    }
                </div>
            </th>
            <td class="scope">{if resource.namespaced { "Namespaced" } else { "Cluster" }}</td>
            <td class="stored">
                if let Some(version) = &resource.stored_as {
                    <code>{wrapping(&version.strip_prefix(own_group).map_or_else(|| in_full(version), String::from))}</code>
                }
            </td>
            <td class="history">{history::strip(&resource.history, false, dispatch)}</td>
        </tr>
    }
}

fn absence(resource: &ResourceRow) -> Html {
    html! {
        if let Some(reason) = &resource.not_served {
            <tr class="note">
                <td colspan="4">
                    <div>{symbol(Outcome::NotChecked)}<span>{reason}</span><RemedyButton remedy={resource.remedy.clone()} /></div>
                </td>
            </tr>
        }
    }
}

/// A bare `v1` would read as the row's own group.
fn in_full(api_version: &str) -> String {
    if api_version.contains('/') { api_version.into() } else { format!("core/{api_version}") }
}
