//! Defaults and server-set fields of pods and pod templates.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::{image, resources, security_annotations};
use crate::config::{Config, behavior};
use crate::kinds::Write;
use crate::schema::Type;

/// Init containers began as these annotations, which the server has erased since 1.8.
const INIT_CONTAINER_ANNOTATIONS: [&str; 4] = [
    "pod.alpha.kubernetes.io/init-containers",
    "pod.beta.kubernetes.io/init-containers",
    "pod.alpha.kubernetes.io/init-container-statuses",
    "pod.beta.kubernetes.io/init-container-statuses",
];

pub fn default(owner: &Type, value: &mut Value, config: &Config) {
    match owner.short_name() {
        "Container" => default_container(value),
        "EphemeralContainer" if config.has(behavior::EPHEMERAL_CONTAINERS_DEFAULTED) => {
            default_container(value)
        }
        "Pod" => default_pod(value, config),
        "PodSpec" => default_spec(value, config),
        "PodTemplateSpec" => erase_init_container_annotations(value),
        "Volume" => default_volume(value, config),
        _ => {}
    }
}

fn erase_init_container_annotations(holder: &mut Value) {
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

fn default_volume(volume: &mut Value, config: &Config) {
    if volume.entries("").all(|(name, _)| name == "name") {
        volume.set("emptyDir", json!({}));
    }
    if volume.has("image") && config.is_on("ImageVolume") {
        volume.set_default("image.pullPolicy", image::default_pull_policy(volume.text("image.reference")));
    }
}

fn default_spec(spec: &mut Value, config: &Config) {
    spec.set_default("serviceAccountName", spec.at("serviceAccount").clone());
    spec.set("serviceAccount", spec.at("serviceAccountName").clone());
    let gate = "DefaultHostNetworkHostPortsInPodTemplates";
    if config.has(behavior::HOST_PORTS_DEFAULTED_IN_TEMPLATES) || config.is_on(gate) {
        default_host_ports(spec);
    }
}

fn default_host_ports(spec: &mut Value) {
    if spec.is_true("hostNetwork") {
        for list in ["containers", "initContainers"] {
            for port in spec.items_mut(list).iter_mut().flat_map(|container| container.items_mut("ports")) {
                port.set_default("hostPort", port.at("containerPort").clone());
            }
        }
    }
}

fn default_pod(pod: &mut Value, config: &Config) {
    erase_init_container_annotations(pod);
    let Some(spec) = pod.at_mut("spec") else { return };
    for list in ["containers", "initContainers"] {
        for container in spec.items_mut(list) {
            resources::fill(container, "resources.requests", "resources.limits");
        }
    }
    if config.has(behavior::RESIZE_POLICY_DEFAULTED) && config.is_on("InPlacePodVerticalScaling") {
        spec.items_mut("containers").iter_mut().for_each(default_resize_policy);
    }
    if spec.has("resources") && config.is_on("PodLevelResources") {
        resources::default_pod_level(spec);
    }
    if spec.int("terminationGracePeriodSeconds") < 0 && config.has(behavior::NEGATIVE_GRACE_PERIOD_IS_ONE) {
        spec.set("terminationGracePeriodSeconds", 1);
    }
    default_host_ports(spec);
}

fn default_resize_policy(container: &mut Value) {
    let mut policies = container.items("resizePolicy").to_vec();
    for name in
        ["cpu", "memory"].into_iter().filter(|name| container.at("resources.requests").get(name).is_some())
    {
        if policies.iter().all(|policy| policy.text("resourceName") != name) {
            policies.push(json!({"resourceName": name, "restartPolicy": "NotRequired"}));
        }
    }
    container.set("resizePolicy", Some(policies).filter(|policies| !policies.is_empty()));
}

pub fn prepare(pod: &mut Value, write: &Write) {
    if let Some(old) = write.old {
        if write.is_status && write.config.has(behavior::STATUS_UPDATE_KEEPS_QOS_CLASS) {
            pod.set_default("status.qosClass", old.at("status.qosClass").clone());
            (write.explain)(pod, "the class of a pod never changes");
        }
        return;
    }
    let config = write.config;
    pod.set("status", json!({"phase": "Pending", "qosClass": resources::qos_class(pod.at("spec"), config)}));
    (write.explain)(pod, "a new pod is Pending, in the class that its requests and limits give");
    if !pod.lacks("spec.schedulingGates") {
        let mut condition = json!({
            "type": "PodScheduled", "status": "False", "reason": "SchedulingGated",
            "message": "Scheduling is blocked due to non-empty scheduling gates",
        });
        condition
            .set("lastTransitionTime", config.has(behavior::GATED_CONDITION_HAS_TIME).then_some(write.now));
        pod.set("status.conditions", vec![condition]);
        (write.explain)(pod, "the pod has scheduling gates");
    }
    merge_label_keys(pod, config);
    (write.explain)(pod, "matchLabelKeys and mismatchLabelKeys are merged into the selector");
    write.warn(security_annotations::synchronize(pod, config));
    (write.explain)(pod, "the server copies between this annotation and its field");
}

fn merge_label_keys(pod: &mut Value, config: &Config) {
    if !pod.has("spec.affinity") && !pod.has("spec.topologySpreadConstraints") {
        return;
    }
    let labels = pod.at("metadata.labels").clone();
    let merge = |term: &mut Value| {
        let mut expressions = term.items("labelSelector.matchExpressions").to_vec();
        for (keys, operator) in [("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn")] {
            expressions.extend(term.texts(keys).filter_map(|key| {
                Some(json!({"key": key, "operator": operator, "values": [labels.get(key)?]}))
            }));
        }
        if term.has("labelSelector") && !expressions.is_empty() {
            term.set("labelSelector.matchExpressions", expressions);
        }
    };
    for affinity in ["spec.affinity.podAffinity", "spec.affinity.podAntiAffinity"] {
        let Some(affinity) = pod.at_mut(affinity) else { continue };
        affinity.items_mut("requiredDuringSchedulingIgnoredDuringExecution").iter_mut().for_each(merge);
        let weighted = affinity.items_mut("preferredDuringSchedulingIgnoredDuringExecution");
        weighted.iter_mut().filter_map(|term| term.at_mut("podAffinityTerm")).for_each(merge);
    }
    if config.is_on("MatchLabelKeysInPodTopologySpreadSelectorMerge") {
        pod.items_mut("spec.topologySpreadConstraints").iter_mut().for_each(merge);
    }
}
