use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::report::Report;
use kubecompat_scenario::{Scenario, Validation};

use crate::support::*;

const TWO_CPU_METRICS: &str = "\
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}}
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}}
";

fn ignoring(manifest: &str) -> Report {
    at(&Scenario { validation: Validation::Ignore, ..scenario("1.30", manifest, &[]) }, 1, 0).0
}

fn dropped(report: &Report) -> Vec<(usize, &str)> {
    let dropped = report.problems.iter().filter(|problem| problem.severity == Severity::Dropped);
    dropped.map(|problem| (problem.location.line, problem.message.as_str())).collect()
}

#[test]
fn what_the_storage_version_has_no_room_for_is_dropped() {
    let message =
        "spec.metrics[1] is silently dropped: autoscaling/v1, the storage version, has no room for it";
    // The second time it is not the object on screen, and is only screened.
    for (manifest, line) in
        [(TWO_CPU_METRICS.into(), 9), ([USER_NAMESPACE, "---\n", TWO_CPU_METRICS].concat(), 16)]
    {
        assert!(
            dropped(&at(&scenario("1.25", &manifest, &[]), 1, 0).0).contains(&(line, message)),
            "{manifest}"
        );
    }
    assert_eq!(dropped(&ignoring(TWO_CPU_METRICS)), []);
}

#[test]
fn a_refused_object_loses_nothing() {
    let report = ignoring(&USER_NAMESPACE.replace("image:", "imag:"));
    assert_eq!((report.objects[0].verdict.as_str(), dropped(&report)), ("422 Invalid", vec![]));
    assert_says(
        report.problems.iter().map(|problem| &problem.message),
        "would be dropped; did you mean image?",
    );
}

#[test]
fn a_key_that_json_repeats_is_merged_or_replaced() {
    for (data, count, message) in [
        (r#"{"a": "1"}, "data": {"b": "2"}"#, 0, "is silently merged with its earlier value"),
        (r#"{"a": "1"}, "data": {"a": "2"}"#, 1, "wins where they overlap"),
        (r#"{"a": "1", "a": "2"}"#, 1, "its earlier value is silently dropped"),
    ] {
        let report = ignoring(&format!(
            r#"{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"name": "a"}}, "data": {data}}}"#
        ));
        assert_eq!(report.objects[0].dropped, count, "{data}");
        assert_says([&report.problems[0].message], message);
    }
}

#[test]
fn the_command_gives_the_answer_that_is_shown() {
    let command = |server, manifest: &str| {
        at(&Scenario { validation: Validation::Strict, ..scenario(server, manifest, &[]) }, 1, 0).1.command
    };
    assert_eq!(command("1.30", SIDECAR), "kubectl create --validate=strict -o yaml -f -");
    assert_says([command("1.24", SIDECAR)], "--validate=false");
    assert_says(
        [command("1.30", &[SIDECAR, "kind: Deployment"].concat())],
        "application/yaml' --data-binary",
    );
}

#[test]
fn only_takes_kubectls_names_and_says_when_it_matches_nothing() {
    let steps = [
        "apply",
        "get deploy/web",
        "get deployments.apps/web",
        "get Deployment/web",
        "get pod/web",
        "get deploy.batch/web",
    ];
    let (report, _) = at(&scenario("1.30", SIDECAR, &steps), 1, 0);
    assert_eq!(
        report.steps.iter().map(|step| step.is_idle).collect::<Vec<_>>(),
        [false, false, false, false, true, true]
    );
}
