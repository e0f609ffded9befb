//! Inert fields: the one source for the write pipeline, OpenAPI and the editor.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut, leading_member};
use kubecompat_meta::{FieldError, Gvk, Path, Segment};
use serde_json::{Value, json};

use crate::config::Config;
use crate::release::gated::{GateRule, Holder, Inert};

/// A rule whose gates are off, with its paths in one kind.
#[derive(Clone, Copy)]
pub struct InertField<'a> {
    pub rule: &'a GateRule,
    pub paths: &'a [String],
    /// Set if the rule holds for this value alone.
    pub only: Option<&'a Value>,
}

/// The fields that are inert whatever their value.
pub fn inert_fields<'a>(config: &'a Config, gvk: &Gvk) -> impl Iterator<Item = InertField<'a>> + use<'a> {
    inert_fields_and_values(config, gvk).filter(|field| field.only.is_none())
}

pub fn inert_fields_and_values<'a>(
    config: &'a Config,
    gvk: &Gvk,
) -> impl Iterator<Item = InertField<'a>> + use<'a> {
    let (kind, gated) = (gvk.title(), &config.release.gated);
    let rule_at = |index: usize| match index.checked_sub(gated.rules.len()) {
        None => gated.rules.get(index).map(|rule| (rule, None)),
        Some(index) => gated.value_rules.get(index).map(|of_value| (&of_value.rule, Some(&of_value.value))),
    };
    let by_kind = config.inert_rules.get_or_init(|| {
        let mut by_kind = BTreeMap::<String, Vec<usize>>::new();
        for (index, (rule, _)) in
            (0..).map_while(rule_at).enumerate().filter(|(_, (rule, _))| !is_active(config, rule))
        {
            rule.paths.keys().for_each(|kind| by_kind.entry(kind.clone()).or_default().push(index));
        }
        by_kind
    });
    by_kind.get(&kind).into_iter().flatten().filter_map(move |index| {
        let (rule, only) = rule_at(*index)?;
        Some(InertField { rule, paths: rule.paths.get(&kind)?, only })
    })
}

fn is_active(config: &Config, rule: &GateRule) -> bool {
    let is_on = |gate: &String| config.is_on(gate);
    rule.gates.iter().all(is_on) && (rule.any_of.is_empty() || rule.any_of.iter().any(is_on))
}

/// The paths of a kind where it is not known whether a gate applies.
pub fn unverified<'a>(config: &'a Config, gvk: &Gvk) -> &'a [String] {
    // The prober stops at a schema's own nesting, where `kinds::apiextensions` drops the gated keywords.
    let paths = config.release.gated.unverified.get(&gvk.title());
    paths.filter(|_| gvk.kind != "CustomResourceDefinition").map_or(&[], Vec::as_slice)
}

/// Those of them that a new object uses.
pub fn unverified_in<'a>(config: &'a Config, gvk: &Gvk, object: &Value) -> Vec<&'a String> {
    let is_used = |path: &&String| {
        !path.starts_with("status") && find(object, path, &|value| !value.lacks("")).is_some()
    };
    unverified(config, gvk).iter().filter(is_used).collect()
}

/// Whether an object has one of them at all. One that is empty in memory may be printed with members.
pub fn has_unverified(config: &Config, gvk: &Gvk, object: &Value) -> bool {
    let is_there = |path: &String| !path.starts_with("status") && find(object, path, &|_| true).is_some();
    unverified(config, gvk).iter().any(is_there)
}

