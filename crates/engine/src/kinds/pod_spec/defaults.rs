//! The defaults of a pod spec and of the structs in it.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::image;
use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::{Defaulter, computed, constant};

/// Init containers began as these annotations, which the server has erased since 1.8.
const INIT_CONTAINER_ANNOTATIONS: [&str; 4] = [
    "pod.alpha.kubernetes.io/init-containers",
    "pod.beta.kubernetes.io/init-containers",
    "pod.alpha.kubernetes.io/init-container-statuses",
    "pod.beta.kubernetes.io/init-container-statuses",
];

pub const DEFAULTS: &[Defaulter] = &[
    constant("AzureDiskVolumeSource", "cachingMode", r#""ReadWrite""#),
    constant("AzureDiskVolumeSource", "fsType", r#""ext4""#),
    constant("AzureDiskVolumeSource", "kind", r#""Shared""#),
    constant("AzureDiskVolumeSource", "readOnly", "false"),
    constant("ConfigMapVolumeSource", "defaultMode", "420"),
    constant("ContainerPort", "protocol", r#""TCP""#),
    constant("DownwardAPIVolumeSource", "defaultMode", "420"),
    constant("FileKeySelector", "optional", "false"),
    constant("GRPCAction", "service", r#""""#),
    constant("HTTPGetAction", "path", r#""/""#),
    constant("HTTPGetAction", "scheme", r#""HTTP""#),
    constant("HostPathVolumeSource", "type", r#""""#),
    constant("ISCSIVolumeSource", "iscsiInterface", r#""default""#),
    constant("ObjectFieldSelector", "apiVersion", r#""v1""#),
    constant("PodSpec", "dnsPolicy", r#""ClusterFirst""#),
    constant("PodSpec", "restartPolicy", r#""Always""#),
    constant("PodSpec", "schedulerName", r#""default-scheduler""#),
    constant("PodSpec", "securityContext", "{}"),
    constant("PodSpec", "terminationGracePeriodSeconds", "30"),
    constant("Probe", "failureThreshold", "3"),
    constant("Probe", "periodSeconds", "10"),
    constant("Probe", "successThreshold", "1"),
    constant("Probe", "timeoutSeconds", "1"),
    constant("ProjectedVolumeSource", "defaultMode", "420"),
    constant("RBDVolumeSource", "keyring", r#""/etc/ceph/keyring""#),
    constant("RBDVolumeSource", "pool", r#""rbd""#),
    constant("RBDVolumeSource", "user", r#""admin""#),
    constant("ScaleIOVolumeSource", "fsType", r#""xfs""#),
    constant("ScaleIOVolumeSource", "storageMode", r#""ThinProvisioned""#),
    constant("SecretVolumeSource", "defaultMode", "420"),
    constant("ServiceAccountTokenProjection", "expirationSeconds", "3600"),
    computed("Container", |_, container, _| default_container(container)),
    computed("EphemeralContainer", |_, container, config| {
        if config.has(behavior::EPHEMERAL_CONTAINERS_DEFAULTED) {
            default_container(container);
        }
    }),
    computed("PodSpec", default_spec),
    computed("PodTemplateSpec", |_, template, _| erase_init_container_annotations(template)),
    computed("Volume", default_volume),
];

pub fn erase_init_container_annotations(holder: &mut Value) {
    if !holder.has("metadata.annotations") {
        return;
    }
    for annotation in INIT_CONTAINER_ANNOTATIONS {
        holder.remove_entry("metadata.annotations", annotation);
    }
}

fn default_container(container: &mut Value) {
    if !container.has("imagePullPolicy") {
        container.set("imagePullPolicy", image::default_pull_policy(container.text("image")));
    }
    container.set_default("terminationMessagePath", "/dev/termination-log");
    container.set_default("terminationMessagePolicy", "File");
}

fn default_volume(_: &Type, volume: &mut Value, config: &Config) {
    if volume.entries("").all(|(name, _)| name == "name") {
        volume.set("emptyDir", json!({}));
    }
    if volume.has("image") && config.is_on("ImageVolume") {
        volume.set_default("image.pullPolicy", image::default_pull_policy(volume.text("image.reference")));
    }
}

fn default_spec(_: &Type, spec: &mut Value, config: &Config) {
    spec.set_default("serviceAccountName", spec.at("serviceAccount").clone());
    spec.set("serviceAccount", spec.at("serviceAccountName").clone());
    let gate = "DefaultHostNetworkHostPortsInPodTemplates";
    if config.has(behavior::HOST_PORTS_DEFAULTED_IN_TEMPLATES) || config.is_on(gate) {
        default_host_ports(spec);
    }
}

pub fn default_host_ports(spec: &mut Value) {
    if spec.is_true("hostNetwork") {
        for list in ["containers", "initContainers"] {
            for port in spec.items_mut(list).iter_mut().flat_map(|container| container.items_mut("ports")) {
                port.set_default("hostPort", port.at("containerPort").clone());
            }
        }
    }
}
