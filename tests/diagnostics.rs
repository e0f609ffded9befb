//! Each finding has its code and its field, and the manual lists every code.

use std::{env, fs};

use kubecompat::{FieldValidation, Server};
use kubecompat_scenario::diagnostic::Code;

const PAGE: &str = "docs/diagnostics.md";
const MARK: &str = "<!-- Generated from here on: KUBECOMPAT_UPDATE=1 cargo test --test diagnostics -->\n";

#[test]
fn the_manual_lists_every_code() {
    let page = fs::read_to_string(PAGE).unwrap();
    let mut expected = page.split(MARK).next().unwrap().to_owned() + MARK;
    for (heading, codes) in Code::REFERENCE {
        expected += &format!("\n## {heading}\n\n| Code | Meaning |\n|---|---|\n");
        expected.extend(codes.iter().map(|(name, meaning)| format!("| `{name}` | {meaning} |\n")));
    }
    if env::var_os("KUBECOMPAT_UPDATE").is_some() {
        return fs::write(PAGE, expected).unwrap();
    }
    assert_eq!(page, expected, "{MARK}");
}

#[test]
fn no_released_code_is_lost() {
    let names: Vec<_> = Code::REFERENCE.iter().flat_map(|(_, codes)| *codes).map(|(name, _)| *name).collect();
    for released in include_str!("fixtures/codes-1.txt").lines() {
        assert!(names.contains(&released), "{released}");
    }
}

#[test]
fn a_finding_has_its_code_and_its_path() {
    let pod = |spec: &str| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: a}}], {spec}}}}}"
        )
    };
    let object = |head: &str, rest: &str| {
        let (api_version, kind) = head.split_once(' ').unwrap();
        format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}, {rest}}}")
    };
    let cases = [
        ("[]".into(), "not-an-object", ""),
        (object("batch/v1beta1 CronJob", ""), "not-served", "apiVersion"),
        (object("example.com/v1 Widget", ""), "crd-not-loaded", "kind"),
        (pod("hostUser: false"), "unknown-field", "spec.hostUser"),
        (pod("hostname: a, hostname: b"), "duplicate-field", ""),
        (pod("hostname: [a]"), "wrong-type", "spec.hostname"),
        (pod("hostname: A"), "invalid-value", "spec.hostname"),
        (pod("dnsPolicy: Any"), "unsupported-value", "spec.dnsPolicy"),
        (pod("dnsPolicy: None"), "required-value", "spec.dnsConfig"),
        (pod("volumes: [{name: a}, {name: a}]"), "duplicate-value", "spec.volumes[1].name"),
        (pod("hostUsers: false"), "feature-gate-off", "spec.hostUsers"),
        (object("v1 ConfigMap", "data: {a: “b”}"), "yaml-pitfall", ""),
        (
            object("v1 ServiceAccount", "secrets: [{name: a, namespace: b}]"),
            "dropped-field",
            "secrets[0].namespace",
        ),
        // The texts of these warnings do not start with their fields.
        (pod("volumes: [{name: a, projected: {sources: [{}]}}]"), "server-warning", "spec.volumes[0]"),
        (
            object("v1 Service", "spec: {clusterIP: None, sessionAffinity: ClientIP}"),
            "server-warning",
            "spec.sessionAffinity",
        ),
    ];
    let server = Server::builder("1.34").flag("--emulated-version=1.32").start().unwrap();
    for (manifest, code, path) in cases {
        let found = server.check(&manifest, FieldValidation::Warn).unwrap().remove(0).diagnostics;
        let found: Vec<_> = found.iter().map(|found| (found.code, found.path.as_str())).collect();
        assert_eq!(found, [(code, path)], "{manifest}");
    }
}
