//! The API server's behaviour, with no I/O, clock, randomness or browser types.
//!
//! Each module depends only on those listed before it.

pub mod meta;

pub mod document;

pub mod schema;

pub mod release;

pub mod config;

pub mod kinds;

pub mod cel;

pub mod custom;

pub mod server;

pub mod cluster;

pub mod kubectl;
