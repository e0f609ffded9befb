//! What the controllers that keep pods running have in common.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::NameRule;
use crate::strategy::{Cells, Generation, Row, Settings, Write};
use crate::validation::formats::dns_label;
use crate::validation::{At, selectors};

const MISMATCH: &str = "`selector` does not match template `labels`";

/// The oldest workloads take their labels, and a selector, from the pod template.
pub fn default_from_template(workload: &mut Value, selector: &str) {
    let labels = workload.at("spec.template.metadata.labels").clone();
    for path in [selector, "metadata.labels"] {
        if workload.lacks(path) && !labels.is_null() {
            workload.set(path, labels.clone());
        }
    }
}

/// For the workloads that had a v1beta1.
pub fn default_beta(owner: &Type, workload: &mut Value, _: &Config) {
    if owner.package().ends_with(".v1beta1") {
        let has_selector = workload.has("spec.selector");
        default_from_template(
            workload,
            if has_selector { "metadata.labels" } else { "spec.selector.matchLabels" },
        );
    }
}

/// Of those that began in a beta version and kept its way of deleting there.
pub fn settings(gvk: &Gvk) -> Settings {
    Settings {
        generation: Generation::Of(&["spec"]),
        orphans_by_default: gvk.version() != "v1",
        ..Settings::USUAL
    }
}

pub const POD_NAMES: &str = "Pod names and hostnames";

/// `used_in` says what is named after the object.
pub fn warn_of_name(object: &At, write: &Write, used_in: &str) {
    let name = object.get("metadata.name").since(behavior::WARNS_OF_NAMES_THAT_ARE_NO_LABELS);
    let complaints = dns_label(name.str(), write.config);
    if write.is_create() && !complaints.is_empty() {
        name.warn(&format!("this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]", complaints.join(" ")));
    }
}

pub fn must_match(template: &At, selector: &Value) {
    let labels = template.get("metadata.labels");
    labels
        .when(!selectors::matches(selector, labels.value))
        .invalid_or_nil("map[string]string(nil)", MISMATCH);
}

/// Returns whether the selector is usable; if not, the server does not look at the template.
pub fn selector(spec: &At, noun: &str) -> bool {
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

pub fn always_restarts(template: &At, controller: &str) {
    template.get("spec.restartPolicy").one_of(&["Always"]);
    let deadline = template.get("spec.activeDeadlineSeconds").optional();
    deadline.forbidden(&format!("activeDeadlineSeconds in {controller} is not Supported"));
}

pub fn shared_disks(template: &At) {
    const ADVICE: &str = "must be true for replicated pods > 1; GCE PD can only be mounted on multiple machines if it is read-only";
    for volume in
        template.each("spec.volumes").filter(|_| !template.config().is_on("SkipReadOnlyValidationGCE"))
    {
        let disk = volume.get("gcePersistentDisk").optional();
        disk.get("readOnly").when(!disk.is_true("readOnly")).invalid_as(false, ADVICE);
    }
}

pub fn replicated(spec: &At, write: &Write) {
    spec.get("replicas").non_negative();
    spec.get("minReadySeconds").non_negative();
    if selector(spec, "deployment") {
        let template = spec.get("template");
        must_match(&template, spec.at("selector"));
        super::template(&template);
        always_restarts(&template, "ReplicaSet");
        shared_disks(&template.when(spec.int("replicas") > 1));
    }
    fixed_selector(spec, write);
}

/// The first beta versions let a selector change.
pub fn fixed_selector(spec: &At, write: &Write) {
    spec.when(write.gvk.version() != "v1beta1").immutable("selector", write.old.map(|old| old.at("spec")));
}

/// The error shows the whole struct, as Go has it inside.
pub fn unknown_strategy(strategy: &At, go_type: &str, supported: &[&str]) {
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

/// The server keeps these in no pointers, so they come back as zero.
pub fn zero_unset_counts(workload: &mut Value, fields: &[&str]) {
    if let Some(rolling) = workload.at_mut("spec.updateStrategy.rollingUpdate") {
        fields.iter().for_each(|field| rolling.set_default(field, 0));
    }
}

pub fn replica_columns(row: &Row) -> Option<Cells> {
    row.with_age(vec![
        ("Desired", row.number("spec.replicas")),
        ("Current", row.number("status.replicas")),
        ("Ready", row.number("status.readyReplicas")),
    ])
}

/// Of a DaemonSet or a ReplicaSet.
pub fn settings_of_set(config: &Config, gvk: &Gvk) -> Settings {
    let (usual, checks_update) = (settings(gvk), !config.has(behavior::WORKLOAD_UPDATES_SKIP_THE_NAME));
    Settings { name: NameRule { checks_update, ..usual.name }, ..usual }
}
