//! YAML and JSON text: reading it with positions and duplicate keys, printing it, and comparing values.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod access;
pub mod diff;
pub mod edit;
pub mod emit;
pub mod json;
pub mod kyaml;
mod limits;
mod node;
pub mod outline;
pub mod patch;
pub mod reader;
mod scalar;
pub mod shell;
pub mod yaml;

pub use access::{Json, JsonMut, leading_member};
pub use limits::MAX_DEPTH;
pub use node::{Content, Document, Duplicate, Entry, Node, Span, SyntaxError};
