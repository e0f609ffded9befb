//! `kubecompat replay` as a program.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use kubecompat_analysis::replay::{self, Script};
use kubecompat_engine::release::Release;

#[test]
fn a_bad_line_is_named_and_the_others_are_still_answered() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kubecompat"));
    let mut child = command
        .arg("replay")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let input = "{\"release\": \"1.19\", \"steps\": []}\n{\"release\": \"1.34\", \"steps\": [{\"stored\": \"/registry/pods/default/a\"}]}\n";
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "[]\n[{\"stored\":null}]\n");
    assert!(
        String::from_utf8_lossy(&output.stderr)
            .starts_with("kubecompat: line 1: release 1.19 is not recorded")
    );
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_body_keeps_the_order_of_its_keys() {
    let line = r#"{"release": "1.36", "steps": [{"method": "POST", "path": "/api/v1/namespaces",
        "body": {"metadata": {"name": "é"}, "z": 1, "a": 1}}]}"#;
    let release = Arc::new(Release::parse(include_str!("../crates/releases/data/1.36.json")).unwrap());
    let replies = replay::run(&Script::parse(line).unwrap(), &mut |_| Some(Arc::clone(&release))).unwrap();
    assert_eq!(replies[0]["warnings"], serde_json::json!(["unknown field \"z\"", "unknown field \"a\""]));
}
