//! CronJob.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::job::validation::specification;
use super::schedule;
use crate::config::{Config, behavior};
use crate::kinds::pod_spec::{self, workload};
use crate::strategy::{
    Cells, Defaulter, Generation, NameRule, Row, Settings, Strategy, Write, computed, constant,
};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

const MAX_CRON_JOB_NAME: usize = 52;

const DEFAULTS: &[Defaulter] = &[
    constant("CronJobSpec", "concurrencyPolicy", r#""Allow""#),
    constant("CronJobSpec", "suspend", "false"),
    computed("CronJobSpec", |owner, spec, _| {
        if owner.package() != "batch.v2alpha1" {
            spec.set_default("successfulJobsHistoryLimit", 3);
            spec.set_default("failedJobsHistoryLimit", 1);
        }
    }),
];

pub struct CronJob;

impl Strategy for CronJob {
    fn settings(&self, config: &Config, gvk: &Gvk) -> Settings {
        Settings {
            name: NameRule::on_create(dns_subdomain),
            generation: Generation::Of(&["spec"]).when(config.has(behavior::TEMPLATE_AND_JOB_GENERATION)),
            ..workload::settings(gvk)
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "spec.jobTemplate.spec.template.spec", write);
    }

    fn validate(&self, cron_job: &At, write: &Write) {
        workload::warn_of_name(cron_job, write, workload::POD_NAMES);
        let spec = cron_job.get("spec");
        let name = cron_job.get("metadata.name");
        name.when(write.is_create() && name.str().len() > MAX_CRON_JOB_NAME)
            .invalid("must be no more than 52 characters");
        schedule::validate(&spec, write);
        spec.get("concurrencyPolicy").one_of(&["Allow", "Forbid", "Replace"]);
        for field in ["startingDeadlineSeconds", "successfulJobsHistoryLimit", "failedJobsHistoryLimit"] {
            spec.get(field).non_negative();
        }
        let job = spec.get("jobTemplate.spec");
        specification(&job);
        job.get("selector").optional().invalid("`selector` will be auto-generated");
        job.get("manualSelector").when(job.is_true("manualSelector")).one_of(&["nil", "false"]);
    }

    fn validate_status(&self, _: &At, _: &Write) {}

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.jobTemplate.spec.template", Some("spec.jobTemplate.spec.selector"))
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        if row.has("status.lastScheduleTime") {
            return None;
        }
        let mut cells = vec![("Schedule", row.text_or_none("spec.schedule"))];
        cells.extend(
            row.config
                .has(behavior::JOB_STATUS_COLUMNS)
                .then(|| ("Timezone", row.text_or_none("spec.timeZone"))),
        );
        cells.push(("Suspend", if row.is_true("spec.suspend") { "True" } else { "False" }.into()));
        cells.extend([
            ("Active", row.items("status.active").len().to_string()),
            ("Last Schedule", "<none>".into()),
        ]);
        row.with_age(cells)
    }
}
