//! Walks an object and applies each struct's defaults, outer ones first.

use serde_json::Value;

use super::{family_named, first_label};
use crate::engine::config::Config;
use crate::engine::document::{Json, JsonMut};
use crate::engine::schema::{Shape, TypeId};

/// A struct's name, a field's path in it, and the default as JSON.
pub type Constant = (&'static str, &'static str, &'static str);

/// `object` is in memory form. A default for a field that the release lacks goes when it is next conformed.
pub fn apply_defaults(config: &Config, id: TypeId, object: &mut Value) {
    let owner = config.types().get(id);
    let folder = first_label(owner.package());
    let folders: &[&str] = match folder {
        "meta" => return,
        "extensions" => &["apps", "networking", "policy"],
        _ => &[folder],
    };
    let name = owner.short_name();
    for family in folders.iter().map(|folder| family_named(folder)) {
        for (_, path, json) in family.constants().iter().filter(|(of, ..)| *of == name) {
            if !object.has(path) {
                object.set(path, serde_json::from_str::<Value>(json).unwrap_or_default());
            }
        }
        family.default(owner, object, config);
    }
    for (name, value) in object.as_object_mut().into_iter().flatten() {
        if (value.is_object() || value.is_array())
            && let Some(field) = owner.field(name)
        {
            descend(config, &field.shape, value);
        }
    }
}

fn descend(config: &Config, shape: &Shape, value: &mut Value) {
    match (config.types().resolve(shape), value) {
        (Shape::List(item), Value::Array(items)) => {
            items.iter_mut().for_each(|value| descend(config, item, value))
        }
        (Shape::Map(entry), Value::Object(entries)) => {
            entries.values_mut().for_each(|value| descend(config, entry, value))
        }
        (Shape::Named(id), value @ Value::Object(_)) => apply_defaults(config, *id, value),
        _ => {}
    }
}
