//! `diff` and `plan`.

use serde_json::{Value, json};

use crate::program::{DEFINITION, POD, Run, TILL, assert_has, each, run, write};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: 'web:1'}]
";
const JOB: &str = "\
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: migrate, image: 'web:1'}]}}}
";

/// `name` keeps the tests' files apart.
fn diff(name: &str, flags: &str, old: &str, new: &str) -> Run {
    write(&format!("{name}.old.yaml"), old);
    run(&format!("diff {flags}{name}.old.yaml -"), new)
}

#[test]
fn an_immutable_change_is_named_with_both_values() {
    let old = [WEB, JOB].join("---\n");
    for flags in ["", "--server-side "] {
        let found =
            diff("immutable", flags, &old, &old.replace("app: web", "app: shop").replace("web:1", "web:2"));
        assert_has(
            &found.stdout,
            "<stdin>:5:28: error: Deployment/web: spec.selector.matchLabels.app cannot change from \"web\" to \"shop\"",
        );
        assert_has(
            &found.stdout,
            "Job/migrate: spec.template.spec.containers[0].image cannot change from \"web:1\" to \"web:2\"",
        );
        assert_eq!((found.exit, found.stdout.matches("error:").count()), (1, 2));
    }
}

#[test]
fn a_secrets_values_are_not_printed() {
    let old = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nimmutable: true\ndata: {key: b2xk}\n";
    let found = diff("secret", "", old, &old.replace("b2xk", "bmV3"));
    assert_has(&found.stdout, "data.key cannot change from a secret to a secret");
}

#[test]
fn objects_are_paired_and_hooks_are_recreated() {
    let hook = JOB.replace("{name: migrate}", "{name: migrate, annotations: {helm.sh/hook: pre-upgrade}}");
    let till = TILL.replace("two", "2");
    let old = [WEB, &hook, POD, &till, DEFINITION].join("---\n");
    let new = [
        &WEB.replace("web:1", "web:2").replace("{name: web}", "{name: web, namespace: default}"),
        &hook.replace("web:1", "web:2"),
        &POD.replace("till}\n", "other}\n"),
        &till,
        DEFINITION,
    ]
    .join("---\n");
    let found: Value = serde_json::from_str(&diff("paired", "-o json ", &old, &new).stdout).unwrap();
    assert_eq!(
        each(&found, "change"),
        json!(["changed", "recreated", "added", "unchanged", "unchanged", "removed"])
    );
    assert_eq!(
        (&found["version"], &found["summary"]["accepted"], &found["changes"]["removed"]),
        (&json!(1), &json!(5), &json!(1))
    );
    assert_has(&diff("paired", "", &old, &new).stdout, "paired.old.yaml:16:1: removed: Pod/till");
    assert_has(&diff("paired", "", &old, "").stderr, "- holds no object");
}

#[test]
fn only_a_claim_with_a_volume_may_grow() {
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let grow = |old: &str| diff("claim", "", old, &old.replace("1Gi", "2Gi")).exit;
    assert_eq!([grow(claim), grow(&claim.replace("spec: {", "spec: {volumeName: pv, "))], [1, 0]);
}

#[test]
fn a_value_that_the_server_rewrites_is_a_warning() {
    let new =
        WEB.replace("'web:1'", "web, resources: {limits: {cpu: 1000m, memory: 1Gi}, requests: {cpu: 1}}");
    let found = diff("rewritten", "", WEB, &new);
    assert_has(&found.stdout, "resources.limits.cpu is stored as 1 and written as 1000m");
    assert_eq!((found.exit, found.stdout.matches("warning:").count()), (0, 1));
}

#[test]
fn an_old_object_that_the_server_cannot_hold_leaves_the_update_unchecked() {
    let old = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {minAvailable: 1}\n";
    let verdict = |flags| diff("unserved", flags, old, &old.replace("v1beta1", "v1")).stdout;
    assert_has(
        &verdict(""),
        "the update is not checked, since the old object cannot be stored on this server",
    );
    assert_has(&verdict("--release 1.24 "), ": 1 accepted.");
}

#[test]
fn a_value_of_the_wrong_type_is_named_without_the_patch() {
    let secret =
        |data: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\ndata: {{{data}}}\n");
    for (old, new, named) in [
        (
            WEB.into(),
            WEB.replace("spec:\n  selector", "spec:\n  replicas: '2'\n  selector"),
            "<stdin>:5:13: error",
        ),
        (secret("a: YQ=="), secret("a: aHVzaA==, b: 5"), "<stdin>:4:"),
    ] {
        let found = diff("mistyped", "", &old, &new);
        assert_has(&found.stdout, named);
        assert!(
            found.exit == 1 && !found.stdout.contains("map[") && !found.stdout.contains("aHVzaA"),
            "{}",
            found.stdout
        );
    }
}

#[test]
fn a_plan_names_the_last_safe_rollback() {
    let text = run("plan --from 1.32 --to v1.34.3 -", POD);
    assert_has(&text.stdout, "1. Start on 1.32\n   Dropped: Pod/till: a new object loses spec.hostUsers");
    assert_has(&text.stdout, "(the last safe rollback)");
    assert_has(&run("plan --from 1.32 --to 1.33 -o markdown -", POD).stdout, "\n    - Comes alive: Pod/till");

    let clean = run("plan --from 1.33 --to 1.35 -o json -", WEB);
    let (plan, released): (Value, Value) = (
        serde_json::from_str(&clean.stdout).unwrap(),
        serde_json::from_str(include_str!("../fixtures/plan-1.json")).unwrap(),
    );
    for key in ["version", "from", "to", "survives", "lastSafeRollback", "stages"] {
        assert_eq!(plan[key], released[key], "{key}");
    }
    assert_eq!([text.exit, clean.exit, run("plan --from 1.33 --to 1.33 -", WEB).exit], [1, 0, 2]);
}
