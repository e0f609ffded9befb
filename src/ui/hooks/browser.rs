//! The address bar and the size of the screen.

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::MediaQueryList;
use yew::prelude::*;

use crate::ui::app::Store;
use crate::ui::bindings;
use crate::ui::model::{Action, Notice, State};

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
    let mut state = match bindings::read_draft() {
        Ok(saved) => State::restored(saved.as_deref()),
        Err(_) => State { notices: vec![Notice::DraftNotSaved], ..State::default() },
    };
    state.apply(Action::OpenLink(fragment()));
    state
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
