//! What a schema takes out of an object, and what it fills in.

use kubecompat_document::Json;
use kubecompat_meta::{Path, Segment};
use kubecompat_structural::{COMMON_FIELDS, EMBEDDED, PRESERVE, Schema};
use serde_json::Value;

/// Removes the fields that the schema does not name, and returns their paths.
/// `is_resource` spares `apiVersion`, `kind` and `metadata`.
pub fn prune(schema: Schema, value: &mut Value, is_resource: bool) -> Vec<Path> {
    let mut pruner = Pruner::default();
    pruner.visit(schema, value, is_resource, false);
    pruner.removed
}

#[derive(Default)]
struct Pruner {
    path: Path,
    removed: Vec<Path>,
}

impl Pruner {
    /// A list that preserves unknown fields does so for its items.
    fn visit(&mut self, schema: Schema, value: &mut Value, is_resource: bool, list_preserves: bool) {
        let preserves = || list_preserves || schema.is_true(PRESERVE);
        match value {
            Value::Array(items) => {
                let (inner, preserves) = (schema.item(), preserves());
                for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| is_collection(item)) {
                    self.path.0.push(Segment::Index(index));
                    self.visit(inner, item, false, preserves);
                    self.path.0.pop();
                }
            }
            Value::Object(members) => members.retain(|name, member| {
                if COMMON_FIELDS.contains(&name.as_str()) && (is_resource || schema.is_true(EMBEDDED)) {
                    return true;
                }
                let Some(inner) = schema.member(name) else {
                    self.removed.extend((!preserves()).then(|| self.path.field(name)));
                    return preserves();
                };
                if is_collection(member) {
                    self.path.0.push(Segment::Field(name.clone()));
                    self.visit(inner, member, false, false);
                    self.path.0.pop();
                }
                true
            }),
            _ => {}
        }
    }
}

pub(super) fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Object(_))
}

fn is_forbidden_null(schema: Schema, value: &Value) -> bool {
    value.is_null() && schema.is_given() && !schema.is_true("nullable")
}

/// A null where none is allowed counts as unset. One that has a default stays, for the default to replace.
pub fn drop_nulls(schema: Schema, value: &mut Value) {
    match value {
        Value::Array(items) => {
            let inner = schema.item();
            items.iter_mut().for_each(|item| drop_nulls(inner, item))
        }
        Value::Object(members) => members.retain(|name, member| {
            let Some(inner) = schema.member(name) else { return true };
            drop_nulls(inner, member);
            !is_forbidden_null(inner, member) || inner.has("default")
        }),
        _ => {}
    }
}

/// Defaults apply within defaults, but never below a field that is absent.
pub fn apply_defaults(schema: Schema, value: &mut Value, replaces_nulls: bool) {
    if replaces_nulls && is_forbidden_null(schema, value) {
        *value = schema.at("default").clone();
    }
    match value {
        Value::Array(items) => {
            let inner = schema.item();
            items.iter_mut().for_each(|item| apply_defaults(inner, item, replaces_nulls))
        }
        Value::Object(members) => {
            for (name, property) in schema.properties() {
                if let Some(default) = property.0.get("default").filter(|_| !members.contains_key(name)) {
                    members.insert(name.into(), default.clone());
                }
            }
            for (name, member) in members {
                schema
                    .member(name)
                    .into_iter()
                    .for_each(|inner| apply_defaults(inner, member, replaces_nulls));
            }
        }
        _ => {}
    }
}
