use std::fmt;

use kubecompat_scenario::diagnostic::{self, Remedy};

use crate::{Outcome, Severity};

/// What a server does with one object of a manifest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckedObject {
    /// Empty if the object has none.
    pub kind: String,
    /// Its `metadata.name`, or else its `generateName`.
    pub name: String,
    /// It is [`Outcome::Dropped`] for any field that is lost, even one that the server warns of.
    pub outcome: Outcome,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The checks that a real server runs on this object and kubecompat does not.
    pub not_modelled: Vec<String>,
}

/// One finding about a manifest or a CRD.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Such as `unknown-field`. A code never changes its meaning; `docs/diagnostics.md` lists them.
    pub code: &'static str,
    /// What it means for the object.
    pub severity: Severity,
    /// Of the field, such as `spec.containers[0].image`. Empty if it is about no field.
    pub path: String,
    /// From 1.
    pub line: usize,
    /// The server's own words where it has any, and the cause. They may change between releases of kubecompat.
    pub message: String,
    /// The kube-apiserver flags that would turn the field or the API on.
    pub fix: Option<String>,
}

impl Diagnostic {
    pub(crate) fn of(found: diagnostic::Diagnostic) -> Self {
        Self {
            code: found.code.name(),
            severity: found.severity,
            path: found.path,
            line: found.location.line,
            message: found.message,
            fix: found.fix.as_ref().map(Remedy::flags),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {} [{}]", self.line, self.message, self.code)
    }
}
