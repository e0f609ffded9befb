//! The searchable list of feature gates.

use std::rc::Rc;

use kubecompat_scenario::Flags;
use kubecompat_scenario::report::GateRow;
use yew::prelude::*;

use crate::components::widgets::{checkbox, empty_state, search_box};
use crate::components::{Dispatch, use_dispatch};
use crate::model::Action;

#[derive(PartialEq, Properties)]
pub struct GateListProps {
    pub flags: Flags,
    pub rows: Rc<Vec<GateRow>>,
}

#[component]
pub fn GateList(GateListProps { flags, rows }: &GateListProps) -> Html {
    let dispatch = use_dispatch();
    let search = use_state(String::new);
    let with_fields_only = use_state(|| false);
    // The order is settled when the list opens, so that no row moves from under the pointer.
    let named_at_first = use_memo((), |()| flags.clone());

    let needle = search.trim().to_ascii_lowercase();
    let is_found = |row: &&GateRow| {
        let mut words = [&row.name].into_iter().chain(&row.stage).chain(&row.fields);
        (!*with_fields_only || !row.fields.is_empty())
            && words.any(|word| word.to_ascii_lowercase().contains(&needle))
    };
    let (named, others): (Vec<_>, Vec<_>) =
        rows.iter().filter(is_found).partition(|row| named_at_first.gate(&row.name).is_some());
    let unlisted =
        flags.gates().filter(|(name, _)| !rows.is_empty() && rows.iter().all(|row| row.name != *name));
    html! {
        <>
            <div class="sheet-head">
                {search_box("Search gates", &search.clone(), Callback::from(move |text| search.set(text)))}
                {checkbox("Guards a field", *with_fields_only, Callback::from(move |on| with_fields_only.set(on)), false)}
            </div>
            if named.is_empty() && others.is_empty() {
                {empty_state(if rows.is_empty() { "Loading…" } else { "No gate of this release matches." })}
            }
            <ul class="gates">
                {for unlisted.map(|(name, value)| unlisted_gate(name, value, &dispatch))}
                {for named.iter().chain(&others).map(|row| gate(row, flags.gate(&row.name), &dispatch))}
            </ul>
        </>
    }
}

pub fn gate(row: &GateRow, named: Option<bool>, dispatch: &Dispatch) -> Html {
    let (name, default) = (row.name.clone(), row.default);
    // Going back to the default takes the gate off the command line.
    let onchange = dispatch
        .with(move |on| Action::SetGate(name.clone(), (named.is_none() || on != default).then_some(on)));
    let standing = match (&row.stage, row.locked, row.default) {
        (None, ..) => "newer than the emulated version",
        (_, true, true) => "locked on",
        (_, true, false) => "locked off",
        (_, false, true) => "on by default",
        (_, false, false) => "off by default",
    };
    let is_fixed = row.locked || row.stage.is_none();
    html! {
        <li class={classes!(named.map(|_| "named"))}>
            {checkbox(row.name.rsplit(':').next().unwrap_or_default(), named.unwrap_or(row.enabled),
                onchange, is_fixed && named.is_none_or(|on| on == default))}
            <span class="standing">
                {standing}
                if let Some(stage) = &row.stage {
                    <span class="badge">{stage}</span>
                }
            </span>
            if !row.fields.is_empty() {
                <code class="fields">{row.fields.join(", ")}</code>
            }
        </li>
    }
}

/// A gate on the command line that is not in this binary's list.
fn unlisted_gate(name: &str, value: &str, dispatch: &Dispatch) -> Html {
    html! {
        <li class="named">
            <code>{format!("{name}={value}")}</code>
            <button type="button" class="button" aria-label={format!("Remove {name}")}
                onclick={dispatch.on_click(Action::SetGate(name.to_owned(), None))}>
                {"Remove"}
            </button>
        </li>
    }
}
