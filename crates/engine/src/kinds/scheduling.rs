//! Priority classes.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::config::behavior;
use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Generation, NameRule, Settings, Strategy, Write, computed};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

pub(super) const GROUP: Group = Group { kinds: &[("PriorityClass", &PriorityClass)], others: &Plain::USUAL };

const HIGHEST_FOR_USERS: i64 = 1_000_000_000;
const SYSTEM_CLASSES: [(&str, i64); 2] =
    [("system-node-critical", 2_000_001_000), ("system-cluster-critical", 2_000_000_000)];

const DEFAULTS: &[Defaulter] = &[computed("PriorityClass", |_, class, config| {
    if config.is_on("NonPreemptingPriority") {
        class.set_default("preemptionPolicy", "PreemptLowerPriority");
    }
})];

pub struct PriorityClass;

impl Strategy for PriorityClass {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::on_create(dns_subdomain),
            generation: Generation::Of(&[]),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn validate(&self, class: &At, write: &Write) {
        if !write.is_create() {
            let value = class.get("value").called(class.either(
                behavior::PRIORITY_VALUE_IN_GO_SPELLING,
                "Value",
                "value",
            ));
            value.when(write.changes("value", class.value)).forbidden("may not be changed in an update.");
            return class.immutable("preemptionPolicy", write.old);
        }
        let name = class.get("metadata.name");
        if !name.str().starts_with("system-") {
            class.get("value").when(class.int("value") > HIGHEST_FOR_USERS).forbidden(&format!(
                "maximum allowed value of a user defined priority is {HIGHEST_FOR_USERS}"
            ));
        } else if let Some(why) = unlike_system_class(class, name.str()) {
            name.forbidden(&format!(
                "priority class names with 'system-' prefix are reserved for system use only. error: {why}"
            ));
        }
        class.get("preemptionPolicy").optional().required().one_of(&["PreemptLowerPriority", "Never"]);
    }
}

fn unlike_system_class(class: &At, name: &str) -> Option<String> {
    match SYSTEM_CLASSES.iter().find(|(known, _)| *known == name) {
        None => Some(format!("{name} is not a known system priority class")),
        Some((_, value)) if class.int("value") != *value => {
            Some(format!("value of {name} PriorityClass must be {value}"))
        }
        Some(_) => class
            .is_true("globalDefault")
            .then(|| format!("globalDefault of {name} PriorityClass must be false")),
    }
}
