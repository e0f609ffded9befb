//! How a value divides into the parts that managers own, by its Go type or by a CRD's schema.

use kubecompat_document::Json;
use kubecompat_meta::Gather;
use kubecompat_structural::{EMBEDDED, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, Schema};
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::custom::OBJECT_META;
use crate::schema::{Body, Opaque, Shape, TypeId};

const PATCH_STRATEGY: &str = "x-kubernetes-patch-strategy";
const PATCH_KEY: &str = "x-kubernetes-patch-merge-key";

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub(super) config: &'a Config,
    source: Source<'a>,
    /// The schema keywords of the field that holds the value.
    marks: &'a Value,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Scalar(Expected),
    Struct(TypeId),
    List(&'a Shape),
    Map(&'a Shape),
    /// `marks` is its schema. A resource also has `apiVersion`, `kind` and `metadata`.
    Custom {
        is_resource: bool,
    },
    /// Any value: a map by its entries, and all else whole.
    Free,
    /// Any value, whole.
    Raw,
}

/// The JSON type that a value must have.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Number,
    Text,
    Bool,
    AnyScalar,
    List,
    Map,
    Anything,
}

/// What a manager can own of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    Whole,
    Members,
    Items,
}

impl<'a> Layout<'a> {
    pub fn of_type(config: &'a Config, id: TypeId) -> Self {
        Self { config, source: Source::Struct(id), marks: &Value::Null }
    }

    pub fn of_custom_resource(config: &'a Config, schema: Schema<'a>) -> Self {
        Self { config, source: Source::Custom { is_resource: true }, marks: schema.0 }
    }

    fn plain(self, source: Source<'a>) -> Self {
        Self { source, marks: &Value::Null, ..self }
    }

    /// A scalar needs no marks, so they are looked up late.
    fn of_shape(self, shape: &'a Shape, marks: impl FnOnce() -> Option<&'a Value>) -> Self {
        let graph = self.config.types();
        let source = match graph.resolve(shape) {
            Shape::List(item) => Source::List(item),
            Shape::Map(entry) => Source::Map(entry),
            Shape::Named(id) => match graph.get(*id).body {
                Body::Struct(_) => Source::Struct(*id),
                Body::Opaque(Opaque::Any | Opaque::SchemaOr(_)) => return self.plain(Source::Raw),
                _ => return self.plain(Source::Scalar(Expected::AnyScalar)),
            },
            Shape::Bool => return self.plain(Source::Scalar(Expected::Bool)),
            Shape::Int32 | Shape::Int64 | Shape::Float => {
                return self.plain(Source::Scalar(Expected::Number));
            }
            _ => return self.plain(Source::Scalar(Expected::Text)),
        };
        Self { source, marks: marks().unwrap_or(&Value::Null), ..self }
    }

    fn of_schema(self, schema: Schema<'a>) -> Self {
        Self { source: Source::Custom { is_resource: schema.is_true(EMBEDDED) }, marks: schema.0, ..self }
    }

