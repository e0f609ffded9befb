//! A button that opens a small panel over the page.

use wasm_bindgen::JsCast;
use web_sys::{Element, Node};
use yew::prelude::*;

use super::focus;

#[derive(PartialEq, Properties)]
pub struct PopoverProps {
    pub label: &'static str,
    /// How many of the settings inside are in use.
    pub count: usize,
    pub open: bool,
    pub ontoggle: Callback<bool>,
    pub children: Html,
}

#[component]
pub fn Popover(PopoverProps { label, count, open, ontoggle, children }: &PopoverProps) -> Html {
    let (root, trigger, open) = (use_node_ref(), use_node_ref(), *open);
    use_effect_with((open, root.clone()), |(_, root)| {
        let field = root.cast::<Element>().and_then(|root| root.query_selector("input, textarea").ok()?);
        focus(field.and_then(|field| field.dyn_into().ok()));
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
            (!root.get()?.contains(Some(&next))).then_some(false)
        }
    });
    html! {
        <div class="popover" ref={root} onkeydown={move |event| { onkeydown.emit(event); }}
            onfocusout={move |event| { onfocusout.emit(event); }}>
            <button type="button" class="button opener" ref={trigger} aria-haspopup="dialog"
                aria-expanded={open.to_string()} onclick={ontoggle.reform(move |_| !open)}>
                {*label}
                if *count > 0 {
                    <span class="count">{format!(" ({count})")}</span>
                }
            </button>
            if open {
                <div class="backdrop" onclick={ontoggle.reform(|_| false)}></div>
                <div class="sheet" role="dialog" aria-label={*label} tabindex="-1">{children.clone()}</div>
            }
        </div>
    }
}
