use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery};
use kubecompat_scenario::report::{Owners, Panel};
use kubecompat_scenario::steps::Step;

use crate::support::*;

fn apply(manager: &str, force: bool) -> Step {
    Step::Apply { only: String::new(), manager: manager.into(), server_side: true, force }
}

fn contested() -> Scenario {
    let scale = Step::Patch {
        only: String::new(),
        patch: "spec: {replicas: 5}".into(),
        manager: "autoscaler".into(),
        subresource: "scale".into(),
    };
    let manifest = SIDECAR.replace("spec:\n  selector", "spec:\n  replicas: 2\n  selector");
    Scenario {
        steps: vec![apply("deployer", false), scale, apply("deployer", false)],
        ..scenario("1.34", &manifest, &[])
    }
}

fn owners(scenario: &Scenario, wants_owners: bool) -> Option<Owners> {
    match ask(scenario, PanelQuery::Object(ObjectQuery { wants_owners, ..ObjectQuery::default() })).panel {
        Some(Panel::Object(panel)) => panel.owners.map(|owners| *owners),
        other => panic!("{other:?}"),
    }
}

fn owners_of(owners: &Owners, line: &str) -> Vec<String> {
    let (_, indices) = owners.lines.iter().find(|(text, _)| text.trim().starts_with(line)).unwrap();
    indices.iter().map(|index| owners.managers[*index].name.clone()).collect()
}

#[test]
fn a_conflict_stands_at_its_field_and_names_the_other_manager() {
    let (report, _) = at(&contested(), 3, 0);
    let [problem] = report.problems.as_slice() else { panic!("{:?}", report.problems) };
    assert_eq!((problem.code, problem.location.line), (Code::FieldConflict, 6));
    assert_eq!(
        problem.message,
        "spec.replicas is owned by autoscaler, which last wrote in step 2. Its value is 5."
    );
}

#[test]
fn each_way_out_of_a_conflict_leaves_other_owners() {
    let expected = [
        ("Force", vec!["deployer"]),
        ("Drop the field", vec!["autoscaler"]),
        ("Match the value", vec!["deployer", "autoscaler"]),
    ];
    let ways = at(&contested(), 3, 0).1.conflicts.remove(0).ways;
    assert_eq!(ways.len(), 3);
    for (way, (label, managers)) in ways.iter().zip(expected) {
        let mut mended = contested();
        mended.steps[2] = apply("deployer", way.forces);
        // The first step goes on to send what it sent before.
        let original = mended.manifest.clone();
        way.edits
            .iter()
            .rev()
            .for_each(|edit| mended.manifest.replace_range(edit.from..edit.to, &edit.insert));
        mended.manifest = format!("{}---\n{original}", mended.manifest);
        *mended.steps[0].only_mut().unwrap() = "#2".into();
        *mended.steps[2].only_mut().unwrap() = "#1".into();
        assert_eq!(way.label, label);
        assert_eq!(owners_of(&owners(&mended, true).unwrap(), "replicas:"), managers, "{label}");
    }
}

#[test]
fn a_dropped_field_is_still_owned() {
    let run = Scenario {
        steps: vec![apply("deployer", false)],
        ..scenario("1.34 --emulated-version=1.32", USER_NAMESPACE, &[])
    };
    assert_says([&owners(&run, true).unwrap().managers[0].remark], "spec.hostUsers");
    assert_says(
        at(&run, 1, 0).0.problems.iter().map(|found| &found.message),
        "hostUsers is silently dropped",
    );
}

#[test]
fn an_unknown_field_fails_an_apply_in_every_mode() {
    let run = Scenario {
        steps: vec![apply("", false)],
        ..scenario("1.34", &USER_NAMESPACE.replace("hostUsers", "hostUser"), &[])
    };
    let problem = at(&run, 1, 0).0.problems.remove(0);
    assert_eq!((problem.code, problem.location.line), (Code::UnknownField, 5));
    assert_eq!(problem.message, ".spec.hostUser: field not declared in schema; did you mean hostUsers?");
}

#[test]
fn a_pasted_object_shows_its_own_managers_unasked() {
    let pasted = "apiVersion: v1\nkind: ConfigMap\ndata: {a: b, c: d}\nmetadata:\n  name: a\n  managedFields:\n  \
        - {manager: helm, operation: Apply, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {'f:data': {'f:a': {}}}}\n";
    let shown = owners(&scenario("1.34", pasted, &[]), false).unwrap();
    assert_eq!((owners_of(&shown, "a: b"), owners_of(&shown, "c: d")), (vec!["helm".into()], vec![]));
    assert_eq!(owners(&scenario("1.34", SIDECAR, &[]), false), None);

    let (report, panel) = at(&scenario("1.34", pasted, &[]), 1, 0);
    assert_eq!(report.problems, []);
    let readings = panel.readings.iter().flat_map(|reading| &reading.lines);
    assert!(
        panel
            .stages
            .iter()
            .flat_map(|stage| &stage.lines)
            .chain(readings)
            .all(|line| !line.text.contains("managedFields"))
    );
    assert_says([panel.reply], "managedFields");
}

#[test]
fn a_step_without_the_keys_of_ownership_is_saved_as_before() {
    assert_eq!(serde_json::to_string(&Step::apply("a".into())).unwrap(), r#"{"apply":{"only":"a"}}"#);
    let saved = serde_json::to_string(&contested().steps).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Step>>(&saved).unwrap(), contested().steps);
}
