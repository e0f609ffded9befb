//! `check` passes most objects without a full trace, and must find what one finds.

use std::fs;

use kubecompat_analysis::Servers;
use kubecompat_analysis::check::Checker;
use kubecompat_scenario::{Flags, Setup, Validation, manifest};

const POD_SPECS: [&str; 8] = [
    "hostUsers: false",
    "hostUser: false",
    "hostUser: false, hostUsers: false, resources: {limits: {cpu: 1}}",
    "hostname: a, hostname: b",
    "imagePullSecrets: [{name: a}, {name: a}]",
    "initContainers: [{name: b, image: b, restartPolicy: Always, lifecycle: {}}]",
    "restartPolicy: Sometimes",
    "serviceAccount: a, serviceAccountName: b",
];
const OTHERS: [&str; 4] = [
    "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}",
    "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, port: 1, ports: [{port: 80, nodePort: 80}]}}",
    "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a, resourceVersion: '7'}}",
    "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {devices: [{name: a, capacity: {a: {value: 1, requestPolicy: {}}}}]}}",
];

#[test]
fn the_findings_are_those_of_a_full_trace() {
    let pod = |spec| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: a, image: a}}], {spec}}}}}"
        )
    };
    let text = [&POD_SPECS.map(pod)[..], &OTHERS.map(String::from)].concat().join("\n---\n");
    let mut servers = Servers::default();
    for (release, flag) in
        [("1.21", None), ("1.25", None), ("1.34", None), ("1.34", Some("--feature-gates=AllAlpha=true"))]
    {
        servers
            .load_release(&fs::read_to_string(format!("crates/releases/data/{release}.json")).unwrap())
            .unwrap();
        let flags = Flags(flag.into_iter().map(String::from).collect());
        let setup = Setup { release: release.into(), flags, ..Setup::default() };
        for validation in [Validation::Ignore, Validation::Warn, Validation::Strict] {
            let mut checker = Checker::new(servers.start(&setup).unwrap().unwrap(), validation);
            for document in manifest::objects(&text).unwrap() {
                assert_eq!(
                    checker.check(&document, &text),
                    checker.check_in_full(&document, &text),
                    "{release}"
                );
            }
        }
    }
}

/// The page's cache rests on this. If it fails, every answer is still right, and each keystroke sends every object.
#[test]
fn a_create_stands_for_the_same_create_on_the_same_storage() {
    use kubecompat_engine::server::{Body, JSON, Request, Trace};
    use kubecompat_engine::{cluster::Cluster, config::Config, release::Release};

    let release = Release::parse(include_str!("../crates/releases/data/1.36.json")).unwrap();
    let flags = ["--enable-admission-plugins=PodSecurity".to_string()];
    let mut empty = Cluster::new(Config::start(release.into(), &flags).unwrap().into());
    empty.surround(Default::default());
    let service = r#"{"metadata": {"name": "a"}, "spec": {"ports": [{"port": 80}]}}"#;
    for (url, text) in [
        ("/apis/apps/v1/namespaces/default/deployments", include_str!("../benches/deployment.json")),
        ("/api/v1/namespaces/default/services", service),
    ] {
        let (trace, body) = (Trace::without_snapshots(), Body::Text { content_type: JSON, text });
        let reply = empty.clone().send_traced(&Request { method: "POST", url, body, accept: JSON }, &trace);
        let (footprint, mut later) = (trace.into_log().footprint, empty.clone());
        assert_eq!((reply.status, later.redo(&footprint), later.redo(&footprint)), (201, true, false));
    }
}
