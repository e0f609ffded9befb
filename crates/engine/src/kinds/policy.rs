//! PodDisruptionBudget and PodSecurityPolicy.
//!
//! An empty selector matches no pod in v1beta1 and every pod in v1. Each version shows the other's as a
//! test for a label that no pod has.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::validation::selectors::is_empty;
use super::{Constant, Family};
use crate::config::{Config, behavior};

const MARKER: &str = "pdb.kubernetes.io/deprecated-v1beta1-empty-selector-match";

pub struct Policy;

impl Family for Policy {
    fn constants(&self) -> &'static [Constant] {
        &[("PodSecurityPolicySpec", "allowPrivilegeEscalation", "true")]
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
}

fn marked(operator: &str) -> Value {
    json!({"matchExpressions": [{"key": MARKER, "operator": operator}]})
}
