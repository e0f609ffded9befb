use kubecompat_scenario::question::PanelQuery;

use crate::support::{Server, pod};

/// What follows the server's words about the manifest's one unknown field.
fn suggestion(server: &Server, manifest: &str) -> String {
    let problems = server.report(manifest, PanelQuery::Discovery).problems;
    let unknown: Vec<_> =
        problems.iter().filter(|problem| problem.message.contains("unknown field")).collect();
    assert_eq!(unknown.len(), 1, "in {manifest}: {problems:?}");
    unknown[0].message.split_once("; ").map_or("", |(_, hint)| hint).into()
}

fn check(server: &Server, manifest: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    let actual: Vec<_> = cases.iter().map(|(part, _)| (*part, suggestion(server, &manifest(part)))).collect();
    let wrong: Vec<_> =
        actual.iter().zip(cases).filter(|((_, got), (_, expected))| got != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn in_container(part: &str) -> String {
    pod(&format!("metadata: {{name: a}}\nspec: {{containers: [{{name: a, image: a, {part}}}]}}"))
}

fn in_pod_spec(part: &str) -> String {
    pod(&format!("metadata: {{name: a}}\nspec: {{containers: [{{name: a}}], {part}}}"))
}

#[test]
fn mistakes_in_a_container() {
    let cases = [
        ("imagePullPolcy: Always", "did you mean imagePullPolicy?"),
        ("image_pull_policy: Always", "did you mean imagePullPolicy?"),
        ("pullPolicy: Always", "did you mean imagePullPolicy?"),
        ("commands: [a]", "did you mean command?"),
        ("ports: [{port: 80}]", "did you mean containerPort?"),
        ("volumeMounts: [{name: a, path: /a}]", "did you mean mountPath?"),
        ("resources: null, limits: {cpu: 1}", "it belongs under spec.containers.resources, indented more"),
        ("runAsUser: 1", "it belongs under spec.containers.securityContext"),
        ("volumes: []", "it belongs under spec, indented less"),
        (
            "livenessProbe: {httpGet: {port: 1, periodSeconds: 1}}",
            "it belongs under spec.containers.livenessProbe, indented less",
        ),
        ("securityContext: {fsGroup: 1}", "it belongs under spec.securityContext"),
        ("images: a", ""),
        ("colour: red", ""),
        ("type: web", ""),
    ];
    check(&Server::start("1.34"), in_container, &cases);
}

#[test]
fn mistakes_in_a_pod_spec() {
    let cases = [
        ("image: a", "it belongs under spec.containers, indented more"),
        ("initContainers: [{name: b}], ports: []", "it belongs under spec.containers, indented more"),
        ("securityContext: {privileged: true}", "it belongs under spec.containers.securityContext"),
        ("labels: {a: b}", "it belongs under metadata"),
        ("name: b", ""),
    ];
    check(&Server::start("1.34"), in_pod_spec, &cases);
}

#[test]
fn mistakes_in_a_deployment() {
    let deployment =
        |part: &str| format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: a}}\n{part}");
    let cases = [
        ("replicas: 1", "it belongs under spec"),
        ("spec: {replica: 1}", "did you mean replicas?"),
        ("spec: {containers: [], template: {}}", "it belongs under spec.template.spec"),
        ("spec: {template: {spec: {replicas: 1}}}", "it belongs under spec, indented less"),
        (
            "spec: {template: {metadata: null, labels: {}}}",
            "it belongs under spec.template.metadata, indented more",
        ),
        ("spec: {template: {metadata: {spec: {}}}}", "it belongs under spec.template, indented less"),
        ("spec: {selector: {app: a}}", ""),
    ];
    check(&Server::start("1.34"), deployment, &cases);
}

#[test]
fn a_field_of_another_api_version_is_named_as_such() {
    let ingress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: a}\n\
                   spec: {rules: [{http: {paths: [{backend: {serviceName: a}}]}}]}";
    let hint = suggestion(&Server::start("1.34"), ingress);
    assert!(
        hint.starts_with("it is a field of ") && hint.ends_with("/v1beta1, not of networking.k8s.io/v1"),
        "{hint}"
    );
}

#[test]
fn a_field_of_a_later_release_is_not_taken_for_a_misspelling() {
    let server = Server::start("1.24");
    check(
        &server,
        in_pod_spec,
        &[("hostUsers: false", "Kubernetes has it from 1.25, and on by default from 1.33")],
    );
}
