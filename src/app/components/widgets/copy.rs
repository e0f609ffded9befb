//! Copying to the clipboard.

use yew::prelude::*;

use crate::bindings::{self, listener};

/// A callback that copies text, and whether its last use worked. The outcome lasts until `subject` changes.
#[hook]
pub fn use_copy<T: PartialEq + 'static>(subject: T) -> (Callback<AttrValue>, UseStateHandle<Option<bool>>) {
    let outcome = use_state_eq(|| None);
    let setter = outcome.setter();
    use_effect_with(subject, move |_| setter.set(None));
    let setter = outcome.setter();
    let copy = move |text: AttrValue| {
        let setter = setter.clone();
        bindings::copy_text(&text, &listener(move |copied| setter.set(Some(copied))));
    };
    (Callback::from(copy), outcome)
}

#[derive(PartialEq, Properties)]
pub struct CopyProps {
    pub text: AttrValue,
    /// What is copied, for those who cannot see what the button stands beside.
    pub what: AttrValue,
    #[prop_or("Copy")]
    pub label: &'static str,
}

#[component]
pub fn CopyButton(CopyProps { text, what, label }: &CopyProps) -> Html {
    let (copy, outcome) = use_copy(text.clone());
    let label = match *outcome {
        None => *label,
        Some(true) => "Copied",
        Some(false) => "Not allowed to copy",
    };
    let text = text.clone();
    html! {
        <button type="button" class="button copy" aria-label={format!("{label} {what}").trim_end().to_owned()}
            onclick={copy.reform(move |_| text.clone())} onblur={move |_| outcome.set(None)}>
            {label}
        </button>
    }
}

/// The command that gives the same on a real cluster.
pub fn command_line(command: &str) -> Html {
    html! {
        if !command.is_empty() {
            <div class="command">
                <span class="prompt" aria-hidden="true">{"$"}</span>
                <code>{super::wrapping(command)}</code>
                <CopyButton text={command.to_owned()} what="the kubectl command" />
            </div>
        }
    }
}
