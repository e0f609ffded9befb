//! Job.

pub mod validation;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::workload::{self, default_from_template};
use crate::kinds::pod_spec::{self};
use crate::strategy::{Cells, Defaulter, Generation, Row, Settings, Strategy, Write, computed};
use crate::validation::At;

const TRACKING: &str = "batch.kubernetes.io/job-tracking";

const DEFAULTS: &[Defaulter] = &[
    // A CronJob's template holds a JobSpec too, and gets none of these.
    computed("Job", |_, job, config| {
        job.at_mut("spec").into_iter().for_each(|spec| default_job(spec, config));
        if job.has("spec.selector") {
            default_from_template(job, "metadata.labels");
        }
    }),
    computed("PodFailurePolicyOnPodConditionsPattern", |_, pattern, config| {
        if config.has(behavior::CRONJOB_FAILURE_POLICY_DEFAULTED) {
            pattern.set_default("status", "True");
        }
    }),
];

pub struct Job;

impl Strategy for Job {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["spec"]).when(config.has(behavior::TEMPLATE_AND_JOB_GENERATION)),
            orphans_by_default: true,
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, job: &mut Value, write: &Write) {
        pod_spec::prepare(job, "spec.template.spec", write);
        if write.is_create() && !job.is_true("spec.manualSelector") {
            // Upstream defaults the Job's labels to the very map of its template, so the generated ones show in both.
            let shares_labels = job.has("spec.template.metadata.labels");
            generate_selector(job, write.config);
            if shares_labels {
                default_from_template(job, "metadata.labels");
            }
            (write.explain)(job, "the server generates a Job's selector and the labels that it matches");
        }
        let stays_tracked = |old: &Value| {
            write.config.has(behavior::JOB_STAYS_TRACKED)
                && old.entry_of("metadata.annotations", TRACKING).is_some()
        };
        if write.old.is_none_or(stays_tracked)
            && write.config.has(behavior::JOB_TRACKING_ANNOTATION)
            && write.config.is_on("JobTrackingWithFinalizers")
        {
            job.set_entry("metadata.annotations", TRACKING, "");
            (write.explain)(job, "marks a Job whose pods are tracked with finalizers");
        }
    }

    fn validate(&self, job: &At, write: &Write) {
        workload::warn_of_name(job, write, workload::POD_NAMES);
        validation::validate(job, write);
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.template", Some("spec.selector"))
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        if row.has("status.startTime") || !row.lacks("status.conditions") {
            return None;
        }
        let completions = match (row.has("spec.completions"), row.int("spec.parallelism")) {
            (true, _) => row.ratio("status.succeeded", "spec.completions"),
            (false, ..=1) => "0/1".into(),
            (false, parallelism) => format!("0/1 of {parallelism}"),
        };
        let status = if row.has("metadata.deletionTimestamp") { "Terminating" } else { "Running" };
        let status = row.config.has(behavior::JOB_STATUS_COLUMNS).then(|| ("Status", status.into()));
        row.with_age(
            status.into_iter().chain([("Completions", completions), ("Duration", String::new())]).collect(),
        )
    }
}

fn default_job(spec: &mut Value, config: &Config) {
    if !spec.has("parallelism") {
        spec.set_default("completions", 1);
        spec.set("parallelism", 1);
    }
    spec.set_default("backoffLimit", if spec.has("backoffLimitPerIndex") { i32::MAX } else { 6 });
    if config.is_on("IndexedJob") {
        spec.set_default("completionMode", "NonIndexed");
    }
    if config.is_on("SuspendJob") {
        spec.set_default("suspend", false);
    }
    if config.is_on("JobPodReplacementPolicy") {
        spec.set_default(
            "podReplacementPolicy",
            if spec.has("podFailurePolicy") { "Failed" } else { "TerminatingOrFailed" },
        );
    }
    if config.has(behavior::MANUAL_SELECTOR_DEFAULTED) {
        spec.set_default("manualSelector", false);
    }
    for pattern in
        spec.items_mut("podFailurePolicy.rules").iter_mut().flat_map(|rule| rule.items_mut("onPodConditions"))
    {
        pattern.set_default("status", "True");
    }
}

/// The labels that tie pods to a Job, each with its value. The selector uses the last.
fn generated_labels<'a>(job: &'a Value, config: &Config) -> Vec<(&'static str, &'a str)> {
    let (name, uid) = (job.text("metadata.name"), job.text("metadata.uid"));
    let mut labels = vec![("job-name", name), ("controller-uid", uid)];
    if config.has(behavior::PREFIXED_JOB_LABELS) {
        labels.extend([("batch.kubernetes.io/job-name", name), ("batch.kubernetes.io/controller-uid", uid)]);
    }
    labels
}

fn generate_selector(job: &mut Value, config: &Config) {
    let labels: Vec<(&str, String)> =
        generated_labels(job, config).into_iter().map(|(key, value)| (key, value.into())).collect();
    let in_template = labels.iter().map(|label| ("spec.template.metadata.labels", label));
    for (path, (key, value)) in
        in_template.chain(labels.last().map(|label| ("spec.selector.matchLabels", label)))
    {
        if job.entry_of(path, key).is_none() {
            job.set_entry(path, key, value.as_str());
        }
    }
}
