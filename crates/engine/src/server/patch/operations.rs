//! JSON patch as the server applies it, which is more lenient than RFC 6902.
//!
//! A key that is missing reads as null, so it can be replaced, copied and tested. An index may count from the end.

use kubecompat_document::{Content, MAX_DEPTH, Node};
use kubecompat_meta::Status;
use serde_json::Value;

const MOST_OPERATIONS: usize = 10_000;
const MOST_COPIED_BYTES: usize = 3 << 20;

pub fn apply(object: &mut Value, patch: &Node) -> Result<(), Status> {
    let unreadable = |node: &Node, wanted: &str| {
        let found = node.json_type();
        Status::bad_request(format!(
            "error decoding patch: json: cannot unmarshal {found} into Go value of type {wanted}"
        ))
    };
    if !matches!(patch.content, Content::List(_) | Content::Null) {
        return Err(unreadable(patch, "[]handlers.jsonPatchOp"));
    }
    let operations = patch.items();
    if let Some(odd) = operations.iter().find(|item| !matches!(item.content, Content::Map(_) | Content::Null))
    {
        return Err(unreadable(odd, "handlers.jsonPatchOp"));
    }
    if operations.len() > MOST_OPERATIONS {
        let limit = format!(
            "The allowed maximum operations in a JSON patch is {MOST_OPERATIONS}, got {}",
            operations.len()
        );
        return Err(Status::new(413, "RequestEntityTooLarge", format!("Request entity too large: {limit}")));
    }
    let mut copied = 0;
    for operation in operations {
        let rejected =
            || Status::new(422, "Invalid", "the server rejected our request due to an error in our request");
        let depth = run(object, &operation.to_value(), &mut copied).ok_or_else(rejected)?;
        if depth > MAX_DEPTH {
            return Err(Status::not_modelled(&format!("nesting deeper than {MAX_DEPTH} levels")));
        }
    }
    Ok(())
}

/// Gives the depth that the new value reaches.
pub fn run(object: &mut Value, operation: &Value, copied: &mut usize) -> Option<usize> {
    let text = |key: &str| operation.get(key)?.as_str();
    let (name, path, given) = (text("op")?, text("path")?, operation.get("value"));
    let value = match name {
        "test" => {
            let found = if path.is_empty() { &*object } else { member(object, path)? };
            return (found == given.unwrap_or(&Value::Null)).then_some(0);
        }
        "remove" => return remove(object, path).map(|_| 0),
        "move" => remove(object, text("from")?)?,
        "copy" => {
            let source = member(object, text("from")?)?;
            *copied += source.to_string().len();
            (*copied <= MOST_COPIED_BYTES).then(|| source.clone())?
        }
        "add" | "replace" => given.cloned().unwrap_or_default(),
        _ => return None,
    };
    let depth = path.matches('/').count() + height(&value);
    if name == "replace" && path.is_empty() {
        *object = Some(value).filter(Value::is_object)?;
        return Some(depth);
    }
    match holder(object, path)? {
        (Value::Object(members), key) => _ = members.insert(key, value),
        (Value::Array(items), key) if name == "replace" => {
            let index = position(&key, items.len())?;
            *items.get_mut(index)? = value;
        }
        (Value::Array(items), key) => {
            let index = if key == "-" { items.len() } else { position(&key, items.len() + 1)? };
            items.insert(index, value);
        }
        _ => return None,
    }
    Some(depth)
}

fn height(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(height).max().map_or(0, |inner| inner + 1),
        Value::Object(members) => members.values().map(height).max().map_or(0, |inner| inner + 1),
        _ => 0,
    }
}

fn position(key: &str, length: usize) -> Option<usize> {
    let index: isize = key.parse().ok()?;
    let position = if index < 0 { length.checked_add_signed(index)? } else { index.unsigned_abs() };
    (position < length).then_some(position)
}

/// What holds the place that a path names, and its key there. Whatever comes before the first slash is passed over.
fn holder<'a>(mut value: &'a mut Value, path: &str) -> Option<(&'a mut Value, String)> {
    let mut keys = path.split_once('/')?.1.split('/').map(|key| key.replace("~1", "/").replace("~0", "~"));
    let last = keys.next_back()?;
    for key in keys {
        value = match value {
            Value::Array(items) => position(&key, items.len()).and_then(|index| items.get_mut(index))?,
            other => other.get_mut(&key)?,
        };
    }
    Some((value, last))
}

fn member<'a>(object: &'a mut Value, path: &str) -> Option<&'a Value> {
    match holder(object, path)? {
        (Value::Object(members), key) => Some(members.get(&key).unwrap_or(&Value::Null)),
        (Value::Array(items), key) => items.get(position(&key, items.len())?),
        _ => None,
    }
}

fn remove(object: &mut Value, path: &str) -> Option<Value> {
    match holder(object, path)? {
        (Value::Object(members), key) => members.remove(&key),
        (Value::Array(items), key) => position(&key, items.len()).map(|index| items.remove(index)),
        _ => None,
    }
}
