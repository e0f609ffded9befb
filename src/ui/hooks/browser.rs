//! Storage, the address bar and the size of the screen.

use gloo::events::EventListener;
use gloo::utils::window;
use wasm_bindgen::JsValue;
use web_sys::{MediaQueryList, Storage};
use yew::prelude::*;

use crate::ui::app::Store;
use crate::ui::bindings;
use crate::ui::model::{Action, Notice, State, draft};

const DRAFT_KEY: &str = "kubecompat.draft";

/// gloo's `LocalStorage` panics where storage is blocked.
fn storage() -> Result<Storage, JsValue> {
    window().local_storage()?.ok_or(JsValue::NULL)
}

fn fragment() -> String {
    window().location().hash().unwrap_or_default().trim_start_matches('#').into()
}

/// The breakpoint of the style sheets.
fn narrow_screen() -> Option<MediaQueryList> {
    window().match_media("(max-width: 860px)").ok().flatten()
}

fn is_narrow() -> bool {
    narrow_screen().is_some_and(|query| query.matches())
}

/// The saved draft or the example, with any link in the address opened over it.
pub fn first_state() -> State {
    let mut state = match storage().and_then(|storage| storage.get_item(DRAFT_KEY)) {
        Ok(saved) => State::restored(saved.as_deref()),
        Err(_) => State { notices: vec![Notice::DraftNotSaved], ..State::default() },
    };
    state.apply(Action::OpenLink(fragment()));
    state
}

/// Saves the scenario whenever the user changes it.
#[hook]
pub fn use_draft(store: &Store) {
    let dispatcher = store.dispatcher();
    // A dismissed notice does not come back with every keystroke.
    let failing = use_mut_ref(|| store.notices.contains(&Notice::DraftNotSaved));
    use_effect_with(store.edited.then(|| store.scenario.clone()), move |edited| {
        let Some(scenario) = edited else { return };
        // A reload would open the link again, over these changes.
        bindings::show_fragment("");
        let saved = draft::encode(scenario)
            .is_ok_and(|draft| storage().and_then(|storage| storage.set_item(DRAFT_KEY, &draft)).is_ok());
        match (failing.replace(!saved), saved) {
            (false, false) => dispatcher.dispatch(Action::Notify(Notice::DraftNotSaved)),
            (true, true) => dispatcher.dispatch(Action::Dismiss(Notice::DraftNotSaved)),
            _ => {}
        }
    });
}

/// Opens a link that is pasted into the address bar of the running page.
#[hook]
pub fn use_links(store: &Store) {
    let dispatcher = store.dispatcher();
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "hashchange", move |_| {
            dispatcher.dispatch(Action::OpenLink(fragment()))
        });
        move || drop(listener)
    });
}

/// Whether the screen has room for only one pane.
#[hook]
pub fn use_narrow() -> bool {
    let narrow = use_state(is_narrow);
    let setter = narrow.setter();
    use_effect_with((), move |()| {
        let listener = narrow_screen()
            .map(|query| EventListener::new(&query, "change", move |_| setter.set(is_narrow())));
        move || drop(listener)
    });
    *narrow
}
