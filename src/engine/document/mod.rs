//! YAML and JSON text: reading it with positions and duplicate keys, printing it, and comparing values.

mod access;
pub mod diff;
pub mod edit;
pub mod emit;
pub mod json;
mod node;
pub mod outline;
pub mod patch;
pub mod reader;
mod scalar;
pub mod yaml;

pub use access::{Json, JsonMut};
pub use node::{Content, Document, Duplicate, Entry, Node, Span, SyntaxError};

/// Deeper than any real object, and shallow enough for the stack of a wasm worker.
pub const MAX_DEPTH: usize = 200;
