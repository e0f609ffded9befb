use std::fmt;

use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{self, Remedy};

/// What a server does about unknown and duplicate fields: the `fieldValidation` parameter of a write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldValidation {
    /// It drops them without a word.
    Ignore,
    /// It drops them with a warning.
    #[default]
    Warn,
    /// It refuses the object, as kubectl asks it to.
    Strict,
}

impl FieldValidation {
    pub(crate) fn for_engine(self) -> Validation {
        match self {
            Self::Ignore => Validation::Ignore,
            Self::Warn => Validation::Warn,
            Self::Strict => Validation::Strict,
        }
    }
}

/// How an object fares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is stored whole, with no warning.
    Accepted,
    /// The answer depends on something that is not modelled.
    NotChecked,
    /// It is stored whole, with a warning.
    Warned,
    /// It is stored, and loses a field.
    Dropped,
    /// The server does not serve its kind in its API version.
    NotServed,
    /// The server refuses it, or the Pods that it would make.
    Refused,
}

impl Outcome {
    pub(crate) fn of(outcome: diagnostic::Outcome) -> Self {
        match outcome {
            diagnostic::Outcome::Accepted => Self::Accepted,
            diagnostic::Outcome::NotChecked => Self::NotChecked,
            diagnostic::Outcome::Warned => Self::Warned,
            diagnostic::Outcome::Dropped => Self::Dropped,
            diagnostic::Outcome::NotServed => Self::NotServed,
            diagnostic::Outcome::Refused => Self::Refused,
        }
    }
}

/// What a finding means for its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It does not keep the server from accepting the object.
    Warning,
    /// The server accepts the object, and loses the field without a word.
    Dropped,
    /// The server refuses the object.
    Error,
}

impl Severity {
    fn of(severity: diagnostic::Severity) -> Self {
        match severity {
            diagnostic::Severity::Warning => Self::Warning,
            diagnostic::Severity::Dropped => Self::Dropped,
            diagnostic::Severity::Error => Self::Error,
        }
    }
}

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
            severity: Severity::of(found.severity),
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
