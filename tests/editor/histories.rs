//! The strips over the releases, and the hints that name the release which has something.

use kubecompat_analysis::timeline::Timeline;
use kubecompat_meta::{GroupVersion, Version};
use kubecompat_scenario::hint::Wanted;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery};
use kubecompat_scenario::report::{FieldHistory, Panel};
use kubecompat_scenario::strip::{State, Strip};
use serde_json::json;

use crate::support::{Server, pod};

const USER_NAMESPACE: &str =
    "metadata: {name: a}\nspec:\n  hostUsers: false\n  containers: [{name: a, image: a}]\n";

fn strip_of(api_version: &str, path: &str) -> Strip {
    Server::start("1.34").schema_row(api_version, path).history.unwrap().unpack().unwrap()
}

/// Such as "inert alpha: dropped unless the gate A is turned on".
fn at(strip: &Strip, release: &str) -> String {
    let mut parts = strip.runs.iter().flat_map(|run| run.parts.iter().map(move |part| (run, part)));
    let (run, part) = parts.find(|(_, part)| part.releases.iter().any(|own| own == release)).unwrap();
    format!("{}: {}", [run.word.as_str(), &run.stage].join(" ").trim_end(), part.detail)
}

fn histories(server: &str, manifest: &str, followed: Option<&str>) -> Vec<FieldHistory> {
    let query = ObjectQuery { followed: followed.map(String::from), ..ObjectQuery::default() };
    match Server::start(server).report(manifest, PanelQuery::Object(query)).panel {
        Some(Panel::Object(panel)) => panel.histories,
        other => panic!("{other:?}"),
    }
}

fn messages(server: &str, manifest: &str) -> String {
    let problems = Server::start(server).report(manifest, PanelQuery::default()).problems;
    problems.into_iter().map(|problem| problem.message + "\n").collect()
}

fn crd(version: &str, property: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: lamps.example.com}}\n\
         spec:\n  group: example.com\n  scope: Cluster\n  names: {{plural: lamps, kind: Lamp}}\n  versions:\n  \
         - {{name: v1, served: true, storage: true, {version} schema: {{openAPIV3Schema: {{type: object, \
         properties: {{items: {{type: string, maxLength: 9, {property}}}}}}}}}}}\n"
    )
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[test]
fn a_field_goes_from_unknown_to_on_with_the_gate_of_each_release() {
    let strip = strip_of("apps/v1", "Deployment.spec.template.spec.hostUsers");
    assert_has(&strip.summary, "Inert from 1.25, on by default from 1.33");
    assert_eq!((strip.brief.as_str(), strip.is_plain), ("1.33+", false));
    assert_eq!(
        ["1.24", "1.25", "1.29", "1.32", "1.33"].map(|release| at(&strip, release)),
        [
            "unknown: not in the API yet",
            "inert alpha: dropped unless the gate UserNamespacesStatelessPodsSupport is turned on",
            "inert alpha: dropped unless the gate UserNamespacesSupport is turned on",
            "inert beta: dropped unless the gate UserNamespacesSupport is turned on",
            "on by default beta: the gate UserNamespacesSupport is on, and can be turned off",
        ]
    );
    let states: Vec<State> = strip.runs.iter().map(|run| run.state).take(4).collect();
    assert_eq!(states, [State::Unknown, State::Inert, State::Inert, State::On]);
}

#[test]
fn a_gate_is_followed_until_it_is_locked_and_removed() {
    let strip = strip_of("batch/v1", "Job.spec.suspend");
    assert_eq!(at(&strip, "1.24"), "locked on GA: the gate SuspendJob is locked on");
    assert_eq!(at(&strip, "1.34"), "locked on GA: always on, and its gate is removed");
}

#[test]
fn a_field_shares_the_fate_of_what_holds_it() {
    assert_has(&at(&strip_of("v1", "Pod.spec.volumes.image.reference"), "1.31"), "inert alpha");
    let plain = strip_of("batch/v1", "CronJob.spec.schedule");
    assert_eq!((plain.is_plain, plain.brief.as_str()), (true, "1.21+"));
    let nested =
        "CustomResourceDefinition.spec.versions.schema.openAPIV3Schema.properties.x-kubernetes-validations";
    assert_has(
        &at(&strip_of("apiextensions.k8s.io/v1", nested), "1.24"),
        "CustomResourceValidationExpressions",
    );
}

#[test]
fn an_api_version_is_served_deprecated_and_gone_and_a_resource_may_differ() {
    let Some(Panel::Discovery(panel)) = Server::start("1.21").report("", PanelQuery::Discovery).panel else {
        panic!("no discovery")
    };
    let version = |name: &str| {
        panel.groups.iter().flat_map(|group| &group.versions).find(|own| own.api_version == name).unwrap()
    };
    let beta = version("batch/v1beta1").history.as_ref().unwrap().unpack().unwrap();
    assert_eq!(beta.summary, "Served up to 1.20, deprecated from 1.21, gone from 1.25");
    let own = version("batch/v1").resources.iter().filter(|resource| resource.history.is_some());
    assert_eq!(own.map(|resource| resource.name.as_str()).collect::<Vec<_>>(), ["cronjobs"]);
}

