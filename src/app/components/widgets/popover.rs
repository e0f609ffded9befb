//! A button that opens a small panel over the page.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};
use yew::prelude::*;

use super::focus;
use crate::components::use_dispatch;
use crate::model::{Action, Menu};

#[derive(PartialEq, Properties)]
pub struct PopoverProps {
    pub label: &'static str,
    /// How many of the settings inside are in use.
    #[prop_or_default]
    pub count: usize,
    /// Where the label alone would not tell it from another.
    #[prop_or_default]
    pub name: Option<AttrValue>,
    #[prop_or_default]
    pub class: Classes,
    pub menu: Menu,
    /// The menu that is open on the page.
    pub shown: Option<Menu>,
    pub children: Html,
}

#[component]
pub fn Popover(PopoverProps { label, count, name, class, menu, shown, children }: &PopoverProps) -> Html {
    let (root, trigger, open) = (use_node_ref(), use_node_ref(), shown.as_ref() == Some(menu));
    let menu = menu.clone();
    let ontoggle = use_dispatch().with(move |open: bool| Action::ShowMenu(open.then(|| menu.clone())));
    use_effect_with((open, root.clone(), trigger.clone()), |(open, root, trigger)| {
        let first = ".sheet :is(input, textarea, select, button)";
        let field = root.cast::<Element>().and_then(|root| root.query_selector(first).ok()?);
        focus(field.and_then(|field| field.dyn_into().ok()));
        let trigger = open.then(|| trigger.clone());
        // The sheet takes the focus with it when it closes.
        move || {
            if gloo::utils::document().active_element().is_none_or(|active| active.tag_name() == "BODY") {
                focus(trigger.and_then(|trigger| trigger.cast()));
            }
        }
    });
    let onkeydown = ontoggle.filter_reform({
        let trigger = trigger.clone();
        move |event: KeyboardEvent| {
            (event.key() == "Escape").then(|| {
                focus(trigger.cast());
                false
            })
        }
    });
    let onfocusout = ontoggle.filter_reform({
        let root = root.clone();
        move |event: FocusEvent| {
            let next: Node = event.related_target()?.dyn_into().ok()?;
            (open && !root.get()?.contains(Some(&next))).then_some(false)
        }
    });
    html! {
        <div class={classes!("popover", class.clone())} ref={root} onkeydown={move |event| { onkeydown.emit(event); }}
            onfocusout={move |event| { onfocusout.emit(event); }}>
            <button type="button" class="button opener" ref={trigger} aria-haspopup="dialog" aria-label={name}
                aria-expanded={open.to_string()} onclick={ontoggle.reform(move |_| !open)}>
                {*label}
                if *count > 0 {
                    <span class="count">{format!(" ({count})")}</span>
                }
            </button>
            if open {
                <div class="backdrop" onclick={ontoggle.reform(|_| false)}></div>
                <div class="sheet" role="dialog" aria-label={name.clone().unwrap_or(AttrValue::Static(label))} tabindex="-1">{children.clone()}</div>
            }
        </div>
    }
}
