//! RuntimeClass. v1alpha1 had its fields in a spec.

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};
use crate::kinds::{Group, Plain};
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::{At, selectors};

pub(super) const GROUP: Group = Group { kinds: &[("RuntimeClass", &RuntimeClass)], others: &Plain::USUAL };

const RUNTIME_CLASS_MOVES: &Moves =
    &[("spec.runtimeHandler", "handler"), ("spec.overhead", "overhead"), ("spec.scheduling", "scheduling")];

pub struct RuntimeClass;

impl Strategy for RuntimeClass {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_create_on_update: true, allow_unconditional_update: false, ..Settings::USUAL }
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        if from.version() == "v1alpha1" {
            move_to_hub(object, RUNTIME_CLASS_MOVES);
        }
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        if to.version() == "v1alpha1" {
            move_from_hub(object, RUNTIME_CLASS_MOVES);
        }
    }

    fn validate(&self, class: &At, _: &Write) {
        for (label, place) in class.each_entry("scheduling.nodeSelector") {
            selectors::warn_of_label_in_class(&place.unindexed(), label);
        }
    }
}
