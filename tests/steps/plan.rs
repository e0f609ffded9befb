use kubecompat_scenario::Scenario;
use kubecompat_scenario::question::PanelQuery;
use kubecompat_scenario::releases::{PlanPanel, PlanQuery};
use kubecompat_scenario::report::Panel;

use crate::support::*;

fn plan(manifest: &str, from: &str, to: &str) -> PlanPanel {
    let query = PlanQuery { from: from.into(), to: to.into(), releases: all_releases() };
    match ask(&scenario("1.34", manifest, &[]), PanelQuery::Plan(query)).panel {
        Some(Panel::Plan(panel)) => panel,
        other => panic!("{other:?}"),
    }
}

fn titles(plan: &PlanPanel) -> Vec<&str> {
    plan.stages.iter().map(|stage| stage.title.as_str()).collect()
}

fn topics(plan: &PlanPanel) -> Vec<Vec<&str>> {
    plan.stages
        .iter()
        .map(|stage| stage.findings.iter().map(|found| found.topic.as_str()).collect())
        .collect()
}

#[test]
fn an_upgrade_swaps_the_binary_and_then_raises_the_emulated_version() {
    let upgrade = plan(USER_NAMESPACE, "1.30", "1.33");
    assert_eq!(
        titles(&upgrade),
        [
            "Start on 1.30",
            "Swap the binary for 1.31",
            "Swap the binary for 1.33 emulating 1.31",
            "Raise the emulated version to 1.32",
            "Raise the emulated version to 1.33"
        ]
    );
    assert_eq!(topics(&upgrade), [vec!["Dropped"], vec![], vec![], vec![], vec!["Comes alive"]]);
    assert_eq!(upgrade.last_safe, Some(4));
}

#[test]
fn a_rollback_is_the_reverse() {
    let rollback = plan(USER_NAMESPACE, "1.33", "1.31");
    assert_eq!(
        titles(&rollback)[1..],
        [
            "Lower the emulated version to 1.32",
            "Lower the emulated version to 1.31",
            "Swap the binary for 1.31"
        ]
    );
    assert_eq!(topics(&rollback)[1], ["Now dropped"]);
    assert_eq!(rollback.summary, "No field of this manifest is lost on the way.");
    let too_far = plan(SIDECAR, "1.29", "1.25");
    assert_eq!(topics(&too_far)[1..], [vec!["Now dropped"], vec!["Lost"], vec![], vec!["Not ready"]]);
    assert_says([too_far.summary], "A real 1.25 does not become ready");
}

#[test]
fn a_new_storage_version_ends_the_way_back() {
    let upgrade = plan(OLD_CRON_JOB, "1.20", "1.25");
    assert_eq!(topics(&upgrade)[1..3], [["New warning", "Now served"], ["Storage version", "Rollback"]]);
    assert_eq!(topics(&upgrade)[5], ["No longer served"]);
    assert_eq!(
        upgrade.summary,
        "The last stage from which a rollback to 1.20 loses nothing of this manifest is 1.21. The manifest must change before 1.25."
    );
}

#[test]
fn a_field_that_the_first_binary_lacks_ends_the_way_back() {
    let upgrade = plan(SIDECAR, "1.25", "1.29");
    assert_eq!(topics(&upgrade)[1..], [vec![], vec![], vec![], vec!["Comes alive", "Rollback"]]);
    assert_eq!(upgrade.last_safe, Some(3));
    let run = Scenario { steps: upgrade.steps, ..scenario("1.25", SIDECAR, &[]) };
    assert_eq!(verdicts(&run)[..4], ["201 Created", "Started", "200 OK, unchanged", "200 OK, unchanged"]);
}

#[test]
fn a_release_that_is_not_recorded_is_not_covered() {
    assert_eq!(topics(&plan(SIDECAR, "1.18", "1.20"))[1], ["Not covered"]);
}

#[test]
fn what_cannot_be_planned_is_said() {
    for (from, to, why) in [
        ("1.14", "1.16", "No recorded release"),
        ("1.31", "1.31", "two different"),
        ("soon", "1.31", "two minor versions"),
        ("1.31", "1.4000000000", "too far apart"),
    ] {
        assert_says([plan(SIDECAR, from, to).summary], why);
    }
}

#[test]
fn the_summary_counts_the_objects_that_it_cannot_vouch_for() {
    let refused = SIDECAR.replace("labels: {app: web}", "labels: {app: wbe}");
    let never_stored = plan(&refused, "1.31", "1.33").summary;
    assert_says([&never_stored], "1 object is never stored");
    assert!(!never_stored.contains("loses nothing"), "{never_stored}");

    let unknown = format!("{SIDECAR}---\napiVersion: example.com/v1\nkind: Jar\nmetadata: {{name: a}}\n");
    assert_says(
        [plan(&unknown, "1.31", "1.33").summary],
        "loses nothing of 1 of the 2 objects, from any stage. 1 object is not checked.",
    );

    let relaxed = SIDECAR.replace("image: web}", "image: web, env: [{name: 1 my key, value: x}]}");
    assert_says([plan(&relaxed, "1.34", "1.29").summary], "1 stored object can no longer be updated");
}

#[test]
fn a_plan_keeps_the_flags_and_says_what_upstream_promises() {
    let query = PlanQuery { from: "1.33".into(), to: "1.36".into(), releases: all_releases() };
    let own = scenario("1.33 --feature-gates=UserNamespacesSupport=false", USER_NAMESPACE, &[]);
    let Some(Panel::Plan(upgrade)) = ask(&own, PanelQuery::Plan(query)).panel else { panic!("no plan") };
    assert_eq!(topics(&upgrade)[0], ["Dropped"]);
    assert_says(&upgrade.caveats, "KEP-4330");
    let flags = upgrade.stages.iter().flat_map(|stage| &stage.setup.as_ref().unwrap().flags.0);
    assert_says(flags, "--min-compatibility-version=1.33");
}
