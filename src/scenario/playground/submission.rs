//! One object of the manifest: where it is sent, what the server says, and what to underline.

use super::stages::{self, Change};
use super::{suggestion, wording};
use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::document::{Content, Document, Node, Span};
use crate::engine::kinds::gated::{self, InertField};
use crate::engine::meta::{FieldError, GroupVersion, Gvk, Path, Status};
use crate::engine::release::Resource;
use crate::engine::schema::decode::Stray;
use crate::engine::server::trace::{Log, Place, Reason};
use crate::engine::server::{Body, JSON, Request, Response, Trace, validates_fields};
use crate::scenario::Validation;
use crate::scenario::manifest::Positions;
use crate::scenario::report::{ObjectSummary, Outcome, Problem, Remedy, Severity};

pub struct Submission<'a> {
    pub config: &'a Config,
    pub document: &'a Document,
    pub validation: Validation,
    pub result: Result<Exchange, Unsent>,
}

pub struct Exchange {
    pub gvk: Gvk,
    pub url: String,
    pub response: Response,
    pub log: Log,
    pub changes: Vec<Change>,
}

/// An object that has no URL on this server.
pub struct Unsent {
    verdict: &'static str,
    outcome: Outcome,
    pub message: String,
    key: &'static str,
    remedy: Option<Box<Remedy>>,
}

impl Unsent {
    fn new(verdict: &'static str, key: &'static str, message: impl Into<String>) -> Self {
        Self { verdict, outcome: Outcome::Refused, message: message.into(), key, remedy: None }
    }
}

fn text_at<'a>(root: &'a Node, keys: &[&str]) -> &'a str {
    keys.iter().try_fold(root, |node, key| node.get(key)).and_then(Node::as_str).unwrap_or_default()
}

/// The URL of a resource's objects in a namespace.
pub fn collection(api: &GroupVersion, resource: &Resource, namespace: &str) -> String {
    let namespace = if namespace.is_empty() {
        "default".into()
    } else {
        form_urlencoded::byte_serialize(namespace.as_bytes()).collect::<String>()
    };
    let scope = if resource.listing.namespaced { format!("/namespaces/{namespace}") } else { String::new() };
    format!("{}{scope}/{}", api.path(), resource.plural())
}

fn find_resource<'a>(config: &'a Config, root: &Node) -> Result<(Gvk, &'a Resource), Unsent> {
    const MALFORMED: &str = "Not an object";
    if !matches!(root.content, Content::Map(_)) {
        return Err(Unsent::new(
            MALFORMED,
            "",
            "A Kubernetes object is a map with an apiVersion and a kind.",
        ));
    }
    let required = |key: &'static str| {
        Some(text_at(root, &[key]))
            .filter(|text| !text.is_empty())
            .ok_or_else(|| Unsent::new(MALFORMED, key, format!("The object has no {key}.")))
    };
    let gvk = GroupVersion::parse(required("apiVersion")?)
        .map_err(|why| Unsent::new(MALFORMED, "apiVersion", why))?
        .with_kind(required("kind")?);
    let found = config
        .resources(&gvk.group_version)
        .find(|(resource, _)| resource.subresource().is_none() && resource.listing.kind == gvk.kind);
    let (why, remedy) = match found {
        Some((resource, None)) => return Ok((gvk, resource)),
        Some((resource, Some(why))) => wording::unserved(config, &gvk.group_version, resource, why),
        None => (wording::absent(config, &gvk).ok_or_else(|| unknown_kind(&gvk))?, None),
    };
    let same_name = |api: &&crate::engine::release::Api| {
        config
            .served(&api.group_version)
            .any(|resource| resource.subresource().is_none() && resource.listing.kind == gvk.kind)
    };
    let others: Vec<String> =
        config.served_apis().filter(same_name).map(|api| api.group_version.to_string()).collect();
    let instead = if others.is_empty() {
        String::new()
    } else {
        format!(" This server has {} in {}.", gvk.kind, others.join(", "))
    };
    let (stop, key) = if why.ends_with('?') { ("", "kind") } else { (".", "apiVersion") };
    Err(Unsent {
        remedy: remedy.map(Box::new),
        ..Unsent::new("Not served", key, format!("{gvk} is not served: {why}{stop}{instead}"))
    })
}

