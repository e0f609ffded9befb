//! The validation of a Job, and of the job spec in a CronJob.

use std::collections::BTreeSet;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Fault;
use serde_json::Value;

use super::generated_labels;
use crate::config::behavior;
use crate::kinds::pod_spec;
use crate::kinds::pod_spec::workload;
use crate::strategy::Write;
use crate::validation::formats::{dns_label, dns_subdomain, qualified_name};
use crate::validation::{At, same, selectors};

const NEEDS_INDEXED: &str = "requires indexed completion mode";

pub fn validate(job: &At, write: &Write) {
    let spec = job.get("spec");
    specification(&spec);
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    selectors::label_selector(&selector.required());
    workload::must_match(&template.when(selectors::is_usable(&selector)), selector.value);
    generated_selector(&job.when(!spec.is_true("manualSelector") && selector.is_set()), write);
    let Some(old) = write.old.map(|old| old.at("spec")) else {
        if spec.text("completionMode") == "Indexed" && spec.int("completions") > 0 {
            let last = format!("{}-{}", job.text("metadata.name"), spec.int("completions") - 1);
            let detail = format!("will not able to create pod with invalid DNS label: {last}");
            job.get("metadata.name").when(!dns_label(&last, write.config).is_empty()).invalid(&detail);
        }
        return;
    };
    let is_elastic = spec.text("completionMode") == "Indexed" && write.config.is_on("ElasticIndexedJob");
    let completions = spec.get("completions").when(spec.at("completions") != old.at("completions"));
    completions
        .when(is_elastic && spec.at("completions") != spec.at("parallelism"))
        .invalid("can only be modified in tandem with spec.parallelism");
    spec.when(!is_elastic).immutable("completions", Some(old));
    for field in [
        "selector",
        "completionMode",
        "podFailurePolicy",
        "backoffLimitPerIndex",
        "managedBy",
        "successPolicy",
    ] {
        spec.immutable(field, Some(old));
    }
    fixed_template(&template, write);
}

/// A suspended Job may still be told where to run, and with what resources.
fn fixed_template(template: &At, write: &Write) {
    let (Some(old), config) = (write.old, write.config) else { return };
    let is_suspension =
        |condition: &Value| condition.text("type") == "Suspended" && condition.text("status") == "True";
    let never_started = old.is_true("spec.suspend") && !old.has("status.startTime");
    let has_stopped = old.is_true("spec.suspend") && old.items("status.conditions").iter().any(is_suspension);
    let is_idle = (never_started || has_stopped) && old.int("status.active") == 0;
    let may_be_placed = match config.is_on("MutableSchedulingDirectivesForSuspendedJobs") {
        true => is_idle,
        false => never_started && config.is_on("JobMutableNodeSchedulingDirectives"),
    };
    let may_be_resized = is_idle && config.is_on("MutablePodResourcesForSuspendedJobs");
    let fixed_part = |template: &Value| {
        let mut fixed = template.clone();
        let placement = [
            "metadata.labels",
            "metadata.annotations",
            "spec.affinity",
            "spec.nodeSelector",
            "spec.tolerations",
            "spec.schedulingGates",
        ];
        placement.iter().filter(|_| may_be_placed).for_each(|field| drop(fixed.remove(field)));
        for list in ["spec.containers", "spec.initContainers"].iter().filter(|_| may_be_resized) {
            fixed.items_mut(list).iter_mut().for_each(|container| drop(container.remove("resources")));
        }
        if may_be_resized { fixed.remove("spec") } else { fixed }
    };
    let blamed = if may_be_resized { template.get("spec") } else { *template };
    blamed
        .when(!same(&fixed_part(template.value), &fixed_part(old.at("spec.template"))))
        .invalid("field is immutable");
}

fn generated_selector(job: &At, write: &Write) {
    let labels = job.get("spec.template.metadata.labels");
    let mut expected = Value::Null;
    for (key, value) in generated_labels(job.value, job.config()) {
        // A Job from before the prefixed labels lacks them.
        labels
            .key(key)
            .when(write.is_create() || !key.contains('/'))
            .when(labels.entry_of("", key) != Some(value))
            .holding(labels.value)
            .invalid(&format!("must be '{value}'"));
        expected.set_entry("", key, value);
    }
    let selector = job.get("spec.selector");
    selector
        .when(selectors::is_usable(&selector) && !selectors::matches(selector.value, &expected))
        .invalid("`selector` not auto-generated");
}

