//! Go types for published schemas. A schema does not show pointers or `omitempty`, so a new field's are a guess.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::schema::{FieldRecord, Omit, Opaque, TypeRecord};
use kubecompat_meta::GroupVersion;
use serde_json::Value;

use super::Schemas;

type Types = BTreeMap<String, TypeRecord>;
/// The fields that no recorded type had, each with the name of its type.
pub type Guessed = BTreeSet<(String, String)>;

pub fn follow(types: &mut Types, schemas: &Schemas) -> Guessed {
    let (recorded, mut guessed) = (types.clone(), Guessed::new());
    for (name, schema) in schemas.iter().filter(|(name, _)| Opaque::of(name).is_none()) {
        let model = recorded.get(name).cloned().or_else(|| from_other_version(name, &recorded, schemas));
        let TypeRecord { mut fields, alias, embedded, schema: patch } = model.unwrap_or_default();
        let mut patch = patch.unwrap_or_default();
        let property = |field: &str| schema.at("properties").get(field);
        fields.retain(|FieldRecord(field, notation, _)| {
            let stays = property(field).is_some_and(|own| plain(notation, &recorded) == notation_of(own));
            if !stays {
                patch.remove_entry("properties", field);
            }
            stays
        });
        for (field, property) in schema.entries("properties") {
            if fields.iter().all(|FieldRecord(known, ..)| known != field) {
                fields.push(guess(
                    field,
                    property,
                    schema.texts("required").any(|required| required == field),
                ));
                guessed.insert((name.clone(), field.clone()));
                let extensions = property.entries("").filter(|(key, _)| key.starts_with("x-kubernetes-"));
                extensions.for_each(|(key, value)| {
                    patch.set_entry(&format!("properties.{field}"), key, value.clone())
                });
            }
        }
        for key in ["required", "x-kubernetes-group-version-kind"] {
            patch.set(key, schema.at(key).clone());
        }
        types.insert(
            name.clone(),
            TypeRecord { fields, alias, embedded, schema: Some(patch).filter(|patch| !patch.lacks("")) },
        );
    }
    guessed
}

/// A promoted type starts as a copy of its most stable namesake in the same group.
fn from_other_version(name: &str, recorded: &Types, schemas: &Schemas) -> Option<TypeRecord> {
    let (group, version, short) = parts(name)?;
    let namesakes = recorded.iter().filter_map(|(other, record)| {
        let (_, version, _) = parts(other).filter(|other| (other.0, other.2) == (group, short))?;
        Some((version, record))
    });
    let (older, model) = namesakes.max_by_key(|(version, _)| GroupVersion::new(group, version).priority())?;
    let mut copy = model.clone();
    for FieldRecord(_, notation, _) in &mut copy.fields {
        let moved = notation.replace(&format!("{group}.{older}."), &format!("{group}.{version}."));
        if moved.find(group).is_some_and(|at| schemas.contains_key(&moved[at..])) {
            *notation = moved;
        }
    }
    Some(copy)
}

/// `io.k8s.api.apps`, `v1` and `Deployment`.
fn parts(name: &str) -> Option<(&str, &str, &str)> {
    let (package, short) = name.rsplit_once('.')?;
    let (group, version) = package.rsplit_once('.')?;
    Some((group, version, short))
}

/// By the API conventions: what is optional is a pointer, but for lists, maps and the parts that every kind has.
fn guess(name: &str, property: &Value, is_required: bool) -> FieldRecord {
    let notation = notation_of(property);
    let is_value = is_required
        || notation.starts_with("[]")
        || notation.starts_with("map[")
        || ["apiVersion", "kind", "metadata", "spec", "status"].contains(&name);
    let notation = if is_value { notation } else { format!("*{notation}") };
    FieldRecord(name.into(), notation, if is_required { Omit::Never } else { Omit::Empty })
}

/// Go's notation, without pointers and aliases.
fn notation_of(schema: &Value) -> String {
    let reference = schema.items("allOf").first().unwrap_or(schema).entry_of("", "$ref");
    if let Some(name) = reference.and_then(|reference| reference.rsplit('/').next()) {
        return name.into();
    }
    // JSON Schema lists `null` as a second type.
    match (schema.texts("type").next().unwrap_or(schema.text("type")), schema.text("format")) {
        ("array", _) => format!("[]{}", notation_of(schema.at("items"))),
        ("object", _) => format!("map[string]{}", notation_of(schema.at("additionalProperties"))),
        ("boolean", _) => "bool".into(),
        ("integer", "int32") => "int32".into(),
        ("integer", _) => "int64".into(),
        ("number", _) => "float64".into(),
        (_, "byte") => "[]uint8".into(),
        _ => "string".into(),
    }
}

fn plain(notation: &str, types: &Types) -> String {
    for (wrapper, kept) in [("*", ""), ("[]", "[]"), ("map[string]", "map[string]")] {
        if let Some(inner) = notation.strip_prefix(wrapper) {
            return format!("{kept}{}", plain(inner, types));
        }
    }
    types
        .get(notation)
        .and_then(|record| record.alias.as_ref())
        .map_or(notation.into(), |alias| plain(alias, types))
}
