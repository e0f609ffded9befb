//! Makes a case as small as it can be while it still shows something.

use anyhow::Result;
use kubecompat_document::Json;
use serde_json::Value;

use super::generate::Case;

pub fn shrink(mut case: Case, mut still_shows: impl FnMut(&Case) -> Result<bool>) -> Result<Case> {
    let mut skipped = 0;
    while let Some(object) = without_part(&case.object, &mut skipped.clone()) {
        let candidate = Case { object, ..case.clone() };
        if candidate.object.has("kind") && candidate.object.has("apiVersion") && still_shows(&candidate)? {
            case = candidate;
        } else {
            skipped += 1;
        }
    }
    Ok(case)
}

/// The value without its `position`th member or item, counted depth first.
fn without_part(value: &Value, position: &mut usize) -> Option<Value> {
    let parts: Vec<&Value> = value.entries("").map(|(_, member)| member).chain(value.items("")).collect();
    for (index, part) in parts.into_iter().enumerate() {
        let replacement = match position.checked_sub(1) {
            None => None,
            Some(remaining) => {
                *position = remaining;
                let Some(smaller) = without_part(part, position) else { continue };
                Some(smaller)
            }
        };
        let pick = |at: usize, own: &Value| if at == index { replacement.clone() } else { Some(own.clone()) };
        return Some(match value {
            Value::Object(members) => members
                .iter()
                .enumerate()
                .filter_map(|(at, (key, own))| Some((key.clone(), pick(at, own)?)))
                .collect(),
            _ => value.items("").iter().enumerate().filter_map(|(at, own)| pick(at, own)).collect(),
        });
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_part_is_tried_once() {
        let value = json!({"a": [1, 2], "b": 3});
        let smaller: Vec<Value> =
            (0..).map_while(|mut position| without_part(&value, &mut position)).collect();
        assert_eq!(
            smaller,
            [json!({"b": 3}), json!({"a": [2], "b": 3}), json!({"a": [1], "b": 3}), json!({"a": [1, 2]})]
        );
    }
}