pub fn specification(spec: &At) {
    for field in [
        "parallelism",
        "completions",
        "activeDeadlineSeconds",
        "backoffLimit",
        "ttlSecondsAfterFinished",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
    ] {
        spec.get(field).non_negative();
    }
    let per_index = spec.get("backoffLimitPerIndex");
    per_index.when(spec.has("maxFailedIndexes")).required_because("when maxFailedIndexes is specified");
    managed_by(&spec.get("managedBy").optional());
    let is_indexed =
        spec.get("completionMode").optional().one_of(&["NonIndexed", "Indexed"]).str() == "Indexed";
    if is_indexed {
        spec.get("completions").required_because("when completion mode is Indexed");
        spec.get("parallelism").number_must(
            |count| count <= 100_000,
            "must be less than or equal to 100000 when completion mode is Indexed",
        );
        let completions = spec.at("completions").as_i64().unwrap_or(i64::MAX);
        spec.get("maxFailedIndexes")
            .optional()
            .number_must(|count| count <= completions, "must be less than or equal to completions");
        success_policy(&spec.get("successPolicy").optional());
    } else {
        let is_mode_known = matches!(spec.text("completionMode"), "" | "NonIndexed");
        for field in ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"] {
            spec.get(field).optional().when(is_mode_known).invalid(NEEDS_INDEXED);
        }
    }
    let has_failure_policy = spec.has("podFailurePolicy");
    spec.each("podFailurePolicy.rules").for_each(|rule| failure_rule(&rule, spec));
    spec.get("podFailurePolicy.rules").at_most_items(20);
    spec.get("podReplacementPolicy").optional().one_of(if has_failure_policy {
        &["Failed"]
    } else {
        &["Failed", "TerminatingOrFailed"]
    });

    let template = spec.get("template");
    pod_spec::template(&template);
    let restart = template.get("spec.restartPolicy");
    match restart.str() {
        "Always" if spec.config().has(behavior::JOB_RESTART_POLICY_REQUIRED) => {
            restart.missing("valid values: \"OnFailure\", \"Never\"")
        }
        "OnFailure" => restart
            .when(has_failure_policy)
            .invalid("only \"Never\" is supported when podFailurePolicy is specified"),
        _ => _ = restart.one_of(&["OnFailure", "Never"]),
    }
}

fn managed_by(controller: &At) {
    match controller.str().split_once('/').filter(|(domain, path)| !domain.is_empty() && !path.is_empty()) {
        Some((domain, _)) => crate::validation::metadata::check_text(controller, domain, dns_subdomain),
        None => controller.required().invalid("must be a domain-prefixed path (such as \"acme.io/foo\")"),
    }
    controller.when(controller.str().len() > 63).too_long(63);
}

fn success_policy(policy: &At) {
    policy
        .get("rules")
        .required_because("at least one rules must be specified when the successPolicy is specified");
    for rule in policy.each("rules") {
        rule.when(rule.lacks(""))
            .missing("at least one of succeededCount or succeededIndexes must be specified");
        rule.get("succeededCount").non_negative();
        rule.not_modelled("whether a success policy fits the number of completions");
    }
}

fn failure_rule(rule: &At, spec: &At) {
    let actions = spec.either(
        behavior::FAIL_INDEX_ACTION,
        &["Count", "FailIndex", "FailJob", "Ignore"][..],
        &["Count", "FailJob", "Ignore"],
    );
    let listed = format!("valid values: [\"{}\"]", actions.join("\" \""));
    let action = rule.get("action").required_because(&listed).one_of(actions);
    action
        .when(action.str() == "FailIndex" && !spec.has("backoffLimitPerIndex"))
        .invalid("requires the backoffLimitPerIndex to be set");
    exit_codes(&rule.get("onExitCodes").optional(), spec.at("template.spec"));
    for pattern in rule.each("onPodConditions") {
        pattern.get("type").is(qualified_name);
        pattern
            .get("status")
            .required_because("valid values: [\"False\" \"True\" \"Unknown\"]")
            .one_of(&["False", "True", "Unknown"]);
    }
    match (rule.has("onExitCodes"), !rule.lacks("onPodConditions")) {
        (true, true) => rule.report(
            Fault::Invalid,
            None,
            "specifying both OnExitCodes and OnPodConditions is not supported",
        ),
        (false, false) => {
            rule.report(Fault::Invalid, None, "specifying one of OnExitCodes and OnPodConditions is required")
        }
        _ => {}
    }
}

fn exit_codes(test: &At, pod_spec: &Value) {
    test.get("operator").required_because("valid values: [\"In\" \"NotIn\"]").one_of(&["In", "NotIn"]);
    let name = test.get("containerName").optional();
    let exists = ["containers", "initContainers"]
        .iter()
        .flat_map(|list| pod_spec.items(list))
        .any(|container| container.text("name") == name.str());
    name.when(!exists).invalid("must be one of the container or initContainer names in the pod template");
    let (values, mut seen) = (test.get("values"), BTreeSet::new());
    values.when(values.lacks("")).invalid_or_nil("[]int32(nil)", "at least one value is required");
    for code in values.indexed() {
        code.when(code.number() == 0 && test.text("operator") == "In")
            .invalid("must not be 0 for the In operator");
        code.when(!seen.insert(code.number())).report(Fault::Duplicate, Some(&code.number()), "");
    }
    values.when(!values.items("").is_sorted_by_key(Value::as_i64)).invalid("must be ordered");
}
