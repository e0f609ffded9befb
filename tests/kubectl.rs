//! What the model of kubectl says beside kubectl's own output, which `tests/scenarios/kubectl.yaml` covers.

use std::fs;
use std::sync::Arc;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kubectl::{self, Output};
use kubecompat_engine::release::Release;
use kubecompat_meta::Version;

const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: till}
spec:
  selector: {matchLabels: {app: till}}
  template:
    metadata: {labels: {app: till}}
    spec: {containers: [{name: till, image: till}]}
";

fn start(release: &str, flags: &[&str]) -> Cluster {
    let release =
        Release::parse(&fs::read_to_string(format!("crates/releases/data/{release}.json")).unwrap()).unwrap();
    let flags: Vec<String> = flags.iter().map(ToString::to_string).collect();
    Cluster::new(Arc::new(Config::start(Arc::new(release), &flags).unwrap()))
}

fn run(cluster: &mut Cluster, client: u32, line: &str, stdin: &str) -> Output {
    kubectl::run(
        &mut |request| cluster.send(request),
        Version::kube(client),
        &kubectl::split_line(line).unwrap(),
        stdin,
    )
}

#[track_caller]
fn assert_notes(outcome: &Output, words: &str) {
    assert!(outcome.notes.iter().any(|note| note.contains(words)), "{:#?}", outcome.notes);
}

fn requests(outcome: &Output) -> Vec<String> {
    outcome.requests.iter().map(|sent| format!("{} {} {}", sent.method, sent.url, sent.status)).collect()
}

#[test]
fn a_bare_name_goes_to_the_first_group_and_a_note_says_so() {
    let mut cluster = start("1.17", &["--runtime-config=extensions/v1beta1/deployments=true"]);
    run(&mut cluster, 17, "apply -f -", DEPLOYMENT);
    let bare = run(&mut cluster, 17, "get deploy till -o yaml", "");
    assert!(bare.stdout.starts_with("apiVersion: extensions/v1beta1\n"));
    assert_notes(&bare, "extensions comes before apps");
    assert_notes(&bare, "ask for deployments.v1.apps");
    assert!(
        run(&mut cluster, 17, "get deployments.v1.apps till -o yaml", "")
            .stdout
            .starts_with("apiVersion: apps/v1\n")
    );
}

#[test]
fn a_newer_client_forgets_the_version_beside_a_short_name() {
    let mut cluster = start("1.34", &[]);
    let listed = |outcome: &Output| outcome.requests.last().unwrap().url.clone();
    assert!(
        listed(&run(&mut cluster, 25, "get hpa.v1.autoscaling", "")).starts_with("/apis/autoscaling/v1/")
    );
    let newer = run(&mut cluster, 34, "get hpa.v1.autoscaling", "");
    assert!(listed(&newer).starts_with("/apis/autoscaling/v2/"));
    assert_notes(&newer, "forgets the version");
}

#[test]
fn the_requests_of_an_apply_are_listed_with_their_object() {
    let outcome = run(&mut start("1.34", &[]), 34, "apply -f -", &format!("# till\n---\n{DEPLOYMENT}"));
    let expected = [
        "GET /openapi/v3 200",
        "GET /openapi/v3/apis/apps/v1 200",
        "GET /api 200",
        "GET /apis 200",
        "GET /apis/apps/v1/namespaces/default/deployments/till 404",
        "POST /apis/apps/v1/namespaces/default/deployments?fieldManager=kubectl-client-side-apply&fieldValidation=Strict 201",
    ];
    assert_eq!(requests(&outcome), expected);
    assert_eq!(outcome.requests[5].source.unwrap().start, "# till\n---\n".len());
    assert_notes(&outcome, "The server validated");
}

