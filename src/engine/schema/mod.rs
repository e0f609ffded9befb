//! The graph of API types, and what the server's decoder and encoder do with them.

mod graph;
pub mod publish;

pub use graph::{Body, Field, FieldRecord, Omit, Opaque, Shape, Type, TypeGraph, TypeId, TypeRecord};
