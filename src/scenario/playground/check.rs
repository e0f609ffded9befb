//! Objects in bulk, for the command line: the page's findings, with a full trace only where there is one to make.

use serde_json::Value;

use super::address::{Address, declared_kind};
pub use super::findings::Found;
pub use super::object::NEVER_MODELLED;
use super::submission::{self, Submission};
use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::custom::acceptance;
use crate::engine::document::{Content, Document, Json, Node};
use crate::engine::kinds::gated;
use crate::engine::meta::Gvk;
use crate::engine::schema::{Body as Declared, Opaque, Shape, TypeGraph};
use crate::engine::server::{Body, JSON, Request, Trace};
use crate::scenario::Validation;
use crate::scenario::report::{Grade, Severity};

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

/// Judges each object alone, as a dry run does. Only definitions are stored, to serve the objects after them.
pub struct Checker {
    pub cluster: Cluster,
    pub validation: Validation,
}

/// Its `apiVersion`, kind and name, each empty if it has none.
pub fn identity(document: &Document) -> [&str; 3] {
    [document.root.text_at(&["apiVersion"]), document.root.text_at(&["kind"]), submission::name(document)]
}

fn is_definition(document: &Document) -> bool {
    declared_kind(&document.root).is_ok_and(|gvk| acceptance::is_definition(&gvk))
}

impl Checker {
    /// `text` is what the document was read from.
    pub fn check(&mut self, document: &Document, text: &str) -> Checked {
        if is_definition(document) {
            return judge(&self.define(document), text);
        }
        self.check_if_clean(document).unwrap_or_else(|| self.check_in_full(document, text))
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
        if let Some(address) = Address::of(cluster.config(), &document.root).ok().filter(|_| !name.is_empty())
        {
            cluster.send(&Request { method: "DELETE", ..Request::get(&address.url(name)) });
        }
        let submission = Submission::create(&mut cluster, document, self.validation);
        if submission.accepted().is_some() {
            self.cluster = cluster;
        }
        submission
    }

    /// `None` unless the server takes the object without a word, and gives back all that it says.
    fn check_if_clean(&mut self, document: &Document) -> Option<Checked> {
        let Address { gvk, collection, .. } = Address::of(self.cluster.config(), &document.root).ok()?;
        let url = [&collection, "?dryRun=All&fieldValidation=", self.validation.as_str()].concat();
        let (request, trace) = (
            Request { method: "POST", url: &url, body: Body::Parsed(document), accept: JSON },
            Trace::without_snapshots(),
        );
        let (response, log) = (self.cluster.send_traced(&request, &trace), trace.into_log());
        let is_quiet = response.status == 201 && response.warnings.is_empty() && log.findings.is_empty();
        if !is_quiet || !log.strays.is_empty() || !document.duplicates.is_empty() {
            return None;
        }
        let config = self.cluster.config();
        let root = Shape::Named(config.release.type_of(&gvk)?);
        let is_whole = document.root.entries().iter().all(|entry| {
            let shape = member_shape(config.types(), Some(&root), &entry.key);
            // No gate guards metadata, and the server's own changes to it and to the status are no findings.
            ["metadata", "status"].contains(&entry.key.as_str())
                || survives(config.types(), shape, &entry.value, response.body.get(&entry.key))
        });
        let not_modelled = unchecked(config, &gvk, log.not_modelled, &response.body);
        is_whole.then_some(Checked { verdict: Verdict::Accepted, findings: Vec::new(), not_modelled })
    }
}

fn unchecked(config: &Config, gvk: &Gvk, mut checks: Vec<String>, object: &Value) -> Vec<String> {
    checks.extend(
        gated::unverified_in(config, gvk, object).iter().map(|path| format!("whether {path} is gated")),
    );
    checks
}

fn judge(submission: &Submission, text: &str) -> Checked {
    let (mut findings, exchange) = (submission.explained(text), submission.result.as_ref().ok());
    findings.sort_by_key(|(_, _, span, _)| span.start);
    let has_strays = exchange.is_some_and(|exchange| !exchange.log.strays.is_empty())
        || !submission.document.duplicates.is_empty();
    let verdict = match submission.grade().0 {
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

fn member_shape<'a>(graph: &'a TypeGraph, holder: Option<&'a Shape>, name: &str) -> Option<&'a Shape> {
    match graph.resolve(holder?) {
        Shape::List(inner) | Shape::Map(inner) => Some(inner),
        Shape::Named(id) => graph.get(*id).field(name).map(|field| &field.shape),
        _ => None,
    }
}

/// Whether the reply holds what was written, up to the zero values that Go leaves out and the form of a quantity.
fn survives(graph: &TypeGraph, shape: Option<&Shape>, written: &Node, returned: Option<&Value>) -> bool {
    let is_quantity = || matches!(shape.map(|shape| graph.resolve(shape)), Some(Shape::Named(id)) if matches!(graph.get(*id).body, Declared::Opaque(Opaque::Quantity)));
    let can_be_omitted = !matches!(shape, None | Some(Shape::Pointer(_)));
    match (&written.content, returned) {
        (Content::Null, _) => true,
        (Content::Map(entries), Some(Value::Object(members))) => entries.iter().all(|entry| {
            survives(graph, member_shape(graph, shape, &entry.key), &entry.value, members.get(&entry.key))
        }),
        (Content::List(items), Some(Value::Array(others))) => {
            let item_shape = member_shape(graph, shape, "");
            items.len() == others.len()
                && items
                    .iter()
                    .zip(others)
                    .all(|(item, other)| survives(graph, item_shape, item, Some(other)))
        }
        (Content::String(text), Some(other)) => other.text("") == text || is_quantity(),
        (Content::Number(digits), Some(other)) => {
            digits.parse::<serde_json::Number>().ok().as_ref() == other.as_number() || is_quantity()
        }
        (Content::Bool(truth), Some(other)) => other.as_bool() == Some(*truth),
        (Content::Bool(truth), None) => can_be_omitted && !truth,
        (Content::Number(digits), None) => can_be_omitted && digits == "0",
        (Content::String(text), None) => can_be_omitted && text.is_empty(),
        (Content::List(items), None) => can_be_omitted && items.is_empty(),
        (Content::Map(entries), None) => can_be_omitted && entries.is_empty(),
        (Content::Map(_) | Content::List(_), Some(_)) => false,
    }
}
