//! Storage, the address bar and the size of the screen.

use yew::prelude::*;

use crate::ui::app::Store;
use crate::ui::bindings::{self, listener};
use crate::ui::model::{Action, Notice, State, draft};

/// The saved draft or the example, with any link in the address opened over it.
pub fn first_state() -> State {
    let mut state = match bindings::load_draft() {
        Ok(saved) => State::restored(saved.as_deref()),
        Err(_) => State { notices: vec![Notice::DraftNotSaved], ..State::default() },
    };
    state.apply(Action::OpenLink(bindings::fragment()));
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
        let saved = draft::encode(scenario).is_ok_and(|draft| bindings::save_draft(&draft).is_ok());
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
        let open = listener(move |()| dispatcher.dispatch(Action::OpenLink(bindings::fragment())));
        let subscription = bindings::on_fragment_change(&open);
        move || subscription.cancel()
    });
}

/// Whether the screen has room for only one pane.
#[hook]
pub fn use_narrow() -> bool {
    let narrow = use_state(bindings::is_narrow);
    let setter = narrow.setter();
    use_effect_with((), move |()| {
        let subscription = bindings::on_width_change(&listener(move |()| setter.set(bindings::is_narrow())));
        move || subscription.cancel()
    });
    *narrow
}
