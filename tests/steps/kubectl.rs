use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::question::PanelQuery;
use kubecompat_scenario::report::Panel;
use kubecompat_scenario::terminal::{Kubectl, TerminalEntry};
use kubecompat_scenario::{Scenario, Validation};

use crate::support::*;

fn misspelt() -> String {
    SIDECAR.replace("spec:\n  selector", "spec:\n  replica: 2\n  selector")
}

fn terminal(scenario: Scenario, from_empty: bool, commands: &[&str]) -> Vec<TerminalEntry> {
    let commands = commands.iter().map(|command| command.to_string()).collect();
    let kubectl = Kubectl { commands, from_empty, ..Kubectl::default() };
    match ask(&Scenario { kubectl, ..scenario }, PanelQuery::Terminal).panel {
        Some(Panel::Terminal(panel)) => panel.entries,
        other => panic!("{other:?}"),
    }
}

fn by_kubectl(scenario: Scenario, validation: Validation) -> Scenario {
    Scenario { validation, kubectl: Kubectl { sends: true, ..Kubectl::default() }, ..scenario }
}

#[test]
fn commands_run_in_order_on_the_storage_of_the_step() {
    let entries = terminal(
        scenario("1.34", SIDECAR, &[]),
        false,
        &["kubectl delete deploy web", "get deploy web", "get 'a"],
    );
    assert_eq!(entries.iter().map(|entry| entry.failed).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!(entries[1].command, "kubectl get deploy web");
    assert_says(&entries[1].requests, "GET /apis/apps/v1/namespaces/default/deployments/web → 404");
    assert!(!terminal(scenario("1.34", SIDECAR, &[]), true, &["create -f -"])[0].failed);
}

#[test]
fn discovery_on_an_old_server_takes_one_line() {
    let entries = terminal(scenario("1.17", SIDECAR, &[]), false, &["get deploy web -o yaml"]);
    assert!(entries[0].requests.len() < 6, "{:#?}", entries[0].requests);
    assert_says(&entries[0].requests, " more → 200");
}

#[test]
fn every_suggested_command_works() {
    let scenario =
        scenario("1.34", &SIDECAR.replace("  name: web\n", "  name: web\n  namespace: shop\n"), &[]);
    let Some(Panel::Terminal(panel)) = ask(&scenario, PanelQuery::Terminal).panel else { panic!() };
    let entries =
        terminal(scenario, false, &panel.suggestions.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(entries.iter().map(|entry| entry.failed).collect::<Vec<_>>(), [false; 5], "{entries:#?}");
}

#[test]
fn the_object_view_says_who_sent_it() {
    let raw = Scenario { validation: Validation::Strict, ..scenario("1.24", &misspelt(), &[]) };
    let (report, panel) = at(&raw, 1, 0);
    assert_eq!(
        (report.objects[0].verdict.as_str(), panel.sender.as_str()),
        ("201 Created", "Sent as raw HTTP.")
    );
    let (report, panel) = at(&by_kubectl(raw, Validation::Strict), 1, 0);
    assert_eq!(
        (report.objects[0].verdict.as_str(), panel.sender.as_str()),
        ("Refused by kubectl", "Sent by kubectl 1.36.")
    );
    assert_says(&panel.refusal, "unknown field \"replica\"");
    assert_says(
        report.problems.iter().map(|problem| format!("{} {}", problem.location.line, problem.message)),
        "6 ",
    );
}

#[test]
fn findings_by_way_of_kubectl_are_at_their_lines() {
    let manifest = format!("# first\n{}  paused: false\n  paused: true\n", misspelt());
    for step in [1, 2] {
        let (report, _) =
            at(&by_kubectl(scenario("1.34", &manifest, &["apply", "apply"]), Validation::Warn), step, 0);
        let found: Vec<_> =
            report.problems.iter().map(|problem| (problem.severity, problem.location.line)).collect();
        assert_eq!(found, [(Severity::Warning, 7), (Severity::Dropped, 19)], "{:#?}", report.problems);
    }
}

#[test]
fn kubectl_applies_a_sidecar_again_after_a_rollback() {
    let steps = ["apply", "apply", "restart 1.25", "migrate", "restart 1.29", "apply"];
    let rollback = by_kubectl(scenario("1.29", SIDECAR, &steps), Validation::Strict);
    assert_says(&at(&rollback, 2, 0).1.notes, "kubectl finds nothing to change");
    let (report, panel) = at(&rollback, 6, 0);
    assert_eq!((report.problems, &panel.request[..5]), (vec![], "PATCH"));
    assert!(stage(&panel, "Changed").contains("\n        restartPolicy: Always"));
}

#[test]
fn a_command_for_copying_has_its_shell_characters_quoted() {
    let role =
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: \"$(id);it's\"}\n";
    let (scenario, quoted) = (scenario("1.34", role, &[]), r"'$(id);it'\''s'");
    assert_says(at(&scenario, 1, 0).1.readings.iter().map(|reading| &reading.command), quoted);
    let Some(Panel::Terminal(panel)) = ask(&scenario, PanelQuery::Terminal).panel else { panic!() };
    assert_says(&panel.suggestions, quoted);

    let entries = terminal(scenario, false, &["get clusterrole \"$(id);it's\" * ~ --output=name"]);
    assert_eq!(entries[0].command, format!("kubectl get clusterrole {quoted} '*' '~' --output=name"));
}

#[test]
fn kubectl_finds_a_kind_that_the_same_step_has_defined() {
    let [definition, lamp] =
        ["lamp-definition", "lamp"].map(|name| file(&format!("www/examples/{name}.yaml")));
    let manifest = [SIDECAR, &definition, &lamp].join("---\n");
    let (report, _) = at(&by_kubectl(scenario("1.34", &manifest, &[]), Validation::Warn), 1, 2);
    assert_eq!(report.objects.iter().map(|object| &object.verdict).collect::<Vec<_>>(), ["201 Created"; 3]);
}
