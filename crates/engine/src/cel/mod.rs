//! `x-kubernetes-validations`: the CEL rules of a custom resource's schema.
//!
//! Natively the evaluator is linked in. In wasm it is a program of its own, behind the hook in `remote`.

mod behavior;
mod definition;
mod language;
pub mod remote;
mod schema;
mod validation;

use behavior::Dialect;
use kubecompat_meta::FieldError;
pub use language::vocabulary;
use serde_json::Value;

use crate::config::Config;

const KEY: &str = "x-kubernetes-validations";
const GATE: &str = "CustomResourceValidationExpressions";
/// Of a schema, in levels. Below that, rules are not evaluated.
const MAX_DEPTH: usize = 60;

#[cfg(not(target_arch = "wasm32"))]
type Evaluator = schema::Schema;
#[cfg(target_arch = "wasm32")]
type Evaluator = remote::Proxy;

#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub errors: Vec<FieldError>,
    /// Failures that the server forgives because the value did not change.
    pub warnings: Vec<String>,
    /// A phrase for each rule or check that did not run, with its place and the reason.
    pub not_evaluated: Vec<String>,
}

impl Outcome {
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
        has_rules(schema).then(|| Self(Evaluator::new(schema)))
    }

    /// What the server says of the rules themselves when the definition is written.
    /// `path` is the schema's own, such as `spec.validation.openAPIV3Schema`.
    pub fn check(&self, config: &Config, path: &str) -> Outcome {
        if config.is_on(GATE) { self.0.check(Dialect::of(config), path) } else { Outcome::default() }
    }

    /// Both objects are pruned and defaulted. `old` is set for an update.
    pub fn validate(&self, config: &Config, object: &Value, old: Option<&Value>) -> Outcome {
        if config.is_on(GATE) {
            self.0.validate(Dialect::of(config), object, old)
        } else {
            Outcome::default()
        }
    }
}

fn has_rules(schema: &Value) -> bool {
    let mut waiting = vec![schema];
    while let Some(schema) = waiting.pop() {
        if schema.get(KEY).and_then(Value::as_array).is_some_and(|rules| !rules.is_empty()) {
            return true;
        }
        waiting.extend(["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)));
        waiting.extend(
            schema.get("properties").and_then(Value::as_object).into_iter().flat_map(|map| map.values()),
        );
    }
    false
}
