//! YAML and JSON text: reading it with positions and duplicate keys, printing it, and comparing values.

mod access;
pub mod patch;

pub use access::{Json, JsonMut};
