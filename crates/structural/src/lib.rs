//! The structural view of a schema: its types, list types, map keys and bounds, read in place from OpenAPI v3.
//!
//! A CRD's `openAPIV3Schema` has this form, and so has a built-in kind's schema once its references are resolved.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_meta::{Gather, Segment};
use serde_json::Value;

pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const MAP_TYPE: &str = "x-kubernetes-map-type";
pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub const RULES: &str = "x-kubernetes-validations";
/// What every object has, whatever its schema says.
pub const COMMON_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];
pub const JUNCTORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Anything but a map is a schema that says nothing.
#[derive(Clone, Copy, Debug)]
pub struct Schema<'a>(pub &'a Value);

/// What a schema says a value is.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    Untyped,
    IntOrString,
    Bool,
    Int,
    Double,
    String,
    Bytes,
    Duration,
    Date,
    DateTime,
    /// With the schema of its items.
    List(Schema<'a>),
    /// With the schema of its entries.
    Map(Schema<'a>),
    Object,
}

/// What tells the items of a list apart.
#[derive(Clone, Debug, PartialEq)]
pub enum ListType {
    Atomic,
    Set,
    /// With the names of its keys.
    Map(Vec<String>),
}

impl Json for Schema<'_> {
    fn at(&self, path: &str) -> &Value {
        self.0.at(path)
    }
}

impl<'a> Schema<'a> {
    pub const NONE: Self = Self(&Value::Null);

    pub fn kind(self) -> &'a str {
        self.0.text("type")
    }

    pub fn shape(self) -> Shape<'a> {
        let inner = |keyword| self.0.get(keyword).map(Self).filter(|inner| inner.is_given());
        match self.kind() {
            _ if self.is_true(INT_OR_STRING) => Shape::IntOrString,
            "boolean" => Shape::Bool,
            "integer" => Shape::Int,
            "number" => Shape::Double,
            "string" => match self.text("format") {
                "byte" => Shape::Bytes,
                "duration" => Shape::Duration,
                "date" => Shape::Date,
                "date-time" => Shape::DateTime,
                _ => Shape::String,
            },
            "array" => inner("items").map_or(Shape::Untyped, Shape::List),
            "object" => inner("additionalProperties").map_or(Shape::Object, Shape::Map),
            _ => Shape::Untyped,
        }
    }

    pub fn list_type(self) -> ListType {
        match self.text(LIST_TYPE) {
            "set" => ListType::Set,
            "map" => ListType::Map(self.texts(LIST_KEYS).map(String::from).collect()),
            _ => ListType::Atomic,
        }
    }

    /// As `member`, but only what the schema's type gives a place.
    pub fn typed_member(self, name: &str) -> Option<Self> {
        match self.shape() {
            Shape::Map(entry) => Some(entry),
            Shape::Object => self.property(name),
            _ => None,
        }
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.0.get("properties")?.get(name).map(Self)
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.0.entries("properties").map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    pub fn additional(self) -> Option<Self> {
        self.0.get("additionalProperties").map(Self)
    }

    /// The schema of a property, or of a map's entry.
    pub fn member(self, name: &str) -> Option<Self> {
        self.property(name).or_else(|| self.additional())
    }

    pub fn item(self) -> Self {
        Self(self.0.at("items"))
    }

    /// That of a list's items, or of a map's entries.
    pub fn every(self) -> Option<Self> {
        self.0.get("items").or(self.0.get("additionalProperties")).filter(|inner| inner.is_object()).map(Self)
    }

    pub fn is_given(self) -> bool {
        self.0.is_object()
    }

    pub fn requires(self, name: &str) -> bool {
        self.texts("required").any(|required| required == name)
    }

    /// The schema at a path such as `spec.ports[].name`, as `Path::parse` reads it.
    pub fn at_path(self, path: &[Segment]) -> Option<Self> {
        path.iter().try_fold(self, |schema, segment| match segment {
            Segment::Field(name) if !name.is_empty() => schema.member(name),
            _ => schema.every(),
        })
    }

    /// Whether pruning leaves the value at such a path of a whole object.
    pub fn keeps(self, path: &[Segment]) -> bool {
        let (mut schema, mut is_resource) = (self, true);
        for step in path {
            if is_resource && matches!(step, Segment::Field(name) if COMMON_FIELDS.contains(&name.as_str())) {
                return true;
            }
            let Some(inner) = schema.at_path(std::slice::from_ref(step)) else {
                return schema.is_true(PRESERVE);
            };
            (schema, is_resource) = (inner, inner.is_true(EMBEDDED));
        }
        true
    }

    /// What identifies an item of a list of type `map`.
    pub fn key_of(self, item: &Value) -> Value {
        self.texts(LIST_KEYS).filter_map(|key| Some((key, item.get(key)?.clone()))).collect()
    }

    /// Finds the item of an older list that an item stands for. Only lists of type `map` tell.
    pub fn counterparts<'v>(self, old: Option<&'v Value>) -> impl Fn(&Value) -> Option<&'v Value> {
        let items = old.filter(|_| self.text(LIST_TYPE) == "map").map_or(&[][..], |old| old.items(""));
        let key = move |item: &Value| self.key_of(item).to_string();
        let by_key: BTreeMap<_, _> = items.iter().rev().map(|item| (key(item), item)).gather();
        move |item| if by_key.is_empty() { None } else { by_key.get(&key(item)).copied() }
    }

    /// Equality in which the order of a list of type `map` does not count.
    pub fn is_unchanged(self, new: &Value, old: &Value) -> bool {
        match (new, old) {
            (Value::Object(members), Value::Object(earlier)) if members.len() == earlier.len() => {
                members.iter().all(|(name, member)| {
                    let schema = self.member(name).unwrap_or(Self::NONE);
                    earlier.get(name).is_some_and(|old| schema.is_unchanged(member, old))
                })
            }
            (Value::Array(items), Value::Array(earlier))
                if items.len() == earlier.len() && self.text(LIST_TYPE) == "map" =>
            {
                let counterpart = self.counterparts(Some(old));
                items
                    .iter()
                    .all(|item| counterpart(item).is_some_and(|old| self.item().is_unchanged(item, old)))
            }
            _ => new == old,
        }
    }

    /// Calls `visit` with this schema and every one within it.
    pub fn walk(self, visit: &mut dyn FnMut(Self)) {
        visit(self);
        let single = ["items", "additionalProperties", "not"].iter().filter_map(|key| self.0.get(key));
        let listed = JUNCTORS.iter().flat_map(|key| self.0.items(key));
        let inner = single.chain(listed).map(Self).chain(self.properties().map(|(_, schema)| schema));
        inner.filter(|schema| schema.is_given()).for_each(|schema| schema.walk(visit));
    }
}

/// As `Schema::at_path`.
pub fn at_path_mut<'a>(schema: &'a mut Value, path: &[Segment]) -> Option<&'a mut Value> {
    path.iter().try_fold(schema, |schema, segment| match segment {
        Segment::Field(name) if !name.is_empty() => schema.get_mut("properties")?.get_mut(name),
        _ => schema.get_mut(if schema.has("items") { "items" } else { "additionalProperties" }),
    })
}
