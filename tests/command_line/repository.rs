//! A repository as it is.

use serde_json::{Value, json};

use crate::program::{DEFINITION, POD, TILL, assert_has, each, report, run, write};

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n";

fn skipped(report: &Value, root: &str) -> Vec<String> {
    let line = |own: &Value| {
        format!("{}: {}", own["file"].as_str().unwrap().replace(root, ""), own["reason"].as_str().unwrap())
    };
    report["skipped"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn what_is_no_manifest_is_skipped_with_its_reason() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n";
    for (name, text) in [
        (".gitignore", "out/\n*.local.yaml\n!kept.local.yaml\n"),
        (
            "app/kustomization.yaml",
            "namespace: shop\ncommonLabels: {a: b}\nresources: [ns.yaml, bare.yaml]\npatches: [{path: ../more.yaml}]\n",
        ),
        ("app/ns.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: _}\n"),
        ("app/bare.yaml", patch),
        ("chart/Chart.yaml", "apiVersion: v2\nname: shop\n"),
        ("chart/crds/till.yaml", DEFINITION),
        ("chart/templates/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n"),
        ("kept.local.yaml", POD),
        ("kind.yaml", "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"),
        ("mine.local.yaml", "{"),
        ("more.yaml", patch),
        ("out/pod.yaml", POD),
        ("playbook.yml", "- hosts: all\n- hosts: none\n---\n- a\n"),
        ("tsconfig.json", "// A comment\n{\"strict\": true,}"),
    ] {
        write(&format!("repo/{name}"), text);
    }
    let found = report("repo", "");
    assert_eq!(each(&found, "name"), json!(["shop", "tills.example.com", "till"]));
    assert_eq!(
        skipped(&found, "repo/"),
        [
            "app/bare.yaml: its selector comes from a kustomization; check the build",
            "app/kustomization.yaml: a kustomization",
            "chart/Chart.yaml: part of a Helm chart",
            "chart/templates: part of a Helm chart; render it with helm template",
            "kind.yaml: a tool's own configuration",
            "mine.local.yaml: hidden by .gitignore",
            "more.yaml: a patch, or another input of a kustomization",
            "out: hidden by .gitignore",
            "playbook.yml: not a Kubernetes object",
            "tsconfig.json: not a Kubernetes object",
        ]
    );
    assert_has(&run("check repo", "").stdout, "10 skipped; --show-skipped");
    assert_has(&run("check --show-skipped repo", "").stdout, "repo/out: skipped: hidden by .gitignore");
    let exits = ["repo", "repo/out", "repo/more.yaml", "repo/tsconfig.json"]
        .map(|path| run(&format!("check {path}"), "").exit);
    assert_eq!(exits, [0, 0, 1, 2]);
}

#[test]
fn a_file_that_means_to_be_an_object_is_an_error_when_broken() {
    for (index, (text, exit)) in [
        (POD.replace("kind", "Kind"), 1),
        (format!("{POD}  a: ["), 2),
        ("apiVersion: v1\nkind: Pod\n".into(), 1),
    ]
    .iter()
    .enumerate()
    {
        write(&format!("broken{index}/pod.yaml"), text);
        assert_eq!(run(&format!("check broken{index}"), "").exit, *exit, "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_named_pipe_in_a_directory_is_skipped() {
    write("piped/pod.yaml", POD);
    std::process::Command::new("mkfifo")
        .arg(concat!(env!("CARGO_TARGET_TMPDIR"), "/piped/pipe.yaml"))
        .output()
        .unwrap();
    assert_eq!(skipped(&report("piped", ""), "piped/"), ["pipe.yaml: not a regular file"]);
}

#[test]
fn values_that_a_tool_fills_in_are_not_checked_and_the_rest_is() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: ${APP}\nspec:\n  accessModes: [ReadWriteOnce]\n  resources:\n    requests:\n      storage: ${SIZE:=5Gi}\n";
    let sops =
        format!("{SECRET}data:\n  phrase: ENC[AES256_GCM,data:AA,type:str]\nsops: {{version: 3.9.0}}\n");
    let script = format!("{SECRET}stringData:\n  run: echo ${{HOME}}\n");
    let wrong = claim.replace("ReadWriteOnce", "Sometimes");
    let found = report("-", [claim, &sops, &script, &wrong, &format!("{sops}typo: 1\n")].join("---\n"));
    assert_eq!(
        each(&found, "verdict"),
        json!(["notChecked", "notChecked", "accepted", "refused", "losesFields"])
    );
    assert_eq!(each(&found, "findings")[1][0]["message"], "data.phrase is encrypted by SOPS");
    assert_eq!(found["summary"]["warnings"], 1);
}

#[test]
fn a_crd_serves_the_files_that_sort_before_it() {
    write("sorted/apps/till.yaml", TILL);
    write("sorted/crds/till.yaml", DEFINITION);
    assert_eq!(each(&report("sorted", ""), "verdict"), json!(["refused", "accepted"]));
}

#[test]
fn a_crd_path_that_gives_nothing_is_told_of() {
    write("idle/pod.yaml", POD);
    assert_has(
        &run("check --crd idle -", POD).stderr,
        "idle: warning: --crd finds no CustomResourceDefinition",
    );
    write("near-miss.yaml", "kind: LifeCycle\nformat: 1\n");
    let refused = run("check --crd near-miss.yaml -", POD);
    assert_has(&refused.stderr, "near-miss.yaml:1:1: error: kind: LifeCycle is neither");
    assert_eq!(refused.exit, 2);
}

#[test]
fn what_apply_would_refuse_or_lose_is_a_warning() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, creationTimestamp: null}\ndata:\n";
    let codes = |data: &str| {
        let found = each(&report("-", format!("{map}  {data}\n")), "findings");
        found[0].as_array().unwrap().iter().map(|own| own["code"].clone()).collect::<Value>()
    };
    assert_eq!(codes("empty:"), json!(["null-lost-by-apply"]));
    assert_eq!(codes(&format!("a: {}", "a".repeat(262_144))), json!(["too-large-to-apply"]));
    assert_eq!(codes(&format!("a: {}", "a".repeat(261_000))), json!([]));
}
