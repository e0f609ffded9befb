use kubecompat_scenario::question::{PanelQuery, SchemaQuery};
use kubecompat_scenario::report::{Panel, SchemaPanel};

use crate::support::*;

fn tree(server: &str, manifest: &str, query: SchemaQuery) -> SchemaPanel {
    let Some(Panel::Schema(panel)) = ask(&scenario(server, manifest, &[]), PanelQuery::Schema(query)).panel
    else {
        panic!()
    };
    panel
}

fn paths(panel: &SchemaPanel) -> Vec<&str> {
    panel.rows.iter().map(|row| row.path.as_str()).collect()
}

fn search(text: &str) -> SchemaQuery {
    SchemaQuery { search: text.into(), ..SchemaQuery::default() }
}

#[test]
fn it_opens_on_the_inert_fields_that_the_manifest_uses() {
    let panel = tree(
        "1.32",
        &[SIDECAR, "---\n", USER_NAMESPACE].concat(),
        SchemaQuery { object: 1, ..SchemaQuery::default() },
    );
    assert_eq!(paths(&panel)[..4], ["Pod", "Pod.spec", "Pod.spec.hostUsers", "Binding"]);
    assert_eq!(
        (panel.rows[0].omitted, panel.summary.unwrap().as_str()),
        (4, "Your Pod uses 1 inert field on this server.")
    );
    assert_eq!(
        paths(&tree("1.32", SIDECAR, SchemaQuery::default()))[..2],
        ["Deployment", "Deployment.apiVersion"]
    );
}

#[test]
fn it_follows_the_cursor() {
    for text in ["image: proxy", "proxy\n        restartPolicy", "  image: proxy"] {
        let panel =
            tree("1.32", SIDECAR, SchemaQuery { cursor: SIDECAR.find(text), ..SchemaQuery::default() });
        let image = "Deployment.spec.template.spec.initContainers.image";
        assert!(
            panel.target.as_deref() == Some(image) && paths(&panel).contains(&image),
            "{text}: {:?}",
            panel.target
        );
    }
}

#[test]
fn a_search_finds_a_kind_a_gate_and_a_printed_path() {
    for (text, path) in [
        ("StatefulSet", "StatefulSet.status"),
        ("batch/v1/Job.spec.suspend", "Job.spec.suspend"),
        ("cronjob", "CronJob.spec"),
        ("UserNamespacesSupport", "Deployment.spec.template.spec.hostUsers"),
        ("containers[0].image", "Deployment.spec.template.spec.containers.image"),
        ("spec.template.metadata.labels[app]", "Deployment.spec.template.metadata.labels"),
    ] {
        assert_says(paths(&tree("1.32", SIDECAR, search(text))), path);
    }
}

#[test]
fn a_row_collapses_under_a_filter() {
    let panel =
        tree("1.32", SIDECAR, SchemaQuery { collapsed: ["Deployment".into()].into(), ..search("hostUsers") });
    assert_eq!(paths(&panel)[..2], ["Deployment", "DaemonSet"]);
}

#[test]
fn a_link_to_what_is_missing_says_so() {
    for (api_version, target, message) in [
        (
            "v1",
            "Pod.spec.hostUsers",
            "Pod.spec has no field hostUsers on this server; Kubernetes has it from 1.25",
        ),
        ("v1", "Pod.spec.containrs.image", "did you mean containers?"),
        ("v1", "Lamp.spec", "does not serve Lamp in v1"),
        ("example.com/v1", "Lamp.spec", "load its CustomResourceDefinition"),
        ("resource.k8s.io/v1", "ResourceClaim", "does not serve resource.k8s.io/v1"),
    ] {
        let query = SchemaQuery {
            api_version: Some(api_version.into()),
            target: Some(target.into()),
            ..SchemaQuery::default()
        };
        assert_says(tree("1.24", SIDECAR, query).missing, message);
    }
}

#[test]
fn it_opens_on_the_kind_of_a_manifest_that_is_half_typed_or_not_served() {
    assert_eq!(
        paths(&tree("1.32", &[SIDECAR, "a: ["].concat(), SchemaQuery::default()))[1],
        "Deployment.apiVersion"
    );
    assert_says(tree("1.32", OLD_CRON_JOB, SchemaQuery::default()).summary, "This is batch/v1.");
}
