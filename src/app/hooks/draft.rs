//! Keeps the saved draft, and the tab's session, in step with the state.

use kubecompat_scenario::file;
use serde::Deserialize;
use wasm_bindgen::prelude::Closure;
use yew::prelude::*;

use crate::app::Store;
use crate::bindings::{DraftStore, keep_session, listener};
use crate::model::{Action, Notice, State};

/// Mirrors `DraftEvent` in `www/src/draft.ts`.
#[derive(Deserialize)]
enum DraftEvent {
    Failing,
    Recovered,
    ChangedElsewhere(String),
}

#[hook]
pub fn use_draft(store: &Store) {
    let dispatcher = store.dispatcher();
    let latest = use_mut_ref(|| store.clone());
    latest.replace(store.clone());
    let drafts = use_memo((), |()| {
        let encoder = |encode: fn(&State) -> Option<String>| {
            let latest = latest.clone();
            Closure::<dyn Fn() -> Option<String>>::new(move || encode(&latest.borrow())).into_js_value()
        };
        let notify = listener(move |event| {
            dispatcher.dispatch(match event {
                DraftEvent::Failing => Action::Notify(Notice::DraftNotSaved),
                DraftEvent::Recovered => Action::Dismiss(Notice::DraftNotSaved),
                DraftEvent::ChangedElsewhere(text) => Action::ReceiveDraft(text),
            })
        });
        let draft = |state: &State| {
            state.draft().filter(|_| state.saving.rival.is_none()).as_deref().map(file::encode)
        };
        store.embed.is_none().then(|| {
            let latest = latest.clone();
            let is_at_risk = move || latest.borrow().workspaces().any(|workspace| workspace.is_at_risk());
            keep_session(
                &encoder(State::session),
                &Closure::<dyn Fn() -> bool>::new(is_at_risk).into_js_value(),
            );
            DraftStore::new(&encoder(draft), &notify)
        })
    });
    // The loser of a dispute is no longer what is saved, though it has not changed.
    use_effect_with((store.draft(), store.saving.rival.is_some()), move |(draft, _)| {
        if draft.is_some() {
            drafts.iter().for_each(DraftStore::save_soon);
        }
    });
}