    /// What the published schema says of a struct, beyond its Go type.
    fn published(self) -> Option<&'a Value> {
        match self.source {
            Source::Struct(id) => self.config.types().get(id).schema_patch(),
            _ => Some(self.marks),
        }
    }

    pub fn expected(self) -> Expected {
        match self.source {
            Source::Scalar(scalar) => scalar,
            Source::Struct(_) | Source::Map(_) => Expected::Map,
            Source::List(_) => Expected::List,
            Source::Free | Source::Raw => Expected::Anything,
            Source::Custom { .. } => match (self.marks.text("type"), self.marks.text("format")) {
                ("object", _) => Expected::Map,
                ("array", _) => Expected::List,
                ("integer" | "number", _) => Expected::Number,
                ("boolean", _) => Expected::Bool,
                ("string", "" | "byte") => Expected::Text,
                ("string", _) => Expected::AnyScalar,
                _ => Expected::Anything,
            },
        }
    }

    /// The value matters only where any type may stand.
    pub fn grain(self, value: &Value) -> Grain {
        let is_map = match self.expected() {
            Expected::List => {
                let merges = match self.marks.text(LIST_TYPE) {
                    "" => self.marks.text(PATCH_STRATEGY).contains("merge"),
                    list_type => list_type != "atomic",
                };
                return if merges { Grain::Items } else { Grain::Whole };
            }
            Expected::Anything => {
                !matches!(self.source, Source::Raw) && (value.is_object() || value.is_null())
            }
            expected => expected == Expected::Map,
        };
        let map_type = || self.marks.get(MAP_TYPE).or_else(|| self.published()?.get(MAP_TYPE));
        if is_map && map_type().is_none_or(|map_type| map_type != "atomic") {
            Grain::Members
        } else {
            Grain::Whole
        }
    }

    /// With whether the type names it, as it does not name the entries of a map. `None` if there is no place for it.
    pub fn member(self, name: &str) -> Option<(Self, bool)> {
        let (graph, schema) = (self.config.types(), Schema(self.marks));
        match self.source {
            Source::Struct(id) if !graph.get(id).fields().is_empty() => {
                let marks = || self.published()?.get("properties")?.get(name);
                Some((self.of_shape(&graph.get(id).field(name)?.shape, marks), true))
            }
            Source::Map(entry) => {
                Some((self.of_shape(entry, || self.marks.get("additionalProperties")), false))
            }
            Source::Custom { is_resource } => match (name, schema.property(name), schema.every()) {
                ("metadata", ..) if is_resource => {
                    Some((self.plain(Source::Struct(graph.find(OBJECT_META)?)), true))
                }
                ("apiVersion" | "kind", ..) if is_resource => {
                    Some((self.plain(Source::Scalar(Expected::Text)), true))
                }
                (_, Some(property), _) => Some((self.of_schema(property), true)),
                (_, _, Some(entry)) => Some((self.of_schema(entry), false)),
                _ => (schema.is_true(PRESERVE) || schema.lacks("properties"))
                    .then(|| (self.plain(Source::Free), false)),
            },
            _ => Some((self.plain(Source::Free), false)),
        }
    }

    /// As `member`, for an object that has been checked.
    pub fn of_member(self, name: &str) -> Self {
        self.member(name).map_or(self.plain(Source::Free), |(inner, _)| inner)
    }

    pub fn item(self) -> Self {
        match self.source {
            Source::List(item) => self.of_shape(item, || self.marks.get("items")),
            Source::Custom { .. } => self.of_schema(Schema(self.marks).item()),
            _ => self.plain(Source::Raw),
        }
    }

    /// Empty for a set.
    fn keys(self) -> Vec<&'a str> {
        match self.marks.text(LIST_TYPE) {
            "" => self.marks.get(PATCH_KEY).and_then(Value::as_str).into_iter().collect(),
            _ => self.marks.texts(LIST_KEYS).collect(),
        }
    }

    /// The step to an item of this list, or the server's reason why it has none.
    pub fn step_to(self, item: &Value) -> Result<String, String> {
        let keys = self.keys();
        let (sort, identity) = match (keys.is_empty(), item) {
            (true, Value::Object(_)) => {
                return Err("associative list without keys has an element that's a map type".into());
            }
            (true, Value::Array(_)) => {
                return Err("not supported: associative list with lists as elements".into());
            }
            (true, Value::Null) => {
                return Err("associative list without keys has an element that's an explicit null".into());
            }
            (true, _) => ("v:", item.to_string()),
            (false, Value::Object(_)) => ("k:", self.key_of(&keys, item)?.to_string()),
            (false, Value::Null) => {
                return Err("associative list with keys may not have a null element".into());
            }
            (false, _) => return Err("associative list with keys may not have non-map elements".into()),
        };
        Ok([sort, &identity.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")].concat())
    }

    fn key_of(self, keys: &[&str], item: &Value) -> Result<Value, String> {
        let default = |key: &str| match self
            .item()
            .published()
            .and_then(|own| own.get("properties")?.get(key)?.get("default"))
        {
            // The OpenAPI v2 of older releases does not show it.
            None if key == "protocol" && matches!(self.source, Source::List(_)) => {
                self.config.has(behavior::KEYS_HAVE_DEFAULTS).then(|| "TCP".into())
            }
            default => default.cloned().filter(|_| self.config.has(behavior::KEYS_HAVE_DEFAULTS)),
        };
        let found = keys
            .iter()
            .filter_map(|key| Some((*key, item.get(key).cloned().or_else(|| default(key))?)))
            .gather_object();
        let lacking = keys.iter().find(|key| found.get(key).is_none());
        match lacking.filter(|_| found.lacks("") || !self.config.has(behavior::KEYS_MAY_BE_PARTIAL)) {
            None => Ok(found),
            Some(_) if self.config.has(behavior::KEYS_MAY_BE_PARTIAL) => Err(format!(
                "associative list with keys has an element that omits all key fields [\"{}\"] (and doesn't have default values for any key fields)",
                keys.join("\" \"")
            )),
            Some(key) => {
                let remark = if self.config.has(behavior::KEYS_HAVE_DEFAULTS) {
                    " (and doesn't have default value)"
                } else {
                    ""
                };
                Err(format!(
                    "associative list with keys has an element that omits key field \"{key}\"{remark}"
                ))
            }
        }
    }

    /// Each item with the step to it, in order. For a list that has been checked.
    pub fn steps(self, list: &Value) -> Vec<(String, &Value)> {
        list.items("").iter().map(|item| (self.step_to(item).unwrap_or_default(), item)).collect()
    }
}
