//! JSON merge patch (RFC 7386).

pub use json_patch::merge;
use kubecompat_meta::Gather;
use serde_json::Value;

/// The merge patch that turns `from` into `to`, or `None` if they are equal.
pub fn between(from: &Value, to: &Value) -> Option<Value> {
    if from == to {
        return None;
    }
    let (Value::Object(old), Value::Object(new)) = (from, to) else { return Some(to.clone()) };
    let removed = old.keys().filter(|name| !new.contains_key(*name)).map(|name| (name.clone(), Value::Null));
    let changed = new.iter().filter_map(|(name, value)| {
        Some((name.clone(), between(old.get(name).unwrap_or(&Value::Null), value)?))
    });
    Some(removed.chain(changed).gather_object())
}
