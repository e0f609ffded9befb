//! Objects in bulk, for the command line: the page's findings, with a full trace only where there is one to make.

use std::borrow::Cow;

use kubecompat_document::{Document, Node, Span};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::kinds::apiextensions::is_crd;
use kubecompat_engine::server::Request;
use kubecompat_meta::{Gvk, Order};
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{Diagnostic, Outcome};
use serde_json::Value;

use crate::diagnose::causes;
pub use crate::diagnose::syntax_error;
use crate::run::address::{Address, declared_kind};
use crate::run::screening::is_complete;
use crate::run::submission::{self, Post, Submission};
pub use crate::views::object::NEVER_MODELLED;

pub const DEFINITION: &str = "CustomResourceDefinition";

#[derive(Debug, PartialEq)]
pub struct Checked {
    pub outcome: Outcome,
    pub findings: Vec<Diagnostic<Span>>,
    /// The checks that did not run on this object, beside `NEVER_MODELLED`.
    pub not_modelled: Vec<String>,
}

/// Judges each object alone. Only CRDs are stored, to serve the objects after them.
#[derive(Clone)]
pub struct Checker {
    pub cluster: Cluster,
    pub validation: Validation,
}

/// Its `apiVersion`, kind and name, each empty if it has none.
pub fn identity(document: &Document) -> [&str; 3] {
    [document.root.text_at(&["apiVersion"]), document.root.text_at(&["kind"]), submission::name(document)]
}

fn holds_crd(document: &Document) -> bool {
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
    /// `text` is what the document was read from.
    pub fn check(&mut self, document: &Document, text: &str) -> Checked {
        let document = &*as_kubectl_sends(document);
        if holds_crd(document) {
            return judge(&self.define(document), text);
        }
        self.check_quickly(document, text).unwrap_or_else(|| self.check_in_full(document, text))
    }

    /// Takes in a CRD that another checker reports on, and passes over anything else.
    pub fn learn(&mut self, document: &Document) {
        if holds_crd(document) {
            self.define(document);
        }
    }

    /// The page's way, with a snapshot after every rule.
    pub fn check_in_full(&self, document: &Document, text: &str) -> Checked {
        judge(&Submission::create(&mut self.cluster.clone(), document, self.validation), text)
    }

    /// A CRD takes the place of an earlier one of its name, unless it is refused.
    fn define<'a>(&mut self, document: &'a Document) -> Submission<'a> {
        let mut cluster = self.cluster.clone();
        let name = document.root.text_at(&["metadata", "name"]);
        if let Some(address) = Address::on(&cluster, &document.root).ok().filter(|_| !name.is_empty()) {
            cluster.send(&Request { method: "DELETE", ..Request::get(&address.url(name)) });
        }
        let submission = Submission::create(&mut cluster, document, self.validation);
        if submission.accepted().is_some() {
            self.cluster = cluster;
        }
        submission
    }

    /// `None` if the object needs a full trace.
    fn check_quickly(&mut self, document: &Document, text: &str) -> Option<Checked> {
        if requests_allocation(document) {
            return None;
        }
        let submission = Submission::post(&mut self.cluster, document, self.validation, Post::Validate);
        is_complete(&submission).then(|| judge(&submission, text))
    }
}

fn unchecked(config: &Config, gvk: &Gvk, mut checks: Vec<String>, object: &Value) -> Vec<String> {
    checks.extend(
        gated::unverified_in(config, gvk, object).iter().map(|path| format!("whether {path} is gated")),
    );
    checks
}

fn judge(submission: &Submission, text: &str) -> Checked {
    let mut findings = submission.found();
    let ((outcome, _), exchange) = (submission.outcome_by(&findings), submission.result.as_ref().ok());
    causes::explain(&mut findings, &submission.manifest.root, text);
    findings.order_by_key(|found| found.location.start);
    let has_strict_errors = exchange.is_some_and(|exchange| !exchange.log.strict_errors.is_empty())
        || !submission.document.duplicates.is_empty();
    // A field that the server warns of is lost all the same.
    let outcome =
        if submission.accepted().is_some() && has_strict_errors { Outcome::Dropped } else { outcome };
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
