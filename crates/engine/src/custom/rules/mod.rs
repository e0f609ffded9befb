//! `x-kubernetes-validations`: the CEL rules of a custom resource's schema.
//!
//! Natively the evaluator is linked in. In wasm it is a program of its own, which `remote` speaks to.

mod behavior;
mod compile;
mod cost;
mod evaluate;
pub mod remote;
mod tree;

use std::sync::Arc;

use behavior::RuleOptions;
pub use cost::{Bound, RULE_BUDGET, RuleCost, SCHEMA_BUDGET};
use kubecompat_document::Json;
use kubecompat_meta::FieldError;
use kubecompat_structural::RULES;
use serde_json::Value;

use crate::config::Config;

const GATE: &str = "CustomResourceValidationExpressions";
/// Of a schema, in levels. Below that, rules are not evaluated.
const MAX_DEPTH: usize = 60;

#[cfg(not(target_arch = "wasm32"))]
type Evaluator = tree::Ruleset;
#[cfg(target_arch = "wasm32")]
type Evaluator = remote::Proxy;

#[derive(Debug, Default, PartialEq)]
pub struct RuleResults {
    pub errors: Vec<FieldError>,
    /// Failures that the server forgives because the value did not change.
    pub forgiven: Vec<FieldError>,
    /// A phrase for each rule or check that did not run, with its place and the reason.
    pub not_evaluated: Vec<String>,
}

impl RuleResults {
    fn skip(&mut self, phrase: String) {
        if !self.not_evaluated.contains(&phrase) {
            self.not_evaluated.push(phrase);
        }
    }
}

/// The rules of one version's `openAPIV3Schema`.
#[derive(Debug)]
pub struct Rules(Evaluator);

impl Rules {
    /// `None` if the schema has no rules.
    pub fn of(schema: &Value) -> Option<Self> {
        has_rules(schema).then(|| Self(Evaluator::new(Arc::new(schema.clone()))))
    }

    /// The same, without a copy of the schema.
    pub fn sharing(schema: &Arc<Value>) -> Option<Self> {
        has_rules(schema).then(|| Self(Evaluator::new(Arc::clone(schema))))
    }

    /// What the server says of the rules themselves when the CRD is written.
    /// `path` is the schema's own, such as `spec.validation.openAPIV3Schema`.
    /// A schema that is stored already, and is unchanged, gets away with more.
    pub fn check(&self, config: &Config, path: &str, is_unchanged: bool) -> RuleResults {
        if config.is_on(GATE) {
            self.0.check(RuleOptions::of(config), path, is_unchanged)
        } else {
            RuleResults::default()
        }
    }

    /// Empty on a server that sets no budget.
    pub fn costs(&self, config: &Config) -> Vec<RuleCost> {
        let has_budget = config.is_on(GATE) && config.has(behavior::COST_LIMITS);
        if has_budget { self.0.costs(RuleOptions::of(config)) } else { Vec::new() }
    }

    /// Both objects are pruned and defaulted. `old` is set for an update.
    pub fn validate(&self, config: &Config, object: &Value, old: Option<&Value>) -> RuleResults {
        if config.is_on(GATE) {
            self.0.validate(RuleOptions::of(config), object, old)
        } else {
            RuleResults::default()
        }
    }
}

/// All that a new rule may name on a server. The timeline dates each name by it.
pub fn vocabulary(config: &Config) -> Vec<&'static str> {
    let mut names = kubecompat_cel::vocabulary(RuleOptions::of(config).dialect);
    names.extend(config.has(behavior::TRANSITION_RULES).then_some(tree::OLD_SELF));
    names
}

fn has_rules(schema: &Value) -> bool {
    any_part(schema, |part| !part.items(RULES).is_empty())
}

fn any_part(schema: &Value, holds: fn(&Value) -> bool) -> bool {
    let mut waiting = vec![schema];
    while let Some(schema) = waiting.pop() {
        if holds(schema) {
            return true;
        }
        waiting.extend(["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)));
        waiting.extend(schema.entries("properties").map(|(_, inner)| inner));
    }
    false
}
