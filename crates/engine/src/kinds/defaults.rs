//! Walks an object and applies each struct's defaults, outer ones first.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::{family_named, first_label};
use crate::config::Config;
use crate::schema::{Form, Type, TypeId, conform_after};

/// A struct's name, a field's path in it, and the default as JSON.
pub type Constant = (&'static str, &'static str, &'static str);

/// `object` is in memory form, and stays in it. So a default for a field that the release lacks goes again.
pub fn apply_defaults(config: &Config, id: TypeId, object: &mut Value) {
    conform_after(config.types(), id, object, Form::Memory, &|owner, value| {
        default_struct(config, owner, value)
    });
}

fn default_struct(config: &Config, owner: &Type, value: &mut Value) {
    let folder = first_label(owner.package());
    let folders: &[&str] = match folder {
        "meta" => return,
        "extensions" => &["apps", "networking", "policy"],
        _ => &[folder],
    };
    let families = || folders.iter().map(|folder| family_named(folder));
    let constants = owner.constants.get_or_init(|| {
        let own =
            families().flat_map(|family| family.constants()).filter(|(of, ..)| *of == owner.short_name());
        own.map(|(_, path, json)| (*path, serde_json::from_str(json).unwrap_or_default())).collect()
    });
    for (path, constant) in constants {
        if !value.has(path) {
            value.set(path, constant.clone());
        }
    }
    families().for_each(|family| family.default(owner, value, config));
}
