//! The core group, and events.

mod endpoints;
mod image;
mod pod;
pub mod resources;
pub mod security_annotations;
pub mod service;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::{Constant, Family, Moves, Write, move_from_hub, move_to_hub};
use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::schema::decode::write_base64;

const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

const CONSTANTS: &[Constant] = &[
    ("AzureDiskVolumeSource", "cachingMode", r#""ReadWrite""#),
    ("AzureDiskVolumeSource", "fsType", r#""ext4""#),
    ("AzureDiskVolumeSource", "kind", r#""Shared""#),
    ("AzureDiskVolumeSource", "readOnly", "false"),
    ("ConfigMapVolumeSource", "defaultMode", "420"),
    ("ContainerPort", "protocol", r#""TCP""#),
    ("DownwardAPIVolumeSource", "defaultMode", "420"),
    ("EndpointPort", "protocol", r#""TCP""#),
    ("FileKeySelector", "optional", "false"),
    ("GRPCAction", "service", r#""""#),
    ("HTTPGetAction", "path", r#""/""#),
    ("HTTPGetAction", "scheme", r#""HTTP""#),
    ("HostPathVolumeSource", "type", r#""""#),
    ("ISCSIPersistentVolumeSource", "iscsiInterface", r#""default""#),
    ("ISCSIVolumeSource", "iscsiInterface", r#""default""#),
    ("NamespaceStatus", "phase", r#""Active""#),
    ("ObjectFieldSelector", "apiVersion", r#""v1""#),
    ("PersistentVolume", "spec.persistentVolumeReclaimPolicy", r#""Retain""#),
    ("PersistentVolume", "spec.volumeMode", r#""Filesystem""#),
    ("PersistentVolume", "status.phase", r#""Pending""#),
    ("PersistentVolumeClaim", "status.phase", r#""Pending""#),
    ("PersistentVolumeClaimSpec", "volumeMode", r#""Filesystem""#),
    ("Pod", "spec.enableServiceLinks", "true"),
    ("PodSpec", "dnsPolicy", r#""ClusterFirst""#),
    ("PodSpec", "restartPolicy", r#""Always""#),
    ("PodSpec", "schedulerName", r#""default-scheduler""#),
    ("PodSpec", "securityContext", "{}"),
    ("PodSpec", "terminationGracePeriodSeconds", "30"),
    ("Probe", "failureThreshold", "3"),
    ("Probe", "periodSeconds", "10"),
    ("Probe", "successThreshold", "1"),
    ("Probe", "timeoutSeconds", "1"),
    ("ProjectedVolumeSource", "defaultMode", "420"),
    ("RBDPersistentVolumeSource", "keyring", r#""/etc/ceph/keyring""#),
    ("RBDPersistentVolumeSource", "pool", r#""rbd""#),
    ("RBDPersistentVolumeSource", "user", r#""admin""#),
    ("RBDVolumeSource", "keyring", r#""/etc/ceph/keyring""#),
    ("RBDVolumeSource", "pool", r#""rbd""#),
    ("RBDVolumeSource", "user", r#""admin""#),
    ("ReplicationController", "spec.replicas", "1"),
    ("ScaleIOPersistentVolumeSource", "fsType", r#""xfs""#),
    ("ScaleIOPersistentVolumeSource", "storageMode", r#""ThinProvisioned""#),
    ("ScaleIOVolumeSource", "fsType", r#""xfs""#),
    ("ScaleIOVolumeSource", "storageMode", r#""ThinProvisioned""#),
    ("Secret", "type", r#""Opaque""#),
    ("SecretVolumeSource", "defaultMode", "420"),
    ("Service", "spec.sessionAffinity", r#""None""#),
    ("Service", "spec.type", r#""ClusterIP""#),
    ("ServiceAccountTokenProjection", "expirationSeconds", "3600"),
    ("ServicePort", "protocol", r#""TCP""#),
];

const EVENT_MOVES: &Moves = &[
    ("regarding", "involvedObject"),
    ("note", "message"),
    ("reportingController", "reportingComponent"),
    ("deprecatedSource", "source"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedCount", "count"),
];

pub struct Core;

impl Family for Core {
    fn constants(&self) -> &'static [Constant] {
        CONSTANTS
    }

    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        match owner.short_name() {
            "LimitRangeItem" => resources::default_limit_range(value),
            "Namespace" => label_namespace(value, config),
            "NodeSpec" => align_singular(value, "podCIDR", "podCIDRs", ""),
            "NodeStatus" => value.set_default("allocatable", value.at("capacity").clone()),
            "PodStatus" => align_singular(value, "podIP", "podIPs", "ip"),
            "ReplicationController" => super::apps::default_from_template(value, "spec.selector"),
            "Service" => service::default(value, config),
            _ => pod::default(owner, value, config),
        }
        resources::round_lists(owner, value, config);
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        match from.kind.as_str() {
            "Event" if !from.group().is_empty() => move_to_hub(object, EVENT_MOVES),
            "Secret" => {
                for (key, text) in object.remove("stringData").entries("") {
                    object.set_entry("data", key, write_base64(text.text("").as_bytes()));
                }
            }
            _ => {}
        }
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        match write.kind() {
            "Pod" => pod::prepare(object, write),
            _ if write.is_status => {}
            "Endpoints" => endpoints::prepare(object, write),
            "LimitRange" if !object.has("metadata.name") => {
                object.set("metadata.name", object.at("metadata.uid").clone());
                (write.explain)(object, "a LimitRange without a name gets a random one");
            }
            "Namespace" => prepare_namespace(object, write),
            "PersistentVolume"
                if write.is_create() && write.config.is_on("PersistentVolumeLastPhaseTransitionTime") =>
            {
                object.set("status", json!({"phase": "Pending", "lastPhaseTransitionTime": write.now}));
                (write.explain)(object, "a new volume is Pending");
            }
            "PersistentVolumeClaim" => prepare_claim(object, write),
            "ServiceAccount" => {
                object
                    .items_mut("secrets")
                    .iter_mut()
                    .filter_map(Value::as_object_mut)
                    .for_each(|secret| secret.retain(|field, _| field == "name"));
                (write.explain)(object, "of a secret reference only the name is kept");
            }
            "Node"
                if !write.config.is_on("DynamicKubeletConfig")
                    && write.old.is_none_or(|old| !old.has("spec.configSource")) =>
            {
                object.remove("spec.configSource");
                (write.explain)(object, "dynamic kubelet configuration is gone");
            }
            "Service" => service::prepare(object, write),
            _ => {}
        }
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        if to.kind == "Event" && !to.group().is_empty() {
            move_from_hub(object, EVENT_MOVES);
        }
    }
}

/// An older field repeats the first item of a newer list, and wins if they differ.
fn align_singular(value: &mut Value, singular: &str, plural: &str, member: &str) {
    let first = value.items(plural).first().map(|item| item.at(member).clone());
    match (value.at(singular).clone(), first) {
        (Value::Null, first) => value.set(singular, first),
        (single, first) if first.as_ref() == Some(&single) => {}
        (single, _) => {
            value.set(plural, vec![if member.is_empty() { single } else { json!({member: single}) }])
        }
    }
}

fn label_namespace(namespace: &mut Value, config: &Config) {
    if config.is_on("NamespaceDefaultLabelName") {
        namespace.set_entry("metadata.labels", NAMESPACE_LABEL, namespace.at("metadata.name").clone());
    }
}

fn prepare_namespace(namespace: &mut Value, write: &Write) {
    let mut finalizers = write.old.unwrap_or(namespace).items("spec.finalizers").to_vec();
    if write.is_create() && !finalizers.contains(&"kubernetes".into()) {
        finalizers.push("kubernetes".into());
    }
    namespace.set("spec.finalizers", finalizers);
    namespace.set_default("status.phase", "Active");
    label_namespace(namespace, write.config);
    (write.explain)(namespace, "set on every namespace");
}

/// A volume's claim shared its type of resources with containers, and so had their `claims` for a while.
pub fn drop_claims_of_volumes(object: &mut Value, write: &Write) {
    if !write.config.has(behavior::VOLUME_RESOURCES_HAVE_CLAIMS) {
        return;
    }
    if write.kind() == "PersistentVolumeClaim" {
        object.remove("spec.resources.claims");
    }
    for pod_spec in ["spec", "template.spec", "spec.template.spec", "spec.jobTemplate.spec.template.spec"] {
        for volume in object.items_mut(&format!("{pod_spec}.volumes")) {
            volume.remove("ephemeral.volumeClaimTemplate.spec.resources.claims");
        }
    }
    (write.explain)(object, "only a container can use resource claims");
}

fn prepare_claim(claim: &mut Value, write: &Write) {
    let source = claim.at("spec.dataSource");
    let is_classic = matches!(
        (source.text("apiGroup"), source.text("kind")),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    let is_classic =
        is_classic && (source.lacks("apiGroup") || write.config.is_on("VolumeSnapshotDataSource"));
    let in_use = write.old.is_some_and(|old| old.has("spec.dataSource") || old.has("spec.dataSourceRef"));
    // Before `dataSourceRef` existed, the gate let any kind stand in `dataSource` itself.
    let has_reference = write
        .config
        .release
        .type_of(write.gvk)
        .and_then(|id| write.config.types().field_at(id, "spec.dataSourceRef"))
        .is_some();
    let allows_any =
        write.config.is_on("AnyVolumeDataSource") && (!has_reference || claim.has("spec.dataSourceRef"));
    if !is_classic && !in_use && !allows_any {
        claim.remove("spec.dataSource");
        (write.explain)(claim, "dataSource takes only a claim or a VolumeSnapshot");
    }
    if write.config.is_on("AnyVolumeDataSource") {
        claim.set_default("spec.dataSourceRef", claim.at("spec.dataSource").clone());
        if claim.lacks("spec.dataSourceRef.namespace") {
            claim.set_default("spec.dataSource", claim.at("spec.dataSourceRef").clone());
        }
        (write.explain)(claim, "dataSource and dataSourceRef mirror each other");
    }
}
