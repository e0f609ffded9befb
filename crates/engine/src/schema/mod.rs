//! The graph of API types, and what the server's decoder and encoder do with them.

pub mod decode;
mod form;
mod graph;
pub mod publish;

pub use form::{Form, conform, conform_after, go_json};
pub use graph::{
    Body, Field, FieldRecord, Omit, Opaque, SchemaPatch, Shape, Type, TypeGraph, TypeId, TypeRecord,
};
