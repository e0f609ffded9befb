//! The page. `model` is plain Rust and is tested natively; the rest builds only for the browser.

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
