//! `x-kubernetes-validations`: the CEL rules of a custom resource's schema.

use serde_json::Value;

use super::config::Config;
use super::meta::FieldError;

#[derive(Debug, Default)]
pub struct Outcome {
    pub errors: Vec<FieldError>,
    /// A phrase for each rule or check that did not run, with its place and the reason.
    pub not_evaluated: Vec<String>,
}

/// The rules of one version's `openAPIV3Schema`.
#[derive(Debug)]
pub struct Rules;

impl Rules {
    /// `None` if the schema has no rules.
    pub fn of(schema: &Value) -> Option<Self> {
        schema.to_string().contains("\"x-kubernetes-validations\"").then_some(Self)
    }

    /// What the server says of the rules themselves when the definition is written.
    /// `path` is the schema's own, such as `spec.validation.openAPIV3Schema`.
    pub fn check(&self, _config: &Config, _path: &str) -> Outcome {
        Outcome::default()
    }

    /// Both objects are pruned and defaulted. `old` is set for an update.
    pub fn validate(&self, _config: &Config, _object: &Value, _old: Option<&Value>) -> Outcome {
        Outcome { errors: Vec::new(), not_evaluated: vec!["the schema's CEL rules".into()] }
    }
}
