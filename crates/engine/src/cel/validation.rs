//! Runs the rules over an object, pairing each value with the one that it replaces.

use std::collections::BTreeMap;

use kubecompat_meta::text::{go_syntax, quote};
use kubecompat_meta::{Fault, FieldError};
use serde_json::Value;

use super::Outcome;
use super::behavior::{self, Dialect};
use super::language::{Compiled, Failure, Session, Subject, Wanted};
use super::schema::{ListKind, Node, Rule, Schema, Shape};

const MAX_MESSAGE_BYTES: usize = 5 << 10;

pub fn validate(schema: &Schema, dialect: Dialect, object: &Value, old: Option<&Value>) -> Outcome {
    let mut outcome = Outcome::default();
    let place = Place { node: &schema.root, path: "", value: object, old, parent: None };
    Walk::new(schema, dialect, &mut outcome, dialect.ratchets).visit(&place);
    outcome
}

/// A default must pass as an unchanged value, and as a new one.
pub fn validate_default(
    schema: &Schema,
    dialect: Dialect,
    node: &Node,
    path: &str,
    value: &Value,
    outcome: &mut Outcome,
) {
    let (path, before) = (&format!("{path}.default"), outcome.errors.len());
    let mut walk = Walk::new(schema, dialect, outcome, false);
    walk.visit(&Place { node, path, value, old: Some(value), parent: None });
    if dialect.ratchets && walk.outcome.errors.len() == before {
        walk.visit(&Place { node, path, value, old: None, parent: None });
    }
}

struct Place<'a> {
    node: &'a Node,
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
        lineage.find_map(|place| Some(is_same(Some(place.node), place.value, place.old?))).unwrap_or(false)
    }
}

fn item_key(keys: &[String], item: &Value) -> Option<String> {
    keys.iter().map(|key| Some(format!("{},", item.get(key)?))).collect()
}

/// Finds an item's counterpart in the old list, which only a list of the type map has.
fn counterparts<'a>(kind: &'a ListKind, old: Option<&'a Value>) -> impl Fn(&Value) -> Option<&'a Value> {
    let keys = if let ListKind::Map(keys) = kind { keys.as_slice() } else { &[] };
    let items = old.and_then(Value::as_array).filter(|_| !keys.is_empty()).into_iter().flatten();
    let by_key: BTreeMap<_, _> = items.rev().filter_map(|item| Some((item_key(keys, item)?, item))).collect();
    move |item| by_key.get(&item_key(keys, item)?).copied()
}

/// A field that the schema does not describe counts as changed, as on the server.
fn is_same(node: Option<&Node>, new: &Value, old: &Value) -> bool {
    let Some(node) = node.filter(|node| !node.is_implied) else { return false };
    match (&node.shape, new, old) {
        (Shape::List(item, kind @ ListKind::Map(_)), Value::Array(items), Value::Array(olds)) => {
            let counterpart = counterparts(kind, Some(old));
            items.len() == olds.len()
                && items.iter().all(|new| counterpart(new).is_some_and(|old| is_same(Some(item), new, old)))
        }
        (_, Value::Object(members), Value::Object(olds)) => {
            let kept = |(name, new): (&String, _)| {
                olds.get(name).is_some_and(|old| is_same(node.member(name), new, old))
            };
            members.len() == olds.len() && members.iter().all(kept)
        }
        _ => new == old,
    }
}

struct Walk<'a> {
    schema: &'a Schema,
    dialect: Dialect,
    session: Session,
    outcome: &'a mut Outcome,
    forgives: bool,
}

impl<'a> Walk<'a> {
    fn new(schema: &'a Schema, dialect: Dialect, outcome: &'a mut Outcome, forgives: bool) -> Self {
        let dialect = dialect.for_stored_rules();
        Self { schema, dialect, session: schema.library.session(dialect), outcome, forgives }
    }

