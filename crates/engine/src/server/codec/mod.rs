//! How a kind's objects are read, defaulted, converted and stored: by Go types, or by a CRD's schemas.

mod typed;
mod unstructured;

use kubecompat_document::{JsonMut, Node};
use kubecompat_meta::{GroupVersion, Gvk, Status};
use serde_json::Value;
pub use typed::Typed;

use super::Trace;
use super::store::Record;
use crate::config::Config;
use crate::ownership::Layout;
use crate::schema::Form;
use crate::schema::decode::{Decoded, Mismatch};

pub enum DecodeError {
    /// The server has no type for what was sent, or no way from it to the URL's.
    Unhandled(String),
    MissingKind,
    Mismatch(Mismatch),
}

/// For the version that a request names.
pub trait Codec {
    /// What the server takes a body for. `completed` is the body's kind with the gaps filled from the URL.
    fn sent_kind(&self, root: &Node, completed: Gvk) -> Gvk;

    fn decode_body(&self, config: &Config, sent: &Gvk, root: &Node) -> Result<Decoded, DecodeError>;

    /// An object that is known to be of the request's kind, such as a patched one.
    fn decode(&self, config: &Config, root: &Node) -> Result<Decoded, Mismatch>;

    fn apply_defaults(&self, config: &Config, object: &mut Value, trace: &Trace) -> Result<(), Status>;

    /// An object in the request's version, as the server would print it.
    fn printed(&self, config: &Config, object: &Value) -> Value;

    fn to_hub(&self, config: &Config, object: Value) -> Value;

    /// To the version of the request.
    fn leave_hub(&self, config: &Config, hub: Value, form: Form) -> Result<Value, Status>;

    /// The request's version in no particular form; `Err` with the hub if storage could change the object.
    fn bypass_storage(&self, config: &Config, hub: Value) -> Result<Value, Value>;

    fn to_storage(&self, config: &Config, hub: Value, trace: &Trace) -> Result<Value, Status>;

    /// From storage to the hub.
    fn read(&self, config: &Config, stored: Value) -> Result<Value, Status>;

    /// Without its resource version.
    fn list_of(&self, items: Vec<Value>) -> Value;

    /// Only a Go type says how its lists merge.
    fn has_merge_strategies(&self) -> bool;

    /// Whether the field manager has a schema for the resource in an API version.
    fn knows_version(&self, config: &Config, plural: &str, version: &GroupVersion) -> bool;

    fn layout<'a>(&'a self, config: &'a Config, version: &GroupVersion) -> Option<Layout<'a>>;

    /// For the field manager: from any version to any other, without defaults.
    fn convert(&self, config: &Config, object: Value, to: &GroupVersion) -> Option<Value>;

    /// What an apply has merged. It fits its layout, so no field is unknown.
    fn decode_merged(&self, config: &Config, merged: Value) -> Result<Value, String>;

    fn read_record(&self, config: &Config, record: &Record) -> Result<Value, Status> {
        let mut hub = self.read(config, record.object.clone())?;
        hub.set("metadata.resourceVersion", record.revision.to_string());
        Ok(hub)
    }
}
