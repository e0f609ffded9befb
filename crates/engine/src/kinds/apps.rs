//! Workloads, in `apps` and in the `extensions` group before it.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::{Constant, Family, Write};
use crate::config::{Config, behavior};
use crate::schema::Type;

/// Fields that `apps/v1` lacks travel in these annotations.
const ROLLBACK_TO: &str = "deprecated.deployment.rollback.to";
const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

const CONSTANTS: &[Constant] = &[
    ("DaemonSetSpec", "revisionHistoryLimit", "10"),
    ("DeploymentSpec", "replicas", "1"),
    ("DeploymentStrategy", "type", r#""RollingUpdate""#),
    ("ReplicaSetSpec", "replicas", "1"),
    ("StatefulSetSpec", "podManagementPolicy", r#""OrderedReady""#),
    ("StatefulSetSpec", "replicas", "1"),
    ("StatefulSetSpec", "revisionHistoryLimit", "10"),
];

pub struct Apps;

impl Family for Apps {
    fn constants(&self) -> &'static [Constant] {
        CONSTANTS
    }

    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        let is_extensions = owner.package() == "extensions.v1beta1";
        let is_v1beta1 = owner.package().ends_with(".v1beta1");
        match owner.short_name() {
            "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet"
                if is_v1beta1 && !value.has("spec.selector") =>
            {
                default_from_template(value, "spec.selector.matchLabels");
            }
            "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet" if is_v1beta1 => {
                default_from_template(value, "metadata.labels")
            }
            "DeploymentSpec" => {
                value.set_default(
                    "revisionHistoryLimit",
                    if is_extensions {
                        i32::MAX
                    } else if is_v1beta1 {
                        2
                    } else {
                        10
                    },
                );
                value.set_default("progressDeadlineSeconds", if is_extensions { i32::MAX } else { 600 });
            }
            "DeploymentStrategy"
                if value.text("type") == "RollingUpdate" || (is_extensions && value.has("rollingUpdate")) =>
            {
                for field in ["rollingUpdate.maxUnavailable", "rollingUpdate.maxSurge"] {
                    value.set_default(field, if is_extensions { json!(1) } else { json!("25%") });
                }
            }
            "DaemonSetUpdateStrategy" => {
                value.set_default("type", if is_extensions { "OnDelete" } else { "RollingUpdate" });
                if value.text("type") == "RollingUpdate" {
                    value.set_default("rollingUpdate.maxUnavailable", 1);
                    value.set_default("rollingUpdate.maxSurge", 0);
                }
            }
            "StatefulSetUpdateStrategy" => default_stateful_strategy(value, is_v1beta1, config),
            "StatefulSetSpec" if config.is_on("StatefulSetAutoDeletePVC") => {
                value.set_default("persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain");
                value.set_default("persistentVolumeClaimRetentionPolicy.whenScaled", "Retain");
            }
            _ => {}
        }
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        let numbers: &[&str] = match from.kind.as_str() {
            "Deployment" => {
                let rollback = object.remove("spec.rollbackTo");
                if !rollback.is_null() {
                    object.set_entry(
                        "metadata.annotations",
                        ROLLBACK_TO,
                        rollback.int("revision").to_string(),
                    );
                }
                &[]
            }
            "DaemonSet" => {
                let generation = object
                    .remove("spec.templateGeneration")
                    .as_i64()
                    .or_else(|| annotated(object, TEMPLATE_GENERATION));
                object.set_entry(
                    "metadata.annotations",
                    TEMPLATE_GENERATION,
                    generation.unwrap_or(0).to_string(),
                );
                &["maxUnavailable", "maxSurge"]
            }
            "StatefulSet" => {
                for claim in object.items_mut("spec.volumeClaimTemplates") {
                    claim.set("apiVersion", "v1");
                    claim.set("kind", "PersistentVolumeClaim");
                }
                &["partition"]
            }
            _ => &[],
        };
        // These are no pointers inside the server, so they come back as zero.
        if let Some(rolling) = object.at_mut("spec.updateStrategy.rollingUpdate") {
            numbers.iter().for_each(|field| rolling.set_default(field, 0));
        }
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        if write.is_status {
            return;
        }
        if write.kind() == "DaemonSet" {
            let stored = annotated(write.old.unwrap_or(object), TEMPLATE_GENERATION).unwrap_or(0);
            let generation = write.old.map_or(stored.max(1), |old| {
                stored.saturating_add((old.at("spec.template") != object.at("spec.template")).into())
            });
            object.set_entry("metadata.annotations", TEMPLATE_GENERATION, generation.to_string());
            (write.explain)(object, "the server counts changes of the pod template");
        }
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        let (annotation, field) = match to.kind.as_str() {
            "Deployment" if to.version() == "v1beta1" => (ROLLBACK_TO, "spec.rollbackTo.revision"),
            "DaemonSet" if to.group() == "extensions" => (TEMPLATE_GENERATION, "spec.templateGeneration"),
            "StatefulSet" if to.version() == "v1beta1" => {
                return object.set_default("status.observedGeneration", 0);
            }
            _ => return,
        };
        if let Some(number) = annotated(object, annotation) {
            object.remove_entry("metadata.annotations", annotation);
            object.set(field, number);
        }
    }
}

fn annotated(object: &Value, annotation: &str) -> Option<i64> {
    object.entry_of("metadata.annotations", annotation)?.parse().ok()
}

/// The oldest workloads take their labels, and a selector, from the pod template.
pub fn default_from_template(workload: &mut Value, selector: &str) {
    let labels = workload.at("spec.template.metadata.labels").clone();
    for path in [selector, "metadata.labels"] {
        if workload.lacks(path) && !labels.is_null() {
            workload.set(path, labels.clone());
        }
    }
}

fn default_stateful_strategy(strategy: &mut Value, is_v1beta1: bool, config: &Config) {
    if is_v1beta1 {
        strategy.set_default("type", "OnDelete");
    } else if !strategy.has("type") {
        strategy.set("type", "RollingUpdate");
        if !strategy.has("rollingUpdate") || !config.has(behavior::ROLLING_UPDATE_KEPT_WITHOUT_TYPE) {
            strategy.set("rollingUpdate", json!({}));
        }
    }
    if strategy.text("type") == "RollingUpdate" && strategy.has("rollingUpdate") {
        strategy.set_default("rollingUpdate.partition", 0);
        if config.is_on("MaxUnavailableStatefulSet") {
            strategy.set_default("rollingUpdate.maxUnavailable", 1);
        }
    }
}
