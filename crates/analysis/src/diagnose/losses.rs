//! What the server takes away from an object without a word.

use kubecompat_document::{Content, Entry, Json, Node, Span};
use kubecompat_engine::schema::decode::StrictError;
use kubecompat_engine::server::trace::{Reason, Stage};
use kubecompat_engine::server::validates_fields;
use kubecompat_meta::Path;
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};
use serde_json::Value;

use super::code_of_strict_error;
use crate::diagnose::changes;
use crate::run::submission::{Exchange, Submission};
use crate::timeline;

impl Submission<'_> {
    pub(super) fn silent(&self, exchange: &Exchange) -> Vec<Diagnostic<Span>> {
        // Nothing of a refused object is stored, so nothing is lost yet. It may still be why it is refused.
        let (severity, is) = if exchange.is_accepted() {
            (Severity::Dropped, "is silently")
        } else {
            (Severity::Warning, "would be")
        };
        let mut found = Vec::new();
        if self.validation == Validation::Ignore || !validates_fields(&self.config) {
            for strict_error in &exchange.log.strict_errors {
                let name = strict_error.message();
                let (severity, message) = match self.repetition(exchange, strict_error) {
                    None => {
                        (severity, format!("{name} {is} dropped{}", self.suggestion(exchange, strict_error)))
                    }
                    Some(Repetition::Replaces) => {
                        (severity, format!("{name}: its earlier value {is} dropped"))
                    }
                    Some(Repetition::Adds) => {
                        (Severity::Warning, format!("{name} {is} merged with its earlier value"))
                    }
                    Some(Repetition::Overlaps) => (
                        severity,
                        format!("{name} {is} merged with its earlier value, and wins where they overlap"),
                    ),
                };
                found.push(Diagnostic::new(
                    code_of_strict_error(strict_error),
                    severity,
                    strict_error.path.to_string(),
                    strict_error.span,
                    message,
                ));
            }
            for duplicate in self.document.duplicates.iter().filter(|duplicate| !duplicate.is_merged) {
                let message =
                    format!("the key {} is repeated, and its earlier value {is} dropped", duplicate.key);
                found.push(Diagnostic::new(
                    Code::DuplicateField,
                    severity,
                    String::new(),
                    duplicate.span,
                    message,
                ));
            }
        }
        for change in &exchange.changes {
            for (path, span) in change.losses(&self.document.root) {
                let (why, remedy) = changes::explain(&self.config, &change.reason);
                let (code, message) = match change.reason {
                    Reason::Gated(_) => (Code::FeatureGateOff, format!("{path} {is} {why}")),
                    _ => {
                        let when = timeline::beside_dropped(&self.config, &exchange.gvk, path);
                        let is_pruned = matches!(change.reason, Reason::Lost(_));
                        (
                            if is_pruned { Code::LostInStorage } else { Code::DroppedField },
                            format!("{path} {is} dropped: {why}{when}"),
                        )
                    }
                };
                found.push(Diagnostic::new(code, severity, path.to_string(), span, message).with_fix(remedy));
            }
        }
        for path in self.lost_in_storage(exchange) {
            let stored_as = after(exchange, Stage::Stored).map_or("", |stored| stored.text("apiVersion"));
            let message =
                format!("{path} {is} dropped: {stored_as}, the storage version, has no room for it");
            let (span, _) = self.document.root.locate(&path);
            found.push(Diagnostic::new(Code::LostInStorage, severity, path.to_string(), span, message));
        }
        found
    }

    /// What the user wrote and a built-in kind does not bring back from its storage version.
    pub fn lost_in_storage(&self, exchange: &Exchange) -> Vec<Path> {
        let [Some(prepared), Some(stored), Some(returned)] =
            [Stage::Prepared, Stage::Stored, Stage::Returned].map(|stage| after(exchange, stage))
        else {
            return Vec::new();
        };
        let mut lost = Vec::new();
        let is_converted = prepared.text("apiVersion") != stored.text("apiVersion");
        if is_converted && !self.config.release.is_custom(&exchange.gvk.group_version) {
            find_missing(prepared, returned, &Path::default(), &mut lost);
        }
        lost.retain(|path| {
            !matches!(path.fields().next(), Some("status" | "metadata")) && self.document.root.locate(path).1
        });
        lost
    }

    /// `None` for an unknown field.
    fn repetition(&self, exchange: &Exchange, strict_error: &StrictError) -> Option<Repetition> {
        if strict_error.unknown_in.is_some() {
            return None;
        }
        let is_custom = self.config.release.is_custom(&exchange.gvk.group_version);
        Some(match repeated(&self.document.root, strict_error.span).filter(|_| !is_custom) {
            Some((earlier, later)) => match (&earlier.content, &later.content) {
                (Content::Map(own), Content::Map(_))
                    if own.iter().all(|own| later.get(&own.key).is_none()) =>
                {
                    Repetition::Adds
                }
                (Content::Map(_), Content::Map(_)) => Repetition::Overlaps,
                (Content::List(_), Content::List(items))
                    if items.iter().any(|item| !item.entries().is_empty()) =>
                {
                    Repetition::Overlaps
                }
                _ => Repetition::Replaces,
            },
            None => Repetition::Replaces,
        })
    }
}

/// What a key that stands twice in JSON does. Go decodes a built-in kind's second value into its first.
enum Repetition {
    Replaces,
    Adds,
    Overlaps,
}

/// The earlier and the later value of the key that is repeated at `key`.
fn repeated(node: &Node, key: Span) -> Option<(&Node, &Node)> {
    let entries = node.entries();
    let Some(later) = entries.iter().find(|entry| entry.key_span == key) else {
        let values = entries.iter().map(|entry| &entry.value).chain(node.items());
        let mut around = values.filter(|value| (value.span.start..value.span.end).contains(&key.start));
        return repeated(around.next()?, key);
    };
    let is_earlier = |entry: &&Entry| entry.key == later.key && entry.key_span.start < key.start;
    Some((&entries.iter().rfind(is_earlier)?.value, &later.value))
}

fn after(exchange: &Exchange, stage: Stage) -> Option<&Value> {
    exchange.log.steps.iter().rfind(|step| step.stage == stage).map(|step| &step.object)
}

/// A conversion may reorder a list, so items that come back unchanged are paired first.
fn find_missing(sent: &Value, returned: &Value, path: &Path, missing: &mut Vec<Path>) {
    match (sent, returned) {
        _ if sent == returned || sent.lacks("") => {}
        (_, Value::Null) => missing.push(path.clone()),
        (Value::Object(members), _) => {
            for (key, member) in members {
                find_missing(member, returned.get(key).unwrap_or(&Value::Null), &path.field(key), missing);
            }
        }
        (Value::Array(items), Value::Array(others)) => {
            let (mut others, mut changed): (Vec<&Value>, _) = (others.iter().collect(), Vec::new());
            for (index, item) in items.iter().enumerate() {
                match others.iter().position(|other| *other == item) {
                    Some(twin) => drop(others.remove(twin)),
                    None => changed.push((index, item)),
                }
            }
            for ((index, item), other) in
                changed.into_iter().zip(others.into_iter().chain(std::iter::repeat(&Value::Null)))
            {
                find_missing(item, other, &path.index(index), missing);
            }
        }
        _ => {}
    }
}