#[test]
fn the_object_view_has_what_is_lost_or_not_served_and_what_the_user_follows() {
    let paths = |server, manifest: &str, followed| -> Vec<String> {
        histories(server, manifest, followed).into_iter().map(|history| history.path).collect()
    };
    let manifest = pod(&format!("{USER_NAMESPACE}  nonesuch: 1\n"));
    for server in ["1.24", "1.34 --emulated-version=1.32"] {
        assert_eq!(paths(server, &manifest, None), ["spec.hostUsers"]);
    }
    assert!(paths("1.34", &manifest, None).is_empty());
    assert_eq!(paths("1.34", &manifest, Some("spec.hostUsers")), ["spec.hostUsers"]);
    assert!(paths("1.34", &manifest, Some("spec.os")).is_empty());
    assert_eq!(paths("1.34", "apiVersion: batch/v1beta1\nkind: CronJob\n", None), ["apiVersion"]);
}

#[test]
fn a_hover_has_the_history_also_of_what_the_server_lacks() {
    let brief = |server, marked: &str| {
        let entry = Server::start(server).hint(Wanted::Hover, marked)?.entries.remove(0);
        Some(entry.history?.unpack()?.brief)
    };
    for server in ["1.24", "1.34"] {
        assert_eq!(brief(server, &pod("spec:\n  host‸Users: false\n")).unwrap(), "1.33+");
    }
    assert_eq!(brief("1.34", "apiVersion: batch/v1b‸eta1\nkind: CronJob\n").unwrap(), "until 1.24");
    assert_eq!(brief("1.34", &pod("spec:\n  none‸such: 1\n")), None);
}

#[test]
fn an_unknown_field_names_the_releases_that_have_it() {
    assert_has(
        &messages("1.24", &pod(USER_NAMESPACE)),
        "silently dropped; Kubernetes has it from 1.25, and on by default from 1.33\n",
    );
    assert_has(
        &messages("1.34", &pod("metadata: {name: a, clusterName: b}\n")),
        "the last recorded release that has it is 1.24",
    );
    assert_has(
        &messages("1.31", &pod("spec:\n  resources: {}\n  containers: [{name: a}]\n")),
        "has it from 1.32, and on by default from 1.34; on this server it belongs under spec.containers",
    );
}

#[test]
fn a_feature_of_crds_names_its_release_at_any_depth() {
    let fields = crd("selectableFields: [{jsonPath: .items}],", "");
    assert_has(&messages("1.29", &fields), "Kubernetes has it from 1.30, and on by default from 1.31");
    let rules = crd("", "x-kubernetes-validations: [{rule: 'true'}]");
    assert_has(&messages("1.22", &rules), "Kubernetes has it from 1.23, and on by default from 1.25");
    assert_has(&messages("1.24", &rules), "is off, and on by default from 1.25");
}

#[test]
fn a_cel_function_names_its_release_beside_the_servers_words() {
    let with = |rule: &str| crd("", &format!("x-kubernetes-validations: [{{rule: \"{rule}\"}}]"));
    for (server, rule, hint) in [
        ("1.29", "isIP(self)", "isIP from Kubernetes 1.31)"),
        ("1.29", "sets.contains([1], [1]) && isSemver(self)", "isSemver from Kubernetes 1.34)"),
        ("1.31", "[1].all(i, v, v > i)", "all with two variables from Kubernetes 1.33)"),
        ("1.34 --emulated-version=1.32", "isSemver(self)", "1.34, but this server compiles it for 1.31"),
    ] {
        assert_has(&messages(server, &with(rule)), hint);
    }
    for rule in ["nonesuch(self)", "[1].all(i)"] {
        assert!(!messages("1.34", &with(rule)).contains("a new rule"));
    }
    let Some(Panel::Object(panel)) =
        Server::start("1.29").report(&with("isIP(self)"), PanelQuery::default()).panel
    else {
        panic!("no object")
    };
    assert!(!(panel.reply + &panel.refusal.unwrap()).contains("a new rule"));
}

#[test]
fn what_is_new_in_a_preview_is_unverified() {
    let timeline: Timeline = serde_json::from_value(json!({
        "releases": ["1.1", "1.2"], "previews": ["1.2"], "guards": [], "vocabulary": {},
        "kinds": {"v1 Lamp": {"root": [["1.1", "Lamp"]], "serving": [["1.1", {"state": "served"}]]}},
        "structs": {"Lamp": {"old": [["1.1", "Part"]], "new": [["1.2", "Part"]]}, "Part": {"size": [["1.1", ""]]}},
    }))
    .unwrap();
    assert_eq!(timeline.previews, [Version::kube(2)]);
    let states = |path| -> Vec<State> {
        let standings = timeline.of_field(&GroupVersion::new("", "v1").with_kind("Lamp"), path).unwrap();
        standings.iter().map(|standing| standing.state).collect()
    };
    assert_eq!(states("old.size"), [State::Active; 2]);
    assert_eq!(["new", "new.size"].map(states), [[State::Unknown, State::Unverified]; 2]);
}
