//! The history of a field or an API. The element in `www/src/history` draws it.

use kubecompat_scenario::report::{FieldHistory, ObjectPanel};
use kubecompat_scenario::strip::PackedStrip;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Dispatch;
use crate::model::Action;

/// `form` is "whole", or "brief" and "named" for a small strip that opens on a click.
fn element(strip: &PackedStrip, form: &'static str, path: Option<String>, dispatch: &Dispatch) -> Html {
    let key = path.clone().unwrap_or_default();
    // Like an input, the element has the chosen release as its value.
    let onchange = dispatch.with(move |event: Event| {
        Action::OpenRelease(event.target_unchecked_into::<HtmlInputElement>().value(), path.clone())
    });
    html! { <history-strip {key} data-strip={strip.0.clone()} data-form={form} {onchange} /> }
}

pub fn strip(strip: &Option<PackedStrip>, is_whole: bool, dispatch: &Dispatch) -> Html {
    let form = if is_whole { "whole" } else { "brief" };
    strip.as_ref().map(|strip| element(strip, form, None, dispatch)).unwrap_or_default()
}

/// Only the first starts open, and that only with `has_room`, so that the object stays in view.
pub fn of_object(panel: &ObjectPanel, has_room: bool, dispatch: &Dispatch) -> Html {
    let histories = &panel.histories;
    let one = |(index, history): (usize, &FieldHistory)| {
        element(
            &history.strip,
            if index == 0 && has_room { "whole" } else { "named" },
            Some(history.path.clone()),
            dispatch,
        )
    };
    html! {
        if !histories.is_empty() {
            <section class="histories" aria-label="Histories">{for histories.iter().enumerate().map(one)}</section>
        } else if panel.awaits_histories && has_room {
            <div class="awaited" />
        }
    }
}
