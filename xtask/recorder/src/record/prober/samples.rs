//! Values that a server is likely to accept, from the types and from `samples.json`.
//!
//! In that file `Type` lists valid forms of a struct, the plainest first. `Type.field` and `.field` list
//! values for a field. A key may start with the API version, as in `v1beta1.Type`. `"*"` stands for the
//! field's own first value, and members that a release lacks are left out.

use std::collections::BTreeMap;

use anyhow::Result;
use kubecompat_document::Json;
use kubecompat_engine::schema::{Body, Field, Omit, Opaque, Shape, Type, TypeGraph, TypeId};
use serde_json::{Value, json};

/// Longer enumerations, such as that of signals, are sampled.
const MAX_MEMBERS: usize = 8;

pub struct Samples<'a> {
    pub types: &'a TypeGraph,
    written: BTreeMap<String, Vec<Value>>,
}

impl<'a> Samples<'a> {
    pub fn new(types: &'a TypeGraph) -> Result<Self> {
        Ok(Self { types, written: serde_json::from_str(include_str!("samples.json"))? })
    }

    fn written(&self, owner: &Type, suffix: &str) -> Option<&Vec<Value>> {
        let keys = [owner.go_name(), owner.short_name().into(), String::new()];
        keys.iter().find_map(|key| self.written.get(&format!("{key}{suffix}")))
    }

    /// At least one form.
    pub fn of_struct(&self, id: TypeId) -> Vec<Value> {
        let owner = self.types.get(id);
        if let Some(forms) = self.written(owner, "") {
            return forms.iter().map(|form| self.fitted(form, &Shape::Named(id))).collect();
        }
        let required = owner.fields().iter().filter(|field| field.omit == Omit::Never);
        vec![required.map(|field| (field.name.clone(), self.first(owner, field))).collect()]
    }

    fn first(&self, owner: &Type, field: &Field) -> Value {
        self.of_field(owner, field).into_iter().next().unwrap_or_default()
    }

    /// At least one value, and each member of an enumeration.
    pub fn of_field(&self, owner: &Type, field: &Field) -> Vec<Value> {
        let written = self.written(owner, &format!(".{}", field.name)).into_iter().flatten();
        let mut values: Vec<Value> = written.map(|value| self.fitted(value, &field.shape)).collect();
        values.retain(|value| !value.is_null());
        let schema = owner.schema_patch().map_or(&Value::Null, |patch| &patch["properties"][&field.name]);
        let members = schema.items("enum").iter().chain(schema.items("items.enum"));
        for member in members.filter(|member| *member != "").take(MAX_MEMBERS) {
            self.add_member(&mut values, field, member.clone());
        }
        if values.is_empty() {
            values.push(self.plain(&field.shape));
        }
        values
    }

    pub fn add_member(&self, values: &mut Vec<Value>, field: &Field, member: Value) {
        let value = match self.types.resolve(&field.shape) {
            Shape::List(item) if *self.types.resolve(item) == Shape::String => json!([member]),
            Shape::String => member,
            _ => return,
        };
        if !values.contains(&value) && values.len() <= MAX_MEMBERS {
            values.push(value);
        }
    }

    /// Never a zero value, which a reply would leave out.
    fn plain(&self, shape: &Shape) -> Value {
        match self.types.resolve(shape) {
            Shape::Bool => json!(true),
            Shape::Int32 | Shape::Int64 | Shape::Float => json!(1),
            Shape::String | Shape::Pointer(_) => json!("a"),
            Shape::Bytes => json!("YQ=="),
            Shape::List(item) => json!([self.plain(item)]),
            Shape::Map(entry) => json!({"a": self.plain(entry)}),
            Shape::Named(id) => match self.types.get(*id).body {
                Body::Opaque(Opaque::Time) => json!("2024-01-01T00:00:00Z"),
                Body::Opaque(Opaque::MicroTime) => json!("2024-01-01T00:00:00.000000Z"),
                Body::Opaque(Opaque::Quantity) => json!("1"),
                Body::Opaque(Opaque::IntOrString) => json!(1),
                Body::Opaque(Opaque::Any) => json!({"a": "a"}),
                Body::Opaque(Opaque::SchemaOr(_)) => json!({"type": "string"}),
                Body::Struct(_) | Body::Alias(_) => self.of_struct(*id).swap_remove(0),
            },
        }
    }

    /// A value that validation is likely to complain of, which shows that it got that far.
    pub fn invalid(&self, shape: &Shape) -> Option<Value> {
        match self.types.resolve(shape) {
            Shape::Int32 | Shape::Int64 => Some(json!(-1)),
            Shape::String => Some(json!("/../ =!")),
            Shape::List(item) => Some(json!([self.invalid(item)?])),
            Shape::Map(entry) => Some(json!({"/../ =!": self.plain(entry)})),
            Shape::Named(id) => match self.types.get(*id).body {
                Body::Struct(_) => Some(json!({})),
                Body::Opaque(Opaque::Quantity | Opaque::IntOrString) => Some(json!("-1")),
                _ => None,
            },
            _ => None,
        }
    }

    /// A written value without what this release's type cannot hold, which may be all of it.
    fn fitted(&self, value: &Value, shape: &Shape) -> Value {
        match (value, self.types.resolve(shape)) {
            (Value::Array(items), Shape::List(item)) => {
                items.iter().map(|value| self.fitted(value, item)).collect()
            }
            (Value::Object(entries), Shape::Map(entry)) => {
                entries.iter().map(|(key, value)| (key.clone(), self.fitted(value, entry))).collect()
            }
            (_, Shape::Named(id)) if matches!(self.types.get(*id).body, Body::Opaque(_)) => value.clone(),
            (Value::Object(members), Shape::Named(id)) => {
                let owner = self.types.get(*id);
                let member = |(name, value): (&String, &Value)| {
                    let field = owner.field(name)?;
                    let value = if value == "*" {
                        self.first(owner, field)
                    } else {
                        self.fitted(value, &field.shape)
                    };
                    (!value.is_null()).then(|| (name.clone(), value))
                };
                members.iter().filter_map(member).collect()
            }
            (Value::String(_), Shape::String | Shape::Bytes)
            | (Value::Number(_), Shape::Int32 | Shape::Int64 | Shape::Float)
            | (Value::Bool(_), Shape::Bool) => value.clone(),
            _ => Value::Null,
        }
    }
}
