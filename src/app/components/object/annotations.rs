//! Annotations that became fields: what comes of each, and the button that replaces it.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::{AnnotationNote, AnnotationStanding};
use yew::prelude::*;

use crate::components::Dispatch;
use crate::components::widgets::{outcome_class, symbol};
use crate::model::Action;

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
    let (outcome, word) = match note.standing {
        AnnotationStanding::Honoured => (Outcome::Accepted, "Honoured"),
        AnnotationStanding::Ignored => (Outcome::Dropped, "Ignored"),
        AnnotationStanding::InConflict => (Outcome::Warned, "In conflict"),
    };
    html! {
        <li class={outcome_class(outcome)}>
            {symbol(outcome)}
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
