//! A Kubernetes API server's version machinery: what is served at a version, and what happens to an object.
//!
//! The modules are shared by this package's programs and are not a stable Rust API.
//! `docs/architecture.md` describes them.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod scenario;
#[doc(hidden)]
pub mod ui;
