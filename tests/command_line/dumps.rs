//! `--stored`, and lists of any length.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::write::GzEncoder;
use kubecompat_document::emit;
use serde_json::{Value, json};

use crate::program::{assert_has, each, report, run};

const DEBUGGED: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: debugged, resourceVersion: '8'}
spec: {containers: [{name: c, image: x}], ephemeralContainers: [{name: d, image: busybox}]}
---
apiVersion: v1
kind: Service
metadata: {name: elsewhere, resourceVersion: '9'}
spec: {clusterIP: 172.20.14.3, clusterIPs: [172.20.14.3], ports: [{port: 80}]}
";

#[test]
fn stored_objects_are_not_created() {
    assert_has(&run("check -", DEBUGGED).stdout, "For a dump of a cluster, use --stored");
    assert_eq!(each(&report("--stored -", DEBUGGED), "verdict"), json!(["accepted", "accepted"]));
    assert_eq!(run("plan --from 1.34 --to 1.36 --stored -", DEBUGGED).exit, 0);
}

#[test]
fn a_stored_object_that_an_older_server_will_not_take_back_is_an_error() {
    let template = "apiVersion: v1\nkind: PodTemplate\nmetadata: {name: a}\ntemplate: {spec: {containers: [{name: c, image: x, env: [{name: 1 a}]}]}}\n";
    let old = run("check --stored --release 1.29 -", template);
    assert_has(&old.stdout, "it can no longer be updated: template.spec.containers[0].env[0].name");
    assert_eq!([old.exit, run("check --stored -", template).exit], [1, 0]);
}

#[test]
fn removed_versions_are_found_where_tools_keep_them() {
    let heading =
        json!({"apiVersion": "policy/v1beta1", "kind": "PodDisruptionBudget", "metadata": {"name": "a"}});
    let budget = json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {
        "name": "a",
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": heading.to_string()},
        "managedFields": [{"manager": "helm", "operation": "Update", "apiVersion": "policy/v1beta1", "fieldsType": "FieldsV1", "fieldsV1": {}}],
    }});
    let mut packed = GzEncoder::new(Vec::new(), Default::default());
    write!(packed, "{}", json!({"manifest": emit::yaml(&heading)})).unwrap();
    let release = BASE64_STANDARD.encode(BASE64_STANDARD.encode(packed.finish().unwrap()));
    let secret = |status| json!({"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "data": {"release": release}, "metadata": {"name": "a", "labels": {"name": "shop", "status": status}}});
    let dump =
        json!({"kind": "List", "items": [budget, secret("deployed"), secret("superseded")]}).to_string();

    let found = run("check --stored --fail-on deprecated -", &dump);
    for lead in [
        "last applied would be refused:",
        "helm can no longer write as it did:",
        "release shop, which holds PodDisruptionBudget/a:",
    ] {
        assert_has(&found.stdout, &format!("{lead} policy/v1beta1 PodDisruptionBudget is not served"));
    }
    assert_eq!((found.exit, found.stdout.matches("[removed-api-in-use]").count()), (1, 3));
    assert_eq!(report("--stored --release 1.24 -", &dump)["summary"]["warnings"], 0);
}

#[test]
fn a_helm_release_that_cannot_be_unpacked_gets_no_all_clear() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "type": "helm.sh/release.v1", "data": {"release": "UkVEQUNURUQ="}, "metadata": {"name": "a", "labels": {"status": "deployed"}}});
    let found = run("check --stored -", secret.to_string());
    assert_has(&found.stdout, "the API versions in this Helm release, which cannot be unpacked");
    assert_has(&found.stdout, "1 not checked");
    let plan = run("plan --stored --from 1.33 --to 1.36 -", secret.to_string());
    assert_has(&plan.stdout, "which cannot be unpacked");
    assert!(!plan.stdout.contains("loses nothing"), "{}", plan.stdout);
}

#[test]
fn a_long_list_is_read_in_runs_and_keeps_its_places() {
    const COUNT: usize = 600;
    let item = |index: usize| {
        let mut item = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("a{index}")}, "data": {"a": "\"],{é\\\n- ".repeat(800)}});
        item["data"]["stray"] = if index % 299 == 1 { json!(true) } else { json!("") };
        item
    };
    let list = json!({"apiVersion": "v1", "items": (0..COUNT).map(item).collect::<Value>(), "kind": "List"});
    let indented = emit::yaml(&list["items"]).lines().map(|line| format!("  {line}\r\n")).collect::<String>();
    for text in [
        emit::yaml(&list),
        format!("kind: List\r\nitems:\r\n{indented}"),
        list.to_string(),
        format!("{list:#}"),
    ] {
        assert!(text.len() > 4 << 20);
        let found = report("-", &text);
        assert_eq!(
            (&found["summary"]["accepted"], &found["summary"]["refused"], &found["unreadable"]),
            (&json!(COUNT - 3), &json!(3), &json!([]))
        );
        for finding in each(&found, "findings").as_array().unwrap().iter().filter_map(|all| all.get(0)) {
            let [line, column] = ["line", "column"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
            let there: String = text.lines().nth(line).unwrap().chars().skip(column).take(16).collect();
            assert!(there.contains("true"), "{there}");
        }
    }
}
