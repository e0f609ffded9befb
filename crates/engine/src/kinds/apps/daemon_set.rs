//! DaemonSet.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{annotated, restore_field};
use crate::config::Config;
use crate::kinds::pod_spec::{self, workload};
use crate::schema::Type;
use crate::strategy::{Cells, Defaulter, Row, Settings, Strategy, Write, computed, constant, joined};
use crate::validation::status;
use crate::validation::{At, selectors};

const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

const DEFAULTS: &[Defaulter] = &[
    constant("DaemonSetSpec", "revisionHistoryLimit", "10"),
    computed("DaemonSet", workload::default_beta),
    computed("DaemonSetUpdateStrategy", default_strategy),
];

pub struct DaemonSet;

impl Strategy for DaemonSet {
    fn settings(&self, config: &Config, gvk: &Gvk) -> Settings {
        workload::settings_of_set(config, gvk)
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, _: &Gvk, set: &mut Value, _: &Config) {
        let generation =
            set.remove("spec.templateGeneration").as_i64().or_else(|| annotated(set, TEMPLATE_GENERATION));
        set.set_entry("metadata.annotations", TEMPLATE_GENERATION, generation.unwrap_or(0).to_string());
        workload::zero_unset_counts(set, &["maxUnavailable", "maxSurge"]);
    }

    fn leave_hub(&self, to: &Gvk, set: &mut Value, _: &Config) {
        if to.group() == "extensions" {
            restore_field(set, TEMPLATE_GENERATION, "spec.templateGeneration");
        }
    }

    fn prepare(&self, set: &mut Value, write: &Write) {
        pod_spec::prepare(set, "spec.template.spec", write);
        let stored = annotated(write.old.unwrap_or(set), TEMPLATE_GENERATION).unwrap_or(0);
        let generation = write.old.map_or(stored.max(1), |old| {
            stored.saturating_add((old.at("spec.template") != set.at("spec.template")).into())
        });
        set.set_entry("metadata.annotations", TEMPLATE_GENERATION, generation.to_string());
        (write.explain)(set, "the server counts changes of the pod template");
    }

    fn validate(&self, set: &At, write: &Write) {
        let spec = set.get("spec");
        let (selector, template) = (spec.get("selector"), spec.get("template"));
        selectors::label_selector(&selector);
        workload::must_match(&template.when(selectors::is_usable(&selector)), selector.value);
        selector
            .optional()
            .when(selectors::is_empty(selector.value))
            .invalid("empty selector is invalid for daemonset");
        pod_spec::template(&template);
        workload::always_restarts(&template, "DaemonSet");
        workload::shared_disks(&template);
        spec.get("minReadySeconds").non_negative();
        spec.get("revisionHistoryLimit").non_negative();
        workload::fixed_selector(&spec, write);
        let strategy = spec.get("updateStrategy");
        match strategy.text("type") {
            "OnDelete" => {}
            "RollingUpdate" => {
                let rolling = strategy.get("rollingUpdate");
                let unavailable = rolling.get("maxUnavailable").count_or_percent().at_most_100_percent();
                if !write.config.is_on("DaemonSetUpdateSurge") {
                    return unavailable
                        .when(unavailable.is_zero_count())
                        .invalid_int_or_string("cannot be 0");
                }
                let surge = rolling.get("maxSurge").count_or_percent().at_most_100_percent();
                surge
                    .when(!surge.is_zero_count() && !unavailable.is_zero_count())
                    .invalid_int_or_string("may not be set when maxUnavailable is non-zero");
                unavailable
                    .when(surge.is_zero_count() && unavailable.is_zero_count())
                    .missing("cannot be 0 when maxSurge is 0");
            }
            _ => workload::unknown_strategy(
                &strategy,
                "DaemonSetUpdateStrategy",
                &["RollingUpdate", "OnDelete"],
            ),
        }
    }

    fn validate_status(&self, object: &At, write: &Write) {
        status::counts(&object.get("status"));
        status::collisions(object, write);
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        row.workload_cells("spec.template", Some("spec.selector"))
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        let selector = row
            .entries("spec.template.spec.nodeSelector")
            .map(|(key, value)| format!("{key}={}", value.text("")));
        row.with_age(vec![
            ("Desired", row.number("status.desiredNumberScheduled")),
            ("Current", row.number("status.currentNumberScheduled")),
            ("Ready", row.number("status.numberReady")),
            ("Up-to-date", row.number("status.updatedNumberScheduled")),
            ("Available", row.number("status.numberAvailable")),
            ("Node Selector", joined(selector, "<none>")),
        ])
    }
}

fn default_strategy(owner: &Type, strategy: &mut Value, _: &Config) {
    let is_extensions = owner.package() == "extensions.v1beta1";
    strategy.set_default("type", if is_extensions { "OnDelete" } else { "RollingUpdate" });
    if strategy.text("type") == "RollingUpdate" {
        strategy.set_default("rollingUpdate.maxUnavailable", 1);
        strategy.set_default("rollingUpdate.maxSurge", 0);
    }
}
