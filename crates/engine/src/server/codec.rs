//! The steps of the pipelines that differ between a built-in kind and a custom one.
//!
//! A custom resource has no hub: the server works on it in the version of the request.

use kubecompat_document::{JsonMut, Node};
use kubecompat_meta::{Path, Status};
use serde_json::Value;

use super::convert;
use super::route::Target;
use super::store::Record;
use crate::config::Config;
use crate::custom::{DefinedVersion, Definition};
use crate::kinds;
use crate::schema::Form;
use crate::schema::decode::{Decoded, Mismatch, decode};

/// The definition that serves a request, and the version that the request names.
#[derive(Clone, Copy)]
pub struct Custom<'a> {
    pub definition: &'a Definition,
    pub version: &'a DefinedVersion,
}

impl Target<'_> {
    /// The kind by which `kinds::strategy` knows it. A custom kind may be called Pod, and is none.
    pub fn built_in_kind(&self) -> &str {
        if self.custom.is_some() { "" } else { &self.gvk.kind }
    }

    pub fn decode(&self, config: &Config, root: &Node) -> Result<Decoded, Mismatch> {
        let unknown =
            |failure: Status| Mismatch { message: failure.message, path: Path::default(), span: root.span };
        match self.custom {
            Some(Custom { definition, version }) => definition.decode(config, version, root),
            None => decode(config.types(), self.type_id(config).map_err(unknown)?, root),
        }
    }

    pub fn apply_defaults(&self, config: &Config, object: &mut Value) -> Result<(), Status> {
        match self.custom {
            Some(custom) => custom.version.apply_defaults(config, object),
            None => kinds::apply_defaults(config, self.type_id(config)?, object),
        }
        Ok(())
    }

    /// An object in the request's version, as the server would print it.
    pub fn printed(&self, config: &Config, object: &Value) -> Value {
        match (self.custom, self.type_id(config)) {
            (None, Ok(id)) => convert::in_form(config, &self.gvk, id, object.clone(), Form::Wire),
            _ => object.clone(),
        }
    }

    pub fn to_hub(&self, config: &Config, object: Value) -> Value {
        if self.custom.is_some() { object } else { convert::to_hub(config, &self.gvk, object) }
    }

    /// To the version of the request.
    pub fn leave_hub(&self, config: &Config, hub: Value, form: Form) -> Result<Value, Status> {
        if self.custom.is_some() { Ok(hub) } else { convert::from_hub(config, &self.gvk, hub, form) }
    }

    pub fn to_storage(&self, config: &Config, hub: Value) -> Result<Value, Status> {
        match self.custom {
            Some(custom) => custom.definition.convert(config, hub, custom.storage()),
            None => convert::from_hub(config, self.stored_as.as_ref().unwrap_or(&self.gvk), hub, Form::Wire),
        }
    }

    /// From storage to the hub.
    pub fn read(&self, config: &Config, stored: Value) -> Result<Value, Status> {
        match self.custom {
            Some(Custom { definition, version }) => definition.read(config, stored, version),
            None => convert::read(config, stored),
        }
    }

    pub fn read_record(&self, config: &Config, record: &Record) -> Result<Value, Status> {
        let mut hub = self.read(config, record.object.clone())?;
        hub.set("metadata.resourceVersion", record.revision.to_string());
        Ok(hub)
    }
}

impl<'a> Custom<'a> {
    pub fn storage(self) -> &'a DefinedVersion {
        self.definition.version(&self.definition.storage).unwrap_or(self.version)
    }
}