fn unknown_kind(gvk: &Gvk) -> Unsent {
    let message = format!(
        "{gvk} is not built in. A cluster serves it if it has its CustomResourceDefinition, which is not modelled."
    );
    Unsent { outcome: Outcome::Unknown, ..Unsent::new("Not checked", "kind", message) }
}

impl<'a> Submission<'a> {
    pub fn send(
        config: &'a Config,
        cluster: &mut Cluster,
        document: &'a Document,
        validation: Validation,
    ) -> Self {
        let result = find_resource(config, &document.root).map(|(gvk, resource)| {
            let namespace = text_at(&document.root, &["metadata", "namespace"]);
            let url = format!(
                "{}?fieldValidation={}",
                collection(&gvk.group_version, resource, namespace),
                validation.as_str()
            );
            let trace = Trace::recording();
            let response = cluster.send_traced(
                &Request { method: "POST", url: &url, body: Body::Parsed(document), accept: JSON },
                &trace,
            );
            let log = trace.into_log();
            Exchange { gvk, url, response, changes: stages::changes(&log.steps), log }
        });
        Self { config, document, validation, result }
    }

    pub fn summary(&self, problems: &[Problem], positions: &Positions) -> ObjectSummary {
        let root = &self.document.root;
        let (verdict, outcome, warnings) = match &self.result {
            Ok(Exchange { response, .. }) => {
                let (verdict, outcome) = verdict(response.status);
                (verdict, outcome, response.warnings.len())
            }
            Err(unsent) => (unsent.verdict.into(), unsent.outcome, 0),
        };
        let names = [text_at(root, &["metadata", "name"]), text_at(root, &["metadata", "generateName"])];
        ObjectSummary {
            api_version: text_at(root, &["apiVersion"]).into(),
            kind: text_at(root, &["kind"]).into(),
            name: names.into_iter().find(|name| !name.is_empty()).unwrap_or_default().into(),
            location: positions.locate(root.span),
            verdict,
            outcome,
            warnings,
            dropped: problems.iter().filter(|problem| problem.severity == Severity::Dropped).count(),
        }
    }

    pub fn problems(&self, index: usize, positions: &Positions) -> Vec<Problem> {
        let found = match &self.result {
            Ok(exchange) => [self.reported(exchange), self.silent(exchange)].concat(),
            Err(unsent) => {
                let severity =
                    if unsent.outcome == Outcome::Unknown { Severity::Warning } else { Severity::Error };
                vec![(
                    severity,
                    unsent.message.clone(),
                    self.span_of(unsent.key),
                    unsent.remedy.as_deref().cloned(),
                )]
            }
        };
        let problem = |(severity, message, span, remedy)| Problem {
            severity,
            message,
            location: positions.locate(span),
            object: Some(index),
            remedy,
        };
        found.into_iter().map(problem).collect()
    }

    fn span_of(&self, path: &str) -> Span {
        self.document.root.locate(&Path::parse(path)).0
    }

    pub fn suggestion(&self, exchange: &Exchange, stray: &Stray) -> String {
        suggestion::for_stray(self.config, &exchange.gvk, &self.document.root, stray)
            .map(|hint| format!("; {hint}"))
            .unwrap_or_default()
    }

