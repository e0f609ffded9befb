//! The yes-or-no choices that the generic registry leaves to each kind.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};

/// The fields whose change raises `metadata.generation`; `None` if the kind has none.
pub fn generation_follows(config: &Config, kind: &str) -> Option<&'static [&'static str]> {
    let (behavior, fields): (_, &[&str]) = match kind {
        "Pod" => (behavior::POD_GENERATION, &["spec"]),
        "PodTemplate" => (behavior::TEMPLATE_AND_JOB_GENERATION, &["template"]),
        "Job" | "CronJob" => (behavior::TEMPLATE_AND_JOB_GENERATION, &["spec"]),
        "ResourceSlice" => (behavior::RESOURCE_SLICE_GENERATION, &["spec"]),
        "Deployment" => (behavior::ALWAYS, &["spec", "metadata.annotations"]),
        "EndpointSlice" => (behavior::ALWAYS, &["addressType", "endpoints", "ports", "metadata.labels"]),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            (behavior::ALWAYS, &["webhooks"])
        }
        "PriorityClass" => (behavior::ALWAYS, &[]),
        "CustomResourceDefinition"
        | "DaemonSet"
        | "DeviceClass"
        | "DeviceTaintRule"
        | "FlowSchema"
        | "Ingress"
        | "IngressClass"
        | "MutatingAdmissionPolicy"
        | "MutatingAdmissionPolicyBinding"
        | "NetworkPolicy"
        | "PodDisruptionBudget"
        | "PodPreset"
        | "PriorityLevelConfiguration"
        | "ReplicaSet"
        | "ReplicationController"
        | "StatefulSet"
        | "ValidatingAdmissionPolicy"
        | "ValidatingAdmissionPolicyBinding" => (behavior::ALWAYS, &["spec"]),
        _ => return None,
    };
    config.has(behavior).then_some(fields)
}

/// Whether a gated field raises the generation even though it is dropped.
pub fn counts_dropped_fields(kind: &str) -> bool {
    kind == "PodDisruptionBudget"
}

/// Whether a change from an unset list to an empty one raises the generation.
pub fn tells_empty_from_unset(kind: &str) -> bool {
    kind == "NetworkPolicy"
}

/// An update through the other events group erases an Event's `managedFields`, and so is never a no-op.
pub fn has_fragile_managers(config: &Config, kind: &str) -> bool {
    kind == "Event" && config.has(behavior::MANAGED_FIELDS_ON_EVERY_OBJECT)
}

pub fn keeps_status_on_create(kind: &str) -> bool {
    kind == "Node"
}

/// The metadata that a write to the status subresource cannot change.
pub fn kept_by_status_update(kind: &str) -> &'static [&'static str] {
    match kind {
        "Deployment" => &["metadata.labels"],
        "Pod" => &["metadata.ownerReferences", "metadata.deletionTimestamp"],
        "APIService"
        | "CustomResourceDefinition"
        | "DeviceTaintRule"
        | "FlowSchema"
        | "PriorityLevelConfiguration"
        | "ResourceClaim"
        | "ValidatingAdmissionPolicy"
        | "VolumeAttachment" => {
            &["metadata.labels", "metadata.annotations", "metadata.finalizers", "metadata.ownerReferences"]
        }
        _ => &[],
    }
}

pub fn is_created_by_update(config: &Config, kind: &str) -> bool {
    if kind == "Service" {
        return config.has(behavior::SERVICE_CREATED_BY_UPDATE);
    }
    matches!(
        kind,
        "ClusterRole"
            | "ClusterRoleBinding"
            | "Endpoints"
            | "Event"
            | "Lease"
            | "LeaseCandidate"
            | "LimitRange"
            | "Role"
            | "RoleBinding"
            | "RuntimeClass"
    )
}

pub fn update_needs_resource_version(gvk: &Gvk) -> bool {
    matches!(
        gvk.group(),
        "admissionregistration.k8s.io"
            | "apiextensions.k8s.io"
            | "apiregistration.k8s.io"
            | "coordination.k8s.io"
            | "node.k8s.io"
    ) || matches!(
        gvk.kind.as_str(),
        "CSIDriver"
            | "CSINode"
            | "CSIStorageCapacity"
            | "ClusterTrustBundle"
            | "PodDisruptionBudget"
            | "ResourcePoolStatusRequest"
            | "VolumeAttachment"
    )
}

/// Otherwise a delete answers with a Status.
pub fn delete_returns_object(config: &Config, gvk: &Gvk) -> bool {
    match gvk.kind.as_str() {
        "Service" => config.has(behavior::SERVICE_DELETE_RETURNS_OBJECT),
        "CSIStorageCapacity" => false,
        "Namespace"
        | "PersistentVolume"
        | "PersistentVolumeClaim"
        | "Pod"
        | "PodSecurityPolicy"
        | "PodTemplate"
        | "ResourceQuota"
        | "ServiceAccount" => true,
        _ => matches!(gvk.group(), "storage.k8s.io" | "resource.k8s.io"),
    }
}

/// Whether a delete without a propagation policy leaves dependents behind, as the oldest APIs do.
pub fn orphans_by_default(gvk: &Gvk) -> bool {
    match gvk.kind.as_str() {
        "ReplicationController" | "Job" => true,
        "CronJob" | "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet" => gvk.version() != "v1",
        _ => false,
    }
}

/// How many seconds a deleted object lingers; `None` for a kind that is not deleted gracefully.
pub fn grace_period(kind: &str, object: &Value, requested: Option<i64>) -> Option<i64> {
    let is_running =
        object.has("spec.nodeName") && !matches!(object.text("status.phase"), "Succeeded" | "Failed");
    (kind == "Pod").then(|| {
        if is_running { requested.unwrap_or(object.int("spec.terminationGracePeriodSeconds")) } else { 0 }
    })
}

/// The folder of a resource in etcd, below `/registry`.
pub fn storage_folder<'a>(group: &str, plural: &'a str) -> std::borrow::Cow<'a, str> {
    match (group, plural) {
        ("apiextensions.k8s.io" | "apiregistration.k8s.io", _) => return format!("{group}/{plural}").into(),
        (_, "endpoints") => "services/endpoints",
        (_, "ingresses") => "ingress",
        (_, "nodes") => "minions",
        (_, "podsecuritypolicies") => "podsecuritypolicy",
        (_, "replicationcontrollers") => "controllers",
        (_, "services") => "services/specs",
        _ => plural,
    }
    .into()
}
