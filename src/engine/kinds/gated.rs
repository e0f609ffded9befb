//! Inert fields: the one source for the write pipeline, OpenAPI and the editor.

use serde_json::{Value, json};

use crate::engine::config::Config;
use crate::engine::document::{Json, JsonMut};
use crate::engine::meta::Gvk;
use crate::engine::release::gated::{GateRule, Inert};

/// A rule whose gates are not all on, with its paths in one kind.
#[derive(Clone, Copy)]
pub struct InertField<'a> {
    pub rule: &'a GateRule,
    pub paths: &'a [String],
}

pub fn inert_fields<'a>(config: &'a Config, gvk: &Gvk) -> impl Iterator<Item = InertField<'a>> + use<'a> {
    let kind = gvk.to_string();
    let of_kind = config
        .release
        .gated
        .rules
        .iter()
        .filter_map(move |rule| Some(InertField { rule, paths: rule.paths.get(&kind)? }));
    of_kind.filter(|field| !field.rule.gates.iter().all(|gate| config.is_on(gate)))
}

/// The paths of a kind where it is not known whether a gate applies.
pub fn unverified<'a>(config: &'a Config, gvk: &Gvk) -> &'a [String] {
    config.release.gated.unverified.get(&gvk.to_string()).map_or(&[], Vec::as_slice)
}

/// Those of them that a new object uses.
pub fn unverified_in<'a>(config: &'a Config, gvk: &Gvk, object: &Value) -> Vec<&'a String> {
    let is_used =
        |path: &&String| !path.starts_with("status") && any_at(object, path, &|value| !value.lacks(""));
    unverified(config, gvk).iter().filter(is_used).collect()
}

/// The value of `x-kubecompat-inert`, without its paths.
pub fn mark(config: &Config, rule: &GateRule) -> Value {
    let gate = |name: &String| {
        let stage = config.gates.spec(name).map_or("PreAlpha".into(), |spec| format!("{:?}", spec.stage));
        let mut gate = json!({"name": name, "stage": stage, "enabled": config.is_on(name)});
        gate.set("onByDefaultFrom", config.gates.first_on(name));
        gate
    };
    let mut mark =
        json!({"gates": rule.gates.iter().map(gate).collect::<Value>(), "outcome": rule.outcome.name()});
    match &rule.outcome {
        Inert::DroppedUnless(values) => mark.set("keptValues", values.clone()),
        Inert::Rewritten(value) => mark.set("rewrittenTo", value.clone()),
        Inert::Dropped | Inert::DroppedWithItem | Inert::Rejected(_) => {}
    }
    mark
}

impl Inert {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Dropped | Self::DroppedWithItem => "dropped",
            Self::DroppedUnless(_) => "dropped for some values",
            Self::Rewritten(_) => "rewritten",
            Self::Rejected(_) => "rejected",
        }
    }
}

impl InertField<'_> {
    /// A write to an object leaves its status alone, and a write to its status the rest.
    pub fn is_written_by(&self, status_update: bool) -> bool {
        self.paths.iter().any(|path| path.starts_with("status.") == status_update)
    }

    /// Whether an object has the field with a value that the rule would not let through.
    pub fn is_used_in(&self, object: &Value) -> bool {
        self.paths.iter().any(|path| any_at(object, path, &|value| !self.lets_through(value)))
    }

    fn lets_through(&self, value: &Value) -> bool {
        match &self.rule.outcome {
            Inert::DroppedUnless(kept) => kept.contains(value),
            Inert::Rewritten(replacement) => value == replacement,
            Inert::Dropped | Inert::DroppedWithItem | Inert::Rejected(_) => false,
        }
    }

    pub fn apply(&self, object: &mut Value) {
        for path in self.paths {
            self.apply_at(object, path);
        }
    }

    /// Returns whether the list item around `value` stays.
    fn apply_at(&self, value: &mut Value, path: &str) -> bool {
        let (step, rest) = next_step(path);
        match (step, value) {
            (EVERY, Value::Array(items)) => items.retain_mut(|item| self.apply_at(item, rest)),
            (EVERY, Value::Object(entries)) => entries.retain(|_, entry| self.apply_at(entry, rest)),
            (name, Value::Object(members)) => match (members.get_mut(name), &self.rule.outcome) {
                (Some(member), _) if !rest.is_empty() => return self.apply_at(member, rest),
                (Some(member), _) if self.lets_through(member) => {}
                (None, _) | (_, Inert::Rejected(_)) => {}
                (Some(member), Inert::Rewritten(replacement)) => *member = replacement.clone(),
                (Some(_), Inert::DroppedWithItem) => return false,
                (Some(_), Inert::Dropped | Inert::DroppedUnless(_)) => drop(members.remove(name)),
            },
            _ => {}
        }
        true
    }
}

const EVERY: &str = "[]";

fn next_step(path: &str) -> (&str, &str) {
    let end = if path.starts_with(EVERY) { EVERY.len() } else { path.find(['.', '[']).unwrap_or(path.len()) };
    let (step, rest) = path.split_at(end);
    (step, rest.trim_start_matches('.'))
}

fn any_at(value: &Value, path: &str, test: &dyn Fn(&Value) -> bool) -> bool {
    match (next_step(path), value) {
        (("", _), _) => test(value),
        ((EVERY, rest), Value::Array(items)) => items.iter().any(|item| any_at(item, rest, test)),
        ((EVERY, rest), Value::Object(entries)) => entries.values().any(|entry| any_at(entry, rest, test)),
        ((name, rest), _) => value.get(name).is_some_and(|member| any_at(member, rest, test)),
    }
}
