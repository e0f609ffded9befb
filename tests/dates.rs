//! Behaviour that changed between releases without a gate, against what real servers did on each side of the change.
//!
//! Each line of `dates.jsonl` has raw steps, and by the releases that gave it the gist of the last reply: its status,
//! causes and warnings, and the value at the JSON pointer `show`.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use kubecompat_analysis::replay;
use kubecompat_document::Json;
use kubecompat_engine::release::Release;
use serde_json::{Value, json};

/// Neither a struct that an error quotes nor a diff that it appends is modelled.
fn cause(cause: &Value) -> String {
    let message = cause.text("message").lines().next().unwrap();
    let quotes_a_struct = message
        .strip_prefix("Invalid value: ")
        .is_some_and(|value| value.contains(['{', '[']) && !value.starts_with('"'));
    let message = if quotes_a_struct {
        message.rsplit("}: ").next().unwrap().rsplit("]: ").next().unwrap()
    } else {
        message
    };
    format!("{}: {message}", cause.text("field"))
}

fn gist(reply: &Value, show: Option<&str>) -> Value {
    let causes = reply.items("body.details.causes").iter().map(cause);
    let mut said: Vec<String> = causes.chain(reply.texts("warnings").map(String::from)).collect();
    said.sort();
    said.dedup();
    let shown = show.map(|pointer| reply["body"].pointer(pointer).cloned().unwrap_or_default());
    [reply["status"].clone()].into_iter().chain(said.into_iter().map(Value::from)).chain(shown).collect()
}

#[test]
fn each_change_comes_with_the_release_that_made_it() {
    let (mut parsed, mut differences) = (BTreeMap::new(), Vec::new());
    let mut releases = |version: &str| {
        let read = || {
            Release::parse(&fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap())
                .map(Arc::new)
                .ok()
        };
        parsed.entry(version.to_owned()).or_insert_with(read).clone()
    };
    for line in include_str!("dates.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for (versions, expected) in case.entries("replies") {
            for version in versions.split(' ') {
                let script =
                    json!({"release": version, "flags": case.items("flags"), "steps": case["steps"]});
                let replies = replay::run(&serde_json::from_value(script).unwrap(), &mut releases).unwrap();
                let actual = gist(replies.last().unwrap(), case["show"].as_str());
                if actual != *expected {
                    differences.push(format!(
                        "{} on {version}\n  expected {expected}\n  actual   {actual}",
                        case["name"]
                    ));
                }
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
