//! ReplicationController.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::{self, workload};
use crate::strategy::{
    Cells, Defaulter, Folder, Generation, NameRule, Row, Settings, Strategy, Write, computed, constant,
};
use crate::validation::At;
use crate::validation::formats::{dns_subdomain, in_bytes};
use crate::validation::status;

const DEFAULTS: &[Defaulter] = &[
    constant("ReplicationController", "spec.replicas", "1"),
    computed("ReplicationController", |_, controller, _| {
        workload::default_from_template(controller, "spec.selector")
    }),
];

pub struct ReplicationController;

impl Strategy for ReplicationController {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        let name = NameRule {
            checks_prefix: !config.has(behavior::CONTROLLER_PREFIX_UNCHECKED),
            ..NameRule::on_create(|name, config| in_bytes(dns_subdomain(name, config), config))
        };
        Settings {
            name,
            generation: Generation::Of(&["spec"]),
            orphans_by_default: true,
            folder: Folder::Named("controllers"),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "spec.template.spec", write);
    }

    fn validate(&self, controller: &At, write: &Write) {
        workload::warn_of_name(controller, write, workload::POD_NAMES);
        let spec = controller.get("spec");
        spec.get("minReadySeconds").non_negative();
        spec.get("replicas").non_negative();
        spec.get("selector").when(spec.lacks("selector")).missing("");
        let template = spec.get("template").required();
        workload::must_match(&template, &json!({"matchLabels": spec.at("selector")}));
        pod_spec::template(&template);
        workload::always_restarts(&template, "ReplicationController");
        workload::shared_disks(&template.when(spec.int("replicas") > 1));
        if !spec.config().has(behavior::CONTROLLER_WARNINGS_START_AT_SPEC) {
            spec.reword_warnings(|warning| warning.strip_prefix("spec.").map(String::from));
        }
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
