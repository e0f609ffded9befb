//! What the page knows and how it changes, with no browser types.

mod action;
mod address;
pub mod draft;
mod embed;
mod files;
pub mod folding;
mod lesson;
mod results;
mod server;
mod state;
mod steps;
mod undo;
pub mod verdict;

pub use action::Action;
pub use files::FileAction;
pub use lesson::{Learning, LessonAction, LessonContent};
pub use results::Results;
pub use server::FIRST_WITH_MIN_COMPATIBILITY;
pub use state::{
    DiscoveryOptions, Edits, Jump, Menu, Notice, ObjectFocus, Pane, PlanOptions, Progress, SchemaOptions,
    State,
};
pub use steps::StepAction;

pub use crate::scenario::link::View;

#[cfg(test)]
fn after(actions: impl IntoIterator<Item = Action>) -> State {
    let mut state = State::default();
    actions.into_iter().for_each(|action| state.apply(action));
    state
}
