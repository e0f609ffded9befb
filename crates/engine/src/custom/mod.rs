//! Custom resources: their definitions, schemas and lifecycles.

pub mod acceptance;
mod behavior;
mod convert;
mod decode;
mod definition;
mod formats;
pub mod lifecycle;
mod listing;
mod prune;
mod review;
pub mod sample;
pub mod schema;
mod types;
mod values;

pub use definition::{Conversion, DefinedVersion, Definition};
pub use listing::extend;
pub use schema::{Schema, at_path_mut};
pub use types::list_type;
