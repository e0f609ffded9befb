//! Replays `tests/scenarios/*.yaml`. Each step's `expect` is the part of a real server's reply that matters.

use std::fs;
use std::sync::Arc;

use kubecompat_analysis::replay;
use kubecompat_document::{Json, yaml};
use kubecompat_engine::release::Release;
use serde_json::Value;

/// Members that are not named may be anything, null means absent, and lists must have the same length.
fn fits(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(members), Value::Object(_)) => {
            members.iter().all(|(name, member)| fits(member, &actual[name]))
        }
        (Value::Array(items), Value::Array(found)) => {
            items.len() == found.len() && items.iter().zip(found).all(|(a, b)| fits(a, b))
        }
        _ => expected == actual,
    }
}

fn replay_file(name: &str) {
    let text = fs::read_to_string(format!("tests/scenarios/{name}.yaml")).unwrap();
    let mut releases = |version: &str| {
        Release::parse(&fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap())
            .map(Arc::new)
            .ok()
    };
    for document in yaml::parse_all(&text).unwrap() {
        let scenario = document.root.to_value();
        let replies = replay::run(&serde_json::from_value(scenario.clone()).unwrap(), &mut releases).unwrap();
        for (index, (step, reply)) in scenario.items("steps").iter().zip(replies).enumerate() {
            assert!(
                fits(&step["expect"], &reply),
                "{}, step {index}: expected {}, got {reply}",
                scenario["name"],
                step["expect"]
            );
        }
    }
}

#[test]
fn flags() {
    replay_file("flags");
}

#[test]
fn decoding() {
    replay_file("decoding");
}

#[test]
fn gates() {
    replay_file("gates");
}

#[test]
fn conversion() {
    replay_file("conversion");
}

#[test]
fn writes() {
    replay_file("writes");
}

#[test]
fn custom_resources() {
    replay_file("custom");
}

#[test]
fn kubectl() {
    replay_file("kubectl");
}

#[test]
fn dialects() {
    replay_file("dialects");
}

#[test]
fn ownership() {
    replay_file("ownership");
}

#[test]
fn admission() {
    replay_file("admission");
}
