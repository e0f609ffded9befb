//! Walks an object and applies each struct's defaults, outer ones first.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::pod_spec::amounts;
use super::{first_label, group_named};
use crate::config::Config;
use crate::schema::{Form, Type, TypeId, conform_after};
use crate::strategy::{DefaultFn, Fill};

/// `object` is in memory form, and stays in it. So a default for a field that the release lacks goes again.
pub fn apply_defaults(config: &Config, id: TypeId, object: &mut Value) {
    conform_after(config.types(), id, object, Form::Memory, &|owner, value| {
        let known = owner.defaults.get_or_init(|| Box::new(StructDefaults::of(owner, config)));
        known.downcast_ref::<StructDefaults>().inspect(|defaults| defaults.apply(owner, value, config));
    });
}

#[derive(Default)]
struct StructDefaults {
    constants: Vec<(&'static str, Value)>,
    functions: Vec<DefaultFn>,
}

impl StructDefaults {
    fn of(owner: &Type, config: &Config) -> Self {
        let folders: &[&str] = match first_label(owner.package()) {
            "extensions" => &["apps", "networking", "policy"],
            folder => &[folder],
        };
        let strategies = folders
            .iter()
            .map(|folder| group_named(folder))
            .flat_map(|group| group.kinds.iter().map(|(_, strategy)| *strategy).chain([group.others]));
        let mut own = Self::default();
        for defaulter in strategies.flat_map(|strategy| strategy.defaults()) {
            match defaulter.fill {
                _ if defaulter.owner != owner.short_name() => {}
                Fill::Constant { path, json } => {
                    own.constants.push((path, serde_json::from_str(json).unwrap_or_default()))
                }
                Fill::Computed(function) => own.functions.push(function),
            }
        }
        if folders == ["core"] && owner.fields().iter().any(|field| amounts::is_list(field, config)) {
            own.functions.push(amounts::round_lists);
        }
        own
    }

    fn apply(&self, owner: &Type, value: &mut Value, config: &Config) {
        for (path, constant) in &self.constants {
            if !value.has(path) {
                value.set(path, constant.clone());
            }
        }
        self.functions.iter().for_each(|function| function(owner, value, config));
    }
}
