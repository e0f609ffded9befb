//! StorageClass.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::SETTINGS;
use super::{parameters, provisioner};
use crate::config::Config;
use crate::config::behavior;
use crate::strategy::{Defaulter, Settings, Strategy, Write, constant};
use crate::validation::formats::qualified_name;
use crate::validation::{At, selectors};
use serde_json::Value;
use std::collections::BTreeMap;
use std::collections::BTreeSet;

const DEFAULTS: &[Defaulter] = &[
    constant("StorageClass", "reclaimPolicy", r#""Delete""#),
    constant("StorageClass", "volumeBindingMode", r#""Immediate""#),
];

pub struct StorageClass;

impl Strategy for StorageClass {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn validate(&self, class: &At, write: &Write) {
        provisioner(&class.get("provisioner"));
        parameters(&class.get("parameters"));
        class.get("reclaimPolicy").when(!class.lacks("reclaimPolicy")).one_of(&["Delete", "Retain"]);
        class.get("volumeBindingMode").one_of(&["Immediate", "WaitForFirstConsumer"]);
        let mut seen = Vec::new();
        for term in class.each("allowedTopologies") {
            let labels = topology(&term);
            // The server's list starts with an empty term, so an empty one is a duplicate.
            let is_repeated = labels.is_empty() || seen.contains(&labels);
            term.get("matchLabelExpressions").holding(&Value::Null).when(is_repeated).duplicate();
            seen.push(labels);
        }
        for field in ["parameters", "provisioner", "reclaimPolicy"] {
            if write.config.has(behavior::DECLARATIVE_VALIDATION) {
                class.immutable(field, write.old);
            } else {
                class.fixed(field, write.old, &format!("updates to {field} are forbidden."));
            }
        }
        class.immutable("volumeBindingMode", write.old);
    }
}

/// Returns the values that it allows for each label.
fn topology(term: &At) -> BTreeMap<String, BTreeSet<String>> {
    let mut labels = BTreeMap::new();
    for test in term.each("matchLabelExpressions") {
        let (key, mut values) = (test.get("key"), BTreeSet::new());
        test.get("values").required().indexed().for_each(|value| _ = value.unique(&mut values));
        key.is(qualified_name).when(labels.insert(key.str().into(), values).is_some()).duplicate();
        selectors::warn_of_label_in_class(&key, key.str());
    }
    labels
}
