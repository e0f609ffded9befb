//! Runs the rules over an object, pairing each value with the one that it replaces.

use std::collections::BTreeMap;

use kubecompat_cel::{Binding, Dialect, Failure, Input, Program, Session};
use kubecompat_document::Json;
use kubecompat_meta::text::{go_syntax, quote};
use kubecompat_meta::{Fault, FieldError};
use kubecompat_structural::{ListType, Schema, Shape};
use serde_json::Value;

use super::RuleResults;
use super::behavior::{self, RuleOptions};
use super::tree::{IMPLIED, OLD_SELF, Rule, Ruleset, SELF, Site};

const MAX_MESSAGE_BYTES: usize = 5 << 10;

pub fn validate(rules: &Ruleset, options: RuleOptions, object: &Value, old: Option<&Value>) -> RuleResults {
    let mut results = RuleResults::default();
    let place = Place { site: rules.root(), path: "", value: object, old, parent: None };
    Walk::new(rules, options, &mut results, options.ratchets).visit(&place);
    results
}

/// A default must pass as an unchanged value, and as a new one.
pub fn validate_default(
    rules: &Ruleset,
    options: RuleOptions,
    site: Site,
    path: &str,
    value: &Value,
    results: &mut RuleResults,
) {
    let (path, before) = (&format!("{path}.default"), results.errors.len());
    let mut walk = Walk::new(rules, options, results, false);
    walk.visit(&Place { site, path, value, old: Some(value), parent: None });
    if options.ratchets && walk.results.errors.len() == before {
        walk.visit(&Place { site, path, value, old: None, parent: None });
    }
}

struct Place<'a> {
    site: Site<'a>,
    path: &'a str,
    value: &'a Value,
    old: Option<&'a Value>,
    parent: Option<&'a Place<'a>>,
}

impl Place<'_> {
    /// A value with no counterpart is judged by the nearest one above it that has one.
    fn is_unchanged(&self) -> bool {
        // Both objects are read in one version, so a change of these cannot be seen.
        if matches!(self.path, "apiVersion" | "kind") {
            return false;
        }
        let mut lineage = std::iter::successors(Some(self), |place| place.parent);
        lineage
            .find_map(|place| Some(is_same(Some(place.site.schema), place.value, place.old?)))
            .unwrap_or(false)
    }
}

fn item_key(keys: &[String], item: &Value) -> Option<String> {
    keys.iter().map(|key| Some(format!("{},", item.get(key)?))).collect()
}

/// Finds an item's counterpart in the old list, which only a list of the type map has.
fn counterparts<'a>(list: Schema, old: Option<&'a Value>) -> impl Fn(&Value) -> Option<&'a Value> + use<'a> {
    let keys = if let ListType::Map(keys) = list.list_type() { keys } else { Vec::new() };
    let items = old.and_then(Value::as_array).filter(|_| !keys.is_empty()).into_iter().flatten();
    let by_key: BTreeMap<_, _> =
        items.rev().filter_map(|item| Some((item_key(&keys, item)?, item))).collect();
    move |item| by_key.get(&item_key(&keys, item)?).copied()
}

/// A field that the schema does not describe counts as changed, as on the server.
fn is_same(schema: Option<Schema>, new: &Value, old: &Value) -> bool {
    let Some(schema) = schema.filter(|schema| !schema.is_true(IMPLIED)) else { return false };
    match (schema.shape(), new, old) {
        (Shape::List(item), Value::Array(items), Value::Array(olds))
            if matches!(schema.list_type(), ListType::Map(_)) =>
        {
            let counterpart = counterparts(schema, Some(old));
            items.len() == olds.len()
                && items.iter().all(|new| counterpart(new).is_some_and(|old| is_same(Some(item), new, old)))
        }
        (_, Value::Object(members), Value::Object(olds)) => {
            let kept = |(name, new): (&String, _)| {
                olds.get(name).is_some_and(|old| is_same(schema.typed_member(name), new, old))
            };
            members.len() == olds.len() && members.iter().all(kept)
        }
        _ => new == old,
    }
}

/// `self` and `oldSelf`.
struct Subject<'a> {
    new: Input<'a>,
    old: Option<Input<'a>>,
}

impl Subject<'_> {
    fn bindings(&self, is_old_optional: bool) -> [Binding<'_>; 2] {
        [
            Binding { name: SELF, input: Some(&self.new), is_optional: false },
            Binding { name: OLD_SELF, input: self.old.as_ref(), is_optional: is_old_optional },
        ]
    }
}

struct Walk<'a> {
    rules: &'a Ruleset,
    dialect: Dialect,
    ratchets: bool,
    session: Session,
    results: &'a mut RuleResults,
    forgives: bool,
}

impl<'a> Walk<'a> {
    fn new(rules: &'a Ruleset, options: RuleOptions, results: &'a mut RuleResults, forgives: bool) -> Self {
        let (dialect, ratchets) = (options.dialect.for_stored_rules(), options.ratchets);
        Self { rules, dialect, ratchets, session: rules.compiler.session(dialect), results, forgives }
    }

