//! What the page knows and how it changes, with no browser types.

mod action;
mod address;
pub mod draft;
mod embed;
mod examples;
mod files;
pub mod folding;
mod lesson;
mod look;
mod opening;
mod results;
mod server;
mod session;
mod state;
mod steps;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod two_tabs;
mod undo;
pub mod verdict;
mod workspace;

pub use action::Action;
pub use examples::{EXAMPLES, Example};
pub use files::FileAction;
pub use kubecompat_scenario::look::View;
pub use lesson::{Learning, LessonAction};
pub use opening::{FileKind, ReadFiles};
pub use results::Results;
pub use server::FIRST_WITH_MIN_COMPATIBILITY;
pub use state::{
    DiscoveryOptions, Edits, Jump, Menu, Notice, ObjectFocus, Pane, PlanOptions, Progress, SchemaOptions,
    Start, State,
};
pub use steps::StepAction;
