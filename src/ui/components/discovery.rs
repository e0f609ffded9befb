//! The Discovery view: what is served, in the server's order, and why the rest is not.

use std::rc::Rc;

use yew::prelude::*;

use super::raw::raw_document;
use super::widgets::{
    Choice, RemedyButton, Select, checkbox, command_line, empty_state, search_box, symbol, toggle,
};
use super::{Dispatch, edit, history, use_dispatch};
use crate::scenario::question::RawQuery;
use crate::scenario::report::{DiscoveryPanel, ResourceRow, VersionRow};
use crate::ui::model::verdict::Tone;
use crate::ui::model::{Action, DiscoveryOptions, State};

/// The documents that have an aggregated form.
const ROOTS: [&str; 2] = ["/apis", "/api"];

pub fn discovery_view(state: &State, dispatch: &Dispatch) -> Html {
    let Some(panel) = &state.results.discovery else { return Html::default() };
    let options = &state.discovery;
    let set = dispatch.with(Action::SetDiscoveryOptions);
    let set_raw = edit(&set, options, |options, raw| options.raw = raw);
    let root = RawQuery { path: "/apis".to_owned(), aggregated: panel.aggregated, with_marks: false };
    let toggled = options.raw.is_none().then_some(root);
    html! {
        <>
            <div class="bar">
                if let Some(raw) = &options.raw {
                    {raw_controls(panel, raw, &set_raw.reform(Some))}
                } else {
                    {search_box("Filter resources", &options.filter, edit(&set, options, |options, filter| options.filter = filter))}
                    {checkbox("Served only", options.served_only, edit(&set, options, |options, on| options.served_only = on), false)}
                }
                {toggle("Raw JSON", options.raw.is_some(), set_raw.reform(move |_| toggled.clone()))}
            </div>
            if let Some(raw) = &options.raw {
                {raw_document(raw, state.results.raw.as_ref())}
            } else {
                <ResourceTable {panel} options={options.clone()} />
                {command_line("kubectl api-resources")}
            }
        </>
    }
}

fn raw_controls(panel: &DiscoveryPanel, raw: &RawQuery, set: &Callback<RawQuery>) -> Html {
    let lists = panel.groups.iter().flat_map(|group| &group.versions).map(|version| version.path.as_str());
    let choices: Vec<_> = ROOTS.into_iter().chain(["/version"]).chain(lists).map(Choice::plain).collect();
    let pick = |raw: &mut RawQuery, path: String| {
        raw.aggregated &= ROOTS.contains(&path.as_str());
        raw.path = path;
    };
    html! {
        <>
            <Select id="document" label="Document" {choices} value={raw.path.clone()} onchange={edit(set, raw, pick)} />
            if ROOTS.contains(&raw.path.as_str()) {
                {checkbox("Ask for aggregated discovery", raw.aggregated, edit(set, raw, |raw, on| raw.aggregated = on), false)}
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ResourceTableProps {
    panel: Rc<DiscoveryPanel>,
    options: DiscoveryOptions,
}

#[component]
fn ResourceTable(ResourceTableProps { panel, options }: &ResourceTableProps) -> Html {
    let dispatch = use_dispatch();
    let needle = options.filter.trim().to_lowercase();
    let section = |version: &VersionRow| {
        let is_shown = |resource: &&ResourceRow| {
            let mut words = [&version.api_version, &resource.name, &resource.kind]
                .into_iter()
                .chain(&resource.short_names);
            (!options.served_only || resource.not_served.is_none())
                && words.any(|word| word.to_lowercase().contains(&needle))
        };
        let resources: Vec<_> = version.resources.iter().filter(is_shown).collect();
        (!resources.is_empty()).then(|| version_rows(version, &resources, &dispatch))
    };
    let sections: Vec<_> =
        panel.groups.iter().flat_map(|group| &group.versions).filter_map(section).collect();
    if sections.is_empty() {
        return empty_state("No resource matches.");
    }
    html! {
        <div class="card">
            <table class="resources" aria-label="Resources">
                // With every child keyed, a version keeps its open history when the release changes.
                <thead key="head">
                    <tr>
                        for title in ["Resource", "Kind", "Scope", "Stored as", "Releases"] {
                            <th scope="col">{title}</th>
                        }
                    </tr>
                </thead>
                {for sections}
            </table>
        </div>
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
                <th colspan="5" scope="rowgroup">
                    <code>{&version.api_version}</code>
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
                    <tr class="note"><td colspan="5"><div>{symbol(Tone::Warning)}<span>{warning}</span></div></td></tr>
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
                if !resource.subresources.is_empty() {
                    <div class="aside" title="Subresources">{format!("/{}", resource.subresources.join(" /"))}</div>
                }
            </th>
            <td>{&resource.kind}</td>
            <td class="scope">{if resource.namespaced { "Namespaced" } else { "Cluster" }}</td>
            <td class="stored">
                if let Some(version) = &resource.stored_as {
                    <code>{version.strip_prefix(own_group).map_or_else(|| in_full(version), String::from)}</code>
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
                <td colspan="5">
                    <div>{symbol(Tone::Neutral)}<span>{reason}</span><RemedyButton remedy={resource.remedy.clone()} /></div>
                </td>
            </tr>
        }
    }
}

/// A bare `v1` would read as the row's own group.
fn in_full(api_version: &str) -> String {
    if api_version.contains('/') { api_version.into() } else { format!("core/{api_version}") }
}
