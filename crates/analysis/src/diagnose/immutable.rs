//! What an update changed, where the server refuses it by quoting a whole struct or by naming none.

use kubecompat_document::{Json, diff};
use kubecompat_engine::server::trace::Stage;
use kubecompat_meta::{FieldError, Path};
use serde_json::Value;

use crate::run::submission::Exchange;

const MOST_NAMED: usize = 3;
const LONGEST_VALUE: usize = 100;

/// A field that an update changes, with both its values as they are shown.
pub struct Changed {
    pub path: Path,
    pub old: String,
    pub new: String,
}

/// To follow the server's message. Empty unless it is about a change below `field`.
pub fn what_changed(exchange: &Exchange, cause: &FieldError, field: &Path) -> String {
    let below: Vec<Changed> =
        changes(exchange, cause, field).into_iter().filter(|own| own.path != *field).collect();
    let describe = |Changed { path, old, new }: &Changed| format!("{path} from {old} to {new}");
    let named: Vec<String> = below.iter().take(MOST_NAMED).map(describe).collect();
    match below.len().saturating_sub(MOST_NAMED) {
        _ if named.is_empty() => String::new(),
        0 => format!(" (the update changes {})", named.join(", ")),
        more => format!(" (the update changes {}, and {more} more)", named.join(", ")),
    }
}

/// At `field` or below it. Empty unless the server refuses a change.
#[inline(never)]
pub fn changes(exchange: &Exchange, cause: &FieldError, field: &Path) -> Vec<Changed> {
    let phrases = ["immutable", "may not change", "cannot change", "updates to"];
    let is_about_change = phrases.iter().any(|words| cause.detail.contains(words));
    let sent =
        exchange.log.steps.iter().rfind(|step| matches!(step.stage, Stage::Defaulted | Stage::Prepared));
    let Some((old, new)) = exchange.stored.as_ref().zip(sent.map(|step| &step.object)) else {
        return Vec::new();
    };
    if !is_about_change || old.at("apiVersion") != new.at("apiVersion") {
        return Vec::new();
    }
    let changes = diff::between(old, new);
    // Such a message lists the fields that may change.
    let is_allowed = |path: &Path| {
        let ends = path.fields().nth(field.0.len()).into_iter().chain(path.fields().next_back());
        ends.into_iter().any(|name| {
            [format!("'{name}'"), format!(".{name}`")].iter().any(|listed| cause.detail.contains(listed))
        })
    };
    let paths = changes.removed.union(&changes.added);
    let is_secret = |path: &Path| exchange.gvk.kind == "Secret" && path.fields().next() == Some("data");
    let changed = |path: &Path| {
        let [old, new] = [old, new].map(|object| path.value_in(object));
        let [old, new] = [old, new]
            .map(|value| if is_secret(path) && value.is_some() { "a secret".into() } else { shown(value) });
        Changed { path: path.clone(), old, new }
    };
    paths.filter(|path| path.starts_with(field) && !is_allowed(path)).map(changed).collect()
}

fn shown(value: Option<&Value>) -> String {
    let text = value.map_or("unset".into(), Value::to_string);
    if text.len() <= LONGEST_VALUE { text } else { text.chars().take(LONGEST_VALUE).chain(['…']).collect() }
}
