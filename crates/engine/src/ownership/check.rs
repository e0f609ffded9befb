//! Whether an object fits its layout. The server tracks nothing of one that does not.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Path;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::fields::print_step;
use super::layout::{Expected, Grain, Layout};

/// The server names all of them. Here the rest would only cost time.
const MOST_FLAWS: usize = 100;

pub struct Flaw {
    /// The way to it, as the server prints it.
    place: String,
    pub path: Path,
    reason: String,
}

impl Flaw {
    pub fn message(&self) -> String {
        if self.place.is_empty() { self.reason.clone() } else { format!("{}: {}", self.place, self.reason) }
    }

    pub fn is_unknown_field(&self) -> bool {
        self.reason == UNDECLARED
    }
}

const UNDECLARED: &str = "field not declared in schema";

pub fn describe(flaws: &[Flaw]) -> String {
    match flaws {
        [only] => only.message(),
        _ => flaws.iter().fold("errors:".into(), |all, flaw| format!("{all}\n  {}", flaw.message())),
    }
}

fn here(reason: String) -> Flaw {
    Flaw { place: String::new(), path: Path::default(), reason }
}

fn within(inner: Vec<Flaw>, place: impl Fn() -> (String, Path)) -> impl Iterator<Item = Flaw> {
    inner.into_iter().map(move |flaw| {
        let (place, path) = place();
        Flaw { place: place + &flaw.place, path: Path([path.0, flaw.path.0].concat()), ..flaw }
    })
}

pub fn flaws(layout: Layout, value: &Value, allows_duplicates: bool) -> Vec<Flaw> {
    let mut found: Vec<Flaw> = wrong_type(layout.expected(), value).map(here).into_iter().collect();
    if !found.is_empty() {
        return found;
    }
    for (name, member) in value.entries("") {
        let place = || (format!(".{name}"), Path::default().field(name));
        let Some((inner, _)) = layout.member(name) else {
            found.extend(within(vec![here(UNDECLARED.into())], place));
            break;
        };
        found.extend(within(flaws(inner, member, allows_duplicates), place));
    }
    let (mut seen, has_identities) =
        (BTreeSet::new(), value.is_array() && layout.grain(value) == Grain::Items);
    for (index, item) in value.items("").iter().enumerate() {
        let step = match has_identities.then(|| layout.step_to(item)).transpose() {
            Ok(step) => step,
            Err(why) => {
                found.push(Flaw {
                    path: Path::default().index(index),
                    ..here(format!("element {index}: {why}"))
                });
                break;
            }
        };
        let printed = || step.as_deref().map_or_else(|| format!("[{index}]"), print_step);
        if !allows_duplicates && step.as_ref().is_some_and(|step| !seen.insert(step.clone())) {
            found.push(Flaw {
                path: Path::default().index(index),
                ..here(format!("duplicate entries for key {}", printed()))
            });
        }
        found.extend(within(flaws(layout.item(), item, allows_duplicates), || {
            (printed(), Path::default().index(index))
        }));
    }
    found.truncate(MOST_FLAWS);
    found
}

fn wrong_type(expected: Expected, value: &Value) -> Option<String> {
    let noun = match (expected, value) {
        (Expected::Anything, _)
        | (_, Value::Null)
        | (Expected::Number | Expected::AnyScalar, Value::Number(_))
        | (Expected::Text | Expected::AnyScalar, Value::String(_))
        | (Expected::Bool | Expected::AnyScalar, Value::Bool(_))
        | (Expected::List, Value::Array(_))
        | (Expected::Map, Value::Object(_)) => return None,
        (Expected::Number, _) => {
            return Some(format!("expected numeric (int or float), got {}", go_type(value)));
        }
        (Expected::Text, _) => {
            return Some(format!(
                "expected string, got &value.valueUnstructured{{Value:{}}}",
                go_syntax(value)
            ));
        }
        (Expected::Bool, _) => "boolean",
        (Expected::AnyScalar, _) => "any scalar",
        (Expected::List, _) => "list",
        (Expected::Map, _) => "map",
    };
    Some(format!("expected {noun}, got &{{{}}}", go_plain(value)))
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "bool",
        Value::Array(_) => "[]interface {}",
        Value::Object(_) => "map[string]interface {}",
        _ => "string",
    }
}

/// As Go's `%#v`.
fn go_syntax(value: &Value) -> String {
    let parts: Vec<String> = match value {
        Value::Array(items) => items.iter().map(go_syntax).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, own)| format!("{}:{}", quote(key), go_syntax(own))).collect()
        }
        Value::Null => return "interface {}(nil)".into(),
        scalar => return scalar.to_string(),
    };
    format!("{}{{{}}}", go_type(value), parts.join(", "))
}

/// As Go's `%v`.
fn go_plain(value: &Value) -> String {
    let (opening, parts): (_, Vec<String>) = match value {
        Value::Array(items) => ("[", items.iter().map(go_plain).collect()),
        Value::Object(members) => {
            ("map[", members.iter().map(|(key, own)| format!("{key}:{}", go_plain(own))).collect())
        }
        Value::String(text) => return text.clone(),
        Value::Null => return "<nil>".into(),
        scalar => return scalar.to_string(),
    };
    format!("{opening}{}]", parts.join(" "))
}
