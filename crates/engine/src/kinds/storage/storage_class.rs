//! StorageClass.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::SETTINGS;
use crate::config::Config;
use crate::strategy::{Defaulter, Settings, Strategy, Write, constant};
use crate::validation::{At, selectors};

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

    fn validate(&self, class: &At, _: &Write) {
        for topology in class.each("allowedTopologies") {
            for test in topology.each("matchLabelExpressions") {
                selectors::warn_of_label_in_class(&test.get("key"), test.text("key"));
            }
        }
    }
}
