//! What the server says of rules when their CustomResourceDefinition is written.

use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError};
use serde_json::json;

use super::behavior::{self, Dialect};
use super::language::{Failure, Wanted};
use super::schema::{ListKind, Node, Rule, Schema, Shape};
use super::{Outcome, validation};
use crate::config::behavior::VALUES_AS_JSON;

const REASONS: [&str; 4] =
    ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

pub fn check(schema: &Schema, dialect: Dialect, path: &str) -> Outcome {
    let mut review = Review { schema, dialect, outcome: Outcome::default(), compiles: true };
    review.defaults(&schema.root, path);
    review.compiles = review.outcome.errors.is_empty() || !dialect.has(behavior::BAD_DEFAULT_STOPS_COMPILING);
    review.node(&schema.root, path, None);
    let cost = if dialect.has(behavior::COST_LIMITS) { "the estimated cost and " } else { "" };
    review.outcome.skip(format!("{cost}the full type check of CEL rules"));
    review.outcome
}

struct Review<'a> {
    schema: &'a Schema,
    dialect: Dialect,
    outcome: Outcome,
    compiles: bool,
}

fn child_path(path: &str, parent: &Node, property: Option<&str>) -> String {
    match (property, &parent.shape) {
        (Some(name), _) => format!("{path}.properties[{name}]"),
        (None, Shape::List(..)) => format!("{path}.items"),
        (None, _) => format!("{path}.additionalProperties"),
    }
}

