//! Pod. What it shares with pod templates is in `pod_spec`.

mod status;
mod update;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::align_singular;
use crate::config::{Config, behavior};
use crate::kinds::pod_spec::defaults::{default_host_ports, erase_init_container_annotations};
use crate::kinds::pod_spec::{self, amounts, container, security, security_annotations, warnings, workload};
use crate::schema::Type;
use crate::strategy::{Cells, Defaulter, Generation, Row, Settings, Strategy, Write, computed, constant};
use crate::validation::At;

const DEFAULTS: &[Defaulter] = &[
    constant("Pod", "spec.enableServiceLinks", "true"),
    computed("Pod", default_pod),
    computed("PodStatus", |_, status, _| align_singular(status, "podIP", "podIPs", "ip")),
];

pub struct Pod;

impl Strategy for Pod {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["spec"]).when(config.has(behavior::POD_GENERATION)),
            kept_by_status_update: &["metadata.ownerReferences", "metadata.deletionTimestamp"],
            return_deleted_object: true,
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, pod: &mut Value, write: &Write) {
        pod_spec::prepare(pod, "spec", write);
        if !write.is_create() {
            return;
        }
        let config = write.config;
        pod.set(
            "status",
            json!({"phase": "Pending", "qosClass": amounts::qos_class(pod.at("spec"), config)}),
        );
        (write.explain)(pod, "a new pod is Pending, in the class that its requests and limits give");
        if !pod.lacks("spec.schedulingGates") {
            let mut condition = json!({
                "type": "PodScheduled", "status": "False", "reason": "SchedulingGated",
                "message": "Scheduling is blocked due to non-empty scheduling gates",
            });
            condition.set(
                "lastTransitionTime",
                config.has(behavior::GATED_CONDITION_HAS_TIME).then_some(write.now),
            );
            pod.set("status.conditions", vec![condition]);
            (write.explain)(pod, "the pod has scheduling gates");
        }
        merge_label_keys(pod, config);
        (write.explain)(pod, "matchLabelKeys and mismatchLabelKeys are merged into the selector");
        write.warn(security_annotations::synchronize(pod, config));
        (write.explain)(pod, "the server copies between this annotation and its field");
    }

    fn prepare_status(&self, pod: &mut Value, write: &Write) {
        if let Some(old) = write.old.filter(|_| write.config.has(behavior::STATUS_UPDATE_KEEPS_QOS_CLASS)) {
            pod.set_default("status.qosClass", old.at("status.qosClass").clone());
            (write.explain)(pod, "the class of a pod never changes");
        }
    }

    fn validate(&self, pod: &At, write: &Write) {
        workload::warn_of_name(pod, write, "the Pod's hostname");
        let spec = pod.get("spec");
        pod_spec::specification(&spec);
        security::annotations(&pod.get("metadata.annotations"), &spec);
        for list in ["containers", "initContainers"] {
            for container in spec.each(list) {
                let image = container.get("image");
                image
                    .when(image.str().trim() != image.str())
                    .invalid("must not have leading or trailing whitespace");
            }
        }
        let projects_token = spec
            .items("volumes")
            .iter()
            .flat_map(|volume| volume.items("projected.sources"))
            .any(|source| source.has("serviceAccountToken"));
        if projects_token && !spec.has("serviceAccountName") {
            for volume in spec.each("volumes") {
                for source in volume.each("projected.sources") {
                    source
                        .get("serviceAccountToken")
                        .optional()
                        .forbidden("must not be specified when serviceAccountName is not set");
                }
            }
        }
        for container in spec.each("containers").filter(|_| {
            spec.is_true("hostNetwork") && write.config.has(behavior::HOST_PORTS_CHECKED_IN_PODS_ONLY)
        }) {
            container::host_network_ports(&container, true);
        }
        match write.old {
            Some(old) => update::validate(&spec, old.at("spec")),
            None => {
                spec.get("ephemeralContainers")
                    .when(!spec.lacks("ephemeralContainers"))
                    .forbidden("cannot be set on create");
                spec.get("nodeName")
                    .optional()
                    .when(!spec.lacks("schedulingGates"))
                    .forbidden("cannot be set until all schedulingGates have been cleared");
                security::annotations_match_fields(pod.at("metadata.annotations"), &spec);
                warnings::of_pod(pod);
            }
        }
    }

    fn validate_status(&self, pod: &At, _: &Write) {
        pod.not_modelled("validation of status");
        status::devices_in_status(pod);
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        let gates = match row.items("spec.readinessGates").len() {
            0 => "<none>".into(),
            count => format!("0/{count}"),
        };
        let named = [
            ("IP", "status.podIP"),
            ("Node", "spec.nodeName"),
            ("Nominated Node", "status.nominatedNodeName"),
        ];
        named
            .into_iter()
            .map(|(name, path)| (name.into(), row.text_or_none(path)))
            .chain([("Readiness Gates".into(), gates)])
            .collect()
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        if !row.lacks("status.containerStatuses") || !row.lacks("status.initContainerStatuses") {
            return None;
        }
        let sidecars = row
            .items("spec.initContainers")
            .iter()
            .filter(|container| container.text("restartPolicy") == "Always");
        let is_gated = row
            .items("status.conditions")
            .iter()
            .any(|condition| condition.text("reason") == "SchedulingGated");
        let status = match row.has("metadata.deletionTimestamp") {
            true => "Terminating".into(),
            false if is_gated => "SchedulingGated".into(),
            false => {
                row.text_or_none(if row.lacks("status.reason") { "status.phase" } else { "status.reason" })
            }
        };
        let ready = format!("0/{}", row.items("spec.containers").len() + sidecars.count());
        row.with_age(vec![("Ready", ready), ("Status", status), ("Restarts", "0".into())])
    }

    fn grace_period(&self, pod: &Value, requested: Option<i64>) -> Option<i64> {
        let is_running =
            pod.has("spec.nodeName") && !matches!(pod.text("status.phase"), "Succeeded" | "Failed");
        Some(if is_running { requested.unwrap_or(pod.int("spec.terminationGracePeriodSeconds")) } else { 0 })
    }
}

fn default_pod(_: &Type, pod: &mut Value, config: &Config) {
    erase_init_container_annotations(pod);
    let Some(spec) = pod.at_mut("spec") else { return };
    for list in ["containers", "initContainers"] {
        for container in spec.items_mut(list) {
            amounts::fill(container, "resources.requests", "resources.limits");
        }
    }
    if config.has(behavior::RESIZE_POLICY_DEFAULTED) && config.is_on("InPlacePodVerticalScaling") {
        spec.items_mut("containers").iter_mut().for_each(default_resize_policy);
    }
    if spec.has("resources") && config.is_on("PodLevelResources") {
        amounts::default_pod_level(spec);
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
