//! Runs a scenario on the engine, and explains the result.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod analyzer;
pub mod check;
pub mod convert;
mod diagnose;
mod editor;
mod lesson;
mod lint;
mod plan;
pub mod progress;
pub mod replay;
mod run;
mod schemas;
pub mod timeline;
pub mod upgrade;
mod views;

pub use analyzer::Analyzer;
pub use run::servers::Servers;
pub use views::object::Reply;
