//! Objects in bulk, for the command line: the page's findings, with a full trace only where there is one to make.

mod applying;
pub(crate) mod placeholders;
pub mod repository;

use std::borrow::Cow;

use kubecompat_document::{Document, Node, Span};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::kinds::apiextensions::is_crd;
use kubecompat_engine::server::{Footprint, Trace};
use kubecompat_meta::{Gvk, Order};
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};
use serde_json::Value;

use crate::diagnose::causes;
pub use crate::diagnose::syntax_error;
use crate::run::address::declared_kind;
use crate::run::screening::is_complete;
use crate::run::submission::{self, Post, Submission};
pub use crate::run::surroundings::{asks_for_admission, param_kind, surround};
pub use crate::views::object::never_modelled;

pub const DEFINITION: &str = "CustomResourceDefinition";

#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    pub outcome: Outcome,
    pub findings: Vec<Diagnostic<Span>>,
    /// The checks that did not run on this object, beside `never_modelled`.
    pub not_modelled: Vec<String>,
}

impl Checked {
    /// Keeps the findings in the order of the text.
    pub(crate) fn add(&mut self, finding: Diagnostic<Span>) {
        let is_doubt = matches!(finding.code, Code::NotModelled | Code::Placeholder);
        self.outcome = match self.outcome {
            Outcome::Accepted | Outcome::Warned if is_doubt => Outcome::NotChecked,
            Outcome::NotChecked if finding.severity == Severity::Warning => Outcome::NotChecked,
            known => known.max(finding.severity.into()),
        };
        let place = self.findings.partition_point(|known| known.location.start <= finding.location.start);
        self.findings.insert(place, finding);
    }
}

/// Judges each object alone. Only CRDs are stored, to serve the objects after them.
#[derive(Clone)]
pub struct Checker {
    pub cluster: Cluster,
    pub validation: Validation,
    /// The objects are from a cluster, and are put into storage as they are.
    pub is_stored: bool,
}

/// A CRD that a server has taken.
pub struct Definition(Footprint);

/// Its `apiVersion`, kind and name, each empty if it has none.
pub fn identity(document: &Document) -> [&str; 3] {
    [document.root.text_at(&["apiVersion"]), document.root.text_at(&["kind"]), submission::name(document)]
}

pub fn holds_crd(document: &Document) -> bool {
    // The first test spares every other object the parsing of its version.
    document.root.text_at(&["kind"]) == DEFINITION
        && declared_kind(&document.root).is_ok_and(|gvk| is_crd(&gvk))
}

/// kubectl resolves `<<` itself, so a key that overrides a merged one is no duplicate.
fn as_kubectl_sends(document: &Document) -> Cow<'_, Document> {
    let mut sent = Cow::Borrowed(document);
    if document.duplicates.iter().any(|duplicate| duplicate.is_merged) {
        sent.to_mut().duplicates.retain(|duplicate| !duplicate.is_merged);
    }
    sent
}

impl Checker {
    pub fn new(cluster: Cluster, validation: Validation) -> Self {
        Self { cluster, validation, is_stored: false }
    }

    /// Lets the CRDs among some documents, and what admission reads, bear on all of them.
    pub fn foresee(&mut self, documents: &[&Document]) {
        let crds = documents.iter().rev().filter(|document| holds_crd(document));
        let definitions: Vec<_> = crds.filter_map(|document| self.check_definition(document, "").1).collect();
        self.serve(definitions.into_iter());
        surround(&mut self.cluster, documents);
    }

    /// `text` is what the document was read from.
    pub fn check(&mut self, document: &Document, text: &str) -> Checked {
        if holds_crd(document) {
            let (checked, definition) = self.check_definition(document, text);
            self.serve(definition.into_iter());
            return checked;
        }
        placeholders::excuse(&as_kubectl_sends(document), |document| self.check_object(document, text))
    }

