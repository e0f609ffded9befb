//! How two replies differ, apart from what differs between two real servers.

use std::collections::BTreeSet;

use kubecompat_document::{Json, JsonMut, diff};
use kubecompat_engine::server::MANAGED_FIELDS;
use kubecompat_meta::{Path, Segment};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::record::server::Reply;

/// Times, identifiers and allocations.
const VARYING: [&str; 13] = [
    "clusterIP",
    "clusterIPs",
    "creationTimestamp",
    "healthCheckNodePort",
    "lastPhaseTransitionTime",
    "lastTransitionTime",
    "nodePort",
    "resourceVersion",
    "time",
    "timeAdded",
    "uid",
    "controller-uid",
    "batch.kubernetes.io/controller-uid",
];

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    WronglyRefused,
    Verdict,
    Object,
    Wording,
}

pub struct Disagreement {
    pub gravity: Gravity,
    /// The same for disagreements with one cause.
    pub signature: String,
    pub details: String,
}

/// What every real server of one release would agree on in a reply.
#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    /// The errors and the warnings.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub messages: BTreeSet<String>,
    /// Null if it was refused.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub object: Value,
}

impl Answer {
    pub fn of(reply: &Reply) -> Self {
        let object = if reply.status < 300 { masked(&reply.body) } else { Value::Null };
        Self { status: reply.status, messages: messages(reply), object }
    }

    pub fn is_accepted(&self) -> bool {
        self.status < 300
    }
}

pub fn compare(real: &Answer, engine: &Answer) -> Option<Disagreement> {
    let (said, answered) = (&real.messages, &engine.messages);
    let (lacking, surplus): (Vec<_>, Vec<_>) =
        (said.difference(answered).collect(), answered.difference(said).collect());
    let in_words = |gravity| {
        let first = lacking.first().or(surplus.first()).map_or("", |message| message.as_str());
        let details = format!("real {} {lacking:?}\n    engine {} {surplus:?}", real.status, engine.status);
        Disagreement {
            gravity,
            signature: format!("{} {} {}", real.status, engine.status, gist(first)),
            details,
        }
    };
    if real.status != engine.status {
        return Some(in_words(if real.status < 300 { Gravity::WronglyRefused } else { Gravity::Verdict }));
    }
    let (expected, returned) = (&real.object, &engine.object);
    let difference = diff::between(expected, returned);
    if let Some(path) = difference.removed.first().or(difference.added.first()) {
        let details =
            format!("{path}: real {}, engine {}", value_at(expected, path), value_at(returned, path));
        return Some(Disagreement {
            gravity: Gravity::Object,
            signature: path.fields().rev().take(2).collect(),
            details,
        });
    }
    (said != answered).then(|| in_words(Gravity::Wording))
}

fn value_at<'a>(value: &'a Value, path: &Path) -> &'a Value {
    path.0.iter().fold(value, |value, segment| match segment {
        Segment::Field(name) => &value[name],
        Segment::Index(index) => &value[index],
    })
}

/// A message's last field and last words, without values.
pub fn gist(message: &str) -> String {
    let field = message
        .split(':')
        .next()
        .and_then(|path| path.split('[').next_back()?.rsplit('.').next())
        .unwrap_or_default();
    if message.contains(", error found in #") {
        return "a type error in the older decoder's words".into();
    }
    let words = message.rsplit(": ").next().unwrap_or_default().split('"').step_by(2).flat_map(str::chars);
    field.chars().chain(words).filter(|c| c.is_alphabetic()).take(50).collect()
}

/// A storage error holds a UID, so it is cut short.
fn messages(reply: &Reply) -> BTreeSet<String> {
    let causes = reply.body.items("details.causes").iter().map(|cause| {
        match (cause.text("field"), cause.text("message")) {
            // It quotes the whole patched object.
            ("patch", message) => format!("patch: {}", message.rsplit("\": ").next().unwrap_or_default()),
            (field, message) => format!("{field}: {}", without_go_values(message)),
        }
    });
    let plain = (reply.status >= 300 && reply.body.lacks("details.causes"))
        .then(|| reply.body.text("message").split("StorageError").take(1).collect());
    causes.chain(plain).chain(reply.warnings.iter().cloned()).collect()
}

/// Neither a struct that an error quotes nor a diff that it appends is modelled.
fn without_go_values(message: &str) -> String {
    let message = message.lines().next().unwrap_or_default();
    let Some((opening, value)) = message.split_once(" value: ").filter(|(_, value)| !value.starts_with('"'))
    else {
        return message.into();
    };
    let ends = ["}: ", "]: ", "(nil): "].into_iter().filter_map(|end| Some(value.rfind(end)? + end.len()));
    let end = ends.max().or(value.ends_with('}').then_some(value.len()));
    end.map_or(message.into(), |end| format!("{opening} value: …: {}", &value[end..]))
}

fn masked(body: &Value) -> Value {
    let mut masked = body.clone();
    // Controllers inside the server have entries too, and the order is that of the seconds in which each was written.
    let mut managers = masked.remove(MANAGED_FIELDS).items("").to_vec();
    managers.retain(|entry| {
        !["kube-apiserver", "api-priority"].iter().any(|own| entry.text("manager").starts_with(own))
    });
    managers.sort_by_key(|entry| {
        ["manager", "operation", "apiVersion", "subresource"].map(|key| entry.text(key).to_string())
    });
    masked.set(MANAGED_FIELDS, Some(managers).filter(|managers| !managers.is_empty()));
    masked.remove("metadata.selfLink");
    if body.text("kind") == "FlowSchema" {
        // A controller inside the server writes it.
        masked.remove("status");
    }
    let is_generated = body.has("metadata.generateName") || body.text("kind") == "LimitRange";
    let generated = is_generated.then(|| body.text("metadata.name"));
    mask(&mut masked, generated);
    masked
}

fn mask(value: &mut Value, generated_name: Option<&str>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, generated_name)),
        Value::Object(members) => {
            for (name, member) in members {
                if VARYING.contains(&name.as_str()) && !member.is_null() && member != "None" {
                    *member = "varies".into();
                }
                mask(member, generated_name);
            }
        }
        Value::String(text) if Some(text.as_str()) == generated_name => *text = "generated".into(),
        _ => {}
    }
}
