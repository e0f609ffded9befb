//! A row of tabs, which the arrow keys move through.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::focus;

pub struct Tab {
    pub title: &'static str,
    /// The id of its panel.
    pub controls: &'static str,
    pub selected: bool,
    pub onclick: Callback<MouseEvent>,
}

pub fn tabs(label: &'static str, tabs: &[Tab]) -> Html {
    let onkeydown = |event: KeyboardEvent| {
        if let Some(tab) = tab_for_key(&event) {
            event.prevent_default();
            tab.click();
            focus(Some(tab));
        }
    };
    // On a narrow screen the selected tab may be in another row.
    let entrance = tabs.iter().position(|tab| tab.selected).unwrap_or(0);
    html! {
        <div class="tabs" role="tablist" aria-label={label} {onkeydown}>
            for (index, tab) in tabs.iter().enumerate() {
                <button type="button" role="tab" aria-selected={tab.selected.to_string()} aria-controls={tab.controls}
                    tabindex={if index == entrance { "0" } else { "-1" }} onclick={&tab.onclick}>
                    {tab.title}
                </button>
            }
        </div>
    }
}

fn tab_for_key(event: &KeyboardEvent) -> Option<HtmlElement> {
    let current: Element = event.target_dyn_into()?;
    let list = current.parent_element()?;
    let tab = match event.key().as_str() {
        "ArrowRight" => current.next_element_sibling().or_else(|| list.first_element_child()),
        "ArrowLeft" => current.previous_element_sibling().or_else(|| list.last_element_child()),
        "Home" => list.first_element_child(),
        "End" => list.last_element_child(),
        _ => None,
    };
    tab?.dyn_into().ok()
}
