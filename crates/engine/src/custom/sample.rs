//! Small values that a schema is likely to accept. Whoever relies on one sends it to the server first.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Segment;
use kubecompat_meta::pattern::Pattern;
use kubecompat_structural::{EMBEDDED, INT_OR_STRING, JUNCTORS, LIST_KEYS, Schema};
use serde_json::{Value, json};

use super::values::Checker;
use super::{Crd, CrdVersion};
use crate::config::Config;

/// No sample is longer than this, in characters or in items.
pub const MAX_LENGTH: i64 = 5000;
const MAX_VALUES: usize = 20_000;
const TEXTS: [&str; 18] = [
    "example",
    "a",
    "Example",
    "A",
    "1",
    "example.com",
    "example.com/a",
    "/a",
    "1s",
    "1Gi",
    "10.0.0.1",
    "10.0.0.0/8",
    "::1",
    "https://example.com",
    "a@example.com",
    "2025-01-01",
    "2025-01-01T00:00:00Z",
    "00000000-0000-4000-8000-000000000000",
];

pub struct Sampler<'a> {
    config: &'a Config,
    crd: &'a Crd,
    budget: std::cell::Cell<usize>,
}

impl<'a> Sampler<'a> {
    pub fn new(config: &'a Config, crd: &'a Crd) -> Self {
        Self { config, crd, budget: MAX_VALUES.into() }
    }

    pub fn accepts(&self, schema: Schema, value: &Value) -> bool {
        Checker::new(self.config, &self.crd.patterns, "").check(schema, value, None).is_empty()
    }

    /// An object with what is required, and with `value` at a path such as `spec.ports[].name`.
    /// `None` leaves that field out, and has only its parents.
    pub fn object(&self, version: &CrdVersion, path: &[Segment], value: Option<Value>) -> Value {
        self.budget.set(MAX_VALUES);
        let mut object = self.around(version.schema(), path, value);
        object.set("apiVersion", version.api_version.as_str());
        object.set("kind", self.crd.kind.as_str());
        object.set_default("metadata.name", "example");
        object
    }

    fn around(&self, schema: Schema, path: &[Segment], value: Option<Value>) -> Value {
        let Some((step, rest)) = path.split_first() else {
            return value.unwrap_or_else(|| self.value(schema));
        };
        let mut holder = self.value(schema);
        let inner_schema = schema.at_path(std::slice::from_ref(step)).unwrap_or(Schema::NONE);
        let inner = (value.is_some() || !rest.is_empty()).then(|| self.around(inner_schema, rest, value));
        match (&mut holder, step) {
            (Value::Array(items), _) => drop(items.splice(..items.len().min(1), inner)),
            (Value::Object(members), Segment::Field(name)) => {
                let key = if name.is_empty() { "key" } else { name };
                members.remove(key);
                members.extend(inner.map(|inner| (key.to_string(), inner)));
            }
            _ => {}
        }
        holder
    }

    pub fn value(&self, schema: Schema) -> Value {
        self.nth(schema, 0)
    }

    /// Values with another `variant` differ where they can, as the items of a set must.
    pub fn nth(&self, schema: Schema, variant: usize) -> Value {
        let Some(left) = self.budget.get().checked_sub(1) else { return Value::Null };
        self.budget.set(left);
        let candidates: Vec<Value> = match schema.kind() {
            _ if schema.has("enum") => schema.items("enum").to_vec(),
            "array" => return self.list(schema, schema.int("minItems")),
            "boolean" => vec![true.into(), false.into()],
            "string" => texts(schema, variant),
            "integer" | "number" => numbers(schema, variant),
            _ if schema.is_true(INT_OR_STRING) => numbers(schema, variant),
            _ => return self.map(schema, schema.int("minProperties"), variant),
        };
        let skipped = if schema.has("enum") { variant % candidates.len().max(1) } else { 0 };
        let fits = |candidate: &Value| self.accepts(schema, candidate);
        let fitting = candidates.iter().skip(skipped).find(|candidate| fits(candidate)).cloned();
        let derived = || described_texts(schema, 40).into_iter().filter(fits).nth(variant);
        fitting.or_else(derived).or(candidates.into_iter().next()).unwrap_or_default()
    }

    pub fn list(&self, schema: Schema, length: i64) -> Value {
        let item = |variant| {
            let mut item = self.nth(schema.item(), variant);
            for (key, inner) in
                schema.texts(LIST_KEYS).filter_map(|key| Some((key, schema.item().property(key)?)))
            {
                item.set_entry("", key, self.nth(inner, variant));
            }
            item
        };
        (0..length.clamp(0, MAX_LENGTH) as usize).map(item).collect()
    }

    pub fn map(&self, schema: Schema, least: i64, variant: usize) -> Value {
        let mut object = if schema.is_true(EMBEDDED) {
            json!({"apiVersion": "v1", "kind": "ConfigMap"})
        } else {
            json!({})
        };
        let first_choices = ["oneOf", "anyOf"].iter().filter_map(|keyword| schema.0.items(keyword).first());
        for name in schema.texts("required").chain(first_choices.flat_map(|choice| choice.texts("required")))
        {
            if object.get(name).is_none() {
                object.set_entry("", name, self.nth(schema.member(name).unwrap_or(Schema::NONE), variant));
            }
        }
        let named = schema.properties().map(|(name, inner)| (name.to_string(), inner));
        let free = (0..least.min(MAX_LENGTH))
            .filter_map(|index| Some((format!("key{index}"), schema.additional()?)));
        for (name, inner) in named.chain(free) {
            if object.as_object().is_some_and(|members| (members.len() as i64) < least) {
                object.set_entry("", &name, self.value(inner));
            }
        }
        object
    }
}

/// Texts of many forms, and one of the least length.
pub fn texts(schema: Schema, variant: usize) -> Vec<Value> {
    let suffix = if variant == 0 { String::new() } else { variant.to_string() };
    let shortest = "a".repeat(schema.int("minLength").clamp(0, MAX_LENGTH) as usize);
    let all = TEXTS.into_iter().chain([shortest.as_str()]).map(|text| Value::from(format!("{text}{suffix}")));
    schema.0.get("default").filter(|_| variant == 0).cloned().into_iter().chain(all).collect()
}

/// Texts that the schema itself suggests: by its pattern, or by an enum or a pattern under `allOf` and its like.
pub fn described_texts(schema: Schema, count: usize) -> Vec<Value> {
    let pattern = schema.0.get("pattern").and_then(|source| Pattern::new(source.as_str()?).ok());
    let examples = pattern.into_iter().flat_map(|pattern| pattern.examples(count)).map(Value::from);
    let parts = JUNCTORS.iter().flat_map(|keyword| schema.0.items(keyword));
    examples
        .chain(
            parts.flat_map(|part| {
                [part.items("enum").to_vec(), described_texts(Schema(part), count)].concat()
            }),
        )
        .collect()
}

fn numbers(schema: Schema, variant: usize) -> Vec<Value> {
    let near =
        ["minimum", "multipleOf", "maximum"].map(|keyword| schema.at(keyword).as_f64().unwrap_or(1.0) as i64);
    let around =
        [1].into_iter().chain(near).flat_map(|start| [0, 1, -1].map(|step| start.saturating_add(step)));
    around.map(|number| number.saturating_add(variant as i64).into()).collect()
}