impl Review<'_> {
    fn defaults(&mut self, node: &Node, path: &str) {
        if let Some(default) = &node.default {
            validation::validate_default(self.schema, self.dialect, node, path, default, &mut self.outcome);
        }
        if !matches!(node.shape, Shape::Map(_)) {
            for (property, child) in node.children().filter(|(_, child)| child.has_rules) {
                self.defaults(child, &child_path(path, node, property));
            }
        }
    }

    /// `uncorrelated` is the first list above whose items cannot be told apart. Returns whether the rules here
    /// and below are well formed.
    fn node(&mut self, node: &Node, path: &str, uncorrelated: Option<&str>) -> bool {
        let hides_old = matches!(node.shape, Shape::List(_, ListKind::Atomic | ListKind::Set));
        let below = uncorrelated.or(hides_old.then_some(path));
        let mut is_sound = true;
        for (property, child) in node.children().filter(|(_, child)| child.has_rules) {
            is_sound &= self.node(child, &child_path(path, node, property), below);
        }
        let list = format!("{path}.{}", super::KEY);
        let before = self.outcome.errors.len();
        for (index, rule) in node.rules.iter().enumerate() {
            self.form(node, rule, &format!("{list}[{index}]"));
        }
        is_sound &= self.outcome.errors.len() == before;
        if is_sound && self.compiles {
            for (index, rule) in node.rules.iter().enumerate() {
                self.compile(node, rule, &format!("{list}[{index}]"), uncorrelated);
            }
        }
        is_sound
    }

    fn report(&mut self, fault: Fault, path: &str, field: &str, value: Option<String>, detail: &str) {
        self.outcome.errors.push(FieldError::new(fault, &format!("{path}.{field}"), value, detail));
    }

    fn invalid(&mut self, path: &str, field: &str, value: &str, demand: &str) {
        let named = format!("{field} {demand}");
        let detail = if self.dialect.has(behavior::FAULTS_OMIT_FIELD) { demand } else { &named };
        self.report(Fault::Invalid, path, field, Some(quote(value)), detail);
    }

    fn form(&mut self, node: &Node, rule: &Rule, path: &str) {
        const NOT_BLANK: &str = "must be non-empty if specified";
        const ONE_LINE: &str = "must not contain line breaks";
        let is_blank = |text: &str| !text.is_empty() && text.trim().is_empty();
        let has_breaks = |text: &str| text.contains(['\n', '\r']);
        let test = rule.test.source.trim();
        if test.is_empty() {
            self.report(Fault::Required, path, "rule", None, "rule is not specified");
        } else if is_blank(&rule.message) {
            self.invalid(path, "message", &rule.message, NOT_BLANK);
        } else if has_breaks(rule.message.trim()) {
            self.invalid(path, "message", &rule.message, ONE_LINE);
        } else if has_breaks(test) && rule.message.is_empty() {
            let detail = "message must be specified if rule contains line breaks";
            self.report(Fault::Required, path, "message", None, detail);
        }
        if is_blank(&rule.message_expression.source) {
            self.report(
                Fault::Required,
                path,
                "messageExpression",
                None,
                &format!("messageExpression {NOT_BLANK}"),
            );
        }
        if let Some(reason) = rule.reason.as_deref().filter(|reason| !REASONS.contains(reason)) {
            self.outcome.errors.push(FieldError::not_supported(
                &format!("{path}.reason"),
                quote(reason),
                &REASONS,
            ));
        }
        let faults = [
            (is_blank(&rule.field_path), NOT_BLANK),
            (has_breaks(&rule.field_path), ONE_LINE),
            (node.field_path(&rule.field_path).is_none(), "must be a valid path"),
        ];
        for (_, demand) in faults.into_iter().filter(|(is_faulty, _)| *is_faulty) {
            self.invalid(path, "fieldPath", &rule.field_path, demand);
        }
    }

    fn compile(&mut self, node: &Node, rule: &Rule, path: &str, uncorrelated: Option<&str>) {
        let (library, dialect) = (&self.schema.library, self.dialect);
        let compile =
            |expression, wanted| library.compile(expression, node, rule.takes_optional(), wanted, dialect);
        let uses_old = match compile(&rule.test, Wanted::Verdict) {
            Ok(compiled) => {
                if !rule.message_expression.source.is_empty()
                    && let Err(failure) = compile(&rule.message_expression, Wanted::Message)
                {
                    self.failed(rule, path, "messageExpression", &failure);
                }
                compiled.uses_old
            }
            Err(failure) => {
                self.failed(rule, path, "rule", &failure);
                if matches!(failure, Failure::Unsupported(_)) {
                    return;
                }
                false
            }
        };
        if let Some(list) = uncorrelated.filter(|_| uses_old) {
            let detail =
                format!("oldSelf cannot be used on the uncorrelatable portion of the schema within {list}");
            self.report(Fault::Invalid, path, "rule", Some(quote(&rule.test.source)), &detail);
        }
        if let Some(setting) = rule.optional_old_self.filter(|_| !uses_old) {
            let detail = "may not be set if oldSelf is not used in rule";
            self.report(Fault::Invalid, path, "optionalOldSelf", Some(setting.to_string()), detail);
        }
    }

    fn failed(&mut self, rule: &Rule, path: &str, field: &str, failure: &Failure) {
        match failure {
            Failure::Error(detail) => {
                self.report(Fault::Invalid, path, field, Some(self.print(rule)), detail)
            }
            Failure::Unsupported(reason) => self.outcome.skip(rule.skipped(&format!("as {reason}"))),
        }
    }

    /// Where Go prints a pointer's address, this prints the value.
    fn print(&self, rule: &Rule) -> String {
        let as_json = self.dialect.has(VALUES_AS_JSON);
        let text = |text: &str| {
            let escaped = || json!(text).to_string().replace('<', "\\u003c").replace('>', "\\u003e");
            if as_json { escaped().replace('&', "\\u0026") } else { quote(text) }
        };
        let pointer = |go_type: &str, value: Option<String>| match value {
            _ if as_json => value.unwrap_or("null".into()),
            _ => format!("(*{go_type})({})", value.as_deref().unwrap_or("nil")),
        };
        let reason = pointer("apiextensions.FieldValueErrorReason", rule.reason.as_deref().map(text));
        let optional = pointer("bool", rule.optional_old_self.map(|setting| setting.to_string()));
        let has = |behavior| self.dialect.has(behavior);
        let fields = [
            (true, "Rule", text(&rule.test.source)),
            (true, "Message", text(&rule.message)),
            (has(behavior::MESSAGE_EXPRESSIONS), "MessageExpression", text(&rule.message_expression.source)),
            (has(behavior::REASONS_AND_PATHS), "Reason", reason),
            (has(behavior::REASONS_AND_PATHS), "FieldPath", text(&rule.field_path)),
            (has(behavior::OPTIONAL_OLD_SELF), "OptionalOldSelf", optional),
        ];
        let (opening, mark, separator) =
            if as_json { ("", "\"", ",") } else { ("apiextensions.ValidationRule", "", ", ") };
        let present = fields.iter().filter(|(is_present, ..)| *is_present);
        let printed: Vec<_> = present.map(|(_, name, value)| format!("{mark}{name}{mark}:{value}")).collect();
        format!("{opening}{{{}}}", printed.join(separator))
    }
}
