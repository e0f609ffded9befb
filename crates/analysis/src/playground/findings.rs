//! What came of one object: its verdict, and what to underline.

use std::collections::BTreeSet;

use kubecompat_document::Span;
use kubecompat_engine::custom::acceptance;
use kubecompat_engine::kinds::gated;
use kubecompat_engine::release::gated::GateRule;
use kubecompat_engine::schema::decode::Stray;
use kubecompat_engine::server::trace::Place;
use kubecompat_meta::{FieldError, Gather, Status};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{Grade, ObjectSummary, Outcome, Problem, Remedy, Severity};

use super::address::Unsent;
use super::submission::{self, Exchange, Remark, Submission};
use super::{causes, suggestion, wording};
use crate::timeline;

/// Each suggestion searches the object, and the server itself names no more unknown fields than this.
const MOST_SUGGESTED: usize = 100;

impl Submission<'_> {
    pub fn summary(&self, problems: &[Problem], positions: &Positions) -> ObjectSummary {
        let root = &self.manifest.root;
        let (verdict, outcome, warnings) = match &self.result {
            Ok(Exchange { response, .. }) => {
                let (verdict, outcome) = verdict(response.status);
                (verdict, outcome, response.warnings.len())
            }
            Err(Unsent { verdict, grade: Grade::Unknown, .. }) => ((*verdict).into(), Outcome::Unknown, 0),
            Err(Unsent { verdict, .. }) => ((*verdict).into(), Outcome::Refused, 0),
        };
        ObjectSummary {
            api_version: root.text_at(&["apiVersion"]).into(),
            kind: root.text_at(&["kind"]).into(),
            name: submission::name(self.manifest).into(),
            location: positions.locate(root.span),
            verdict,
            outcome,
            warnings,
            dropped: problems.iter().filter(|problem| problem.severity == Severity::Dropped).count(),
        }
    }

    pub fn problems(&self, index: usize, positions: &Positions) -> Vec<Problem> {
        let problem = |(severity, message, span, remedy)| Problem {
            severity,
            message,
            location: positions.locate(span),
            object: Some(index),
            remedy,
        };
        self.explained(positions.text()).into_iter().map(problem).collect()
    }

    /// The findings, with the causes that the manifest's text shows.
    pub fn explained(&self, text: &str) -> Vec<Found> {
        let mut found = self.found();
        causes::explain(&mut found, &self.manifest.root, text);
        found
    }

    /// How it fared, and the first of its worst problems.
    pub fn grade(&self) -> (Grade, String) {
        self.grade_by(&self.found())
    }

    pub fn grade_by(&self, found: &[Found]) -> (Grade, String) {
        let worst = found.iter().rev().max_by_key(|(severity, ..)| *severity);
        let worst = worst.map(|(severity, message, ..)| (*severity, message.clone()));
        match (&self.result, worst) {
            (Err(unsent), _) => (unsent.grade, unsent.message.clone()),
            (Ok(_), None) => (Grade::Accepted, String::new()),
            (Ok(exchange), Some((_, message))) if exchange.response.status == Status::NOT_MODELLED => {
                (Grade::Unknown, message)
            }
            (Ok(_), Some((Severity::Warning, message))) => (Grade::Warned, message),
            (Ok(_), Some((Severity::Dropped, message))) => (Grade::Dropped, message),
            (Ok(_), Some((Severity::Error, message))) => (Grade::Refused, message),
        }
    }

    pub fn found(&self) -> Vec<Found> {
        if let Some(recalled) = &self.recalled {
            return recalled.found.clone();
        }
        let mut found = match &self.result {
            Ok(exchange) => [self.reported(exchange), self.silent(exchange)].concat(),
            Err(unsent) => {
                let severity =
                    if unsent.grade == Grade::Unknown { Severity::Warning } else { Severity::Error };
                let at = |key| {
                    (severity, unsent.message.clone(), self.span_of(key), unsent.remedy.as_deref().cloned())
                };
                unsent.key.as_deref().map(at).into_iter().collect()
            }
        };
        let of_remark = |remark: &Remark| {
            let (severity, span) = remark.problem?;
            Some((severity, remark.message.clone(), span, None))
        };
        found.extend(self.remarks.iter().filter_map(of_remark));
        found
    }

    pub fn suggestion(&self, exchange: &Exchange, stray: &Stray) -> String {
        if exchange.log.strays.iter().take(MOST_SUGGESTED).all(|early| early.span != stray.span) {
            return String::new();
        }
        // A body that was made from the manifest has defaults too, and a field that is set is never suggested.
        let is_written = self.manifest.root.locate(&stray.path).1;
        let root = if is_written { &self.manifest.root } else { &self.document.root };
        suggestion::for_stray(&self.config, &exchange.gvk, root, stray)
            .map(|hint| format!("; {hint}"))
            .unwrap_or_default()
    }

    /// What the server says.
    fn reported(&self, exchange: &Exchange) -> Vec<Found> {
        let Exchange { log, response, .. } = exchange;
        // A patch that cannot be decoded gets 422.
        let is_unreadable = response.status == 400
            || log.refusal.iter().flat_map(|refusal| &refusal.causes).any(|cause| cause.field == "patch");
        let warned: BTreeSet<&str> = response.warnings.iter().map(String::as_str).gather();
        let mut found = Vec::new();
        for finding in &log.findings {
            let span = match &finding.place {
                Place::Span(span) => *span,
                Place::Path(path) => self.document.root.locate(path).0,
            };
            let hint = log
                .strays
                .iter()
                .take(MOST_SUGGESTED)
                .find(|stray| stray.span == span && finding.message == stray.message())
                .map(|stray| self.suggestion(exchange, stray));
            let severity = if is_unreadable && !warned.contains(finding.message.as_str()) {
                Severity::Error
            } else {
                Severity::Warning
            };
            found.push((severity, finding.message.clone() + &hint.unwrap_or_default(), span, None));
        }
        let placed: BTreeSet<&str> = log.findings.iter().map(|finding| finding.message.as_str()).gather();
        let unplaced = response.warnings.iter().filter(|warning| !placed.contains(warning.as_str()));
        found.extend(
            unplaced.map(|warning| (Severity::Warning, warning.clone(), self.span_of("apiVersion"), None)),
        );
        if let Some(refusal) = &log.refusal {
            let causes =
                refusal.causes.iter().filter(|cause| cause.field != "patch" || log.findings.is_empty());
            let gated = self.gated_refusals(exchange);
            found.extend(causes.map(|cause| self.invalid(exchange, cause, &gated)));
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

    /// The fields that a gate which is off has the server refuse, each with its rule.
    fn gated_refusals(&self, exchange: &Exchange) -> Vec<(String, &GateRule)> {
        let Some(sent) = exchange.log.steps.first() else { return Vec::new() };
        let fields = gated::inert_fields_and_values(&self.config, &exchange.gvk);
        fields.filter_map(|field| Some((field.refusal(&sent.object)?.field, field.rule))).collect()
    }

    /// The server does not say when a gate is why it refuses a value.
    fn invalid(&self, exchange: &Exchange, cause: &FieldError, gated: &[(String, &GateRule)]) -> Found {
        match gated.iter().find(|(field, _)| field.starts_with(&cause.field)) {
            Some((_, rule)) => {
                let message = format!("{cause} ({})", wording::inert(&self.config, rule));
                (
                    Severity::Error,
                    message,
                    self.place_of(exchange, cause),
                    wording::remedy(&self.config, &rule.gates, None),
                )
            }
            None => {
                let message = cause.to_string() + &timeline::beside_cause(&self.config, cause);
                (Severity::Error, message, self.place_of(exchange, cause), None)
            }
        }
    }

    fn place_of(&self, exchange: &Exchange, cause: &FieldError) -> Span {
        let root = &self.document.root;
        // A failed `anyOf` or `oneOf` names its field in its message alone.
        let quoted = cause.detail.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        match quoted.filter(|_| cause.field == "<nil>") {
            _ if acceptance::is_definition(&exchange.gvk) => {
                root.locate(&acceptance::place_of(&cause.field, root)).0
            }
            Some((path, _)) => self.span_of(path),
            None => self.span_of(&cause.field),
        }
    }
}

pub type Found = (Severity, String, Span, Option<Remedy>);

pub fn verdict(status: u16) -> (String, Outcome) {
    let (phrase, outcome) = match status {
        Status::NOT_MODELLED => return ("Not checked".into(), Outcome::Unknown),
        200 => ("OK", Outcome::Accepted),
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
