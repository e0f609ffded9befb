//! The controllers that keep pods running, and their disruption budgets.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::cursor::At;
use super::formats::dns_label;
use super::{metadata, pod, selectors, volume_claim};
use crate::config::behavior;
use crate::kinds::{Write, same};

const MISMATCH: &str = "`selector` does not match template `labels`";

pub fn must_match(template: &At, selector: &Value) {
    let labels = template.get("metadata.labels");
    labels
        .when(!selectors::matches(selector, labels.value))
        .invalid_or_nil("map[string]string(nil)", MISMATCH);
}

/// Returns whether the selector is usable; if not, the server does not look at the template.
fn selector(spec: &At, noun: &str) -> bool {
    let selector = spec.get("selector");
    selectors::label_selector(&selector.required());
    selector
        .optional()
        .when(selectors::is_empty(selector.value))
        .invalid(&format!("empty selector is invalid for {noun}"));
    let is_usable = selectors::is_usable(&selector);
    selector.when(!is_usable).invalid(if noun == "statefulset" { "" } else { "invalid label selector" });
    is_usable
}

fn always_restarts(template: &At, controller: &str) {
    template.get("spec.restartPolicy").one_of(&["Always"]);
    let deadline = template.get("spec.activeDeadlineSeconds").optional();
    deadline.forbidden(&format!("activeDeadlineSeconds in {controller} is not Supported"));
}

fn shared_disks(template: &At) {
    const ADVICE: &str = "must be true for replicated pods > 1; GCE PD can only be mounted on multiple machines if it is read-only";
    for volume in
        template.each("spec.volumes").filter(|_| !template.config().is_on("SkipReadOnlyValidationGCE"))
    {
        let disk = volume.get("gcePersistentDisk").optional();
        disk.get("readOnly").when(!disk.is_true("readOnly")).invalid_as(false, ADVICE);
    }
}

fn replicated(spec: &At, write: &Write) {
    spec.get("replicas").non_negative();
    spec.get("minReadySeconds").non_negative();
    if selector(spec, "deployment") {
        let template = spec.get("template");
        must_match(&template, spec.at("selector"));
        pod::template(&template);
        always_restarts(&template, "ReplicaSet");
        shared_disks(&template.when(spec.int("replicas") > 1));
    }
    fixed_selector(spec, write);
}

/// The first beta versions let a selector change.
fn fixed_selector(spec: &At, write: &Write) {
    spec.when(write.gvk.version() != "v1beta1").immutable("selector", write.old.map(|old| old.at("spec")));
}

pub fn replica_set(set: &At, write: &Write) {
    replicated(&set.get("spec"), write);
}

pub fn deployment(deployment: &At, write: &Write) {
    let spec = deployment.get("spec");
    replicated(&spec, write);
    let (strategy, rolling) = (spec.get("strategy"), spec.get("strategy.rollingUpdate"));
    match strategy.text("type") {
        "Recreate" => rolling.optional().forbidden("may not be specified when strategy `type` is 'Recreate'"),
        "RollingUpdate" => {
            let unavailable = rolling.get("maxUnavailable").count_or_percent().at_most_100_percent();
            let is_stuck =
                rolling.get("maxSurge").count_or_percent().is_zero_count() && unavailable.is_zero_count();
            unavailable.when(is_stuck).invalid_int_or_string("may not be 0 when `maxSurge` is 0");
        }
        _ => unknown_strategy(&strategy, "DeploymentStrategy", &["Recreate", "RollingUpdate"]),
    }
    spec.get("revisionHistoryLimit").non_negative();
    let ready = spec.int("minReadySeconds");
    spec.get("progressDeadlineSeconds")
        .non_negative()
        .number_must(|seconds| seconds > ready, "must be greater than minReadySeconds");
}

