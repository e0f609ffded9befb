//! Kubernetes' own vocabulary: versions, kinds, field paths and errors.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

pub mod behavior;
mod field_error;
mod group_version;
mod name_index;
pub mod names;
mod order;
mod parse_error;
mod path;
pub mod pattern;
mod quantity;
mod status;
pub mod text;
pub mod time;
pub mod url;
mod version;

pub use field_error::{Fault, FieldError};
pub use group_version::{GroupVersion, Gvk, Level};
pub use name_index::NameIndex;
pub use order::{Gather, Order};
pub use parse_error::ParseError;
pub use path::{Path, Segment};
pub use quantity::Quantity;
pub use status::Status;
pub use version::Version;
