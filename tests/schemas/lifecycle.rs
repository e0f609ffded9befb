use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::question::{PanelQuery, RawQuery};
use kubecompat_scenario::report::{AnnotationStanding, Mark, Panel};
use kubecompat_scenario::{ComponentSetup, Scenario};
use serde_json::Value;

use crate::support::*;

fn cache_operator(version: &str, emulated: &str) -> Scenario {
    let setup = ComponentSetup {
        version: Some(version.into()),
        emulated: Some(emulated.into()),
        ..ComponentSetup::default()
    };
    Scenario { components: [("cache-operator".into(), setup)].into(), ..example("cache") }
}

fn get(scenario: &Scenario, path: &str) -> Value {
    let query = RawQuery { path: path.into(), aggregated: false, with_marks: true };
    let Some(Panel::Raw(raw)) = ask(scenario, PanelQuery::Raw(query)).panel else { panic!() };
    serde_json::from_str(&raw.body).unwrap()
}

#[test]
fn the_worked_example_is_clean() {
    assert!(report(&example("cache")).schemas.files.iter().all(|file| file.problems.is_empty()));
}

#[test]
fn discovery_and_storage_follow_the_emulated_version() {
    let cases = [
        ("1.0", "1.0", "v1alpha1", "v1alpha1"),
        ("1.4", "1.1", "v1beta1 v1alpha1", "v1alpha1"),
        ("1.4", "1.2", "v1beta1 v1alpha1", "v1beta1"),
        ("1.4", "1.3", "v1 v1beta1", "v1beta1"),
        ("1.4", "1.4", "v1 v1beta1", "v1"),
    ];
    for (version, emulated, served, storage) in cases {
        let scenario = cache_operator(version, emulated);
        let listed = get(&scenario, "/apis/example.com")["versions"].as_array().unwrap().clone();
        assert_eq!(
            listed.iter().map(|entry| entry["version"].as_str().unwrap()).collect::<Vec<_>>().join(" "),
            served
        );
        let schemas = report(&scenario).schemas;
        assert_eq!(
            schemas.files[0].crds[0].versions.iter().find(|version| version.storage).unwrap().name,
            storage
        );
        let warns_of_alpha =
            schemas.components[0].warnings.iter().any(|warning| warning.starts_with("Alpha under"));
        assert_eq!(warns_of_alpha, version != emulated && served.contains("alpha"), "{emulated}");
    }
}

#[test]
fn a_component_follows_kubernetes_until_it_is_set() {
    let mut scenario = Scenario { release: "1.36".into(), ..example("cache") };
    scenario.flags.set_emulated_version(Some("1.34"));
    let component = report(&scenario).schemas.components.remove(0);
    assert_eq!((component.version.as_str(), component.emulated.as_str()), ("1.4", "1.2"));
    assert_eq!(component.emulates, ["1.3", "1.2", "1.1"]);
}

