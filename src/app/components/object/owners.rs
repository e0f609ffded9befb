//! Who owns which field, and the conflicts of a server-side apply.

use kubecompat_scenario::report::{ConflictView, Owner, Owners};
use yew::prelude::*;

use crate::components::widgets::{RemedyButton, wrapping};

/// As many as `owners.css` has.
const COLOURS: usize = 5;

fn tag(owners: &Owners, index: usize) -> Html {
    let name = owners.managers.get(index).map(|manager| manager.name.clone());
    // The entries of one manager share its colour.
    let first =
        owners.managers.iter().position(|manager| Some(&manager.name) == name.as_ref()).unwrap_or(index);
    html! { <span class="owner" data-colour={(first % COLOURS).to_string()}>{name}</span> }
}

pub fn view(owners: &Owners) -> Html {
    let entry = |(index, Owner { detail, remark, .. }): (usize, &Owner)| {
        html! { <li>{tag(owners, index)}{" "}<span class="hint">{detail}{". "}{wrapping(remark)}</span></li> }
    };
    let line = |(text, managers): &(String, Vec<usize>)| {
        html! {
            <div class="owned-line">
                <code>{text}</code>
                <span>{for managers.iter().map(|index| tag(owners, *index))}</span>
            </div>
        }
    };
    html! {
        <>
            <p class="summary">{&owners.summary}</p>
            if !owners.lines.is_empty() {
                <section class="card owners" aria-label="Owners">
                    <ul aria-label="Managers">{for owners.managers.iter().enumerate().map(entry)}</ul>
                    <div class="owned">{for owners.lines.iter().map(line)}</div>
                </section>
            }
        </>
    }
}

pub fn conflicts(conflicts: &[ConflictView]) -> Html {
    let entry = |ConflictView { message, ways }: &ConflictView| {
        html! {
            <li>
                <span>{wrapping(message)}</span>
                <span class="ways">{for ways.iter().map(|way| html! { <RemedyButton remedy={Some(way.clone())} /> })}</span>
            </li>
        }
    };
    html! {
        if !conflicts.is_empty() {
            <ul class="card conflicts" aria-label="Conflicts">{for conflicts.iter().map(entry)}</ul>
        }
    }
}
