use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::{Outcome, Severity};
use kubecompat_scenario::schemas::Standing;

use crate::support::*;

fn errors(text: &str) -> Vec<(usize, String)> {
    let problems = report(&with_files(&[text])).schemas.files.remove(0).problems;
    problems.into_iter().map(|problem| (problem.location.line, problem.message)).collect()
}

#[test]
fn a_refusal_stands_at_its_line() {
    let schema = |field: &str| {
        crd(&format!(
            "  - name: v1\n    served: true\n    storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          lid:\n            {field}"
        ))
    };
    let cases = [
        (schema("description: untyped"), 16, "must not be empty for specified object fields"),
        (schema("type: integer\n            default: red"), 18, "must be of type integer"),
        (schema("type: string\n            pattern: ^(?!a)"), 18, "unsupported Perl syntax"),
        (schema("type: string\n            maxLength: long"), 18, "cannot unmarshal string"),
        (schema("type: [string"), 17, "this bracket is never closed"),
        (
            crd(&["v1", "v2"].map(|name| version(name, true, "{type: object}")).concat()),
            8,
            "exactly one version",
        ),
    ];
    for (text, line, words) in cases {
        let found = errors(&text);
        assert!(
            found.iter().any(|(own, message)| *own == line && message.contains(words)),
            "{words}: {found:?}"
        );
    }
}

#[test]
fn an_installer_copied_from_a_cluster_loads() {
    let copied =
        crd(&version("v1", true, "{type: object, required: [lid], properties: {lid: {type: string}}}"))
            .replace("{name: jars.example.com}", "{name: jars.example.com, resourceVersion: '7', uid: a}");
    let mut scenario = with_files(&[&format!(
        "apiVersion: v1\nkind: Namespace\n---\n{copied}status: {{storedVersions: [v0]}}"
    )]);
    let file = report(&scenario).schemas.files.remove(0);
    assert_eq!((file.summary.as_str(), &file.problems), ("1 CRD, 1 other object passed over", &vec![]));
    assert_eq!(file.crds[0].standing, Standing::Served);
    scenario.manifest = file.crds[0].sample.clone().unwrap();
    assert_eq!(report(&scenario).objects[0].verdict, "201 Created");
}

#[test]
fn conversion_loses_a_field_under_strict() {
    let report = report(&example("lamp"));
    assert_eq!((report.objects[0].verdict.as_str(), report.objects[0].warnings), ("201 Created", 0));
    let [lost] = report.problems.as_slice() else { panic!("{:?}", report.problems) };
    assert_eq!((lost.severity, lost.location.line), (Severity::Dropped, 7));
    assert!(lost.message.starts_with("spec.colour is silently dropped: example.com/v1, the storage version"));
    let versions = &report.schemas.files[0].crds[0].versions;
    assert_eq!((versions[0].name.as_str(), &versions[0].loses), ("v2", &vec!["spec.colour".to_string()]));
    assert!(versions[1].loses.is_empty() && versions[0].hides.is_empty());
}

#[test]
fn a_webhook_is_never_stood_in_for_by_another_api_version() {
    let mut scenario = example("cache");
    scenario.schemas.pop();
    assert_eq!(report(&scenario).objects[0].outcome, Outcome::NotChecked);
    assert!(object(&scenario, &[]).refusal.unwrap().contains("webhook"));

    scenario.manifest = scenario.manifest.replace("v1beta1", "v1");
    assert_eq!(report(&scenario).objects[0].outcome, Outcome::Accepted);
    let reading = format!("{:?}", object(&scenario, &["example.com/v1alpha1"]).readings[0]);
    assert!(
        reading.contains("webhook") && !reading.contains("apiVersion: example.com/v1alpha1"),
        "{reading}"
    );
}

#[test]
fn a_release_file_is_one_more_server() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: a}]}";
    let scenario =
        Scenario { release: "v1.25.3".into(), manifest: pod.into(), ..with_files(&[&release_file("1.25")]) };
    let report = report(&scenario);
    assert_eq!(
        (report.server.git_version.as_str(), report.schemas.releases[0].version.as_str()),
        ("v1.25.3", "v1.25.3")
    );
    assert_eq!(report.objects[0].outcome, Outcome::Accepted);
}

