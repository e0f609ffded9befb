use kubecompat_scenario::diagnostic::{Outcome, Severity};
use kubecompat_scenario::question::PanelQuery;

use crate::support::*;

const LABEL: &str = "patch [{op: add, path: /metadata/labels, value: {a: b}}]";
const BUDGET: &str =
    "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {minAvailable: 1}\n";

#[test]
fn an_older_binary_hides_a_sidecar_and_its_next_write_erases_it() {
    let rollback = scenario("1.29", SIDECAR, &["apply", "restart 1.25", LABEL, "restart 1.29"]);
    let (report, hidden) = at(&rollback, 2, 0);
    assert_eq!(stage(&hidden, "Stored").matches("restartPolicy").count(), 2);
    assert_eq!(stage(&hidden, "Returned").matches("restartPolicy").count(), 1);
    assert_eq!((report.problems[0].severity, report.problems[0].location.line), (Severity::Dropped, 13));
    assert_says(&hidden.notes, "initContainers[0].restartPolicy is hidden");
    assert_says(&hidden.notes, "plain init container");
    assert_eq!(report.storage[0].outcome, Outcome::Dropped);
    assert_eq!(report.server.git_version, "v1.25.3");

    let (report, erased) = at(&rollback, 3, 0);
    assert_eq!(stage(&erased, "Changed").matches("restartPolicy").count(), 1);
    assert_says(&erased.notes, "is erased from etcd by this write");
    assert_eq!(report.storage[0].outcome, Outcome::Accepted);
    assert_says(&at(&rollback, 4, 0).1.notes, "step 3 erased it");
    let outcomes: Vec<Outcome> = report.steps.iter().map(|step| step.outcome).collect();
    assert_eq!(outcomes, [Outcome::Accepted, Outcome::Dropped, Outcome::Dropped, Outcome::Dropped]);
}

#[test]
fn a_hidden_field_comes_back_if_nothing_wrote_and_an_erased_one_if_it_is_applied() {
    for steps in [
        &["apply", "restart 1.25", "get", "restart 1.29"][..],
        &["apply", "restart 1.25", "migrate", "restart 1.29", "apply"],
    ] {
        let (report, panel) = at(&scenario("1.29", SIDECAR, steps), steps.len(), 0);
        assert_eq!(report.problems, []);
        assert_eq!(stage(&panel, "Returned").matches("restartPolicy").count(), 2);
    }
}

