//! The address bar and the size of the screen.

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::MediaQueryList;
use yew::prelude::*;

use crate::scenario::link::Link;
use crate::ui::app::Store;
use crate::ui::bindings::{self, Address, listener};
use crate::ui::model::{Action, Notice, Progress, State};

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
    if let Some(state) = State::embedded(&fragment(), bindings::host_manifest()) {
        return state;
    }
    let mut state = match bindings::read_draft() {
        Ok(saved) => State::restored(saved.as_deref()),
        Err(_) => State { notices: vec![Notice::DraftNotSaved], ..State::default() },
    };
    state.apply(Action::OpenLink(fragment()));
    state
}

/// Keeps the address in step with the settings, and opens what Back, Forward or a pasted link leads to.
#[hook]
pub fn use_address(store: &Store) {
    let dispatcher = store.dispatcher();
    let address = use_memo((), |()| {
        let open = listener(move |fragment| dispatcher.dispatch(Action::OpenLink(fragment)));
        store.embed.is_none().then(|| Address::new(&open))
    });
    let is_due = store.progress == Progress::Answered && !store.is_answered();
    let fragment = use_memo(store.address(), Link::to_fragment);
    use_effect_with((fragment, store.navigations, is_due), move |(fragment, navigations, is_due)| {
        address.iter().for_each(|address| address.follow(fragment, *navigations, *is_due));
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
