//! The address bar and the size of the screen.

use gloo::events::EventListener;
use gloo::utils::window;
use kubecompat_scenario::link::Link;
use web_sys::MediaQueryList;
use yew::prelude::*;

use crate::app::Store;
use crate::bindings::{self, Address, listener};
use crate::model::{Action, Notice, Progress, Start, State};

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
    let (draft, session) = (bindings::read_draft(), bindings::read_session());
    let mut state = State::started(Start {
        draft: draft.as_ref().ok().and_then(Option::as_deref),
        session: session.as_deref(),
        fragment: &fragment(),
        place: bindings::current_place(),
        seed: bindings::random_seed(),
    });
    state.notices.extend(draft.is_err().then_some(Notice::DraftNotSaved));
    state
}

/// Keeps the address in step with the settings, and opens what Back, Forward or a pasted link leads to.
#[hook]
pub fn use_address(store: &Store) {
    let dispatcher = store.dispatcher();
    let address = use_memo((), |()| {
        let open = listener(move |(fragment, place)| dispatcher.dispatch(Action::OpenLink(fragment, place)));
        store.embed.is_none().then(|| Address::new(&open))
    });
    let is_due = store.progress == Progress::Answered && !store.is_answered();
    let fragment = use_memo(store.address(), Link::to_fragment);
    use_effect_with(
        (fragment, store.place(), store.navigations, is_due),
        move |(fragment, place, navigations, is_due)| {
            address.iter().for_each(|address| address.follow(fragment, *place, *navigations, *is_due));
        },
    );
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
