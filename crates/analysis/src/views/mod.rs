//! The view models of the page's panels.

pub mod annotations;
pub mod compare;
pub mod discovery;
pub mod fields;
pub mod histories;
pub mod history;
pub mod matrix;
pub mod object;
mod owners;
mod policies;
pub mod preview;
pub mod schema;
pub mod server;
pub mod stages;
pub mod terminal;
