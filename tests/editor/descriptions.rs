use kubecompat_scenario::hint::Wanted;
use serde_json::json;

use crate::support::Server;

fn described(release: &str) -> Server {
    let file = json!({"release": "1.34", "types": {
        "io.k8s.api.batch.v1.CronJob": {"text": "A job on a timetable.", "fields": {}},
        "io.k8s.api.batch.v1.CronJobSpec": {"fields": {
            "schedule": ["string", "When to run."],
            "suspend": ["boolean", "Defaults to false."],
            "jobTemplate": ["AnotherType", "What to run."],
        }},
        "io.k8s.api.networking.v1.IngressRule": {"fields": {"host": ["string", "A domain."]}},
    }});
    Server::start(release).with_descriptions(&file.to_string())
}

fn description(server: &Server, api_version: &str, path: &str) -> Option<(String, String)> {
    let description = server.schema_row(api_version, path).description?;
    Some((description.text, description.source.unwrap_or_default()))
}

#[test]
fn hover_completion_and_the_tree_show_descriptions_once_they_are_loaded() {
    let server = described("1.34");
    let first = |wanted, text| server.hint(wanted, text).unwrap().entries.remove(0).description.unwrap().text;
    assert_eq!(first(Wanted::Hover, "kind: CronJob\nspec:\n  sche‸dule: a"), "When to run.");
    assert_eq!(first(Wanted::Hover, "kind: Cron‸Job"), "A job on a timetable.");
    assert_eq!(first(Wanted::Completion, "apiVersion: batch/v1\nkind: ‸"), "A job on a timetable.");
    assert_eq!(
        description(&server, "batch/v1", "CronJob"),
        Some(("A job on a timetable.".into(), "".into()))
    );
    assert_eq!(description(&Server::start("1.34"), "batch/v1", "CronJob"), None);
}

#[test]
fn prose_from_another_release_or_api_version_says_so() {
    let server = described("1.21");
    let source = |api_version, path| description(&server, api_version, path).unwrap().1;
    assert_eq!(source("batch/v1", "CronJob.spec.suspend"), "Kubernetes 1.34");
    assert_eq!(source("batch/v1beta1", "CronJob.spec.schedule"), "v1 of this API in Kubernetes 1.34");
    assert_eq!(source("extensions/v1beta1", "Ingress.spec.rules.host"), "v1 of this API in Kubernetes 1.34");
}

#[test]
fn prose_that_may_not_hold_is_left_out() {
    let server = described("1.21");
    assert_eq!(description(&server, "batch/v1beta1", "CronJob.spec.suspend"), None);
    assert_eq!(description(&server, "batch/v1", "CronJob.spec.jobTemplate"), None);
}
