//! ReplicaSet.

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::kinds::pod_spec::{self, workload};
use crate::strategy::{Cells, Defaulter, Row, Settings, Strategy, Write, computed, constant};
use crate::validation::At;
use crate::validation::status;

const DEFAULTS: &[Defaulter] =
    &[constant("ReplicaSetSpec", "replicas", "1"), computed("ReplicaSet", workload::default_beta)];

pub struct ReplicaSet;

impl Strategy for ReplicaSet {
    fn settings(&self, config: &Config, gvk: &Gvk) -> Settings {
        workload::settings_of_set(config, gvk)
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "spec.template.spec", write);
    }

    fn validate(&self, set: &At, write: &Write) {
        workload::warn_of_name(set, write, workload::POD_NAMES);
        workload::replicated(&set.get("spec"), write);
    }

    fn validate_status(&self, object: &At, _: &Write) {
        status::replicas(&object.get("status"), "readyReplicas");
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.template", Some("spec.selector"))
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        workload::replica_columns(row)
    }
}