/// The error shows the whole struct, as Go has it inside.
fn unknown_strategy(strategy: &At, go_type: &str, supported: &[&str]) {
    let name = strategy.at("type");
    let rolling = strategy.has("rollingUpdate").then(|| {
        let count = |field| {
            Some(strategy.at("rollingUpdate").at(field))
                .filter(|count| !count.is_null())
                .map_or("0".into(), Value::to_string)
        };
        format!("{{\"MaxUnavailable\":{},\"MaxSurge\":{}}}", count("maxUnavailable"), count("maxSurge"))
    });
    let as_json = format!("{{\"Type\":{name},\"RollingUpdate\":{}}}", rolling.as_deref().unwrap_or("null"));
    let as_go = format!(
        "apps.{go_type}{{Type:{name}, RollingUpdate:(*apps.RollingUpdate{})(nil)}}",
        go_type.trim_end_matches("Strategy").trim_end_matches("Update")
    );
    strategy.unsupported_as(strategy.either(behavior::VALUES_AS_JSON, as_json, as_go), supported);
}

pub fn daemon_set(set: &At, write: &Write) {
    let spec = set.get("spec");
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    selectors::label_selector(&selector);
    must_match(&template.when(selectors::is_usable(&selector)), selector.value);
    selector
        .optional()
        .when(selectors::is_empty(selector.value))
        .invalid("empty selector is invalid for daemonset");
    pod::template(&template);
    always_restarts(&template, "DaemonSet");
    shared_disks(&template);
    spec.get("minReadySeconds").non_negative();
    spec.get("revisionHistoryLimit").non_negative();
    fixed_selector(&spec, write);
    let strategy = spec.get("updateStrategy");
    match strategy.text("type") {
        "OnDelete" => {}
        "RollingUpdate" => {
            let rolling = strategy.get("rollingUpdate");
            let unavailable = rolling.get("maxUnavailable").count_or_percent().at_most_100_percent();
            if !write.config.is_on("DaemonSetUpdateSurge") {
                return unavailable.when(unavailable.is_zero_count()).invalid_int_or_string("cannot be 0");
            }
            let surge = rolling.get("maxSurge").count_or_percent().at_most_100_percent();
            surge
                .when(!surge.is_zero_count() && !unavailable.is_zero_count())
                .invalid_int_or_string("may not be set when maxUnavailable is non-zero");
            unavailable
                .when(surge.is_zero_count() && unavailable.is_zero_count())
                .missing("cannot be 0 when maxSurge is 0");
        }
        _ => unknown_strategy(&strategy, "DaemonSetUpdateStrategy", &["RollingUpdate", "OnDelete"]),
    }
}

pub fn stateful_set(set: &At, write: &Write) {
    let spec = set.get("spec");
    let policy = spec.get("podManagementPolicy");
    policy
        .when(!matches!(policy.str(), "OrderedReady" | "Parallel"))
        .invalid("must be 'OrderedReady' or 'Parallel'");
    stateful_strategy(&spec.get("updateStrategy"));
    for field in [
        "persistentVolumeClaimRetentionPolicy.whenDeleted",
        "persistentVolumeClaimRetentionPolicy.whenScaled",
    ] {
        spec.get(field).optional().one_of(&["Retain", "Delete"]);
    }
    for field in ["replicas", "minReadySeconds", "ordinals.start"] {
        spec.get(field).non_negative();
    }
    spec.get("serviceName")
        .optional()
        .when(write.is_create())
        .since(behavior::STATEFUL_SET_SERVICE_NAME_CHECKED)
        .is(dns_label);
    for claim in spec.each("volumeClaimTemplates") {
        volume_claim::specification(
            &claim.get("spec").when(write.is_create()).since(behavior::STATEFUL_SET_CLAIMS_CHECKED),
        );
        volume_claim::warn_of_fractions(&claim.get("spec").since(behavior::CLAIM_WARNINGS));
    }
    let template = spec.get("template");
    if selector(&spec, "statefulset") {
        must_match(&template, spec.at("selector"));
        stateful_template(&template, &spec);
    }
    always_restarts(&template, "StatefulSet");
    let limit = spec.get("revisionHistoryLimit").since(behavior::WARNS_OF_NEGATIVE_HISTORY);
    limit
        .when(limit.number() < 0)
        .warn("a negative value retains all historical revisions; a value >= 0 is recommended");
    if let Some(old) = write.old {
        fixed_stateful_fields(&spec, old.at("spec"));
    }
}

