use kubecompat_scenario::Scenario;
use kubecompat_scenario::compare::Comparison;
use kubecompat_scenario::question::{PanelQuery, SchemaQuery};
use kubecompat_scenario::report::Mark;

use crate::support::*;

fn compare(a: &str, b: &str, manifest: &str, panel: PanelQuery) -> Comparison {
    ask(&Scenario { pinned: Some(setup(a)), ..scenario(b, manifest, &[]) }, panel).comparison.unwrap()
}

fn row<'a>(comparison: &'a Comparison, name: &str) -> (Mark, &'a str, &'a str) {
    let row =
        comparison.rows.iter().find(|row| row.name == name).unwrap_or_else(|| panic!("{comparison:#?}"));
    (row.mark, &row.a, &row.b)
}

#[test]
fn objects_differ_by_lines_and_problems() {
    let comparison = compare("1.34 --emulated-version=1.32", "1.34", USER_NAMESPACE, PanelQuery::default());
    assert_eq!(comparison.a, "1.34 emulating 1.32");
    assert_says(
        comparison.lines.iter().filter(|line| line.mark == Mark::Added).map(|line| &line.text),
        "hostUsers",
    );
    assert_says(comparison.rows.iter().map(|row| &row.name), "hostUsers is silently dropped");
    assert_eq!(
        compare("1.24", "1.25", OLD_CRON_JOB, PanelQuery::default()).summary,
        "201 Created in A, Not served in B"
    );
    assert_eq!(compare("1.34", "1.34", SIDECAR, PanelQuery::default()).summary, "No difference");
    assert_says(
        [compare("1.34 --bad", "1.34", SIDECAR, PanelQuery::default()).summary],
        "A refuses to start",
    );
}

#[test]
fn discovery_differs_by_resources() {
    let comparison = compare("1.21", "1.25", "", PanelQuery::Discovery);
    assert_eq!(row(&comparison, "batch/v1beta1 cronjobs").0, Mark::Removed);
    assert_eq!(row(&comparison, "autoscaling/v2 horizontalpodautoscalers").0, Mark::Added);
    assert_says([row(&comparison, "batch/v1 cronjobs").1], "stored as batch/v1beta1");
}

#[test]
fn schemas_differ_by_fields_and_by_what_is_inert() {
    let panel =
        || PanelQuery::Schema(SchemaQuery { api_version: Some("v1".into()), ..SchemaQuery::default() });
    let emulated = compare("1.34 --emulated-version=1.32", "1.34", "", panel());
    assert_eq!(row(&emulated, "PodSpec.hostUsers"), (Mark::Same, "boolean, dropped", "boolean"));
    assert!(emulated.rows.iter().all(|row| row.mark == Mark::Same));
    let real = compare("1.25", "1.29", "", panel());
    assert_eq!(
        row(&real, "Container.resizePolicy"),
        (Mark::Added, "absent", "[]ContainerResizePolicy, dropped")
    );
    assert!(real.rows.iter().all(|row| !row.name.starts_with("ContainerResizePolicy.")));
}

#[test]
fn the_pinned_server_stands_in_at_the_chosen_step() {
    let rollback = scenario("1.29", SIDECAR, &["apply", "restart 1.25"]);
    let comparison =
        ask(&Scenario { pinned: Some(setup("1.30")), ..rollback }, PanelQuery::default()).comparison.unwrap();
    assert_eq!((comparison.a.as_str(), comparison.b.as_str()), ("1.30", "1.25"));
    assert_says(
        comparison.lines.iter().filter(|line| line.mark == Mark::Removed).map(|line| &line.text),
        "restartPolicy",
    );
}

#[test]
fn every_object_of_the_manifest_is_compared() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {trafficDistribution: PreferClose, ports: [{port: 80}]}\n";
    let manifest = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n---\n{service}");
    let comparison = compare("1.29", "1.31", &manifest, PanelQuery::default());
    assert_says([&comparison.summary], "Service");
}

#[test]
fn the_labels_show_the_flags_that_differ() {
    let comparison = compare(
        "1.34 --feature-gates=UserNamespacesSupport=false",
        "1.34",
        USER_NAMESPACE,
        PanelQuery::default(),
    );
    assert_says([&comparison.a], "UserNamespacesSupport=false");
    assert_eq!(comparison.b, "1.34");
}
