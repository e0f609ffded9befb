//! What the server says of rules when their CustomResourceDefinition is written.

use kubecompat_cel::{Dialect, Failure};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError};
use kubecompat_structural::{ListType, RULES, Shape};
use serde_json::json;

use super::behavior::{self, RuleOptions};
use super::tree::{OLD_SELF, Rule, Ruleset, Site, child_path};
use super::{RuleResults, cost, evaluate};
use crate::config::behavior::VALUES_AS_JSON;

const REASONS: [&str; 4] =
    ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

pub fn check(rules: &Ruleset, options: RuleOptions, path: &str, is_unchanged: bool) -> RuleResults {
    let dialect = if is_unchanged { options.dialect.for_stored_rules() } else { options.dialect };
    let mut review = Review { rules, options, dialect, results: RuleResults::default(), compiles: true };
    review.defaults(rules.root(), path);
    review.compiles = review.results.errors.is_empty() || !dialect.has(behavior::BAD_DEFAULT_STOPS_COMPILING);
    let is_sound = review.node(rules.root(), path, None);
    if is_sound && review.compiles && dialect.has(behavior::COST_LIMITS) {
        let is_forgiven = is_unchanged && dialect.has(behavior::STORED_RULES_MAY_COST_MORE);
        review.results.errors.extend(cost::refusals(
            &cost::estimate(rules, dialect, false),
            path,
            is_forgiven,
        ));
    }
    review.results
}

struct Review<'a> {
    rules: &'a Ruleset,
    options: RuleOptions,
    dialect: Dialect,
    results: RuleResults,
    compiles: bool,
}

impl Review<'_> {
    fn defaults(&mut self, site: Site, path: &str) {
        if let Some(default) = site.schema.0.get("default") {
            evaluate::validate_default(self.rules, self.options, site, path, default, &mut self.results);
        }
        if !matches!(site.schema.shape(), Shape::Map(_)) {
            for (property, child) in site.children() {
                self.defaults(child, &child_path(path, site, property));
            }
        }
    }

    /// `uncorrelated` is the first list above whose items cannot be told apart. Returns whether the rules here
    /// and below are well formed.
    fn node(&mut self, site: Site, path: &str, uncorrelated: Option<&str>) -> bool {
        let hides_old = matches!(site.schema.shape(), Shape::List(_))
            && !matches!(site.schema.list_type(), ListType::Map(_));
        let below = uncorrelated.or(hides_old.then_some(path));
        let mut is_sound = true;
        for (property, child) in site.children() {
            is_sound &= self.node(child, &child_path(path, site, property), below);
        }
        let list = format!("{path}.{RULES}");
        let before = self.results.errors.len();
        for (index, rule) in site.node.rules.iter().enumerate() {
            self.form(site, rule, &format!("{list}[{index}]"));
        }
        is_sound &= self.results.errors.len() == before;
        if is_sound && self.compiles {
            for (index, rule) in site.node.rules.iter().enumerate() {
                self.compile(site, rule, &format!("{list}[{index}]"), uncorrelated);
            }
        }
        is_sound
    }

    fn report(&mut self, fault: Fault, path: &str, field: &str, value: Option<String>, detail: &str) {
        self.results.errors.push(FieldError::new(fault, &format!("{path}.{field}"), value, detail));
    }

    fn invalid(&mut self, path: &str, field: &str, value: &str, demand: &str) {
        let named = format!("{field} {demand}");
        let detail = if self.dialect.has(behavior::FAULTS_OMIT_FIELD) { demand } else { &named };
        self.report(Fault::Invalid, path, field, Some(quote(value)), detail);
    }

    fn form(&mut self, site: Site, rule: &Rule, path: &str) {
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
            self.results.errors.push(FieldError::not_supported(
                &format!("{path}.reason"),
                quote(reason),
                &REASONS,
            ));
        }
        let faults = [
            (is_blank(&rule.field_path), NOT_BLANK),
            (has_breaks(&rule.field_path), ONE_LINE),
            (site.field_path(&rule.field_path).is_none(), "must be a valid path"),
        ];
        for (_, demand) in faults.into_iter().filter(|(is_faulty, _)| *is_faulty) {
            self.invalid(path, "fieldPath", &rule.field_path, demand);
        }
    }

    fn compile(&mut self, site: Site, rule: &Rule, path: &str, uncorrelated: Option<&str>) {
        let uses_old = match self.rules.compile_test(rule, site.schema, self.dialect) {
            Ok(compiled) => {
                if !rule.message_expression.source.is_empty()
                    && let Err(failure) = self.rules.compile_message(rule, site.schema, self.dialect)
                {
                    self.failed(rule, path, "messageExpression", &failure);
                }
                if compiled.has_vague_result {
                    self.results.skip(rule.skipped("as the type of its result is not known"));
                }
                compiled.uses(OLD_SELF)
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
            Failure::Unsupported(reason) => self.results.skip(rule.skipped(&format!("as {reason}"))),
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
