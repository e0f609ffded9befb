//! PodDisruptionBudget.
//!
//! An empty selector matches no pod in v1beta1 and every pod in v1. Each version shows the other's as a
//! test for a label that no pod has.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::strategy::{Generation, NameRule, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::selectors::{self, is_empty};

const MARKER: &str = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match";

pub struct PodDisruptionBudget;

impl Strategy for PodDisruptionBudget {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::NONE,
            generation: Generation::Of(&["spec"]),
            counts_dropped_fields: true,
            allow_unconditional_update: false,
            ..Settings::USUAL
        }
    }

    fn to_hub(&self, from: &Gvk, budget: &mut Value, config: &Config) {
        let Some(selector) = budget.at_mut("spec.selector").filter(|_| config.has(behavior::POLICY_V1))
        else {
            return;
        };
        let is_beta = from.version() == "v1beta1";
        if is_beta && is_empty(selector) {
            *selector = marked("Exists");
        } else if is_beta && *selector == marked("DoesNotExist") {
            *selector = json!({});
        } else if is_beta || (*selector != marked("Exists") && *selector != marked("DoesNotExist")) {
            let others: Vec<Value> = selector
                .items("matchExpressions")
                .iter()
                .filter(|test| test.text("key") != MARKER)
                .cloned()
                .collect();
            selector.set("matchExpressions", Some(others).filter(|others| !others.is_empty()));
        }
    }

    fn leave_hub(&self, to: &Gvk, budget: &mut Value, config: &Config) {
        match budget
            .at_mut("spec.selector")
            .filter(|_| to.version() == "v1beta1" && config.has(behavior::POLICY_V1))
        {
            Some(selector) if is_empty(selector) => *selector = marked("DoesNotExist"),
            Some(selector) if *selector == marked("Exists") => *selector = json!({}),
            _ => {}
        }
    }

    fn validate(&self, budget: &At, _: &Write) {
        let spec = budget.get("spec");
        spec.when(spec.has("minAvailable") && spec.has("maxUnavailable"))
            .invalid("minAvailable and maxUnavailable cannot be both set");
        for field in ["minAvailable", "maxUnavailable"] {
            spec.get(field).count_or_percent().at_most_100_percent();
        }
        selectors::label_selector(&spec.get("selector"));
        spec.get("unhealthyPodEvictionPolicy").optional().one_of(&["AlwaysAllow", "IfHealthyBudget"]);
    }
}

fn marked(operator: &str) -> Value {
    json!({"matchExpressions": [{"key": MARKER, "operator": operator}]})
}