/// The value of `x-kubecompat-inert`, without its paths.
pub fn mark(config: &Config, rule: &GateRule) -> Value {
    let gate = |name: &String| {
        let stage = config.gates.spec(name).map_or("PreAlpha".into(), |spec| format!("{:?}", spec.stage));
        let mut gate = json!({"name": name, "stage": stage, "enabled": config.is_on(name)});
        gate.set("onByDefaultFrom", config.gates.first_on(name));
        gate
    };
    let mut mark = json!({"gates": rule.gates.iter().chain(&rule.any_of).map(gate).collect::<Value>(), "outcome": rule.outcome.name()});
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
        self.first_use(object).is_some()
    }

    fn first_use(&self, object: &Value) -> Option<Path> {
        self.paths.iter().find_map(|path| find(object, path, &|value| !self.lets_through(value)))
    }

    fn lets_through(&self, value: &Value) -> bool {
        match &self.rule.outcome {
            _ if self.only.is_some_and(|only| only != value) => true,
            Inert::DroppedUnless(kept) => kept.contains(value),
            Inert::Rewritten(replacement) => value == replacement,
            Inert::Dropped | Inert::DroppedWithItem | Inert::Rejected(_) => false,
        }
    }

    /// The cause, if the rule refuses what it finds.
    pub fn refusal(&self, object: &Value) -> Option<FieldError> {
        let Inert::Rejected(cause) = &self.rule.outcome else { return None };
        Some(FieldError::from_message(&self.first_use(object)?.to_string(), cause))
    }

    pub fn apply(&self, object: &mut Value) {
        for path in self.paths {
            self.apply_at(object, path);
        }
    }

    fn apply_at(&self, value: &mut Value, path: &str) -> Fate {
        let (step, rest) = next_step(path);
        let is_item_kept =
            |item: &mut Value| !matches!(self.apply_at(item, rest), Fate::Goes | Fate::GoesWithItem);
        match (step, value) {
            ("", value) if self.lets_through(value) => {}
            ("", value) => match &self.rule.outcome {
                Inert::Rejected(_) => {}
                Inert::Rewritten(replacement) => *value = replacement.clone(),
                Inert::DroppedWithItem => return Fate::GoesWithItem,
                Inert::Dropped | Inert::DroppedUnless(_) => return Fate::Goes,
            },
            (EVERY, Value::Array(items)) => items.retain_mut(is_item_kept),
            (EVERY, Value::Object(entries)) => entries.retain(|_, entry| is_item_kept(entry)),
            (name, Value::Object(members)) => {
                match members.get_mut(name).map(|member| self.apply_at(member, rest)) {
                    None | Some(Fate::Stays) => {}
                    Some(Fate::GoesWithItem) => return Fate::GoesWithItem,
                    Some(Fate::Goes | Fate::Emptied) => {
                        members.remove(name);
                        match self.rule.holder {
                            Some(Holder::Dropped) if rest.is_empty() => return Fate::Goes,
                            Some(Holder::DroppedIfEmpty) if members.is_empty() => return Fate::Emptied,
                            _ => {}
                        }
                    }
                }
            }
            _ => {}
        }
        Fate::Stays
    }
}

/// What becomes of a value once a rule has run below it.
enum Fate {
    Stays,
    Goes,
    /// It goes unless it is a list item.
    Emptied,
    GoesWithItem,
}

const EVERY: &str = "[]";

fn next_step(path: &str) -> (&str, &str) {
    let end = if path.starts_with(EVERY) {
        EVERY.len()
    } else {
        path.bytes().position(|byte| byte == b'.' || byte == b'[').unwrap_or(path.len())
    };
    let (step, rest) = path.split_at(end);
    (step, without_dot(rest))
}

fn without_dot(rest: &str) -> &str {
    rest.strip_prefix('.').unwrap_or(rest)
}

/// The first place that a path matches whose value passes a test.
fn find(value: &Value, path: &str, test: &dyn Fn(&Value) -> bool) -> Option<Path> {
    if path.is_empty() {
        return test(value).then(Path::default);
    }
    let (segment, Path(mut below)) = match (path.strip_prefix(EVERY), value) {
        (Some(rest), Value::Array(items)) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some((Segment::Index(index), find(item, without_dot(rest), test)?)))?,
        (Some(rest), Value::Object(entries)) => entries.iter().find_map(|(key, entry)| {
            find(entry, without_dot(rest), test).map(|below| (Segment::Field(key.clone()), below))
        })?,
        _ => {
            let (member, rest) = leading_member(value.as_object()?, path, b'[')?;
            let below = find(member, without_dot(rest), test)?;
            (Segment::Field(next_step(path).0.into()), below)
        }
    };
    below.insert(0, segment);
    Some(Path(below))
}
