//! Keeps the saved draft in step with the scenario.

use serde::Deserialize;
use wasm_bindgen::prelude::Closure;
use yew::prelude::*;

use crate::scenario::file;
use crate::ui::app::Store;
use crate::ui::bindings::{DraftStore, listener};
use crate::ui::model::{Action, Notice};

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
    let scenario = store.draft();
    // The last edit is still to be saved when a link has been opened over it.
    let unsaved = use_mut_ref(|| None);
    if scenario.is_some() || store.is_draft_disputed() {
        unsaved.replace(scenario.clone());
    }
    let drafts = use_memo((), |()| {
        let encode = move || unsaved.borrow().as_deref().map(file::encode);
        let notify = listener(move |event| {
            dispatcher.dispatch(match event {
                DraftEvent::Failing => Action::Notify(Notice::DraftNotSaved),
                DraftEvent::Recovered => Action::Dismiss(Notice::DraftNotSaved),
                DraftEvent::ChangedElsewhere(text) => Action::ReceiveDraft(text),
            })
        });
        let encode = Closure::<dyn Fn() -> Option<String>>::new(encode).into_js_value();
        store.embed.is_none().then(|| DraftStore::new(&encode, &notify))
    });
    use_effect_with(scenario, move |scenario| {
        if scenario.is_some() {
            drafts.iter().for_each(DraftStore::save_soon);
        }
    });
}
