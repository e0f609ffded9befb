//! One finding about a file, and how an object fared. The page, the command line and the APIs all render these.

mod code;

pub use code::Code;
use kubecompat_meta::text::in_reading_order;
use serde::{Deserialize, Serialize};

use crate::Switch;
use crate::report::TextEdit;

/// `L` is a span of bytes until the diagnostic is located for the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostic<L = Location> {
    pub code: Code,
    pub severity: Severity,
    /// Of the field, such as `spec.containers[0].image`. Empty if it is about no field.
    pub path: String,
    pub location: L,
    pub message: String,
    pub fix: Option<Remedy>,
    /// An index into the report's `objects`.
    pub object: Option<usize>,
}

impl<L> Diagnostic<L> {
    pub fn new(code: Code, severity: Severity, path: String, location: L, message: String) -> Self {
        Self { code, severity, path, location, message: in_reading_order(message), fix: None, object: None }
    }

    pub fn with_fix(self, fix: Option<Remedy>) -> Self {
        Self { fix, ..self }
    }

    pub fn at<M>(self, location: M) -> Diagnostic<M> {
        let Self { code, severity, path, message, fix, object, .. } = self;
        Diagnostic { code, severity, path, location, message, fix, object }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Warning,
    /// The server accepts the object and loses the field without a word.
    Dropped,
    Error,
}

/// A range of the manifest in UTF-16 code units, as CodeMirror counts, with its first line from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub from: usize,
    pub to: usize,
    pub line: usize,
}

/// A change of flags that brings a field or an API to life, or a change to the text that mends a fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Remedy {
    /// Such as "Enable UserNamespacesSupport".
    pub label: String,
    /// Gates to turn on.
    pub gates: Vec<String>,
    /// Keys to set to `true` in `--runtime-config`.
    pub runtime_config: Vec<String>,
    /// A forward-compatible flag to add.
    pub switch: Option<Switch>,
    /// In order, and all by positions in the text that was asked about.
    pub edits: Vec<TextEdit>,
    /// The schema file that they are for, if not the manifest.
    pub file: Option<usize>,
    /// The chosen step is to force its conflicts.
    pub forces: bool,
}

/// How an object fared, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Outcome {
    Accepted,
    /// The answer depends on something that is not modelled.
    NotChecked,
    Warned,
    /// A field is dropped, hidden or erased.
    Dropped,
    NotServed,
    Refused,
}

impl Outcome {
    pub fn is_accepted(self) -> bool {
        matches!(self, Self::Accepted | Self::Warned | Self::Dropped)
    }

    pub fn is_refused(self) -> bool {
        matches!(self, Self::NotServed | Self::Refused)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::NotChecked => "not checked",
            Self::Warned => "warned",
            Self::Dropped => "field dropped",
            Self::NotServed => "not served",
            Self::Refused => "refused",
        }
    }
}

impl From<Severity> for Outcome {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Warning => Self::Warned,
            Severity::Dropped => Self::Dropped,
            Severity::Error => Self::Refused,
        }
    }
}

impl Remedy {
    /// As kube-apiserver takes them.
    pub fn flags(&self) -> String {
        let flag = |(name, keys): (&str, &Vec<String>)| {
            let values: Vec<String> = keys.iter().map(|key| format!("{key}=true")).collect();
            (!values.is_empty()).then(|| format!("--{name}={}", values.join(",")))
        };
        let flags = [("feature-gates", &self.gates), ("runtime-config", &self.runtime_config)];
        let switch = self.switch.map(|switch| format!("--{}", switch.name()));
        flags.into_iter().filter_map(flag).chain(switch).collect::<Vec<_>>().join(" ")
    }
}
