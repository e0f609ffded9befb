//! The components. They render the state and reports that they are given, and send actions.
//!
//! A part with no state of its own is a plain function, since each component adds a copy of Yew's lifecycle code.

mod comparison;
mod controls;
mod diff;
mod discovery;
mod editor;
mod history;
mod lesson;
mod notices;
mod object;
mod panes;
mod problems;
mod raw;
mod releases;
mod schema;
mod schemas;
mod steps;
mod terminal;
mod view;
mod widgets;

use std::rc::Rc;

pub use controls::controls;
pub use lesson::LessonPanel;
pub use notices::notices;
pub use panes::Panes;
use yew::prelude::*;

use crate::model::{Action, State};

/// For a region that reads much of the state. Its parts take only what they show.
#[derive(Properties)]
pub struct StateProps {
    pub state: Rc<State>,
}

/// Every action changes something, so comparing the parts would be wasted.
impl PartialEq for StateProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }
}

/// The way to the reducer, which every component finds in its context.
#[derive(Clone, Default, PartialEq)]
pub struct Dispatch(Callback<Action>);

impl Dispatch {
    pub fn new(send: impl Fn(Action) + 'static) -> Self {
        Self(Callback::from(send))
    }

    pub fn send(&self, action: Action) {
        self.0.emit(action);
    }

    /// A callback that makes an action of its argument.
    fn with<T: 'static>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        self.0.reform(action)
    }

    fn on_click(&self, action: Action) -> Callback<MouseEvent> {
        self.with(move |_| action.clone())
    }

    fn button(&self, class: &'static str, label: &str, action: Action) -> Html {
        widgets::button(class, label, None, Some(self.on_click(action)))
    }

    /// For a label that needs its surroundings to make sense. Without an action it is disabled.
    fn named_button(&self, class: &'static str, label: &str, name: String, action: Option<Action>) -> Html {
        widgets::button(class, label, Some(name), action.map(|action| self.on_click(action)))
    }
}

#[hook]
fn use_dispatch() -> Dispatch {
    use_context().unwrap_or_default()
}

/// A callback for a control that changes one part of `value`. It hands the changed whole to `set`.
fn edit<V: Clone + 'static, T: 'static>(set: &Callback<V>, value: &V, change: fn(&mut V, T)) -> Callback<T> {
    let value = value.clone();
    set.reform(move |input| {
        let mut value = value.clone();
        change(&mut value, input);
        value
    })
}