#[test]
fn an_older_emulated_version_keeps_a_gated_field_that_is_in_use() {
    let manifest = format!("{USER_NAMESPACE}---\n{}", USER_NAMESPACE.replace("first", "second"));
    let rollback =
        scenario("1.34", &manifest, &["apply first", "restart 1.34 --emulated-version=1.32", "apply"]);
    let (report, first) = at(&rollback, 3, 0);
    assert!(stage(&first, "Returned").contains("hostUsers: false"));
    assert_says(&first.notes, "PodSpec.hostUsers is kept, because the stored object already uses it");
    assert!(!stage(&at(&rollback, 3, 1).1, "Returned").contains("hostUsers"));
    assert_eq!(report.objects.iter().map(|object| object.dropped).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(at(&rollback, 1, 1).0.objects[1].verdict, "Not stored");
}

#[test]
fn migration_rewrites_an_old_version_once() {
    let upgrade = scenario("1.21", OLD_CRON_JOB, &["apply", "restart 1.25", "migrate", "migrate"]);
    let stored = |step| at(&upgrade, step, 0).0.storage.remove(0);
    assert_eq!([2, 3].map(|step| stored(step).stored_as), ["batch/v1beta1", "batch/v1"]);
    assert_eq!(stored(2).note.unwrap(), "The next write stores it as batch/v1.");
    assert_ne!(stored(2).resource_version, stored(3).resource_version);
    assert_eq!(stored(3).resource_version, stored(4).resource_version);
    assert_eq!(verdicts(&upgrade), ["201 Created", "Started", "200 OK", "200 OK, unchanged"]);
    assert_says(&at(&upgrade, 2, 0).1.notes, "batch/v1beta1 is not served");
}

#[test]
fn a_version_that_is_not_served_can_be_the_stored_one() {
    assert_eq!(at(&scenario("1.25", BUDGET, &["apply"]), 1, 0).0.storage[0].stored_as, "policy/v1beta1");
}

#[test]
fn a_binary_that_lacks_the_stored_version_cannot_read_it() {
    let rollback =
        scenario("1.25", &OLD_CRON_JOB.replace("v1beta1", "v1"), &["apply", "restart 1.20", "restart 1.25"]);
    let (report, panel) = at(&rollback, 2, 0);
    assert_eq!(report.objects[0].verdict, "500 Internal Server Error");
    assert_eq!(report.storage[0].outcome, Outcome::Refused);
    assert_says(&panel.notes, "stored as batch/v1, which this 1.20 server cannot decode");
    assert_eq!(at(&rollback, 3, 0).0.objects[0].verdict, "200 OK");
}

#[test]
fn a_stale_put_conflicts() {
    let race = scenario("1.34", SIDECAR, &["apply", "put", "get", LABEL, "put", "get", "put"]);
    assert_eq!(
        verdicts(&race)[1..],
        ["Not sent", "200 OK", "200 OK", "409 Conflict", "200 OK", "200 OK, unchanged"]
    );
    assert_says(&at(&race, 5, 0).1.notes, "The copy from step 3 has resourceVersion 201");
}

#[test]
fn a_later_document_replaces_an_earlier_one() {
    let map = |data| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {data}\n");
    let manifest = format!("{}---\n{}", map("{x: '1', z: '2'}"), map("{x: '3', a: '1', a: '2'}"));
    let turns = scenario("1.34", &manifest, &["apply #1", "apply #2"]);
    let (report, panel) = at(&turns, 2, 1);
    assert!(stage(&panel, "Returned").contains("data:\n  a: \"2\"\n  x: \"3\"\nkind"));
    assert_says(&panel.notes, "the key \"a\" is repeated");
    assert_eq!(report.storage.iter().map(|stored| stored.object).collect::<Vec<_>>(), [1]);
    assert_eq!(verdicts(&scenario("1.34", &manifest, &[])), ["1 created, 1 refused"]);
}

#[test]
fn problems_of_an_update_are_at_their_lines() {
    let manifest = SIDECAR.replace("spec:\n  selector", "spec:\n  replica: 2\n  selector");
    let (report, _) = at(&scenario("1.34", &manifest, &["apply", "apply"]), 2, 0);
    assert_eq!(report.problems.iter().map(|problem| problem.location.line).collect::<Vec<_>>(), [6]);
    assert_says([&report.problems[0].message], "did you mean");
}

#[test]
fn a_patch_that_sets_an_inert_field_loses_it() {
    let patch = "patch [{op: add, path: /spec/template/spec/hostUsers, value: false}]";
    let (report, panel) = at(&scenario("1.31", SIDECAR, &["apply", patch]), 2, 0);
    assert_says(report.problems.iter().map(|problem| &problem.message), "hostUsers is silently dropped");
    assert!(!stage(&panel, "Changed").contains("hostUsers"));
}

#[test]
fn steps_that_cannot_run_say_why() {
    let steps = [
        "get nobody",
        "apply",
        "patch a: [",
        "patch 3",
        "get-as apps/v9",
        "restart 1.34 --bad",
        "get",
        "restart 1.33",
    ];
    let broken = scenario("1.34", SIDECAR, &steps);
    assert_eq!(
        verdicts(&broken),
        [
            "No object matches",
            "201 Created",
            "Not sent",
            "Not sent",
            "Not served",
            "The server refuses to start",
            "No server runs",
            "Started"
        ]
    );
    assert_says(&ask(&broken, PanelQuery::Discovery).steps[2].notes, "The patch cannot be read, on its line");
    assert_eq!(at(&broken, 8, 0).0.objects[0].verdict, "200 OK");
}

#[test]
fn a_generated_name_is_followed_through_the_steps() {
    let manifest = USER_NAMESPACE.replace("name: first", "generateName: job-");
    assert_eq!(verdicts(&scenario("1.34", &manifest, &["apply", "get job-"])), ["201 Created", "200 OK"]);
}

#[test]
fn a_server_that_cannot_decode_its_own_flow_schemas_is_mentioned() {
    let notes = |first, steps: &[&str]| {
        ask(&scenario(first, "", steps), PanelQuery::Discovery).steps.pop().unwrap().notes
    };
    assert_says(notes("1.29", &["restart 1.25"]), "stored as flowcontrol.apiserver.k8s.io/v1beta3");
    let off = "restart 1.25 --feature-gates=APIPriorityAndFairness=false \
               --runtime-config=flowcontrol.apiserver.k8s.io/v1beta1=false,flowcontrol.apiserver.k8s.io/v1beta2=false";
    assert_eq!(notes("1.29", &[off]), [""; 0]);
    assert_eq!(notes("1.21", &["restart 1.25", "restart 1.20"]), [""; 0]);
    assert_eq!(notes("1.34", &["restart 1.31"]), [""; 0]);
}

#[test]
fn replies_come_with_the_report_for_every_object() {
    let manifest = format!("{USER_NAMESPACE}---\nkind: Unsent\n---\n{SIDECAR}");
    let question = kubecompat_scenario::question::Question {
        scenario: scenario("1.34", &manifest, &[]),
        ..Default::default()
    };
    let (mut analyzer, mut replies) = (kubecompat_analysis::Analyzer::default(), Vec::new());
    analyzer.load_release(&file("crates/releases/data/1.34.json")).unwrap();
    analyzer.answer_with(&question, Some(&mut replies)).unwrap();
    let has_uid: Vec<_> = replies.iter().map(|reply| reply.body.contains("\"uid\"")).collect();
    assert_eq!(has_uid, [true, false, true]);
}

#[test]
fn services_get_addresses_of_their_own_around_one_that_is_named() {
    let service = |name: &str, spec: &str| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{ports: [{{port: 80}}]{spec}}}\n---\n"
        )
    };
    let others: String = (0..9).map(|index| service(&format!("s{index}"), "")).collect();
    let scenario = scenario("1.34", &(service("named", ", clusterIP: 10.96.0.104") + &others), &["apply"]);
    let address = |object| {
        let reply: serde_json::Value = serde_json::from_str(&at(&scenario, 1, object).1.reply).unwrap();
        reply["spec"]["clusterIP"].as_str().unwrap().to_owned()
    };
    assert_eq!((0..10).map(address).collect::<std::collections::BTreeSet<_>>().len(), 10);
}

#[test]
fn the_field_that_changed_is_named_beside_a_dumped_struct() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}\n";
    let steps = ["apply", "patch {spec: {template: {spec: {restartPolicy: OnFailure}}}}"];
    let (report, _) = at(&scenario("1.34", job, &steps), 2, 0);
    assert_says(report.problems.iter().map(|found| &found.message), "spec.template.spec.restartPolicy");
}
