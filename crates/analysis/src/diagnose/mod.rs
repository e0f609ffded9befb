//! What came of one object: its verdict, and what to underline.

mod admission;
pub mod causes;
pub mod changes;
pub mod cost;
pub mod immutable;
mod losses;
pub mod suggestion;
pub mod wording;

use std::collections::BTreeSet;

use kubecompat_document::{Node, Span, SyntaxError};
use kubecompat_engine::gated;
use kubecompat_engine::kinds::apiextensions::{self, is_crd};
use kubecompat_engine::release::gated::GateRule;
use kubecompat_engine::schema::decode::StrictError;
use kubecompat_engine::server::trace::Cause;
use kubecompat_meta::text::in_reading_order;
use kubecompat_meta::{Fault, FieldError, Gather, Gvk, Path, Status};
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::ObjectSummary;

use crate::run::submission::{self, Exchange, Remark, Submission};
use crate::timeline;

/// Each suggestion searches the object, and the server itself names no more unknown fields than this.
const MOST_SUGGESTED: usize = 100;

impl Submission<'_> {
    pub fn summary(&self, problems: &[Diagnostic], positions: &Positions) -> ObjectSummary {
        let root = &self.manifest.root;
        let dropped = problems.iter().filter(|problem| problem.severity == Severity::Dropped).count();
        let sequel = problems.iter().find_map(|problem| match problem.code {
            Code::PodsRefused => Some(", and its Pods will be refused"),
            Code::NotWritable => Some(", and cannot be updated"),
            _ => None,
        });
        let (verdict, outcome, warnings) = match &self.result {
            Ok(exchange @ Exchange { response, .. }) => {
                let outcome = match response.status {
                    Status::NOT_MODELLED => Outcome::NotChecked,
                    _ if !exchange.is_accepted() || sequel.is_some() => Outcome::Refused,
                    _ if dropped > 0 => Outcome::Dropped,
                    _ if is_undecided(problems) => Outcome::NotChecked,
                    _ if !response.warnings.is_empty() => Outcome::Warned,
                    _ => Outcome::Accepted,
                };
                let answer = match outcome {
                    Outcome::NotChecked => verdict(Status::NOT_MODELLED),
                    _ if self.is_restored && exchange.is_accepted() => "Stored".into(),
                    _ => verdict(response.status),
                };
                (answer + sequel.unwrap_or_default(), outcome, response.warnings.len())
            }
            Err(unsent) => (unsent.verdict.into(), unsent.outcome, 0),
        };
        ObjectSummary {
            api_version: in_reading_order(root.text_at(&["apiVersion"]).into()),
            kind: in_reading_order(root.text_at(&["kind"]).into()),
            name: in_reading_order(submission::name(self.manifest).into()),
            location: positions.locate(root.span),
            verdict,
            outcome,
            warnings,
            dropped,
            has_refused_pods: problems.iter().any(|problem| problem.code == Code::PodsRefused),
        }
    }

    pub fn problems(&self, index: usize, positions: &Positions) -> Vec<Diagnostic> {
        let problem = |found| Diagnostic { object: Some(index), ..positions.locate_diagnostic(found) };
        let mut found = self.explained(positions.text());
        cost::offer_bounds(&mut found, &self.config, &self.manifest.root, positions, None);
        self.offer_mends(&mut found, positions);
        found.into_iter().map(problem).collect()
    }

    /// The findings, with the causes that the manifest's text shows.
    pub fn explained(&self, text: &str) -> Vec<Diagnostic<Span>> {
        let mut found = self.found();
        causes::explain(&mut found, &self.manifest.root, text);
        found
    }

    /// How it fared, and the first of its worst problems.
    pub fn outcome(&self) -> (Outcome, String) {
        self.outcome_by(&self.found())
    }

    pub fn outcome_by(&self, found: &[Diagnostic<Span>]) -> (Outcome, String) {
        match (&self.result, found.iter().rev().max_by_key(|found| found.severity)) {
            (Err(unsent), _) => (unsent.outcome, unsent.message.clone()),
            (Ok(_), None) => (Outcome::Accepted, String::new()),
            (Ok(_), Some(worst)) => match found.iter().find(|found| found.code == Code::NotModelled) {
                Some(undecided) if worst.severity == Severity::Warning => {
                    (Outcome::NotChecked, undecided.message.clone())
                }
                _ => (worst.severity.into(), worst.message.clone()),
            },
        }
    }

    pub fn found(&self) -> Vec<Diagnostic<Span>> {
        if let Some(recalled) = &self.recalled {
            return recalled.found.clone();
        }
        let mut found = match &self.result {
            Ok(exchange) => [self.reported(exchange), self.silent(exchange)].concat(),
            Err(unsent) => {
                let severity =
                    if unsent.outcome == Outcome::NotChecked { Severity::Warning } else { Severity::Error };
                let at = |key| {
                    self.at_key(unsent.code, severity, key, unsent.message.clone())
                        .with_fix(unsent.remedy.as_deref().cloned())
                };
                unsent.key.as_deref().map(at).into_iter().collect()
            }
        };
        found.extend(self.remarks.iter().filter_map(Remark::problem).cloned());
        found
    }

    fn at_key(&self, code: Code, severity: Severity, key: &str, message: String) -> Diagnostic<Span> {
        Diagnostic::new(code, severity, key.into(), self.span_of(key), message)
    }

    pub fn suggestion(&self, exchange: &Exchange, strict_error: &StrictError) -> String {
        if exchange.log.strict_errors.iter().take(MOST_SUGGESTED).all(|early| early.span != strict_error.span)
        {
            return String::new();
        }
        let owner = strict_error.unknown_in.filter(|owner| owner.is_custom());
        if owner.is_some_and(|owner| self.config.types().get(owner).fields().is_empty()) {
            return "; the schema of this object names no field, so add x-kubernetes-preserve-unknown-fields: true to it".into();
        }
        // A body that was made from the manifest has defaults too, and a field that is set is never suggested.
        let is_written = self.manifest.root.locate(&strict_error.path).1;
        let root = if is_written { &self.manifest.root } else { &self.document.root };
        suggestion::for_strict_error(&self.config, &exchange.gvk, root, strict_error)
            .map(|hint| format!("; {hint}"))
            .unwrap_or_default()
    }

    /// What the server says.
    fn reported(&self, exchange: &Exchange) -> Vec<Diagnostic<Span>> {
        let Exchange { log, response, .. } = exchange;
        // A patch that cannot be decoded gets 422.
        let is_unreadable = matches!(response.status, 400 | 500)
            || log.refusal.iter().flat_map(|refusal| &refusal.causes).any(|cause| cause.field == "patch");
        let warned: BTreeSet<&str> = response.warnings.iter().map(String::as_str).gather();
        let mut found = Vec::new();
        for finding in &log.findings {
            let span = finding.span.unwrap_or_else(|| self.document.root.locate(&finding.path).0);
            let hint = log
                .strict_errors
                .iter()
                .take(MOST_SUGGESTED)
                .find(|strict_error| {
                    strict_error.span == span
                        && (finding.message == strict_error.message() || response.status == 500)
                })
                .map(|strict_error| self.suggestion(exchange, strict_error));
            let severity = if is_unreadable && !warned.contains(finding.message.as_str()) {
                Severity::Error
            } else {
                Severity::Warning
            };
            let overrides_merge =
                self.document.duplicates.iter().any(|key| key.is_merged && key.span == span);
            let (code, hint) = if overrides_merge {
                (Code::YamlPitfall, "; it overrides a key from <<, which is fine if kubectl sends it".into())
            } else {
                (code_of_cause(finding.cause), hint.unwrap_or_default())
            };
            let message = finding.message.clone() + &hint;
            found.push(Diagnostic::new(code, severity, finding.path.to_string(), span, message));
        }
        if let Some(warning) = log.deprecation.as_ref().filter(|warning| warned.contains(warning.as_str())) {
            found.push(self.at_key(Code::DeprecatedApi, Severity::Warning, "apiVersion", warning.clone()));
        }
        found.extend(log.objections.iter().map(|objection| self.of_objection(objection)));
        if let Some(refusal) = &log.refusal {
            let causes =
                refusal.causes.iter().filter(|cause| cause.field != "patch" || log.findings.is_empty());
            let gated = self.gated_refusals(exchange);
            found.extend(causes.map(|cause| self.invalid(exchange, cause, &gated)));
            cost::explain(&mut found, &self.config, &self.document.root);
            if log.conflicts.is_empty() && found.iter().all(|found| found.severity != Severity::Error) {
                let (code, severity) = match refusal.code {
                    Status::NOT_MODELLED => (Code::NotModelled, Severity::Warning),
                    _ => (Code::RequestRefused, Severity::Error),
                };
                let key = if refusal.code == 409 { "metadata.name" } else { "kind" };
                found.push(self.at_key(code, severity, key, refusal.message.clone()));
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
    fn invalid(
        &self,
        exchange: &Exchange,
        cause: &FieldError,
        gated: &[(String, &GateRule)],
    ) -> Diagnostic<Span> {
        let root = &self.document.root;
        let path = path_of(&exchange.gvk, cause, root);
        let error = |code, message| {
            Diagnostic::new(code, Severity::Error, path.to_string(), root.locate(&path).0, message)
        };
        match gated.iter().find(|(field, _)| field.starts_with(&cause.field)) {
            Some((_, rule)) => {
                error(Code::FeatureGateOff, format!("{cause} ({})", wording::inert(&self.config, rule)))
                    .with_fix(wording::remedy(&self.config, &rule.gates, None))
            }
            None => error(
                code_of_fault(cause.fault),
                cause.to_string()
                    + &timeline::beside_cause(&self.config, cause)
                    + &immutable::what_changed(exchange, cause, &path),
            ),
        }
    }
}

fn is_undecided(problems: &[Diagnostic]) -> bool {
    problems.iter().any(|problem| problem.code == Code::NotModelled)
}

pub fn path_of(gvk: &Gvk, cause: &FieldError, root: &Node) -> Path {
    // A failed `anyOf` or `oneOf` names its field in its message alone.
    let quoted = cause.detail.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    match quoted {
        _ if is_crd(gvk) => apiextensions::place_of(&cause.field, root),
        _ if cause.field != "<nil>" => Path::parse(&cause.field),
        Some((path, _)) => Path::parse(path),
        None => Path::default(),
    }
}

pub fn code_of_cause(cause: Cause) -> Code {
    match cause {
        Cause::UnknownField => Code::UnknownField,
        Cause::DuplicateField => Code::DuplicateField,
        Cause::Type => Code::WrongType,
        Cause::Warning => Code::ServerWarning,
        Cause::Undecided => Code::NotModelled,
    }
}

pub fn code_of_strict_error(strict_error: &StrictError) -> Code {
    if strict_error.unknown_in.is_some() { Code::UnknownField } else { Code::DuplicateField }
}

pub fn code_of_fault(fault: Fault) -> Code {
    match fault {
        Fault::Required => Code::RequiredValue,
        Fault::Invalid => Code::InvalidValue,
        Fault::TypeInvalid => Code::WrongType,
        Fault::NotSupported => Code::UnsupportedValue,
        Fault::Forbidden => Code::ForbiddenValue,
        Fault::Duplicate => Code::DuplicateValue,
        Fault::NotFound => Code::ValueNotFound,
        Fault::TooLong => Code::TooLong,
        Fault::TooMany => Code::TooMany,
    }
}

/// Such as "201 Created".
pub fn verdict(status: u16) -> String {
    let phrase = match status {
        Status::NOT_MODELLED => return "Not checked".into(),
        200 => "OK",
        201 => "Created",
        400 => "Bad Request",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        409 => "Conflict",
        413 => "Request Entity Too Large",
        422 => "Invalid",
        _ => "Internal Server Error",
    };
    format!("{status} {phrase}")
}

pub fn syntax_error(error: &SyntaxError) -> Diagnostic<Span> {
    Diagnostic::new(Code::SyntaxError, Severity::Error, String::new(), error.span, error.message.clone())
}
