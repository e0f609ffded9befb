//! Deployment.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::restore_field;
use crate::config::Config;
use crate::kinds::pod_spec::{self, workload};
use crate::schema::Type;
use crate::strategy::{
    Cells, Defaulter, Generation, NameRule, Row, Settings, Strategy, Write, computed, constant,
};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;
use crate::validation::status;

const ROLLBACK_TO: &str = "deprecated.deployment.rollback.to";

const DEFAULTS: &[Defaulter] = &[
    constant("DeploymentSpec", "replicas", "1"),
    constant("DeploymentStrategy", "type", r#""RollingUpdate""#),
    computed("Deployment", workload::default_beta),
    computed("DeploymentSpec", default_spec),
    computed("DeploymentStrategy", default_strategy),
];

pub struct Deployment;

impl Strategy for Deployment {
    fn settings(&self, _: &Config, gvk: &Gvk) -> Settings {
        Settings {
            name: NameRule::on_create(dns_subdomain),
            generation: Generation::Of(&["spec", "metadata.annotations"]),
            kept_by_status_update: &["metadata.labels"],
            ..workload::settings(gvk)
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, _: &Gvk, deployment: &mut Value, _: &Config) {
        let rollback = deployment.remove("spec.rollbackTo");
        if !rollback.is_null() {
            deployment.set_entry("metadata.annotations", ROLLBACK_TO, rollback.int("revision").to_string());
        }
    }

    fn leave_hub(&self, to: &Gvk, deployment: &mut Value, _: &Config) {
        if to.version() == "v1beta1" {
            restore_field(deployment, ROLLBACK_TO, "spec.rollbackTo.revision");
        }
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "spec.template.spec", write);
    }

    fn validate(&self, deployment: &At, write: &Write) {
        workload::warn_of_name(deployment, write, workload::POD_NAMES);
        let spec = deployment.get("spec");
        workload::replicated(&spec, write);
        let (strategy, rolling) = (spec.get("strategy"), spec.get("strategy.rollingUpdate"));
        match strategy.text("type") {
            "Recreate" => {
                rolling.optional().forbidden("may not be specified when strategy `type` is 'Recreate'")
            }
            "RollingUpdate" => {
                let unavailable = rolling.get("maxUnavailable").count_or_percent().at_most_100_percent();
                let is_stuck =
                    rolling.get("maxSurge").count_or_percent().is_zero_count() && unavailable.is_zero_count();
                unavailable.when(is_stuck).invalid_int_or_string("may not be 0 when `maxSurge` is 0");
            }
            _ => workload::unknown_strategy(&strategy, "DeploymentStrategy", &["Recreate", "RollingUpdate"]),
        }
        spec.get("revisionHistoryLimit").non_negative();
        let ready = spec.int("minReadySeconds");
        spec.get("progressDeadlineSeconds")
            .non_negative()
            .number_must(|seconds| seconds > ready, "must be greater than minReadySeconds");
    }

    fn validate_status(&self, object: &At, write: &Write) {
        status::replicas(&object.get("status"), "readyReplicas");
        status::collisions(object, write);
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.template", Some("spec.selector"))
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        row.with_age(vec![
            ("Ready", row.ratio("status.readyReplicas", "spec.replicas")),
            ("Up-to-date", row.number("status.updatedReplicas")),
            ("Available", row.number("status.availableReplicas")),
        ])
    }
}

fn default_spec(owner: &Type, spec: &mut Value, _: &Config) {
    let (history, deadline) = match owner.package() {
        "extensions.v1beta1" => (i32::MAX, i32::MAX),
        "apps.v1beta1" => (2, 600),
        _ => (10, 600),
    };
    spec.set_default("revisionHistoryLimit", history);
    spec.set_default("progressDeadlineSeconds", deadline);
}

fn default_strategy(owner: &Type, strategy: &mut Value, _: &Config) {
    let is_extensions = owner.package() == "extensions.v1beta1";
    if strategy.text("type") == "RollingUpdate" || (is_extensions && strategy.has("rollingUpdate")) {
        for field in ["rollingUpdate.maxUnavailable", "rollingUpdate.maxSurge"] {
            strategy.set_default(field, if is_extensions { json!(1) } else { json!("25%") });
        }
    }
}
