//! Messages, and the symbols that say what their colours say.

use kubecompat_scenario::diagnostic::{Outcome, Remedy};
use yew::prelude::*;

use super::button;
use crate::bindings;
use crate::components::use_dispatch;
use crate::model::Action;

pub fn outcome_class(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Accepted => "tone-good",
        Outcome::NotChecked => "tone-neutral",
        Outcome::Warned => "tone-warning",
        Outcome::Dropped => "tone-dropped",
        Outcome::NotServed => "tone-absent",
        Outcome::Refused => "tone-error",
    }
}

/// Each tone has a shape of its own. Words beside it say the same, so it has no name.
pub fn symbol(outcome: Outcome) -> Html {
    html! { <span class={classes!("symbol", outcome_class(outcome))} aria-hidden="true"></span> }
}

/// Lets a long path or name wrap after its dots and slashes, so that it need not inside a word.
pub fn wrapping(text: &str) -> Html {
    const LONGEST_UNBROKEN: usize = 24;
    if text.split(' ').all(|word| word.len() <= LONGEST_UNBROKEN) {
        return text.into();
    }
    let mut pieces = vec![String::new()];
    for word in text.split_inclusive(' ') {
        for part in word.split_inclusive(['.', '/', '=', ',']) {
            pieces.extend((word.len() > LONGEST_UNBROKEN).then(String::new));
            pieces.last_mut().into_iter().for_each(|piece| piece.push_str(part));
        }
    }
    pieces.into_iter().flat_map(|piece| [piece.into(), html! { <wbr /> }]).collect()
}

pub fn empty_state(message: &str) -> Html {
    html! { <p class="empty">{message}</p> }
}

pub fn hint(message: &str) -> Html {
    html! { <p class="hint">{message}</p> }
}

/// A sentence beside a symbol.
pub fn note(outcome: Outcome, message: &str) -> Html {
    html! { <p class="note-line">{symbol(outcome)}<span>{wrapping(message)}</span></p> }
}

pub fn notes(outcome: Outcome, messages: &[String]) -> Html {
    messages.iter().map(|message| note(outcome, message)).collect()
}

/// The checks that did not run.
pub fn not_modelled(heading: &'static str, checks: &[String]) -> Html {
    html! {
        if !checks.is_empty() {
            <p class="not-modelled"><strong>{heading}</strong>{checks.join(" · ")}</p>
        }
    }
}

pub fn badge(class: &'static str, label: &str) -> Html {
    html! { <span class={classes!("badge", class)}>{label}</span> }
}

pub fn callout(outcome: Outcome, message: &str) -> Html {
    callout_with(outcome, message, Html::default())
}

pub fn callout_with(outcome: Outcome, message: &str, buttons: Html) -> Html {
    html! {
        <div class={classes!("callout", outcome_class(outcome))}>
            {symbol(outcome)}
            <p>{wrapping(message)}</p>
            {buttons}
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct RemedyProps {
    pub remedy: Option<Remedy>,
}

#[component]
pub fn RemedyButton(RemedyProps { remedy }: &RemedyProps) -> Html {
    let dispatch = use_dispatch();
    let Some(remedy) = remedy.clone() else { return Html::default() };
    let label = remedy.label.clone();
    let onclick = dispatch.with(move |event: MouseEvent| {
        bindings::hold_focus(&event.target_unchecked_into());
        Action::ApplyRemedy(remedy.clone())
    });
    button("button remedy", &label, None, Some(onclick))
}
