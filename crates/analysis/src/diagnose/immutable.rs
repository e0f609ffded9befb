//! What an update changed, where the server refuses it by quoting a whole struct or by naming none.

use kubecompat_document::{Json, diff};
use kubecompat_engine::server::trace::Stage;
use kubecompat_meta::{FieldError, Path};
use serde_json::Value;

use crate::run::submission::Exchange;

const MOST_NAMED: usize = 3;
const LONGEST_VALUE: usize = 40;

/// To follow the server's message. Empty unless it is about a change below `field`.
pub fn what_changed(exchange: &Exchange, cause: &FieldError, field: &Path) -> String {
    let is_about_change =
        ["immutable", "may not change", "updates to"].iter().any(|words| cause.detail.contains(words));
    let sent =
        exchange.log.steps.iter().rfind(|step| matches!(step.stage, Stage::Defaulted | Stage::Prepared));
    let Some((old, new)) = exchange.stored.as_ref().zip(sent.map(|step| &step.object)) else {
        return String::new();
    };
    if !is_about_change || old.at("apiVersion") != new.at("apiVersion") {
        return String::new();
    }
    let changes = diff::between(old, new);
    // Such a message lists the fields that may change.
    let is_allowed = |path: &Path| {
        let ends = path.fields().nth(field.0.len()).into_iter().chain(path.fields().next_back());
        ends.into_iter().any(|name| {
            [format!("'{name}'"), format!(".{name}`")].iter().any(|listed| cause.detail.contains(listed))
        })
    };
    let is_below =
        |path: &&Path| path.0.len() > field.0.len() && path.0.starts_with(&field.0) && !is_allowed(path);
    let paths: Vec<&Path> = changes.removed.union(&changes.added).filter(is_below).collect();
    let describe =
        |path: &&Path| format!("{path} from {} to {}", shown(path.value_in(old)), shown(path.value_in(new)));
    let named: Vec<String> = paths.iter().take(MOST_NAMED).map(describe).collect();
    match paths.len().saturating_sub(MOST_NAMED) {
        _ if named.is_empty() => String::new(),
        0 => format!(" (the update changes {})", named.join(", ")),
        more => format!(" (the update changes {}, and {more} more)", named.join(", ")),
    }
}

fn shown(value: Option<&Value>) -> String {
    let text = value.map_or("unset".into(), Value::to_string);
    if text.len() <= LONGEST_VALUE { text } else { text.chars().take(LONGEST_VALUE).chain(['…']).collect() }
}