#[test]
fn a_later_field_is_inert_under_emulation_and_unknown_to_the_old_binary() {
    let mut scenario = cache_operator("1.4", "1.2");
    let dropped =
        report(&scenario).problems.into_iter().find(|problem| problem.severity == Severity::Dropped).unwrap();
    assert!(
        dropped.message.contains("CacheEviction is off at 1.2 (Alpha), and on by default from 1.3"),
        "{}",
        dropped.message
    );
    let schemas = &get(&scenario, "/openapi/v3/apis/example.com/v1beta1")["components"]["schemas"];
    let eviction = &schemas["com.example.v1beta1.Cache"]["properties"]["spec"]["properties"]["eviction"];
    assert_eq!(eviction["x-kubecompat-inert"]["outcome"], "dropped");

    let mut setup = scenario.setup();
    setup.set_gate(&dropped.fix.unwrap().gates[0], Some(true));
    scenario.set_setup(setup);
    assert!(object(&scenario, &[]).reply.contains("LeastUsed"));
    assert!(
        object(&cache_operator("1.1", "1.1"), &[])
            .refusal
            .unwrap()
            .contains(r#"unknown field "spec.eviction""#)
    );
}

#[test]
fn moves_carry_fields_through_an_older_storage_version_and_back() {
    let mut scenario = cache_operator("1.4", "1.1");
    scenario.manifest = "apiVersion: example.com/v1beta1\nkind: Cache\nmetadata: {name: a}\nspec: {memory: {megabytes: 9}, tier: gold}".into();
    let panel = object(&scenario, &["example.com/v1alpha1"]);
    let reply: Value = serde_json::from_str(&panel.reply).unwrap();
    assert_eq!(reply["spec"], serde_json::json!({"memory": {"megabytes": 9}, "tier": "gold"}));
    assert_eq!(reply["metadata"]["annotations"], Value::Null);
    let added: Vec<&str> = panel.readings[0]
        .lines
        .iter()
        .filter(|line| line.mark == Mark::Added)
        .map(|line| line.text.trim())
        .collect();
    assert!(added.contains(&"size: 9") && added.contains(&"example.com/tier: gold"), "{added:?}");
    let report = report(&scenario);
    assert_eq!(report.objects[0].dropped, 0);
    assert!(
        report.schemas.files[0].crds[0]
            .versions
            .iter()
            .all(|version| version.loses.is_empty() && version.hides.is_empty())
    );
}

#[test]
fn moves_reach_into_lists_that_move_themselves() {
    let list = |name: &str, field: &str| {
        format!(
            "{{type: object, properties: {{{name}: {{type: array, items: {{type: object, properties: {{{field}: {{type: integer}}}}}}}}}}}}"
        )
    };
    let crd =
        crd(&(version("v1", true, &list("lids", "mm")) + &version("v2", false, &list("caps", "width"))));
    let lifecycle = "kind: Lifecycle\nformat: 1\ncomponent: c\ndefinition: jars.example.com\nreleases: [1.9, 1.10]\n\
                     moves: [{v1: 'spec.lids[].mm', v2: 'spec.caps[].width'}, {v1: spec.lids, v2: spec.caps}]";
    let mut scenario = with_files(&[&crd, lifecycle]);
    scenario.manifest =
        "{apiVersion: example.com/v1, kind: Jar, metadata: {name: a}, spec: {lids: [{}, {mm: 70}]}}".into();
    let reply: Value = serde_json::from_str(&object(&scenario, &[]).reply).unwrap();
    assert_eq!(reply["spec"], serde_json::json!({"lids": [{}, {"mm": 70}]}));
    let report = report(&scenario);
    assert_eq!(report.schemas.components[0].version, "1.10");
    assert!(format!("{:?}", object(&scenario, &["example.com/v2"]).readings).contains("- width: 70"));
}

#[test]
fn an_annotation_fills_its_field_or_yields_to_it() {
    let mut scenario = cache_operator("1.4", "1.4");
    let panel = object(&scenario, &[]);
    assert!(panel.reply.contains(r#""tier": "gold""#));
    assert_eq!(panel.annotations[0].rewrite.as_ref().unwrap().label, "Rewrite as tier");

    scenario.manifest += "  tier: bronze\n";
    let panel = object(&scenario, &[]);
    assert!(panel.reply.contains(r#""tier": "bronze""#));
    assert_eq!(panel.annotations[0].standing, AnnotationStanding::InConflict);

    scenario.schemas[1].text = scenario.schemas[1].text.replace("wins: field", "wins: annotation").into();
    assert!(object(&scenario, &[]).reply.contains(r#""tier": "gold""#));
}

#[test]
fn a_mistake_in_a_lifecycle_stands_at_its_line() {
    let cases = [
        ("format: 1", "format: 2", 2, "has format 2"),
        ("definition: caches", "definition: cash", 4, "No CRD"),
        ("v1: {introduced: 1.3}", "v1: {introduced: 1.5}", 14, "1.5 is not among"),
        ("v1: {introduced", "v2: {introduced", 14, "no version v2"),
        ("removed: 1.3", "removed: 1.0", 12, "cannot be removed before 1.1"),
        ("stage: Alpha", "stage: alpha", 18, "one of Alpha"),
        ("[spec.eviction]", "[spec.evict]", 20, "has the field spec.evict"),
        ("v1alpha1: spec.size", "v1alpha1: spec.tier", 22, "v1alpha1 has no field"),
        ("moves:", "move:", 21, "Did you mean moves?"),
    ];
    for (right, wrong, line, words) in cases {
        let mut scenario = example("cache");
        scenario.schemas[1].text = scenario.schemas[1].text.replace(right, wrong).into();
        let problem = report(&scenario).schemas.files[1].problems.remove(0);
        assert!(problem.location.line == line && problem.message.contains(words), "{wrong}: {problem:?}");
    }
}

#[test]
fn a_lifecycle_of_format_1_opens() {
    let mut scenario = example("cache");
    scenario.schemas[1].text = include_str!("../fixtures/lifecycle-1.yaml").into();
    assert_eq!(report(&scenario).schemas.components[0].gates[0].fields, ["Cache.spec.eviction"]);
}
