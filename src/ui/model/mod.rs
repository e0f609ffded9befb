//! What the page knows and how it changes, with no browser types.

mod action;
pub mod draft;
mod files;
pub mod folding;
pub mod link;
mod results;
mod state;
mod steps;
mod undo;
pub mod verdict;

pub use action::Action;
pub use files::FileAction;
pub use results::Results;
pub use state::{
    DiscoveryOptions, Edits, Jump, Menu, Notice, ObjectFocus, Pane, PlanOptions, Progress, SchemaOptions,
    State, View,
};
pub use steps::StepAction;
