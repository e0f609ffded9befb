//! Form controls that report plain values.

use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

/// One that does nothing keeps the focus, and says that it is disabled.
pub fn button(
    class: &'static str,
    label: &str,
    name: Option<String>,
    onclick: Option<Callback<MouseEvent>>,
) -> Html {
    html! {
        <button type="button" {class} title={name.clone()} aria-label={name} aria-disabled={onclick.is_none().then_some("true")} {onclick}>
            {label}
        </button>
    }
}

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Choice {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }

    pub fn plain(value: impl AsRef<str>) -> Self {
        Self::new(value.as_ref(), value.as_ref())
    }
}

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub id: AttrValue,
    pub label: &'static str,
    /// Where the label alone would not tell it from another.
    #[prop_or_default]
    pub name: Option<AttrValue>,
    pub choices: Vec<Choice>,
    /// Shown even if it is none of the choices.
    pub value: AttrValue,
    pub onchange: Callback<String>,
    #[prop_or_default]
    pub disabled: bool,
    #[prop_or_default]
    pub described_by: Option<AttrValue>,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let select = use_node_ref();
    // Once the user has picked an option, only the property moves the selection.
    use_effect({
        let (select, value) = (select.clone(), props.value.clone());
        move || {
            if let Some(select) = select.cast::<HtmlSelectElement>().filter(|select| select.value() != *value)
            {
                select.set_value(&value);
            }
        }
    });
    let is_listed = props.choices.iter().any(|choice| choice.value == *props.value);
    let unlisted = (!is_listed).then(|| Choice::plain(&props.value));
    let onchange =
        props.onchange.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <div class="field">
            <label for={&props.id}>{props.label}</label>
            <select ref={select} id={&props.id} aria-label={&props.name} disabled={props.disabled} aria-describedby={&props.described_by} {onchange}>
                for choice in props.choices.iter().chain(&unlisted) {
                    <option value={choice.value.clone()} selected={choice.value == *props.value}>{&choice.label}</option>
                }
            </select>
        </div>
    }
}

pub fn checkbox(label: &str, checked: bool, onchange: Callback<bool>, disabled: bool) -> Html {
    let onchange =
        onchange.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! {
        <label class="checkbox">
            <input type="checkbox" {checked} {disabled} {onchange} />
            <span>{label}</span>
        </label>
    }
}

pub fn toggle(label: &str, pressed: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="button toggle" aria-pressed={pressed.to_string()} {onclick}>{label}</button> }
}

pub fn search_box(label: &'static str, value: &str, oninput: Callback<String>) -> Html {
    let oninput =
        oninput.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <input type="search" class="search" aria-label={label} placeholder={label} value={value.to_owned()} {oninput}
            spellcheck="false" autocapitalize="off" autocomplete="off" />
    }
}

pub fn text_field(label: &str, placeholder: &'static str, value: &str, oninput: Callback<String>) -> Html {
    let oninput =
        oninput.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <label class="field">
            <span>{label}</span>
            <input type="text" class="search" {placeholder} value={value.to_owned()} {oninput} spellcheck="false"
                autocapitalize="off" autocomplete="off" />
        </label>
    }
}

#[derive(PartialEq, Properties)]
pub struct FlagTextProps {
    pub label: &'static str,
    /// In its tidy form.
    pub value: AttrValue,
    /// Gives the tidy form of typed text.
    pub tidy: Callback<AttrValue, String>,
    pub oninput: Callback<String>,
    #[prop_or_default]
    pub placeholder: Option<AttrValue>,
}

/// Text that stays as it was typed until another control changes what it stands for.
#[component]
pub fn FlagText(props: &FlagTextProps) -> Html {
    let typed = use_state_eq(|| None::<AttrValue>);
    let setter = typed.setter();
    let oninput = props.oninput.reform(move |event: InputEvent| {
        let text = event.target_unchecked_into::<HtmlTextAreaElement>().value();
        setter.set(Some(text.clone().into()));
        text
    });
    let still_holds = |typed: &&AttrValue| props.tidy.emit(AttrValue::clone(typed)) == *props.value;
    let value = typed.as_ref().filter(still_holds).unwrap_or(&props.value).clone();
    html! {
        <textarea class="flag-text" rows="1" aria-label={props.label} placeholder={&props.placeholder} {value}
            {oninput} spellcheck="false" autocapitalize="off" autocomplete="off" />
    }
}
