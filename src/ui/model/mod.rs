//! What the page knows and how it changes, with no browser types.

mod action;
pub mod draft;
pub mod folding;
pub mod link;
mod results;
mod state;
pub mod verdict;

pub use action::Action;
pub use results::Results;
pub use state::{DiscoveryOptions, Edits, Jump, Notice, ObjectFocus, Progress, SchemaOptions, State, View};