#[test]
fn a_release_file_of_format_1_still_opens() {
    let manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}".into();
    let files = with_files(&[include_str!("../fixtures/release-1.json")]);
    let report = report(&Scenario { release: "v1.34.0".into(), manifest, ..files });
    assert_eq!(report.objects[0].outcome, Outcome::Dropped);
    assert!(report.problems[0].message.contains("the gate ImageVolume is off"), "{:?}", report.problems);
}

#[test]
fn a_release_file_whose_types_never_end_is_refused() {
    for endless in [r#"{"alias": "[]x.Loop"}"#, r#"{"fields": [["a", "x.Loop", "never"]]}"#] {
        let mut file: serde_json::Value = serde_json::from_str(&release_file("1.25")).unwrap();
        file["types"]["x.Loop"] = serde_json::from_str(endless).unwrap();
        assert_eq!(errors(&file.to_string()), [(1, "the type x.Loop holds itself".into())]);
    }
}

#[test]
fn a_release_file_cannot_put_shell_characters_in_a_command() {
    for name in ["\"configmaps", "\"apps/v1"] {
        let odd = release_file("1.25").replace(name, &format!("{name}$(id)"));
        assert!(errors(&odd)[0].1.contains("no API is named"), "{name}");
    }
}

#[test]
fn patterns_that_would_take_too_long_are_listed_as_not_checked() {
    let names = || (0..40).map(|index| format!("f{index:02}"));
    let field = |name| format!("{name}: {{type: string, pattern: '^{}{name}'}}", "a{0,1000}".repeat(40));
    let schema =
        format!("{{type: object, properties: {{{}}}}}", names().map(field).collect::<Vec<_>>().join(", "));
    let not_checked = |spec: String| {
        let manifest =
            format!("{{apiVersion: example.com/v1, kind: Jar, metadata: {{name: a}}, spec: {{{spec}}}}}");
        let scenario = Scenario { manifest, ..with_files(&[&crd(&version("v1", true, &schema))]) };
        object(&scenario, &[]).not_modelled.iter().filter(|check| check.contains("the pattern of")).count()
    };
    assert_eq!(not_checked("f00: f00".into()), 0);
    assert_eq!(not_checked(format!("f00: {}", "a".repeat(40_000))), 1);
    assert_eq!(not_checked(names().map(|name| format!("{name}: {name}, ")).collect()), 34);
}

#[test]
fn of_two_crds_with_one_kind_the_first_is_served() {
    let jars = crd(&version("v1", true, "{type: object}"));
    let report = report(&with_files(&[&jars, &jars.replace("jars", "cans")]));
    let [first, second] = report.schemas.files.as_slice() else { panic!() };
    assert_eq!(first.problems, []);
    assert_eq!(second.problems.iter().map(|problem| problem.location.line).collect::<Vec<_>>(), [7]);
    assert!(second.problems[0].message.contains("stored and not served"));
}

#[test]
fn a_sample_satisfies_patterns_and_rules() {
    let specs = [
        r"{type: object, required: [id], properties: {id: {type: string, pattern: '^v\d+\.[a-f]{3}-(x|y)$'}}}",
        "{type: object, properties: {a: {type: string}, b: {type: string}}, x-kubernetes-validations: [{rule: 'has(self.a) != has(self.b)'}]}",
        "{type: object, required: [low, high], properties: {low: {type: integer}, high: {type: integer}}, x-kubernetes-validations: [{rule: 'self.low > 40 && self.high > self.low'}]}",
    ];
    for spec in specs {
        let mut scenario = with_files(&[&crd(&version("v1", true, spec))]);
        scenario.manifest = report(&scenario).schemas.files[0].crds[0].sample.clone().unwrap();
        assert_eq!(object(&scenario, &[]).refusal, None, "{}", scenario.manifest);
    }
}