    /// Judges a CRD, and leaves it to `serve` to install.
    pub fn check_definition(&self, document: &Document, text: &str) -> (Checked, Option<Definition>) {
        let document = &*as_kubectl_sends(document);
        let bench = || {
            let mut bench = self.cluster.workbench();
            bench.ignore_owners();
            bench
        };
        let submission = if self.is_stored {
            Submission::restore(&mut bench(), document, Trace::without_snapshots())
        } else {
            let quick = Some(Submission::post(&mut bench(), document, self.validation, Post::QuickCreate));
            quick
                .filter(is_complete)
                .unwrap_or_else(|| Submission::create(&mut bench(), document, self.validation))
        };
        (
            self.judge(&submission, text),
            submission.accepted().map(|exchange| Definition(exchange.log.footprint.clone())),
        )
    }

    /// Each takes the place of an earlier CRD of its name.
    pub fn serve(&mut self, definitions: impl Iterator<Item = Definition>) {
        definitions.for_each(|Definition(footprint)| self.cluster.adopt(&footprint));
        self.cluster.catch_up_for_good();
    }

    fn check_object(&mut self, document: &Document, text: &str) -> Checked {
        if !self.is_stored {
            return self.check_quickly(document, text).unwrap_or_else(|| self.check_in_full(document, text));
        }
        let submission = Submission::restore(&mut self.cluster, document, Trace::without_snapshots());
        submission.result.iter().for_each(|exchange| self.cluster.undo(&exchange.log.footprint));
        judge(&submission, text)
    }

    /// The page's way, with a snapshot after every rule.
    pub fn check_in_full(&self, document: &Document, text: &str) -> Checked {
        let mut cluster = self.cluster.clone();
        cluster.ignore_owners();
        self.judge(&Submission::create(&mut cluster, document, self.validation), text)
    }

    fn judge(&self, submission: &Submission, text: &str) -> Checked {
        let mut checked = judge(submission, text);
        if !self.is_stored {
            applying::pitfalls(submission).into_iter().for_each(|warning| checked.add(warning));
        }
        checked
    }

    /// `None` if the object needs a full trace.
    fn check_quickly(&mut self, document: &Document, text: &str) -> Option<Checked> {
        if requests_allocation(document) {
            return None;
        }
        let submission = Submission::post(&mut self.cluster, document, self.validation, Post::Validate);
        is_complete(&submission).then(|| self.judge(&submission, text))
    }
}

fn unchecked(config: &Config, gvk: &Gvk, mut checks: Vec<String>, object: &Value) -> Vec<String> {
    checks.extend(
        gated::unverified_in(config, gvk, object).iter().map(|path| format!("whether {path} is gated")),
    );
    checks
}

pub(crate) fn judge(submission: &Submission, text: &str) -> Checked {
    let mut findings = submission.found();
    let ((outcome, _), exchange) = (submission.outcome_by(&findings), submission.result.as_ref().ok());
    causes::explain(&mut findings, &submission.manifest.root, text);
    findings.order_by_key(|found| found.location.start);
    let has_strict_errors = exchange.is_some_and(|exchange| !exchange.log.strict_errors.is_empty())
        || !submission.document.duplicates.is_empty();
    // A field that the server warns of is lost all the same.
    let outcome = if submission.accepted().is_some() && has_strict_errors {
        outcome.max(Outcome::Dropped)
    } else {
        outcome
    };
    let not_modelled = exchange.map(|exchange| {
        let decoded = exchange.log.steps.first().map_or(&Value::Null, |step| &step.object);
        unchecked(&submission.config, &exchange.gvk, exchange.log.not_modelled.clone(), decoded)
    });
    Checked { outcome, findings, not_modelled: not_modelled.unwrap_or_default() }
}

/// Whether a Service names a cluster IP or a node port, which another may have. A dry run does not check those.
fn requests_allocation(document: &Document) -> bool {
    let Some(spec) = document.root.get("spec").filter(|_| document.root.text_at(&["kind"]) == "Service")
    else {
        return false;
    };
    let ports = spec.get("ports").map_or(&[][..], Node::items);
    !["", "None"].contains(&spec.text_at(&["clusterIP"]))
        || spec.get("clusterIPs").is_some()
        || spec.get("healthCheckNodePort").is_some()
        || ports.iter().any(|port| port.get("nodePort").is_some())
}
