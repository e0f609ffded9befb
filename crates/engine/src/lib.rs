//! The API server's behaviour, with no I/O, clock, randomness or browser types.
//!
//! Each module depends only on those listed before it.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

pub mod schema;

pub mod ownership;
pub mod release;

pub mod config;

pub mod gated;

pub mod validation;

pub mod expressions;

pub mod strategy;

pub mod custom;

pub mod kinds;

pub mod server;

pub mod cluster;

pub mod kubectl;
