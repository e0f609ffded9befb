//! RuntimeClass. v1alpha1 had its fields in a spec.

use kubecompat_meta::{Fault, Gvk};
use serde_json::Value;

use crate::config::Config;
use crate::config::behavior;
use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};
use crate::kinds::pod_spec::{resources, scheduling};
use crate::kinds::{Group, Plain};
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::formats::dns_label;
use crate::validation::metadata;
use crate::validation::{At, selectors};
use kubecompat_document::Json;
use std::collections::BTreeSet;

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

    fn validate(&self, class: &At, write: &Write) {
        class.immutable("handler", write.old);
        let handler = class.get("handler");
        if handler.config().has(behavior::DECLARATIVE_VALIDATION) { handler.required() } else { handler }
            .is(dns_label);
        resources::overhead(&class.get("overhead").holding(class.at("overhead.podFixed")));
        let placement = class.get("scheduling");
        metadata::labels(&placement.get("nodeSelector"));
        let mut seen = BTreeSet::new();
        for toleration in placement.each("tolerations") {
            scheduling::toleration(
                &toleration.called(toleration.either(
                    behavior::CLASS_TOLERATIONS_NAMED_ONCE,
                    "tolerations",
                    "tolerations.tolerations",
                )),
                false,
            );
            let identity =
                ["key", "operator", "value", "effect"].map(|field| toleration.text(field).to_string());
            let printed = toleration.as_go_struct(
                "core.Toleration",
                &["Key", "Operator", "Value", "Effect"],
                Some(("TolerationSeconds", "(*int64)(nil)")),
            );
            toleration.when(!seen.insert(identity)).report(Fault::Duplicate, Some(&printed), "");
        }
        for (label, place) in placement.each_entry("nodeSelector") {
            selectors::warn_of_label_in_class(&place.unindexed(), label);
        }
    }
}
