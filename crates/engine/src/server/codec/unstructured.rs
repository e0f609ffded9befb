//! The codec of a custom resource. It has no hub: the server works on it in the version of the request.

use kubecompat_document::{Json, Node};
use kubecompat_meta::{GroupVersion, Gvk, Status};
use serde_json::{Value, json};

use super::{Codec, DecodeError};
use crate::config::Config;
use crate::custom::CustomResource;
use crate::ownership::Layout;
use crate::schema::Form;
use crate::schema::decode::{Decoded, Mismatch};
use crate::server::Trace;
use crate::server::trace::{Reason, Stage};

impl Codec for CustomResource<'_> {
    /// Nothing completes its API version from the URL.
    fn sent_kind(&self, root: &Node, completed: Gvk) -> Gvk {
        Gvk {
            group_version: GroupVersion::parse(root.text_at(&["apiVersion"])).unwrap_or_default(),
            ..completed
        }
    }

    fn decode_body(&self, config: &Config, _: &Gvk, root: &Node) -> Result<Decoded, DecodeError> {
        if root.text_at(&["kind"]).is_empty() {
            return Err(DecodeError::MissingKind);
        }
        self.decode(config, root).map_err(DecodeError::Mismatch)
    }

    fn decode(&self, config: &Config, root: &Node) -> Result<Decoded, Mismatch> {
        self.crd.decode(config, self.version, root)
    }

    fn apply_defaults(&self, config: &Config, object: &mut Value, trace: &Trace) -> Result<(), Status> {
        if let Some(operator) = &self.crd.operator {
            let promoted = operator.promote(self.version, object);
            trace.record(|log| log.promoted = promoted);
            trace.step(Stage::Defaulted, || ("taken from an annotation".into(), object.clone()));
        }
        self.version.apply_defaults(config, object);
        Ok(())
    }

    fn printed(&self, _: &Config, object: &Value) -> Value {
        object.clone()
    }

    fn to_hub(&self, _: &Config, object: Value) -> Value {
        object
    }

    fn leave_hub(&self, _: &Config, hub: Value, _: Form) -> Result<Value, Status> {
        Ok(hub)
    }

    fn bypass_storage(&self, _: &Config, hub: Value) -> Result<Value, Value> {
        Err(hub)
    }

    fn to_storage(&self, config: &Config, hub: Value, trace: &Trace) -> Result<Value, Status> {
        let (version, stored_as) = (self.storage_version(), &self.storage_version().api_version);
        let reshaped = self.crd.reshape(hub, version)?;
        trace.step(Stage::Stored, || (Reason::converted_to(stored_as), reshaped.clone()));
        let stored = self.crd.convert(config, reshaped, version)?;
        trace.step(Stage::Stored, || {
            let why =
                format!("{stored_as}, the storage version, has no such field, and conversion prunes it");
            (Reason::Lost(why), stored.clone())
        });
        Ok(stored)
    }

    fn read(&self, config: &Config, stored: Value) -> Result<Value, Status> {
        self.crd.read(config, stored, self.version)
    }

    fn list_of(&self, items: Vec<Value>) -> Value {
        let (api_version, kind) = (&self.version.api_version, self.crd.names.text("listKind"));
        json!({"apiVersion": api_version, "kind": kind, "items": items, "metadata": {"continue": ""}})
    }

    fn has_merge_strategies(&self) -> bool {
        false
    }

    fn layout<'a>(&'a self, config: &'a Config, version: &GroupVersion) -> Option<Layout<'a>> {
        Some(Layout::of_custom_resource(config, self.crd.version(&version.version)?.schema()))
    }

    fn convert(&self, _: &Config, object: Value, to: &GroupVersion) -> Option<Value> {
        self.crd.reshape(object, self.crd.version(&to.version)?).ok()
    }

    fn decode_merged(&self, _: &Config, merged: Value) -> Result<Value, String> {
        Ok(merged)
    }

    fn knows_version(&self, _: &Config, _: &str, version: &GroupVersion) -> bool {
        self.crd.version(&version.version).is_some()
    }
}
