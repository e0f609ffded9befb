//! How large the server takes a value to be: as its schema allows, or else as fits in one request.

use std::cell::RefCell;

use kubecompat_structural::{Schema, Shape};
use serde_json::Value;

use crate::{Dialect, behavior};

/// In the schema of a built-in variable: the size that the server declares for it.
pub const DECLARED_SIZE: &str = "x-size";
/// Likewise, the schema of a map's keys.
pub const DECLARED_KEY: &str = "x-key";

const REQUEST_BYTES: u64 = 3 << 20;
/// Less the quotes or the brackets.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;

pub struct Sizes<'a> {
    pub(super) dialect: Dialect,
    /// Bounds to take in place of the schemas' own, to see what they would change.
    assumed: &'a [(Schema<'a>, u64)],
    consulted: RefCell<Vec<Schema<'a>>>,
}

/// The keyword that limits a value's size, if one can.
pub fn bounding_keyword(schema: Schema) -> Option<&'static str> {
    match schema.shape() {
        Shape::List(_) => Some("maxItems"),
        Shape::Map(_) => Some("maxProperties"),
        Shape::String | Shape::Bytes | Shape::IntOrString => Some("maxLength"),
        _ => None,
    }
}

pub fn own_bound(schema: Schema) -> Option<u64> {
    Some(schema.0.get(bounding_keyword(schema)?)?.as_i64()?.max(0).unsigned_abs())
}

impl<'a> Sizes<'a> {
    pub fn new(dialect: Dialect, assumed: &'a [(Schema<'a>, u64)]) -> Self {
        Self { dialect, assumed, consulted: RefCell::default() }
    }

    /// The schemas whose bounds were asked for, each once.
    pub fn into_consulted(self) -> Vec<Schema<'a>> {
        self.consulted.into_inner()
    }

    fn bound(&self, schema: Schema<'a>) -> Option<u64> {
        let is_it = |other: &Schema| std::ptr::eq(other.0, schema.0);
        if let Ok(mut consulted) = self.consulted.try_borrow_mut()
            && !consulted.iter().any(is_it)
        {
            consulted.push(schema);
        }
        self.assumed
            .iter()
            .find(|(other, _)| is_it(other))
            .map(|(_, bound)| *bound)
            .or_else(|| own_bound(schema))
    }

    /// In items, entries or bytes. Numbers and objects have no size.
    pub(super) fn of(&self, schema: Schema<'a>) -> u64 {
        if let Some(size) = schema.0.get(DECLARED_SIZE).and_then(Value::as_u64) {
            return size;
        }
        let in_bytes = || self.bound(schema).map(|characters| characters.saturating_mul(4));
        match schema.shape() {
            Shape::List(item) => {
                self.bound(schema).unwrap_or_else(|| CONTENT_BYTES / (least_bytes(item) + 1))
            }
            Shape::Map(entry) => {
                self.bound(schema).unwrap_or_else(|| CONTENT_BYTES / (least_bytes(entry) + 6))
            }
            Shape::String => in_bytes().or_else(|| self.longest_choice(schema)).unwrap_or(CONTENT_BYTES),
            Shape::IntOrString if !self.dialect.has(behavior::INT_OR_STRING_HAS_A_LENGTH) => CONTENT_BYTES,
            Shape::IntOrString => in_bytes().unwrap_or(CONTENT_BYTES),
            Shape::Bytes => self.bound(schema).unwrap_or(CONTENT_BYTES),
            Shape::Duration | Shape::DateTime => 32,
            Shape::Date => 12,
            Shape::Untyped | Shape::Bool | Shape::Int | Shape::Double | Shape::Object => 0,
        }
    }

    fn longest_choice(&self, schema: Schema) -> Option<u64> {
        let choices =
            schema.0.get("enum")?.as_array().filter(|_| self.dialect.has(behavior::ENUMS_BOUND_STRINGS))?;
        choices.iter().map(|choice| choice.as_str().map_or(0, str::len) as u64).max()
    }

    /// How many values of `schema` one object can hold, within these lists and maps.
    pub fn occurrences(&self, schema: Schema<'a>, holders: &[Schema<'a>]) -> u64 {
        let bounds: Vec<Option<u64>> = holders.iter().map(|holder| self.bound(*holder)).collect();
        let product =
            bounds.into_iter().try_fold(1, |product: u64, bound| Some(product.saturating_mul(bound?)));
        product.unwrap_or_else(|| REQUEST_BYTES / (least_bytes(schema) + 1))
    }
}

/// Of a value as JSON.
fn least_bytes(schema: Schema) -> u64 {
    match schema.shape() {
        Shape::Untyped => 0,
        Shape::IntOrString | Shape::Int | Shape::Double => 1,
        Shape::String | Shape::Bytes | Shape::List(_) | Shape::Map(_) => 2,
        Shape::Duration => 3,
        Shape::Bool => 4,
        Shape::Date => 12,
        Shape::DateTime => 21,
        Shape::Object => {
            let is_needed = |(name, field): &(&str, Schema)| {
                schema.requires(name)
                    && field.0.get("default").is_none_or(Value::is_null)
                    && crate::Type::of(*field, String::new()).is_some()
            };
            let needed = schema.properties().filter(is_needed);
            2 + needed.map(|(name, field)| name.len() as u64 + least_bytes(field) + 4).sum::<u64>()
        }
    }
}
