//! Conversion by a lifecycle's moves.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_meta::{Path, Segment};
use kubecompat_structural::Schema;
use serde_json::{Map, Value};

use super::{Lifecycle, Move};
use crate::custom::CrdVersion;

/// Stands for every item of a list or entry of a map.
fn is_wildcard(segment: &Segment) -> bool {
    matches!(segment, Segment::Field(name) if name.is_empty())
}

pub fn wildcards(path: &str) -> usize {
    Path::parse(path).0.iter().filter(|segment| is_wildcard(segment)).count()
}

pub fn is_annotation(path: &str) -> bool {
    path.starts_with("metadata.annotations[")
}

/// What is left of a path below another, if it lies there.
pub fn within<'a>(path: &'a str, ancestor: &str) -> Option<&'a str> {
    path.strip_prefix(ancestor).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Each source with its target, the outer sources first.
pub fn between<'a>(
    moves: &'a [Move],
    from: &str,
    to: &str,
) -> impl DoubleEndedIterator<Item = (&'a str, &'a str)> + use<'a> {
    let place = |places: &'a Move, version| {
        places.iter().find(|(name, _)| name == version).map(|(_, path)| path.as_str())
    };
    let pairs = moves.iter().filter_map(|places| place(places, from).zip(place(places, to)));
    pairs.filter(|(source, target)| source != target).collect::<BTreeMap<_, _>>().into_iter()
}

/// An annotation holds a string as it is, and any other value as JSON.
pub fn from_annotation(text: &str, schema: Schema) -> Option<Value> {
    if schema.kind() == "string" { Some(text.into()) } else { serde_json::from_str(text).ok() }
}

impl Lifecycle {
    /// Takes all before placing any, since one's source may be another's target.
    pub(in crate::custom) fn move_fields(&self, object: &mut Value, from: &CrdVersion, to: &CrdVersion) {
        let mut taken = Vec::new();
        // What lies within another move is taken before it, and placed after it.
        for (source, target) in between(self.moves.as_deref().unwrap_or_default(), &from.name, &to.name).rev()
        {
            let (mut found, target_path) = (Vec::new(), Path::parse(target));
            take(object, &Path::parse(source).0, Some(to.schema()), &mut Vec::new(), &mut found);
            for (keys, value) in found {
                let schema = to.schema().at_path(&target_path.0).unwrap_or(Schema::NONE);
                let value = match value {
                    Value::String(_) if is_annotation(target) => value,
                    _ if is_annotation(target) => value.to_string().into(),
                    Value::String(text) if is_annotation(source) => {
                        from_annotation(&text, schema).unwrap_or(text.into())
                    }
                    _ => value,
                };
                let mut keys = keys.into_iter();
                let exact = target_path
                    .0
                    .iter()
                    .map(|step| is_wildcard(step).then(|| keys.next()).flatten().unwrap_or(step.clone()));
                taken.push((exact.collect::<Vec<_>>(), value));
            }
        }
        for (path, value) in taken.into_iter().rev() {
            put(object, &path, value);
        }
    }
}

/// Collects each value with the keys that the wildcards stood for. A map that is left empty goes too,
/// unless the target's schema has it.
fn take(
    value: &mut Value,
    path: &[Segment],
    target: Option<Schema>,
    keys: &mut Vec<Segment>,
    found: &mut Vec<(Vec<Segment>, Value)>,
) {
    let Some((step, rest)) = path.split_first() else { return };
    let target = target.and_then(|schema| schema.at_path(std::slice::from_ref(step)));
    let mut within = |key: Segment, inner: &mut Value| {
        keys.push(key);
        take(inner, rest, target, keys, found);
        keys.pop();
    };
    match (step, value) {
        (_, Value::Array(items)) => {
            items.iter_mut().enumerate().for_each(|(index, item)| within(Segment::Index(index), item))
        }
        (_, Value::Object(entries)) if is_wildcard(step) => {
            entries.iter_mut().for_each(|(key, entry)| within(Segment::Field(key.clone()), entry))
        }
        (Segment::Field(name), Value::Object(members)) if rest.is_empty() => {
            found.extend(members.remove(name).map(|value| (keys.clone(), value)))
        }
        (Segment::Field(name), Value::Object(members)) => {
            let (earlier, Some(member)) = (found.len(), members.get_mut(name)) else { return };
            take(member, rest, target, keys, found);
            if found.len() > earlier && target.is_none() && member.lacks("") {
                members.remove(name);
            }
        }
        _ => {}
    }
}

/// Creates the maps and list items on the way.
pub fn put(object: &mut Value, path: &[Segment], value: Value) {
    let slot = path.iter().try_fold(object, |holder, step| match step {
        Segment::Field(name) => {
            if holder.is_null() {
                *holder = Map::new().into();
            }
            Some(holder.as_object_mut()?.entry(name).or_insert(Value::Null))
        }
        Segment::Index(index) => {
            if holder.is_null() {
                *holder = Value::Array(Vec::new());
            }
            let items = holder.as_array_mut()?;
            items.resize(items.len().max(index + 1), Map::new().into());
            items.get_mut(*index)
        }
    });
    if let Some(slot) = slot {
        *slot = value;
    }
}
