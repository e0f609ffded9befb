//! One CustomResourceDefinition: its versions, and what each loses.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::schemas::{CostRow, CrdRow, CrdVersion, Standing, VersionCost};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::widgets::{badge, hint, not_modelled, symbol};
use crate::model::Action;

pub fn section(crd: &CrdRow, file: usize, dispatch: &Dispatch) -> Html {
    let standing = match crd.standing {
        Standing::Served => None,
        Standing::Refused => Some(badge("tone-error", "refused")),
        Standing::Replaced => Some(badge("", "replaced by a later file")),
    };
    let sample = crd.sample.clone().map(|sample| {
        let name = format!("Load a sample {}", crd.kind);
        dispatch.named_button("button remedy", "Load a sample", name, Some(Action::LoadManifest(sample)))
    });
    html! {
        <section class="definition" aria-label={crd.name.clone()}>
            <header>
                <h2>{&crd.kind}</h2>
                {dispatch.button("place", &crd.name, Action::JumpToFile(file, crd.location))}
                {for standing.into_iter().chain(sample)}
            </header>
            <ul class="versions">{for crd.versions.iter().map(version)}</ul>
            {for crd.conversion.as_deref().map(hint)}
            {for crd.costs.iter().map(|version| costs(version, file, dispatch))}
            {not_modelled("Not checked: ", &crd.not_modelled)}
        </section>
    }
}

fn costs(version: &VersionCost, file: usize, dispatch: &Dispatch) -> Html {
    let row = |rule: &CostRow| {
        html! {
            <li class="cost">
                {symbol(if rule.is_over { Outcome::Refused } else { Outcome::Accepted })}
                <span>{&rule.share}</span>
                {dispatch.button("place", &rule.source, Action::JumpToFile(file, rule.location))}
            </li>
        }
    };
    html! {
        <details class="costs" open={version.rules.iter().any(|rule| rule.is_over)}>
            <summary>{&version.summary}</summary>
            <ul>{for version.rules.iter().map(row)}</ul>
        </details>
    }
}

fn version(version: &CrdVersion) -> Html {
    let marks = [
        (version.storage, "accent", "storage"),
        (version.served, "", "served"),
        (!version.served, "", "not served"),
        (version.deprecated, "tone-warning", "deprecated"),
    ];
    html! {
        <li>
            <code>{&version.name}</code>
            {for marks.iter().filter(|(holds, ..)| *holds).map(|(_, class, label)| badge(class, label))}
            {loss("loses ", &version.loses, " on the way to storage and back")}
            {loss("hides ", &version.hides, ", which a write through it erases")}
        </li>
    }
}

fn loss(verb: &'static str, paths: &[String], how: &'static str) -> Html {
    html! {
        if !paths.is_empty() {
            <p class="loses">{symbol(Outcome::Dropped)}<span>{verb}<code>{paths.join(", ")}</code>{how}</span></p>
        }
    }
}