    fn visit(&mut self, place: &Place) {
        let &Place { node, path, value, old, .. } = place;
        if value.is_null() || !node.has_rules {
            return;
        }
        let subject = Subject::new(node, value, old.filter(|old| !old.is_null()), self.dialect);
        let mut piled_up = None;
        for rule in &node.rules {
            let place = Place { path: piled_up.as_deref().unwrap_or(path), ..*place };
            let failed_at = self.apply(rule, &place, &subject);
            piled_up = failed_at.filter(|_| self.dialect.has(behavior::FIELD_PATHS_PILE_UP)).or(piled_up);
        }
        let parent = Some(place);
        match (&node.shape, value) {
            (Shape::TooDeep, _) => {
                self.outcome.skip(format!("CEL rules more than {} levels down", super::MAX_DEPTH))
            }
            (Shape::List(node, kind), Value::Array(items)) if node.has_rules => {
                let counterpart = counterparts(kind, old);
                for (index, value) in items.iter().enumerate() {
                    self.visit(&Place {
                        node,
                        path: &format!("{path}[{index}]"),
                        value,
                        old: counterpart(value),
                        parent,
                    });
                }
            }
            (shape, Value::Object(members)) => {
                for (name, value) in members {
                    let Some(node) = node.member(name).filter(|member| member.has_rules) else { continue };
                    let path =
                        &if let Shape::Map(_) = shape { format!("{path}[{name}]") } else { join(path, name) };
                    self.visit(&Place { node, path, value, old: old.and_then(|old| old.get(name)), parent });
                }
            }
            _ => {}
        }
    }

    fn compile(&mut self, rule: &Rule, place: &Place) -> Option<Compiled> {
        let library = &self.schema.library;
        match library.compile(&rule.test, place.node, rule.takes_optional(), Wanted::Verdict, self.dialect) {
            Ok(compiled) => return Some(compiled),
            Err(Failure::Error(error)) => self.refuse(place, &format!("rule compile error: {error}")),
            Err(Failure::Unsupported(reason)) => self.skip(rule, place, &reason),
        }
        None
    }

    /// Returns the path of the error, if the rule is false.
    fn apply(&mut self, rule: &Rule, place: &Place, subject: &Subject) -> Option<String> {
        let (compiled, is_optional) = (self.compile(rule, place)?, rule.takes_optional());
        if compiled.uses_old && !subject.has_old() && !(is_optional && self.dialect.ratchets) {
            return None;
        }
        let name = if rule.message.is_empty() { rule.test.source.trim() } else { rule.message.trim() };
        match self.session.verdict(&compiled, subject, is_optional) {
            Ok(true) => {}
            Ok(false) => {
                let stated =
                    if rule.message.is_empty() { format!("failed rule: {name}") } else { name.into() };
                let detail = self.computed_message(rule, place, subject).unwrap_or(stated);
                let path = join(place.path, &place.node.field_path(&rule.field_path).unwrap_or_default());
                let error = self.failure(rule, place, field(&path), &detail);
                if self.forgives && !compiled.uses_old && place.is_unchanged() {
                    self.outcome.warnings.push(error.to_string());
                } else {
                    self.outcome.errors.push(error);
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

    fn computed_message(&mut self, rule: &Rule, place: &Place, subject: &Subject) -> Option<String> {
        let expression = Some(&rule.message_expression).filter(|expression| !expression.source.is_empty())?;
        let library = &self.schema.library;
        let compiled =
            library.compile(expression, place.node, rule.takes_optional(), Wanted::Message, self.dialect);
        match compiled.and_then(|compiled| self.session.message(&compiled, subject)) {
            Ok(message) => Some(message.trim().to_owned()).filter(|message| {
                (1..=MAX_MESSAGE_BYTES).contains(&message.len()) && !message.contains('\n')
            }),
            Err(Failure::Error(_)) => None,
            Err(Failure::Unsupported(reason)) => {
                self.outcome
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
            quote(&place.node.type_name)
        } else {
            go_syntax(place.value)
        }
    }

    fn refuse(&mut self, place: &Place, detail: &str) {
        let error = FieldError::new(Fault::Invalid, field(place.path), Some(self.shown(place)), detail);
        self.outcome.errors.push(error);
    }

    fn skip(&mut self, rule: &Rule, place: &Place, reason: &str) {
        // One phrase serves all the items of a list.
        let general: Vec<_> =
            place.path.split('[').map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)).collect();
        let at = if place.path.is_empty() { "the root".into() } else { general.join("[]") };
        self.outcome.skip(rule.skipped(&format!("at {at}, as {reason}")));
    }
}

fn join(path: &str, name: &str) -> String {
    let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
    format!("{path}{dot}{name}")
}

fn field(path: &str) -> &str {
    if path.is_empty() { "<nil>" } else { path }
}
