//! Reading and editing an object by dotted path, where an absent field reads as Go's zero value.

use serde_json::{Map, Value};

static NULL: Value = Value::Null;

/// Paths are a few bytes long, where a plain loop beats the standard library's search.
fn steps(mut path: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = path.bytes().position(|byte| byte == b'.').unwrap_or(path.len());
        let step = path.get(..end).filter(|_| !path.is_empty())?;
        path = path.get(end + 1..).unwrap_or_default();
        Some(step)
    })
}

fn split_last(path: &str) -> (&str, &str) {
    let dot = path.bytes().rposition(|byte| byte == b'.');
    dot.and_then(|dot| path.get(..dot).zip(path.get(dot + 1..))).unwrap_or(("", path))
}

/// The member that a path's first step names, and the path after that step, which ends at a dot or at `also_ends`.
#[inline]
pub fn leading_member<'a, 'p>(
    members: &'a Map<String, Value>,
    path: &'p str,
    also_ends: u8,
) -> Option<(&'a Value, &'p str)> {
    // Most fields that rules ask for are absent, which the keys' first bytes tell sooner than a search does.
    const FEW: usize = 24;
    let ends_step = |byte: u8| byte == b'.' || byte == also_ends;
    let initial = path.bytes().next().filter(|byte| !ends_step(*byte));
    let (Some(initial), true) = (initial, members.len() <= FEW) else {
        let (step, rest) = path.split_at_checked(path.bytes().position(ends_step).unwrap_or(path.len()))?;
        return Some((members.get(step)?, rest));
    };
    for (key, member) in members {
        let own_initial = key.bytes().next().unwrap_or_default();
        if own_initial > initial {
            break;
        } else if own_initial == initial
            && let Some((step, rest)) = path.split_at_checked(key.len())
            && rest.bytes().next().is_none_or(ends_step)
            && key.bytes().zip(step.bytes()).all(|(own, wanted)| own == wanted && !ends_step(own))
        {
            return Some((member, rest));
        }
    }
    None
}

fn find<'a>(mut value: &'a Value, mut path: &str) -> Option<&'a Value> {
    while !path.is_empty() {
        let (member, rest) = leading_member(value.as_object()?, path, b'.')?;
        (value, path) = (member, rest.get(1..).unwrap_or_default());
    }
    Some(value)
}

pub trait Json {
    /// Null if absent. The empty path is the value itself.
    fn at(&self, path: &str) -> &Value;
    /// The entry of a map, whose key may hold dots.
    fn entry_of(&self, path: &str, key: &str) -> Option<&str> {
        self.at(path).get(key).and_then(Value::as_str)
    }
    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }
    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }
    fn int(&self, path: &str) -> i64 {
        self.at(path).as_i64().unwrap_or_default()
    }
    fn is_true(&self, path: &str) -> bool {
        self.at(path).as_bool().unwrap_or_default()
    }
    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }
    fn texts(&self, path: &str) -> impl Iterator<Item = &str> {
        self.items(path).iter().filter_map(Value::as_str)
    }
    fn entries(&self, path: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.at(path).as_object().into_iter().flatten()
    }
    /// Absent, or a string, list or map with nothing in it.
    fn lacks(&self, path: &str) -> bool {
        match self.at(path) {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            Value::Bool(_) | Value::Number(_) => false,
        }
    }
}

impl Json for Value {
    #[inline]
    fn at(&self, path: &str) -> &Value {
        match self {
            _ if path.is_empty() => self,
            Value::Object(_) => find(self, path).unwrap_or(&NULL),
            _ => &NULL,
        }
    }
}

pub trait JsonMut {
    fn at_mut(&mut self, path: &str) -> Option<&mut Value>;
    /// Creates the objects on the way. Null removes the field instead.
    fn set(&mut self, path: &str, value: impl Into<Value>);
    fn set_entry(&mut self, path: &str, key: &str, value: impl Into<Value>);
    /// Removes the field, and returns it or null.
    fn remove(&mut self, path: &str) -> Value;
    /// The map goes with its last entry.
    fn remove_entry(&mut self, path: &str, key: &str) -> Option<String>;
    fn set_default(&mut self, path: &str, value: impl Into<Value>);
    fn rename(&mut self, from: &str, to: &str) {
        let value = self.remove(from);
        self.set(to, value);
    }
    fn items_mut(&mut self, path: &str) -> &mut [Value] {
        self.at_mut(path).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }
}

impl JsonMut for Value {
    fn at_mut(&mut self, path: &str) -> Option<&mut Value> {
        steps(path).try_fold(self, |value, name| value.get_mut(name))
    }

    fn set(&mut self, path: &str, value: impl Into<Value>) {
        let (parent, name) = split_last(path);
        insert(self, parent, name, value.into());
    }

    fn set_entry(&mut self, path: &str, key: &str, value: impl Into<Value>) {
        insert(self, path, key, value.into());
    }

    fn remove(&mut self, path: &str) -> Value {
        if find(self, path).is_none() {
            return Value::Null;
        }
        let (parent, name) = split_last(path);
        take(self, parent, name).unwrap_or_default()
    }

    fn remove_entry(&mut self, path: &str, key: &str) -> Option<String> {
        let entry = take(self, path, key)?;
        if self.lacks(path) {
            self.remove(path);
        }
        entry.as_str().map(Into::into)
    }

    fn set_default(&mut self, path: &str, value: impl Into<Value>) {
        if !self.has(path) {
            self.set(path, value);
        }
    }
}

fn take(root: &mut Value, parent: &str, name: &str) -> Option<Value> {
    root.at_mut(parent)?.as_object_mut()?.remove(name)
}

fn insert(root: &mut Value, parent: &str, name: &str, value: Value) {
    if value.is_null() {
        take(root, parent, name);
        return;
    }
    // Only a step that is missing needs a copy of its name.
    let holder = match find(root, parent) {
        Some(_) => root.at_mut(parent),
        None => steps(parent)
            .try_fold(root, |holder, step| Some(members(holder)?.entry(step).or_insert(Value::Null))),
    };
    if let Some(members) = holder.and_then(members) {
        members.insert(name.into(), value);
    }
}

fn members(value: &mut Value) -> Option<&mut Map<String, Value>> {
    if value.is_null() {
        *value = Value::Object(Map::new());
    }
    value.as_object_mut()
}