    /// What the server says.
    fn reported(&self, exchange: &Exchange) -> Vec<Found> {
        let Exchange { log, response, .. } = exchange;
        let mut found = Vec::new();
        for finding in &log.findings {
            let span = match &finding.place {
                Place::Span(span) => *span,
                Place::Path(path) => self.document.root.locate(path).0,
            };
            let hint = log
                .strays
                .iter()
                .find(|stray| stray.span == span)
                .map(|stray| self.suggestion(exchange, stray));
            let severity = if response.status == 400 && !response.warnings.contains(&finding.message) {
                Severity::Error
            } else {
                Severity::Warning
            };
            found.push((severity, finding.message.clone() + &hint.unwrap_or_default(), span, None));
        }
        let unplaced = response
            .warnings
            .iter()
            .filter(|warning| log.findings.iter().all(|finding| finding.message != **warning));
        found.extend(
            unplaced.map(|warning| (Severity::Warning, warning.clone(), self.span_of("apiVersion"), None)),
        );
        if let Some(refusal) = &log.refusal {
            found.extend(refusal.causes.iter().map(|cause| self.invalid(exchange, cause)));
            if found.iter().all(|(severity, ..)| *severity != Severity::Error) {
                let severity =
                    if refusal.code == Status::NOT_MODELLED { Severity::Warning } else { Severity::Error };
                found.push((
                    severity,
                    refusal.message.clone(),
                    self.span_of(if refusal.code == 409 { "metadata.name" } else { "kind" }),
                    None,
                ));
            }
        }
        found
    }

    /// The server does not say when a gate is why it refuses a value.
    fn invalid(&self, exchange: &Exchange, cause: &FieldError) -> Found {
        let sent = exchange.log.steps.first().map(|step| &step.object);
        let is_behind = |field: &InertField| {
            sent.and_then(|sent| field.refusal(sent))
                .is_some_and(|refusal| refusal.field.starts_with(&cause.field))
        };
        match gated::inert_fields_and_values(self.config, &exchange.gvk).find(is_behind) {
            Some(InertField { rule, .. }) => {
                let message = format!("{cause} ({})", wording::inert(self.config, rule));
                (
                    Severity::Error,
                    message,
                    self.span_of(&cause.field),
                    wording::remedy(self.config, &rule.gates, None),
                )
            }
            None => (Severity::Error, cause.to_string(), self.span_of(&cause.field), None),
        }
    }

    /// What the server loses without saying.
    fn silent(&self, exchange: &Exchange) -> Vec<Found> {
        let mut found = Vec::new();
        if self.validation == Validation::Ignore || !validates_fields(self.config) {
            for stray in &exchange.log.strays {
                found.push((
                    Severity::Dropped,
                    format!("{} is silently dropped{}", stray.message(), self.suggestion(exchange, stray)),
                    stray.span,
                    None,
                ));
            }
            for duplicate in &self.document.duplicates {
                found.push((
                    Severity::Dropped,
                    format!(
                        "the key {} is repeated, and its earlier value is silently dropped",
                        duplicate.key
                    ),
                    duplicate.span,
                    None,
                ));
            }
        }
        for change in &exchange.changes {
            for (path, span) in change.losses(&self.document.root) {
                let (why, remedy) = stages::explain(self.config, &change.reason);
                let joint = if matches!(change.reason, Reason::Gated(_)) {
                    "is silently"
                } else {
                    "is silently dropped:"
                };
                found.push((Severity::Dropped, format!("{path} {joint} {why}"), span, remedy));
            }
        }
        found
    }
}

type Found = (Severity, String, Span, Option<Remedy>);

fn verdict(status: u16) -> (String, Outcome) {
    let (phrase, outcome) = match status {
        Status::NOT_MODELLED => return ("Not checked".into(), Outcome::Unknown),
        201 => ("Created", Outcome::Accepted),
        400 => ("Bad Request", Outcome::Refused),
        404 => ("Not Found", Outcome::Refused),
        405 => ("Method Not Allowed", Outcome::Refused),
        409 => ("Conflict", Outcome::Refused),
        413 => ("Request Entity Too Large", Outcome::Refused),
        422 => ("Invalid", Outcome::Refused),
        _ => ("Internal Server Error", Outcome::Refused),
    };
    (format!("{status} {phrase}"), outcome)
}