#[test]
fn the_fallback_is_silent_and_noted() {
    let outcome = run(&mut start("1.24", &[]), 34, "create -f -", DEPLOYMENT);
    assert_eq!(outcome.stderr, "");
    assert_notes(&outcome, "fell back to validating on the client");
    assert_eq!(requests(&outcome).iter().filter(|request| request.contains("/openapi/v2")).count(), 1);
}

#[test]
fn a_duplicate_key_never_reaches_the_server() {
    let outcome = run(
        &mut start("1.34", &[]),
        34,
        "create -f -",
        &format!("---\n{DEPLOYMENT}  paused: true\n  paused: false\n"),
    );
    assert_eq!((outcome.exit, outcome.stderr.as_str()), (0, ""));
    assert_notes(&outcome, "\"paused\" on line 11 is repeated");
}

#[test]
fn get_says_when_it_lacks_the_columns() {
    let mut cluster = start("1.34", &[]);
    let lease = "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: till}\n";
    run(&mut cluster, 34, "create -f -", &format!("{DEPLOYMENT}---\n{lease}"));
    let modelled = run(&mut cluster, 34, "get deploy", "");
    assert_eq!(
        modelled.stdout,
        "NAME   READY   UP-TO-DATE   AVAILABLE   AGE\ntill   0/1     0            0           1s\n"
    );
    let other = run(&mut cluster, 34, "get leases", "");
    assert_eq!(other.stdout, "NAME   AGE\ntill   0s\n");
    assert_notes(&other, "columns of leases are not modelled");
}

#[test]
fn what_is_not_modelled_is_said_and_sends_nothing() {
    let mut cluster = start("1.34", &[]);
    for (line, what) in [
        ("apply --prune -f -", "the flag --prune of kubectl apply"),
        ("get po -w", "the flag -w of kubectl get"),
        ("get po -o go-template={{.a}}", "-o go-template"),
        ("-n a logs till", "kubectl logs"),
        ("create deployment till", "kubectl create deployment"),
        ("apply -f till.yaml", "files such as till.yaml"),
    ] {
        let outcome = run(&mut cluster, 34, line, DEPLOYMENT);
        assert!(
            outcome.stderr.starts_with(&format!("kubecompat does not model {what}")),
            "{}",
            outcome.stderr
        );
        assert_eq!((outcome.exit, outcome.requests.len()), (2, 0));
    }
}

#[test]
fn a_type_that_holds_itself_is_explained_once() {
    let outcome = run(&mut start("1.34", &[]), 34, "explain crd.spec.versions.schema --recursive", "");
    assert_eq!(outcome.stdout.matches("anyOf\t<[]JSONSchemaProps>").count(), 1);
}

#[test]
fn diff_shows_what_an_apply_would_change_and_writes_nothing() {
    let (mut cluster, menu) =
        (start("1.34", &[]), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {soup: leek}\n");
    run(&mut cluster, 34, "apply -f -", menu);
    assert_eq!(run(&mut cluster, 34, "diff --context=prod -f -", menu).exit, 0);
    let changed = run(&mut cluster, 34, "diff -f -", &menu.replace("leek", "pea"));
    assert_eq!(changed.exit, 1);
    assert!(
        changed.stdout.contains("@@ -1,6 +1,6 @@\n apiVersion: v1\n data:\n-  soup: leek\n+  soup: pea\n"),
        "{}",
        changed.stdout
    );
    assert_eq!(run(&mut cluster, 34, "get cm a -o jsonpath={.data.soup}", "").stdout, "leek");
}

#[test]
fn managed_fields_are_shown_on_request_and_by_older_clients() {
    let mut cluster = start("1.34", &[]);
    run(&mut cluster, 34, "create -f -", DEPLOYMENT);
    let mut shows = |client, flag: &str| {
        run(&mut cluster, client, format!("get deploy -o yaml {flag}").trim(), "")
            .stdout
            .contains("managedFields")
    };
    assert_eq!([shows(34, ""), shows(34, "--show-managed-fields"), shows(20, "")], [false, true, true]);
}
