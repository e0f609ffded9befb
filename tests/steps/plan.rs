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
    assert_eq!(rollback.summary, "Stored objects lose nothing on the way.");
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
        "The last stage from which a rollback to 1.20 loses nothing is 1.21. The manifest must change before 1.25."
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
