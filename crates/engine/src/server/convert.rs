//! The way of an object between its versions, the hub and storage.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use kubecompat_meta::{GroupVersion, Gvk, Status};
use serde_json::Value;

use crate::config::Config;
use crate::kinds::{apply_defaults, strategy_of};
use crate::schema::{Form, TypeId, conform};

pub fn not_registered(config: &Config, gvk: &Gvk) -> String {
    let (kind, version) = (quote(&gvk.kind), quote(&gvk.group_version.to_string()));
    format!(
        "no kind {kind} is registered for version {version} in scheme {}",
        quote(&config.release.binary.scheme)
    )
}

pub fn type_of(config: &Config, gvk: &Gvk) -> Result<TypeId, Status> {
    config.release.type_of(gvk).ok_or_else(|| Status::internal(not_registered(config, gvk)))
}

pub fn to_hub(config: &Config, from: &Gvk, mut object: Value) -> Value {
    object.remove("apiVersion");
    object.remove("kind");
    strategy_of(from).to_hub(from, &mut object, config);
    object
}

pub fn from_hub(config: &Config, to: &Gvk, mut object: Value, form: Form) -> Result<Value, Status> {
    strategy_of(to).leave_hub(to, &mut object, config);
    Ok(in_form(config, to, type_of(config, to)?, object, form))
}

pub fn in_form(config: &Config, gvk: &Gvk, id: TypeId, mut object: Value, form: Form) -> Value {
    object.set("apiVersion", gvk.group_version.api_version());
    object.set("kind", gvk.kind.as_str());
    conform(config.types(), id, &mut object, form);
    object
}

/// Stored bytes are decoded by the running binary: what it does not know is hidden, and its defaults apply.
pub fn read(config: &Config, mut stored: Value) -> Result<Value, Status> {
    let gvk = GroupVersion::parse(stored.text("apiVersion"))
        .map_err(Status::internal)?
        .with_kind(stored.text("kind"));
    let id = type_of(config, &gvk)?;
    conform(config.types(), id, &mut stored, Form::Memory);
    apply_defaults(config, id, &mut stored);
    Ok(to_hub(config, &gvk, stored))
}
