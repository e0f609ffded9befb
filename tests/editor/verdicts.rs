use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, SchemaQuery};
use kubecompat_scenario::report::{Mark, Panel, Report};

use crate::support::Server;

fn report(command_line: &str, manifest: &str) -> Report {
    Server::start(command_line).report(manifest, PanelQuery::Object(ObjectQuery::default()))
}

#[test]
fn each_document_and_list_item_has_its_own_verdict() {
    let manifest = "---\n# nothing\n---\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n\
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: batch/v1beta1, kind: CronJob}\n---\n\
        {apiVersion: example.com/v1, kind: Widget}\n";
    let report = report("1.34", manifest);
    let verdicts: Vec<&str> = report.objects.iter().map(|object| object.verdict.as_str()).collect();
    assert_eq!(verdicts, ["201 Created", "409 Conflict", "Not served", "Not checked"]);
    assert_eq!(
        report.problems[1].message,
        "batch/v1beta1 CronJob is not served: the last recorded release that serves it is 1.24. This server has CronJob in batch/v1."
    );
}

#[test]
fn a_dropped_field_is_underlined_in_utf16_and_explained_in_its_stage() {
    let manifest = "# 😀\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  hostUsers: false\n  containers: [{name: a, image: a}]\n";
    let report = report("1.34 --emulated-version=1.32", manifest);
    let [problem] = report.problems.as_slice() else { panic!("{:?}", report.problems) };
    let units: Vec<u16> = manifest.encode_utf16().collect();
    assert_eq!(
        String::from_utf16_lossy(&units[problem.location.from..problem.location.to]),
        "hostUsers: false"
    );
    assert_eq!((problem.severity, problem.location.line), (Severity::Dropped, 6));
    let Some(Panel::Object(panel)) = report.panel else { panic!("no Object panel") };
    let lines =
        || panel.stages.iter().flat_map(|stage| stage.lines.iter().map(move |line| (&stage.name, line)));
    let lost: Vec<_> = lines()
        .filter(|(_, line)| line.lost)
        .map(|(stage, line)| (stage.as_str(), line.text.trim()))
        .collect();
    assert_eq!(lost, [("Prepared", "hostUsers: false")]);
    assert!(
        lines()
            .filter(|(_, line)| line.mark == Mark::Added)
            .all(|(_, line)| line.reason.as_deref() != Some(""))
    );
}

#[test]
fn a_value_that_a_gate_refuses_names_the_gate() {
    let manifest = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}], trafficDistribution: PreferSameNode}}";
    let report = report("1.33", manifest);
    assert_eq!(report.objects[0].verdict, "422 Invalid");
    assert_eq!(report.problems[0].fix.as_ref().unwrap().gates, ["PreferSameTrafficDistribution"]);

    let query =
        SchemaQuery { search: "trafficDistribution".into(), inert_only: true, ..SchemaQuery::default() };
    let Some(Panel::Schema(panel)) = Server::start("1.33").report(manifest, PanelQuery::Schema(query)).panel
    else {
        panic!("no tree")
    };
    assert_eq!(panel.rows.last().unwrap().inert.as_ref().unwrap().outcome, "rejected for some values");
}

#[test]
fn a_syntax_error_counts_lines_from_the_top_and_names_its_cause() {
    let error = report("1.34", "kind: ConfigMap\n---\ndata:\n\ta: b\n").syntax_error.unwrap();
    assert_eq!(error.location.line, 4);
    assert!(error.message.starts_with("YAML is indented with spaces"), "{}", error.message);
}

#[test]
fn alpha_under_emulation_starts_with_the_warning_that_the_binary_logs() {
    let warnings = |command_line| report(command_line, "").server.warnings;
    assert_eq!(
        warnings("1.34 --emulated-version=1.33 --feature-gates=ContainerStopSignals=true"),
        [
            "component has alpha features enabled in emulated version, this is unsupported: features=[ContainerStopSignals]"
        ]
    );
    assert!(warnings("1.33 --emulated-version=1.32 --feature-gates=PodLevelResources=true").is_empty());
}
