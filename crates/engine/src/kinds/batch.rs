//! Jobs and CronJobs.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::apps::default_from_template;
use super::{Constant, Family, Write};
use crate::config::{Config, behavior};
use crate::schema::Type;

const CONSTANTS: &[Constant] =
    &[("CronJobSpec", "concurrencyPolicy", r#""Allow""#), ("CronJobSpec", "suspend", "false")];

const TRACKING: &str = "batch.kubernetes.io/job-tracking";

pub struct Batch;

impl Family for Batch {
    fn constants(&self) -> &'static [Constant] {
        CONSTANTS
    }

    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        match owner.short_name() {
            "CronJobSpec" if owner.package() != "batch.v2alpha1" => {
                value.set_default("successfulJobsHistoryLimit", 3);
                value.set_default("failedJobsHistoryLimit", 1);
            }
            // A CronJob's template holds a JobSpec too, and gets none of these.
            "Job" => {
                value.at_mut("spec").into_iter().for_each(|spec| default_job(spec, config));
                if value.has("spec.selector") {
                    default_from_template(value, "metadata.labels");
                }
            }
            "PodFailurePolicyOnPodConditionsPattern"
                if config.has(behavior::CRONJOB_FAILURE_POLICY_DEFAULTED) =>
            {
                value.set_default("status", "True")
            }
            _ => {}
        }
    }

    fn prepare(&self, job: &mut Value, write: &Write) {
        if write.kind() != "Job" || write.is_status {
            return;
        }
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
pub fn generated_labels<'a>(job: &'a Value, config: &Config) -> Vec<(&'static str, &'a str)> {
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
