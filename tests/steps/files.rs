//! Files as people really have them.

use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::Diagnostic;
use kubecompat_scenario::question::PanelQuery;
use kubecompat_scenario::report::Report;
use kubecompat_scenario::schemas::SchemaFile;

use crate::support::*;

fn report(manifest: &str) -> Report {
    ask(&scenario("1.34 --emulated-version=1.32", manifest, &[]), PanelQuery::default())
}

/// Each object's verdict, and each problem.
fn gist(manifest: &str) -> Vec<String> {
    let Report { objects, problems, .. } = report(manifest);
    objects
        .into_iter()
        .map(|object| object.verdict)
        .chain(problems.into_iter().map(|problem| problem.message))
        .collect()
}

#[test]
fn the_wrapping_of_an_object_makes_no_difference() {
    let (pod, clean) = (USER_NAMESPACE, gist(USER_NAMESPACE));
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "first"},
        "spec": {"hostUsers": false, "containers": [{"name": "app", "image": "app"}]}}"#;
    let metadata = "{name: first, namespace: default, resourceVersion: '4711', uid: 0b1c, generation: 3,\n  \
        creationTimestamp: '2024-01-01T00:00:00Z', managedFields: [{manager: kubectl, operation: Update,\n  \
        apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}}}}]}";
    let read_back = pod.replace("{name: first}", metadata) + "status: {phase: Running, podIP: 10.0.0.1}\n";
    assert_eq!(clean.len(), 2);
    for variant in [
        format!("\u{feff}{}", pod.replace('\n', "\r\n")),
        pod.trim_end().into(),
        format!("---\n---\n# Source: chart/templates/empty.yaml\n---\n{pod}...\n---\n\n---\n# the end"),
        format!("apiVersion: v1\nkind: List\nitems:\n- {}\n", pod.replace('\n', "\n  ")),
        json.into(),
        read_back.clone(),
    ] {
        assert_eq!(gist(&variant), clean, "{variant}");
    }
    for name in ["helm", "kustomize", "kubectl-get", "kubectl-get-list"] {
        assert_eq!(gist(&file(&format!("tests/fixtures/tools/{name}.yaml"))), clean, "{name}");
    }
    let both = gist(&format!("{pod}---\n{}", pod.replace("first", "second")));
    for separator in ["", "\r\n", "\n---\n"] {
        assert_eq!(gist(&[json, separator, &json.replace("first", "second")].concat()), both);
    }
    assert_eq!(
        verdicts(&scenario("1.34", &read_back, &["apply", "apply"])),
        ["201 Created", "200 OK, unchanged"]
    );
    assert_eq!(gist("# nothing\n---\n"), [""; 0]);
}

#[test]
fn a_slip_is_named_at_its_line() {
    let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  country: se\n";
    assert_eq!(gist(manifest), ["201 Created"]);
    for (right, wrong, line, cause) in [
        ("  name", "\tname", 4, "this line has a tab"),
        ("  name", "\u{a0}\u{a0}name", 4, "non-breaking space"),
        ("name: a", "name: a\n\tnamespace: b", 5, "this line has a tab"),
        ("  name: a", "\u{a0}\u{a0}name: a\n  namespace: b", 4, "non-breaking space"),
        ("\ndata:", "\n\u{feff}---\ndata:", 5, "byte order mark"),
        ("name: a", "name:\u{a0}a", 4, "non-breaking space"),
        ("name: a", "name: a\u{a0}", 4, "non-breaking space"),
        ("ConfigMap", "ConfigMap\u{a0}", 2, "non-breaking space"),
        ("name: a", "name:\u{a0}a\n  namespace: b", 4, "non-breaking space"),
        ("apiVersion", "```yaml\napiVersion", 1, "Markdown fence"),
        ("kind", "\u{feff}kind", 2, "byte order mark"),
        ("name: a", "name: “a”", 4, "curly quotes"),
        (": se", ": “se”", 6, "curly quotes"),
        ("name: a", "name: {{ .Release.Name }}", 4, "not rendered"),
        ("name: a", "name: a-{{ .Release.Name }}", 4, "not rendered"),
        ("\ndata:", "\n{{- if .Values.on }}\ndata:", 5, "not rendered"),
        (": se", ": no", 6, "YAML reads no as false, unless it is in quotes"),
        ("country", "on", 6, "YAML reads the key on as true"),
        ("ConfigMap", "configmap", 2, "did you mean ConfigMap?"),
        ("kind", "Kind", 2, "this one is \"Kind\""),
    ] {
        let problems = report(&format!("# 🙂\n---\n{}", manifest.replace(right, wrong))).problems;
        let is_it =
            |problem: &Diagnostic| problem.location.line == line + 2 && problem.message.contains(cause);
        assert!(problems.iter().any(is_it), "{wrong}: {problems:#?}");
    }
    for meant in ["\"{{ $labels.instance }} is down\"", "\"no\"", "She said “no”", "10\u{a0}km", "\"“a”\""]
    {
        assert_eq!(gist(&manifest.replace(": se", &format!(": {meant}"))), ["201 Created"]);
    }
    assert_eq!(gist(&format!("{manifest}immutable: no\n")), ["201 Created"]);
}

/// A scenario that lists its step takes no short cut.
#[test]
fn many_objects_give_the_same_findings_whatever_was_typed_before() {
    let service = |name: &str, rest: &str| {
        format!(
            "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{ports: [{{port: 80}}]{rest}}}\n---\n"
        )
    };
    let pods: String =
        (0..24).map(|number| USER_NAMESPACE.replace("first", &format!("pod-{number}")) + "---\n").collect();
    let services = service("a", "") + &service("b", ", typo: 1, typo: 2") + &service("c", ", type: Wrong");
    for manifest in [
        format!("{pods}{services}"),
        format!("# 🙂 moved\n{services}{pods}{OLD_CRON_JOB}"),
        format!("{pods}{services}{}", service("a", "")),
        format!("{pods}{}{}", service("a", ", clusterIP: 10.96.0.9"), service("b", ", clusterIP: 10.96.0.9")),
        pods.replace("pod-7}", "pod-7, label: x}"),
    ] {
        for server in ["1.34 --emulated-version=1.32", "1.34"] {
            let answer =
                |manifest: &str, steps| ask(&scenario(server, manifest, steps), PanelQuery::default());
            let (full, first) = (answer(&manifest, &["apply"]), answer(&manifest, &[]));
            assert_eq!(
                (&first.objects, &first.problems, &first.steps),
                (&full.objects, &full.problems, &full.steps)
            );
            answer("", &[]);
            answer(&format!("\n\n{manifest}"), &[]);
            assert_eq!(answer(&manifest, &[]), first);
        }
    }
}

#[test]
fn a_crd_may_be_both_in_the_schemas_and_in_the_manifest() {
    let crd = file("www/examples/lamp-definition.yaml");
    let manifest = format!("{crd}---\n{}", file("www/examples/lamp.yaml"));
    let schemas = vec![SchemaFile { name: "lamps.yaml".into(), text: crd.into() }];
    let both = |steps| verdicts(&Scenario { schemas: schemas.clone(), ..scenario("1.34", &manifest, steps) });
    assert_eq!([both(&[]), both(&["apply"])], [["2 created"], ["1 unchanged, 1 created"]]);
}