    fn visit(&mut self, place: &Place) {
        let &Place { site, path, value, old, .. } = place;
        if value.is_null() {
            return;
        }
        let input = |value| Input::new(site.schema, value);
        let subject = Subject { new: input(value), old: old.filter(|old| !old.is_null()).map(input) };
        let mut piled_up = None;
        for rule in &site.node.rules {
            let place = Place { path: piled_up.as_deref().unwrap_or(path), ..*place };
            let failed_at = self.apply(rule, &place, &subject);
            piled_up = failed_at.filter(|_| self.dialect.has(behavior::FIELD_PATHS_PILE_UP)).or(piled_up);
        }
        let parent = Some(place);
        if site.node.is_too_deep {
            self.results.skip(format!("CEL rules more than {} levels down", super::MAX_DEPTH));
        }
        for (property, child) in site.children() {
            let mut visit = |path: String, value, old| {
                self.visit(&Place { site: child, path: &path, value, old, parent })
            };
            let old_member = |name: &str| old?.get(name);
            match (property, site.schema.shape()) {
                (Some(name), _) => value
                    .get(name)
                    .into_iter()
                    .for_each(|member| visit(join(path, name), member, old_member(name))),
                (None, Shape::List(_)) => {
                    let counterpart = counterparts(site.schema, old);
                    for (index, item) in value.items("").iter().enumerate() {
                        visit(format!("{path}[{index}]"), item, counterpart(item));
                    }
                }
                (None, _) => value
                    .entries("")
                    .for_each(|(key, entry)| visit(format!("{path}[{key}]"), entry, old_member(key))),
            }
        }
    }

    fn compile(&mut self, rule: &Rule, place: &Place) -> Option<Program> {
        match self.rules.compile_test(rule, place.site.schema, self.dialect) {
            Ok(compiled) => return Some(compiled),
            Err(Failure::Error(error)) => self.refuse(place, &format!("rule compile error: {error}")),
            Err(Failure::Unsupported(reason)) => self.skip(rule, place, &reason),
        }
        None
    }

    /// Returns the path of the error, if the rule is false.
    fn apply(&mut self, rule: &Rule, place: &Place, subject: &Subject<'_>) -> Option<String> {
        let (compiled, is_optional) = (self.compile(rule, place)?, rule.takes_optional());
        if compiled.uses(OLD_SELF) && subject.old.is_none() && !(is_optional && self.ratchets) {
            return None;
        }
        let name = if rule.message.is_empty() { rule.test.source.trim() } else { rule.message.trim() };
        match self.session.evaluate_bool(&compiled, &subject.bindings(is_optional)) {
            Ok(true) => {}
            Ok(false) => {
                let stated =
                    if rule.message.is_empty() { format!("failed rule: {name}") } else { name.into() };
                let detail = self.computed_message(rule, place, subject).unwrap_or(stated);
                let path = join(place.path, &place.site.field_path(&rule.field_path).unwrap_or_default());
                let error = self.failure(rule, place, field(&path), &detail);
                if self.forgives && !compiled.uses(OLD_SELF) && place.is_unchanged() {
                    self.results.forgiven.push(error);
                } else {
                    self.results.errors.push(error);
                }
                return Some(path);
            }
            Err(Failure::Error(error)) if error.starts_with("no such overload") => {
                let advice = "call arguments did not match a supported operator, function or macro signature";
                self.refuse(place, &format!("'{error}': {advice} for rule: {name}"));
            }
            Err(Failure::Error(error)) => self.refuse(place, &format!("{error} evaluating rule: {name}")),
            Err(Failure::Unsupported(reason)) => self.skip(rule, place, &reason),
        }
        None
    }

    fn computed_message(&mut self, rule: &Rule, place: &Place, subject: &Subject<'_>) -> Option<String> {
        if rule.message_expression.source.is_empty() {
            return None;
        }
        let compiled = self.rules.compile_message(rule, place.site.schema, self.dialect);
        // The server gives a message the plain `oldSelf`, even if the rule has an optional one.
        match compiled.and_then(|compiled| self.session.evaluate_string(&compiled, &subject.bindings(false)))
        {
            Ok(message) => Some(message.trim().to_owned()).filter(|message| {
                (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n')
            }),
            Err(Failure::Error(_)) => None,
            Err(Failure::Unsupported(reason)) => {
                self.results
                    .skip(format!("the messageExpression of {}", rule.skipped(&format!("as {reason}"))));
                None
            }
        }
    }

    fn failure(&self, rule: &Rule, place: &Place, path: &str, detail: &str) -> FieldError {
        let shown = match place.value {
            _ if !self.dialect.has(behavior::ERRORS_SHOW_SCALARS) => Some(self.shown(place)),
            Value::Object(_) | Value::Array(_) => None,
            scalar => Some(go_syntax(scalar)),
        };
        match rule.reason.as_deref() {
            Some("FieldValueForbidden") => FieldError::new(Fault::Forbidden, path, None, detail),
            Some("FieldValueRequired") => FieldError::new(Fault::Required, path, None, detail),
            Some("FieldValueDuplicate") => FieldError::new(Fault::Duplicate, path, shown, ""),
            _ => FieldError::new(Fault::Invalid, path, shown, detail),
        }
    }

    fn shown(&self, place: &Place) -> String {
        if self.dialect.has(behavior::ERRORS_SHOW_TYPE) {
            quote(place.site.schema.kind())
        } else {
            go_syntax(place.value)
        }
    }

    fn refuse(&mut self, place: &Place, detail: &str) {
        let error = FieldError::new(Fault::Invalid, field(place.path), Some(self.shown(place)), detail);
        self.results.errors.push(error);
    }

    fn skip(&mut self, rule: &Rule, place: &Place, reason: &str) {
        // One phrase serves all the items of a list.
        let general: Vec<_> =
            place.path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect();
        let at = if place.path.is_empty() { "the root".into() } else { general.join("[]") };
        self.results.skip(rule.skipped(&format!("at {at}, as {reason}")));
    }
}

fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
    format!("{path}{dot}{name}")
}

fn field(path: &str) -> &str {
    if path.is_empty() { "<nil>" } else { path }
}
