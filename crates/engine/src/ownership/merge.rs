//! Lays an applied object over the live one, and takes fields out of an object.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::Json;
use kubecompat_meta::Gather;
use serde_json::Value;

use super::fields::{Fields, field_step};
use super::layout::{Grain, Layout};
use crate::config::behavior;

pub fn merge(layout: Layout, live: &Value, wanted: &Value) -> Value {
    match layout.grain(if wanted.is_null() { live } else { wanted }) {
        Grain::Members if live.entries("").next().is_some() => {
            let mut merged = live.as_object().cloned().unwrap_or_default();
            for (name, member) in wanted.entries("") {
                merged.insert(
                    name.clone(),
                    merge(layout.of_member(name), live.get(name).unwrap_or(&Value::Null), member),
                );
            }
            merged.into()
        }
        Grain::Items if !live.items("").is_empty() => merge_items(layout, live, wanted),
        _ => wanted.clone(),
    }
}

/// The applied items come in their own order. Each of the others stays behind the live items that were before it.
fn merge_items(layout: Layout, live: &Value, wanted: &Value) -> Value {
    let (live, wanted) = (layout.steps(live), layout.steps(wanted));
    let mut counterparts = BTreeMap::new();
    for (step, item) in &live {
        // An applied item replaces all of those that share its keys.
        counterparts.entry(step).and_modify(|known| *known = &Value::Null).or_insert(*item);
    }
    let applied: BTreeSet<&String> = wanted.iter().map(|(step, _)| step).gather();
    let merged = |(step, item): &(String, &Value)| {
        merge(layout.item(), counterparts.get(step).unwrap_or(&&Value::Null), item)
    };
    // Each run ends with an item that is live too, apart from the last.
    let mut runs = wanted.split_inclusive(|(step, _)| counterparts.contains_key(step)).peekable();
    let mut items = Vec::new();
    for (step, item) in &live {
        if !applied.contains(step) {
            items.push((*item).clone());
        } else if let Some(run) = runs.next_if(|run| run.last().is_some_and(|(last, _)| last == step)) {
            items.extend(run.iter().map(merged));
        }
    }
    items.extend(runs.flatten().map(merged));
    items.into()
}

/// The lists and maps in a value that can only be replaced whole, each by its path below `place`.
pub fn atomic_parts(layout: Layout, value: &Value, place: &str) -> Vec<String> {
    match layout.grain(value) {
        Grain::Members => (value.entries(""))
            .flat_map(|(name, member)| {
                atomic_parts(layout.of_member(name), member, &format!("{place}.{name}"))
            })
            .collect(),
        Grain::Items => (value.items("").iter().enumerate())
            .flat_map(|(index, item)| atomic_parts(layout.item(), item, &format!("{place}[{index}]")))
            .collect(),
        Grain::Whole => Vec::from_iter((value.is_array() || value.is_object()).then(|| place.into())),
    }
}

pub fn without(layout: Layout, value: &Value, fields: &Fields) -> Value {
    let remainder = |inner: Layout, step: &str, part: &Value| match fields.below.get(step) {
        Some(own) => (!own.is_member).then(|| without(inner, part, own)),
        None => Some(part.clone()),
    };
    let rest: Value = match (layout.grain(value), value) {
        (Grain::Members, Value::Object(members)) => (members.iter())
            .filter_map(|(name, member)| {
                Some((name.as_str(), remainder(layout.of_member(name), &field_step(name), member)?))
            })
            .gather_object(),
        (Grain::Items, Value::Array(_)) => layout
            .steps(value)
            .into_iter()
            .filter_map(|(step, item)| remainder(layout.item(), &step, item))
            .collect(),
        _ => return value.clone(),
    };
    if rest.lacks("") && !layout.config.has(behavior::EMPTIED_MAPS_STAY) { Value::Null } else { rest }
}
