//! One CustomResourceDefinition: its versions, and what each loses.

use kubecompat_scenario::schemas::{DefinedVersion, DefinitionRow, Standing};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::widgets::{badge, hint, not_modelled, symbol};
use crate::model::Action;
use crate::model::verdict::Tone;

pub fn section(definition: &DefinitionRow, file: usize, dispatch: &Dispatch) -> Html {
    let standing = match definition.standing {
        Standing::Served => None,
        Standing::Refused => Some(badge("tone-error", "refused")),
        Standing::Replaced => Some(badge("", "replaced by a later file")),
    };
    let sample = definition.sample.clone().map(|sample| {
        let name = format!("Load a sample {}", definition.kind);
        dispatch.named_button("button remedy", "Load a sample", name, Some(Action::LoadManifest(sample)))
    });
    html! {
        <section class="definition" aria-label={definition.name.clone()}>
            <header>
                <h2>{&definition.kind}</h2>
                {dispatch.button("place", &definition.name, Action::JumpToFile(file, definition.location))}
                {for standing.into_iter().chain(sample)}
            </header>
            <ul class="versions">{for definition.versions.iter().map(version)}</ul>
            {for definition.conversion.as_deref().map(hint)}
            {not_modelled("Not checked: ", &definition.not_modelled)}
        </section>
    }
}

fn version(version: &DefinedVersion) -> Html {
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
            <p class="loses">{symbol(Tone::Dropped)}<span>{verb}<code>{paths.join(", ")}</code>{how}</span></p>
        }
    }
}
