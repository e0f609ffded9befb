//! Custom resources: their CRDs, schemas and lifecycles.

pub(crate) mod behavior;
mod convert;
mod crd;
mod decode;
pub(crate) mod formats;
pub mod lifecycle;
mod listing;
pub(crate) mod prune;
pub(crate) mod review;
pub mod rules;
pub mod sample;
mod strategy;
mod types;
pub(crate) mod values;

pub use crd::{Conversion, Crd, CrdVersion};
pub(crate) use decode::OBJECT_META;
pub use listing::extend;
pub use strategy::CustomResource;
pub use types::list_type;
