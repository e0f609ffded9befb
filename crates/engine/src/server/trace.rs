//! The record of what a write did to an object, and why.

use std::cell::RefCell;
use std::fmt::Display;

use kubecompat_document::JsonMut;
use kubecompat_document::Span;
use kubecompat_meta::{Path, Status};
use serde_json::Value;

use super::Footprint;
use super::admission::{Objection, PolicyRun};
use super::managers::MANAGED_FIELDS;
use crate::custom::lifecycle::Promoted;
use crate::ownership::Conflict;
use crate::release::gated::GateRule;
use crate::schema::decode::StrictError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Decoded,
    Defaulted,
    Admitted,
    Prepared,
    Stored,
    Returned,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Said(String),
    /// The same content in another shape.
    Converted(String),
    Gated(GateRule),
    /// A schema pruned it on the way to storage or back.
    Lost(String),
}

impl Reason {
    pub(super) fn converted_to(api_version: &impl Display) -> Self {
        Self::Converted(format!("converted to {api_version}"))
    }
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self::Said(text.into())
    }
}

/// The object after a rule has run, as the server would print it but for `managedFields`.
#[derive(Debug)]
pub struct Step {
    pub stage: Stage,
    pub reason: Reason,
    pub object: Value,
}

/// A warning or a decoding error, with its place.
#[derive(Debug)]
pub struct Finding {
    pub cause: Cause,
    pub message: String,
    pub path: Path,
    /// In the body. It tells the two of a repeated key apart, which a path cannot.
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    UnknownField,
    DuplicateField,
    /// A value is not of its field's type.
    Type,
    /// One of the kind's own warnings.
    Warning,
    /// A check that may refuse the object is not modelled.
    Undecided,
}

#[derive(Debug, Default)]
pub struct Log {
    pub footprint: Footprint,
    /// The warning for a deprecated API version.
    pub deprecation: Option<String>,
    pub steps: Vec<Step>,
    /// Unknown and duplicate fields, whether or not the request asked about them.
    pub strict_errors: Vec<StrictError>,
    pub findings: Vec<Finding>,
    /// The annotations that a lifecycle has made fields.
    pub promoted: Vec<Promoted>,
    pub refusal: Option<Status>,
    /// Why an apply was refused, and the live object that it met.
    pub conflicts: Vec<Conflict>,
    pub contested: Value,
    /// What admission refuses or warns of, field by field.
    pub objections: Vec<Objection>,
    /// Only in a `Trace::recording`.
    pub policies: Vec<PolicyRun>,
    /// The object uses a field whose gate is off.
    pub meets_gated_field: bool,
    /// The checks that a real server runs on this request and kubecompat does not.
    pub not_modelled: Vec<String>,
}

/// It only observes: a request has the same answer with and without one. The default records nothing.
#[derive(Debug, Default)]
pub struct Trace {
    log: Option<RefCell<Log>>,
    takes_snapshots: bool,
    keeps_policy_runs: bool,
}

impl Trace {
    pub fn recording() -> Self {
        Self { takes_snapshots: true, keeps_policy_runs: true, ..Self::without_snapshots() }
    }

    /// Everything but the steps, each of which costs a copy of the object.
    pub fn without_snapshots() -> Self {
        Self { log: Some(RefCell::default()), ..Self::default() }
    }

    pub fn into_log(self) -> Log {
        self.log.unwrap_or_default().into_inner()
    }

    pub(super) fn record(&self, write: impl FnOnce(&mut Log)) {
        if let Some(mut log) = self.log.as_ref().and_then(|log| log.try_borrow_mut().ok()) {
            write(&mut log);
        }
    }

    /// For a request that the server makes of itself, whose stages nobody sees.
    pub(super) fn aside(&self) -> Self {
        Self { keeps_policy_runs: self.keeps_policy_runs, ..Self::without_snapshots() }
    }

    pub(super) fn keeps_policy_runs(&self) -> bool {
        self.keeps_policy_runs
    }

    pub(super) fn step(&self, stage: Stage, describe: impl FnOnce() -> (Reason, Value)) {
        if !self.takes_snapshots {
            return;
        }
        self.record(|log| {
            let (reason, mut object) = describe();
            object.remove(MANAGED_FIELDS);
            if log.steps.last().is_none_or(|last| last.stage != stage || last.object != object) {
                log.steps.push(Step { stage, reason, object });
            }
        });
    }

    pub(super) fn found(&self, finding: Finding) {
        self.record(|log| log.findings.push(finding));
    }

    pub(super) fn not_modelled(&self, check: &str) {
        self.record(|log| {
            if log.not_modelled.iter().all(|known| known != check) {
                log.not_modelled.push(check.into());
            }
        });
    }

    pub(super) fn refused(&self, status: Status) {
        self.record(|log| log.refusal = Some(status));
    }
}
