//! What the server leaves to each kind, built-in or custom.

mod defaults;
mod settings;
mod table;
mod write;

pub use defaults::{DefaultFn, Defaulter, Fill, computed, constant};
use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};
pub use settings::{ALL_METADATA, Folder, Generation, NameRule, Settings};
pub use table::{Cells, Row, joined};
pub use write::Write;

use crate::config::Config;
use crate::validation::formats::path_segment;
use crate::validation::{At, metadata, selectors};

/// The hooks of one kind, in the order in which a write meets them. Each has what most kinds do as its default.
///
/// Every version of a kind converts to and from one hub, which has the shape of its newest version.
/// From `prepare` on, the object is in the hub.
pub trait Strategy {
    fn settings(&self, _config: &Config, _gvk: &Gvk) -> Settings {
        Settings::USUAL
    }

    /// The defaults of the structs that the kind brings into its group. They apply wherever such a struct stands.
    fn defaults(&self) -> &'static [Defaulter] {
        &[]
    }

    /// States only what is not a plain copy.
    fn to_hub(&self, _from: &Gvk, _object: &mut Value, _config: &Config) {}

    /// The object is then pruned to the type of `to`.
    fn leave_hub(&self, _to: &Gvk, _object: &mut Value, _config: &Config) {}

    /// Sets what the server owns, on a create or an update.
    fn prepare(&self, _object: &mut Value, _write: &Write) {}

    /// Puts back what a write to the status subresource cannot change.
    fn keep_spec(&self, object: &mut Value, old: &Value) {
        object.set("spec", old.at("spec").clone());
    }

    /// In place of `prepare`, on a write to the status subresource.
    fn prepare_status(&self, _object: &mut Value, _write: &Write) {}

    /// What the server checks as it allocates. An error here ends validation.
    fn validate_allocations(&self, _object: &At, _write: &Write) {}

    fn validate_metadata(&self, object: &At, write: &Write) {
        let (place, name) = (object.get("metadata"), write.settings.name);
        if let Some(format) = name.format_for(write.is_create()) {
            let of_prefix = name.format.filter(|_| name.checks_updated_prefix).unwrap_or(format);
            metadata::validate_prefix(&place.when(name.checks_prefix), of_prefix);
            metadata::validate_all_but_prefix(&place, format);
            metadata::validate_finalizers(&place, write.gvk.home_group());
        }
        if let Some(old) = write.old {
            metadata::validate_prefix(&place, path_segment);
            metadata::validate_update(&place, old.at("metadata"));
        }
    }

    /// Reports errors and warnings.
    fn validate(&self, _object: &At, _write: &Write) {}

    /// Whether `validate` has the server's checks for this version. If not, no object of it is called accepted.
    fn is_validated(&self, _gvk: &Gvk) -> bool {
        true
    }

    fn validate_status(&self, object: &At, _write: &Write) {
        object.get("status").undecided("validation of status");
    }

    /// Tidies an object that has passed validation.
    fn canonicalize(&self, _object: &mut Value, _write: &Write) {}

    /// The addresses and ports that a stored object keeps from all others.
    fn allocations(&self, _stored: &Value) -> Vec<String> {
        Vec::new()
    }

    /// The cells after the name in `kubectl get`; `None` where they are not modelled.
    fn columns(&self, _row: &Row) -> Option<Cells> {
        None
    }

    /// The further cells of `-o wide`.
    fn wide_columns(&self, _row: &Row) -> Cells {
        Vec::new()
    }

    /// The field that the scale subresource writes.
    fn replicas_path(&self) -> &str {
        "spec.replicas"
    }

    /// The status of the object's Scale.
    fn scale_status(&self, object: &Value) -> Value {
        json!({"replicas": object.int("status.replicas"), "selector": selectors::print(object.at("spec.selector"))})
    }

    /// How many seconds a deleted object lingers; `None` for a kind that is not deleted gracefully.
    fn grace_period(&self, _object: &Value, _requested: Option<i64>) -> Option<i64> {
        None
    }

    /// Marks an object that lingers. Its deletion timestamp is set afterwards.
    fn mark_deleted(&self, object: &mut Value, grace_period: i64) {
        object.set("metadata.deletionGracePeriodSeconds", grace_period);
        if !object.has("metadata.deletionTimestamp") && object.has("metadata.generation") {
            object.set("metadata.generation", object.int("metadata.generation").saturating_add(1));
        }
    }

    /// The start of the storage keys of the objects that the server itself deletes with this one.
    fn owned_folder(&self, _object: &Value) -> Option<String> {
        None
    }
}
