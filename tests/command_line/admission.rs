//! Admission without a cluster's state.

use serde_json::json;

use crate::program::{POD, assert_has, each, report, run};

const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}\n";
const DATABASE: &str = "\
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  selector: {matchLabels: {app: db}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  template:
    metadata: {labels: {app: db}}
    spec:
      hostPID: true
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}], resources: {requests: {cpu: 2}}}]
";

fn policy(spec: &str, binding: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: p}}\nspec:\n  {spec}\n  \
         matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}}]}}\n---\n\
         apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {{name: b}}\n\
         spec: {{policyName: p, validationActions: [Deny], {binding}}}\n"
    )
}

#[test]
fn a_workload_is_told_that_its_pods_will_be_refused() {
    let input = [DATABASE, NAMESPACE].join("---\n");
    let (off, on) = (run("check -", &input), run("check --admission -", &input));
    assert_has(&off.stdout, "--admission applies them");
    assert_has(
        &on.stdout,
        "<stdin>:10:7: error: StatefulSet/db in shop: its Pods will be refused: violates PodSecurity \"baseline:latest\": host namespaces",
    );
    assert_eq!(
        [off.exit, on.exit, run("check --disable-admission-plugins PodSecurity -", &input).exit],
        [0, 1, 0]
    );

    let range = "apiVersion: v1\nkind: LimitRange\nmetadata: {name: a, namespace: shop}\nspec: {limits: [{type: Container, default: {cpu: 1}}]}\n";
    assert_has(
        &run("check --admission -", [DATABASE, range].join("---\n")).stdout,
        "its Pods will be refused: spec.containers[0].resources.requests",
    );
}

#[test]
fn what_the_files_lack_is_assumed_and_said() {
    let pod = POD.replace("till}\n", "till, namespace: shop}\n")
        + "  serviceAccountName: clerk\n  priorityClassName: high\n  runtimeClassName: vm\n";
    let assumed = ["namespace shop", "service account clerk", "PriorityClass high", "RuntimeClass vm"]
        .map(|what| format!("the {what}, which is assumed to exist"));
    let found = report("--admission -", pod);
    assert_eq!(
        (each(&found, "verdict"), each(&found, "notModelled")),
        (json!(["accepted"]), json!([assumed]))
    );
}

#[test]
fn a_policy_finds_its_parameters_anywhere_or_is_not_checked() {
    let named = policy(
        "paramKind: {apiVersion: v1, kind: ConfigMap}\n  validations: [{expression: object.metadata.name != params.data.taken}]",
        "paramRef: {name: names, parameterNotFoundAction: Deny}",
    );
    let params = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: names}\ndata: {taken: till}\n";
    let verdict = |others: &[&str]| {
        each(&report("--admission -", [&[POD], others].concat().join("---\n")), "verdict")[0].clone()
    };
    assert_eq!([verdict(&[&named, params]), verdict(&[&named])], ["refused", "notChecked"]);
    assert_eq!(
        verdict(&[&policy("validations: [{expression: request.userInfo.username == 'a'}]", "")]),
        "notChecked"
    );
}

#[test]
fn a_webhook_that_would_be_called_is_named() {
    let webhook = "\
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: mesh}
webhooks:
- name: inject.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: a, namespace: a}}
  rules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
";
    assert_has(
        &run("check --admission -", [POD, webhook].join("---\n")).stdout,
        "the mutating webhook inject.example.com, which would be called",
    );
}

#[test]
fn a_plugin_that_the_binary_lacks_is_refused_in_its_words() {
    assert_has(
        &run("check --release 1.21 --enable-admission-plugins PodSecurity -", POD).stderr,
        "enable-admission-plugins plugin \"PodSecurity\" is unknown",
    );
    assert_has(
        &run("check --enable-admission-plugins AlwaysPullImages -", POD).stdout,
        "the admission plugin AlwaysPullImages (1 object)",
    );
}
