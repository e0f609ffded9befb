//! The server's verdict on a prepared object: its errors, its warnings, and the checks that are not modelled.

mod access;
mod addresses;
mod advice;
mod allocation;
mod autoscaler;
mod configuration;
mod cursor;
mod devices;
mod endpoints;
pub mod formats;
mod ingress;
mod job;
pub mod metadata;
mod network_policy;
mod pod;
mod schedule;
pub(super) mod selectors;
mod service;
mod volume_claim;
mod volume_sources;
mod workload;

pub use cursor::{At, Findings};
use kubecompat_meta::FieldError;
use serde_json::Value;

use super::Write;

#[derive(Default)]
pub struct Review {
    pub errors: Vec<FieldError>,
    pub warnings: Vec<String>,
    pub not_modelled: Vec<String>,
}

type Validator = fn(&At, &Write);

fn validator(kind: &str) -> Option<Validator> {
    Some(match kind {
        "ClusterRole" | "Role" => access::role,
        "ClusterRoleBinding" | "RoleBinding" => access::binding,
        "ConfigMap" => configuration::config_map,
        "CronJob" => job::cron_job,
        "DaemonSet" => workload::daemon_set,
        "Deployment" => workload::deployment,
        "HorizontalPodAutoscaler" => autoscaler::validate,
        "Ingress" => ingress::validate,
        "Job" => job::job,
        "Namespace" => configuration::namespace,
        "NetworkPolicy" => network_policy::validate,
        "PersistentVolume" => volume_claim::volume,
        "PersistentVolumeClaim" => volume_claim::claim,
        "Pod" => pod::pod,
        "PodDisruptionBudget" => workload::disruption_budget,
        "PodTemplate" => |object, _| pod::template(&object.get("template")),
        "ReplicaSet" => workload::replica_set,
        "ReplicationController" => workload::replication_controller,
        "Secret" => configuration::secret,
        "Service" => service::validate,
        "ServiceAccount" => configuration::service_account,
        "StatefulSet" => workload::stateful_set,
        _ => return None,
    })
}

/// Of kinds without a validator. A gate that comes on must not leave a false "accepted".
fn gated_checks(object: &At, write: &Write) {
    let spec = &object.get("spec");
    match write.kind() {
        "Endpoints" => endpoints::of_endpoints(object, write),
        "EndpointSlice" => endpoints::of_slice(object, write),
        "CSIDriver" => {
            let period = spec.get("nodeAllocatableUpdatePeriodSeconds").optional();
            period.number_must(|seconds| seconds >= 10, "must be greater than or equal to 10 seconds");
        }
        "DeviceClass" => devices::class(spec),
        "ResourceSlice" => devices::slice(spec),
        _ => {}
    }
}

/// Whether a kind gets more than the checks of its schema and its metadata.
pub fn is_validated(kind: &str) -> bool {
    validator(kind).is_some()
}

/// `object` is in its hub version.
pub fn review(object: &Value, write: &Write) -> Review {
    let findings = Findings::new(write.config);
    let root = At::root(object, &findings);
    if write.kind() == "Service" && !write.is_status {
        allocation::validate(&root, write);
        if root.error_count() > 0 {
            return findings.into_review();
        }
    }
    metadata::validate(&root.get("metadata"), write);
    match validator(write.kind()) {
        _ if write.is_status => {
            root.not_modelled("validation of status");
            pod::devices_in_status(&root.when(write.kind() == "Pod"));
        }
        Some(validate) => validate(&root, write),
        None => {
            root.not_modelled(&format!("validation of {} beyond its schema and metadata", write.kind()));
            gated_checks(&root, write);
            advice::warn(&root, write);
        }
    }
    if root.error_count() == 0 {
        metadata::validate_for_storage(&root.get("metadata"), write);
    }
    findings.into_review()
}
