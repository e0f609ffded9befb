//! Runs a scenario on the engine, and explains the result.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod descriptions;
mod playground;
pub mod replay;
pub mod schemas;
mod servers;
pub mod timeline;

pub use playground::{Playground, Reply, check, conversion};
pub use servers::Servers;