fn stateful_template(template: &At, spec: &At) {
    if !spec.config().has(behavior::STATEFUL_SET_PODS_CHECKED) {
        metadata::labels(&template.get("metadata.labels").called("labels"));
        metadata::annotations(&template.get("metadata.annotations").called("annotations"));
        return pod::check_lightly(template);
    }
    // The controller sets the host name, and adds a volume for each claim template.
    let mut completed = template.value.clone();
    let claims = spec.items("volumeClaimTemplates").iter().map(|claim| claim.text("metadata.name"));
    let mut names: Vec<&str> = claims.collect();
    names.dedup();
    let added = names.iter().map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    let own =
        template.items("spec.volumes").iter().filter(|volume| !names.contains(&volume.text("name"))).cloned();
    completed.set("spec.volumes", added.chain(own).collect::<Value>());
    completed.remove("spec.hostname");
    completed.remove("spec.subdomain");
    pod::template(&template.holding(&completed));
}

fn stateful_strategy(strategy: &At) {
    let rolling = strategy.get("rollingUpdate").optional();
    match strategy.text("type") {
        "OnDelete" => rolling.invalid("only allowed for updateStrategy 'RollingUpdate'"),
        "RollingUpdate" => {
            rolling.get("partition").non_negative();
            let unavailable =
                rolling.get("maxUnavailable").optional().count_or_percent().at_most_100_percent();
            unavailable.when(unavailable.is_zero_count()).invalid_int_or_string("cannot be 0");
        }
        _ => strategy.invalid("must be 'RollingUpdate' or 'OnDelete'"),
    }
}

fn fixed_stateful_fields(spec: &At, old: &Value) {
    let releases = [
        (
            behavior::STATEFUL_SET_HISTORY_IS_MUTABLE,
            "'replicas', 'ordinals', 'template', 'updateStrategy', 'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
        (
            behavior::STATEFUL_SET_ORDINALS,
            "'replicas', 'ordinals', 'template', 'updateStrategy', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
        (
            behavior::STATEFUL_SET_RETENTION,
            "'replicas', 'template', 'updateStrategy', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds'",
        ),
    ];
    let oldest = spec.either(
        behavior::STATEFUL_SET_MIN_READY,
        "'replicas', 'template', 'updateStrategy' and 'minReadySeconds'",
        "'replicas', 'template', and 'updateStrategy'",
    );
    let mutable = releases
        .iter()
        .find(|(behavior, _)| spec.config().has(*behavior))
        .map_or(oldest, |(_, fields)| fields);
    let is_fixed = |field: &&String| !mutable.contains(&format!("'{field}'"));
    let mut fields = spec.entries("").chain(old.entries("")).map(|(field, _)| field).filter(is_fixed);
    if fields.any(|field| !same(spec.at(field), old.at(field))) {
        spec.forbidden(&format!("updates to statefulset spec for fields other than {mutable} are forbidden"));
    }
}

pub fn replication_controller(controller: &At, _: &Write) {
    let spec = controller.get("spec");
    spec.get("minReadySeconds").non_negative();
    spec.get("replicas").non_negative();
    spec.get("selector").when(spec.lacks("selector")).missing("");
    let template = spec.get("template").required();
    must_match(&template, &json!({"matchLabels": spec.at("selector")}));
    pod::template(&template);
    always_restarts(&template, "ReplicationController");
    shared_disks(&template.when(spec.int("replicas") > 1));
    if !spec.config().has(behavior::CONTROLLER_WARNINGS_START_AT_SPEC) {
        spec.reword_warnings(|warning| warning.strip_prefix("spec.").map(String::from));
    }
}

pub fn disruption_budget(budget: &At, _: &Write) {
    let spec = budget.get("spec");
    spec.when(spec.has("minAvailable") && spec.has("maxUnavailable"))
        .invalid("minAvailable and maxUnavailable cannot be both set");
    for field in ["minAvailable", "maxUnavailable"] {
        spec.get(field).count_or_percent().at_most_100_percent();
    }
    selectors::label_selector(&spec.get("selector"));
    spec.get("unhealthyPodEvictionPolicy").optional().one_of(&["AlwaysAllow", "IfHealthyBudget"]);
}
