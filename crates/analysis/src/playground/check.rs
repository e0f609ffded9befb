//! Objects in bulk, for the command line: the page's findings, with a full trace only where there is one to make.

use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::acceptance;
use kubecompat_engine::kinds::gated;
use kubecompat_engine::server::{Request, Trace};
use kubecompat_meta::{Gvk, Order};
use kubecompat_scenario::Validation;
use kubecompat_scenario::report::{Grade, Severity};
use serde_json::Value;

use super::address::{Address, declared_kind};
use super::causes;
pub use super::findings::Found;
pub use super::object::NEVER_MODELLED;
use super::screening::{claims_address, screen};
use super::submission::{self, Submission};

pub const DEFINITION: &str = "CustomResourceDefinition";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    /// Accepted, and stored without something that the manifest says.
    LosesFields,
    Refused,
    NotChecked,
}

#[derive(Debug, PartialEq)]
pub struct Checked {
    pub verdict: Verdict,
    pub findings: Vec<Found>,
    /// The checks that did not run on this object, beside `NEVER_MODELLED`.
    pub not_modelled: Vec<String>,
}

/// Judges each object alone. Only definitions are stored, to serve the objects after them.
pub struct Checker {
    pub cluster: Cluster,
    pub validation: Validation,
}

/// Its `apiVersion`, kind and name, each empty if it has none.
pub fn identity(document: &Document) -> [&str; 3] {
    [document.root.text_at(&["apiVersion"]), document.root.text_at(&["kind"]), submission::name(document)]
}

fn is_definition(document: &Document) -> bool {
    // The first test spares every other object the parsing of its version.
    document.root.text_at(&["kind"]) == DEFINITION
        && declared_kind(&document.root).is_ok_and(|gvk| acceptance::is_definition(&gvk))
}

impl Checker {
    /// `text` is what the document was read from.
    pub fn check(&mut self, document: &Document, text: &str) -> Checked {
        if is_definition(document) {
            return judge(&self.define(document), text);
        }
        self.check_quickly(document, text).unwrap_or_else(|| self.check_in_full(document, text))
    }

    /// Takes in a definition that another checker reports on, and passes over anything else.
    pub fn learn(&mut self, document: &Document) {
        if is_definition(document) {
            self.define(document);
        }
    }

    /// The page's way, with a snapshot after every rule.
    pub fn check_in_full(&self, document: &Document, text: &str) -> Checked {
        judge(&Submission::create(&mut self.cluster.clone(), document, self.validation), text)
    }

    /// A definition takes the place of an earlier one of its name, unless it is refused.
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
        if claims_address(document) {
            return None;
        }
        Some(judge(&screen(&mut self.cluster, document, self.validation, Trace::until_verdict())?, text))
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
    let ((grade, _), exchange) = (submission.grade_by(&findings), submission.result.as_ref().ok());
    causes::explain(&mut findings, &submission.manifest.root, text);
    findings.order_by_key(|(_, _, span, _)| span.start);
    let has_strays = exchange.is_some_and(|exchange| !exchange.log.strays.is_empty())
        || !submission.document.duplicates.is_empty();
    let verdict = match grade {
        Grade::Unknown => Verdict::NotChecked,
        Grade::NotServed | Grade::Refused => Verdict::Refused,
        _ if has_strays || findings.iter().any(|(severity, ..)| *severity == Severity::Dropped) => {
            Verdict::LosesFields
        }
        _ => Verdict::Accepted,
    };
    let not_modelled = exchange.map(|exchange| {
        let decoded = exchange.log.steps.first().map_or(&Value::Null, |step| &step.object);
        unchecked(&submission.config, &exchange.gvk, exchange.log.not_modelled.clone(), decoded)
    });
    Checked { verdict, findings, not_modelled: not_modelled.unwrap_or_default() }
}
