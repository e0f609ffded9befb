//! CSIDriver.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::SETTINGS;
use crate::config::Config;
use crate::config::behavior;
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::schema::Type;
use crate::strategy::{Defaulter, NameRule, Settings, Strategy, Write, computed, constant};
use crate::validation::formats::dns_subdomain;
use crate::validation::{At, same};
use std::collections::BTreeSet;

const DEFAULTS: &[Defaulter] = &[
    constant("CSIDriverSpec", "attachRequired", "true"),
    constant("CSIDriverSpec", "podInfoOnMount", "false"),
    computed("CSIDriverSpec", default_gated_fields),
];

pub struct CSIDriver;

impl Strategy for CSIDriver {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        let name = if config.has(behavior::CSI_DRIVER_METADATA_CHECKED) {
            NameRule::on_create(dns_subdomain)
        } else {
            NameRule::NONE
        };
        Settings { name, allow_unconditional_update: false, ..SETTINGS }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, driver: &mut Value, write: &Write) {
        let counted: &[&str] = if write.config.has(behavior::CSI_MOUNT_OPTIONS_ARE_FIXED) {
            &["spec.tokenRequests", "spec.requiresRepublish", "spec.seLinuxMount"]
        } else {
            &["spec"]
        };
        if let Some(old) = write.old.filter(|_| counted.iter().any(|field| write.changes(field, driver))) {
            driver.set("metadata.generation", old.int("metadata.generation").saturating_add(1));
            (write.explain)(driver, "a driver's generation starts with its first change");
        }
    }

    fn validate(&self, driver: &At, write: &Write) {
        let spec = driver.get("spec");
        csi_driver(&driver.get("metadata.name").called("name").when(write.settings.name.format.is_none()));
        let checked =
            spec.when(write.is_create() || write.config.has(behavior::CSI_DRIVER_UPDATE_CHECKS_SPEC));
        checked.get("fsGroupPolicy").optional().one_of(&["File", "None", "ReadWriteOnceWithFSType"]);
        checked
            .each("volumeLifecycleModes")
            .for_each(|mode| _ = mode.unindexed().one_of(&["Persistent", "Ephemeral"]));
        tokens(&spec);
        write.old.into_iter().for_each(|old| immutable_fields(&spec, old.at("spec")));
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

fn tokens(spec: &At) {
    let mut audiences = BTreeSet::new();
    for request in spec.each("tokenRequests") {
        let is_first = !audiences.contains(request.text("audience"));
        request.get("audience").unique(&mut audiences);
        (request.get("expirationSeconds").optional().when(is_first))
            .number_must(|seconds| seconds >= 600, "may not specify a duration less than 10 minutes")
            .number_must(|seconds| seconds <= 1 << 32, "may not specify a duration larger than 2^32 seconds");
    }
    (spec.get("serviceAccountTokenInSecrets").optional().when(spec.lacks("tokenRequests")))
        .invalid("serviceAccountTokenInSecrets is set but no tokenRequests are specified");
}

fn immutable_fields(spec: &At, old: &Value) {
    let fields = [
        ("attachRequired", "attachedRequired", behavior::ALWAYS),
        ("volumeLifecycleModes", "volumeLifecycleModes", behavior::ALWAYS),
        ("fsGroupPolicy", "fsGroupPolicy", behavior::CSI_MOUNT_OPTIONS_ARE_FIXED),
        ("podInfoOnMount", "podInfoOnMount", behavior::CSI_MOUNT_OPTIONS_ARE_FIXED),
        ("storageCapacity", "storageCapacity", behavior::CSI_CAPACITY_IS_FIXED),
    ];
    if spec.config().has(behavior::CSI_DRIVER_SPEC_IS_FIXED) {
        return spec.when(!same(spec.value, old)).invalid("field is immutable");
    }
    for (field, name, when) in fields {
        spec.get(field)
            .called(name)
            .since(when)
            .when(!same(spec.at(field), old.at(field)))
            .invalid("field is immutable");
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
