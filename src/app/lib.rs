//! The page. `model` is plain Rust and is tested natively; the rest builds only for the browser.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

#[cfg(feature = "page")]
mod app;
#[cfg(feature = "page")]
mod bindings;
#[cfg(feature = "page")]
mod components;
#[cfg(feature = "page")]
mod hooks;
pub mod model;

#[cfg(feature = "page")]
pub use app::App;
