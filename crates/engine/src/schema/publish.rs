//! A type's OpenAPI v3 schema.

use kubecompat_document::{Json, JsonMut, patch};
use kubecompat_meta::Gather;
use kubecompat_structural::{INT_OR_STRING, PRESERVE};
use serde_json::{Map, Value, json};

use super::{Body, Opaque, Shape, TypeGraph, TypeId};

pub const REFERENCE_PREFIX: &str = "#/components/schemas/";

/// The schema that the server publishes, without descriptions.
pub fn schema(graph: &TypeGraph, id: TypeId) -> Value {
    if id.is_custom() {
        return graph.get(id).schema_patch().cloned().unwrap_or_default();
    }
    let mut schema = implied_schema(graph, id);
    graph.get(id).schema_patch().iter().for_each(|changes| patch::merge(&mut schema, changes));
    schema
}

/// What the Go type alone implies. A release file holds only the difference from this.
pub fn implied_schema(graph: &TypeGraph, id: TypeId) -> Value {
    let fields = graph.get(id).fields();
    let mut schema = json!({"type": "object"});
    if !fields.is_empty() {
        let properties: Map<String, Value> =
            fields.iter().map(|field| (field.name.clone(), of_shape(graph, &field.shape))).gather();
        schema.set("properties", properties);
    }
    schema
}

/// A type's schema with its references resolved, for `kubecompat_structural::Schema` to read.
/// Where a type holds itself, the inner one preserves unknown fields.
pub fn structural(graph: &TypeGraph, id: TypeId) -> Value {
    resolved(graph, id, &mut Vec::new())
}

fn resolved(graph: &TypeGraph, id: TypeId, outer: &mut Vec<TypeId>) -> Value {
    match graph.get(id).body {
        Body::Opaque(Opaque::IntOrString | Opaque::Quantity) => return json!({INT_OR_STRING: true}),
        _ if outer.contains(&id) => return json!({"type": "object", PRESERVE: true}),
        _ => outer.push(id),
    }
    let mut whole = schema(graph, id);
    edit_each(&mut whole, &mut |inner| {
        let reference = inner.items("allOf").first().unwrap_or(inner).text("$ref");
        if let Some(target) = reference.strip_prefix(REFERENCE_PREFIX).and_then(|name| graph.find(name)) {
            let mut own = std::mem::replace(inner, resolved(graph, target, outer));
            own.remove("allOf");
            own.remove("$ref");
            patch::merge(inner, &own);
        }
    });
    outer.pop();
    whole
}

pub fn reference(type_name: &str) -> Value {
    json!({"$ref": format!("{REFERENCE_PREFIX}{type_name}")})
}

fn of_shape(graph: &TypeGraph, shape: &Shape) -> Value {
    match graph.resolve(shape) {
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Int32 => json!({"type": "integer", "format": "int32"}),
        Shape::Int64 => json!({"type": "integer", "format": "int64"}),
        Shape::Float => json!({"type": "number", "format": "double"}),
        Shape::String | Shape::Pointer(_) => json!({"type": "string"}),
        Shape::Bytes => json!({"type": "string", "format": "byte"}),
        Shape::List(item) => json!({"type": "array", "items": of_shape(graph, item)}),
        Shape::Map(entry) => json!({"type": "object", "additionalProperties": of_shape(graph, entry)}),
        Shape::Named(id) => {
            let target = graph.get(*id);
            let mut schema = json!({"allOf": [reference(&target.name)]});
            if matches!(target.body, Body::Struct(_)) && !matches!(shape, Shape::Pointer(_)) {
                schema.set("default", json!({}));
            }
            schema
        }
    }
}

/// Calls `visit` with the name of each type that a schema refers to.
pub fn references(schema: &Value, visit: &mut impl FnMut(&str)) {
    match schema {
        Value::String(text) => text.strip_prefix(REFERENCE_PREFIX).into_iter().for_each(visit),
        Value::Array(items) => items.iter().for_each(|item| references(item, visit)),
        Value::Object(members) => members.values().for_each(|member| references(member, visit)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Calls `edit` with a schema and with those of its properties, items and entries, outer ones first.
pub fn edit_each(schema: &mut Value, edit: &mut dyn FnMut(&mut Value)) {
    if schema.is_object() {
        edit(schema);
    }
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(all)) => all.values_mut().for_each(|inner| edit_each(inner, edit)),
            ("items" | "additionalProperties", inner) => edit_each(inner, edit),
            _ => {}
        }
    }
}
