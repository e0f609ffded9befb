//! CSIDriver. Only its gated fields are validated.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::SETTINGS;
use crate::config::Config;
use crate::schema::Type;
use crate::strategy::{Defaulter, NameRule, Settings, Strategy, Write, computed, constant};
use crate::validation::{At, same};

const DEFAULTS: &[Defaulter] = &[
    constant("CSIDriverSpec", "attachRequired", "true"),
    constant("CSIDriverSpec", "podInfoOnMount", "false"),
    computed("CSIDriverSpec", default_gated_fields),
];

pub struct CSIDriver;

impl Strategy for CSIDriver {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::NONE, allow_unconditional_update: false, ..SETTINGS }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, driver: &mut Value, write: &Write) {
        if let Some(old) = write.old.filter(|old| !same(old.at("spec"), driver.at("spec"))) {
            driver.set("metadata.generation", old.int("metadata.generation").saturating_add(1));
            (write.explain)(driver, "a driver's generation starts with its first change");
        }
    }

    fn validate(&self, driver: &At, write: &Write) {
        let period = driver.get("spec.nodeAllocatableUpdatePeriodSeconds").optional();
        period.number_must(|seconds| seconds >= 10, "must be greater than or equal to 10 seconds");
        let asks_for_tokens =
            !driver.lacks("spec.tokenRequests") && write.changes("spec.tokenRequests", driver.value);
        let choice = driver.get("spec.serviceAccountTokenInSecrets");
        choice
            .when(asks_for_tokens && !choice.is_set() && write.config.is_on("CSIServiceAccountTokenSecrets"))
            .warn_plainly("spec.serviceAccountTokenInSecrets is unset; if supported by this CSI driver, set to true to prevent possible logging of tokens in volume attributes");
    }
}

fn default_gated_fields(_: &Type, spec: &mut Value, config: &Config) {
    let gated = [
        ("CSIStorageCapacity", "storageCapacity", json!(false)),
        ("CSIVolumeFSGroupPolicy", "fsGroupPolicy", json!("ReadWriteOnceWithFSType")),
        ("CSIInlineVolume", "volumeLifecycleModes", json!(["Persistent"])),
        ("CSIServiceAccountToken", "requiresRepublish", json!(false)),
        ("SELinuxMountReadWriteOncePod", "seLinuxMount", json!(false)),
        ("VolumeLimitScaling", "preventPodSchedulingIfMissing", json!(false)),
    ];
    for (gate, field, default) in gated {
        if config.is_on(gate) && spec.lacks(field) && spec.at(field) != "" {
            spec.set(field, default);
        }
    }
}
