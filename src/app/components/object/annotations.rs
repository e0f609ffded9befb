//! Annotations that became fields: what comes of each, and the button that replaces it.

use kubecompat_scenario::report::{AnnotationNote, AnnotationStanding};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::widgets::{symbol, tone_class};
use crate::model::Action;
use crate::model::verdict::Tone;

pub fn list(notes: &[AnnotationNote], dispatch: &Dispatch) -> Html {
    html! {
        if !notes.is_empty() {
            <ul class="card annotations" aria-label="Annotations that became fields">
                {for notes.iter().map(|note| entry(note, dispatch))}
            </ul>
        }
    }
}

fn entry(note: &AnnotationNote, dispatch: &Dispatch) -> Html {
    let (tone, word) = match note.standing {
        AnnotationStanding::Honoured => (Tone::Good, "Honoured"),
        AnnotationStanding::Ignored => (Tone::Dropped, "Ignored"),
        AnnotationStanding::InConflict => (Tone::Warning, "In conflict"),
    };
    html! {
        <li class={tone_class(tone)}>
            {symbol(tone)}
            <p class="subject">
                <strong>{word}</strong>
                <button type="button" title={format!("Go to line {}", note.location.line)}
                    onclick={dispatch.on_click(Action::JumpTo(note.location))}>
                    <code>{&note.key}</code>
                </button>
            </p>
            <p>{&note.message}</p>
            <p class="support">{&note.support}</p>
            if let Some(rewrite) = &note.rewrite {
                <button type="button" class="button remedy rewrite"
                    onclick={dispatch.on_click(Action::Rewrite(rewrite.edits.clone()))}>
                    {&rewrite.label}
                </button>
            }
        </li>
    }
}
