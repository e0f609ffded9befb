use kubecompat_analysis::Analyzer;
use kubecompat_scenario::Scenario;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::question::{PanelQuery, Question};
use kubecompat_scenario::releases::{Conversion, MatrixPanel, MatrixQuery, PlanQuery};
use kubecompat_scenario::report::Panel;
use kubecompat_scenario::schemas::SchemaFile;

use crate::support::*;

fn matrix_of(manifest: &str, releases: Vec<String>) -> MatrixPanel {
    match ask(
        &scenario("1.34", manifest, &[]),
        PanelQuery::Matrix(MatrixQuery { releases, with_emulated: true }),
    )
    .panel
    {
        Some(Panel::Matrix(panel)) => panel,
        other => panic!("{other:?}"),
    }
}

/// The manifest after the conversion of its last object, which the newest release must then accept.
fn converted(manifest: &str) -> (String, Conversion) {
    let releases = || ["1.34", "1.21", "1.17"].map(String::from).to_vec();
    let conversion = matrix_of(manifest, releases()).rows.pop().unwrap().conversion.unwrap();
    let text = rewritten(manifest, &conversion.rewrite);
    let after = matrix_of(&text, releases()).rows.pop().unwrap();
    assert_eq!(
        (after.cells[0].outcome, after.conversion),
        (Outcome::Accepted, None),
        "{text}\n{:?}",
        after.cells[0]
    );
    (text, conversion)
}

#[test]
fn every_object_meets_every_release_and_emulated_version() {
    let matrix = matrix_of(&format!("{OLD_CRON_JOB}---\n{USER_NAMESPACE}"), all_releases());
    let outcome = |row: usize, title| {
        matrix.rows[row].cells[matrix.columns.iter().position(|column| column.title == title).unwrap()]
            .outcome
    };
    assert_eq!(
        ["1.20", "1.21", "1.25"].map(|title| outcome(0, title)),
        [Outcome::Accepted, Outcome::Warned, Outcome::NotServed]
    );
    assert_eq!(
        ["1.34", "1.34 as 1.32"].map(|title| outcome(1, title)),
        [Outcome::Accepted, Outcome::Dropped]
    );
    let column = matrix.columns.iter().find(|column| column.title == "1.34 as 1.32").unwrap();
    assert_eq!(column.setup, setup("1.34 --emulated-version=1.32"));
    assert_eq!(matrix.rows[1].conversion, None);

    assert_eq!(matrix.rows[0].answer, "not served from 1.25; deprecated on 1.21 to 1.24; accepted before");
    assert_eq!(matrix.rows[1].answer, "accepted from 1.33; loses hostUsers before");
    let ranges: Vec<&str> = matrix.rows[0].lines[0].runs.iter().map(|run| run.range.as_str()).collect();
    assert_eq!(ranges[1..], ["1.21–1.24", "1.17–1.20"]);
    assert_eq!(matrix.groups[0], ("Supported".into(), 3));
    assert_says([&matrix.markdown], "| 1.21–1.24 | 1.17–1.20 |");
}

#[test]
fn emulated_versions_come_on_demand_below_the_binaries_of_those_versions() {
    let releases = ["1.34", "1.33", "1.32", "1.31"].map(String::from).to_vec();
    let query = MatrixQuery { releases: releases.clone(), with_emulated: false };
    let Some(Panel::Matrix(plain)) =
        ask(&scenario("1.34", USER_NAMESPACE, &[]), PanelQuery::Matrix(query)).panel
    else {
        panic!("no table")
    };
    assert_eq!((plain.columns.len(), plain.rows[0].lines.len()), (4, 1));

    let manifest = USER_NAMESPACE.replace("hostUsers: false", "hostnameOverride: a");
    let row = matrix_of(&manifest, releases).rows.remove(0);
    assert_eq!(row.answer, "loses hostnameOverride on every recorded release; differs under emulation");
    let lines: Vec<_> = row.lines.iter().map(|line| (line.label.as_str(), line.skipped)).collect();
    assert_eq!(lines[1..], [("emulated by 1.34", 1), ("emulated by 1.33", 2), ("emulated by 1.32", 3)]);
}

#[test]
fn a_preview_is_labelled_and_gives_no_all_clear_for_what_is_unverified() {
    let mut preview: serde_json::Value =
        serde_json::from_str(&file("crates/releases/data/1.34.json")).unwrap();
    preview["derivedFrom"] = "1.33".into();
    preview["gated"]["unverified"]["v1 Pod"] = serde_json::json!(["spec.hostUsers"]);
    let mut analyzer = Analyzer::default();
    analyzer.load_release(&preview.to_string()).unwrap();
    analyzer.load_release(&file("crates/releases/data/1.33.json")).unwrap();
    let releases = vec!["1.34".to_string(), "1.33".into()];
    let mut ask = |panel| {
        let scenario = scenario("1.33", USER_NAMESPACE, &[]);
        analyzer.answer(&Question { scenario, panel, ..Question::default() }).unwrap().panel
    };

    let query = MatrixQuery { releases: releases.clone(), with_emulated: false };
    let Some(Panel::Matrix(matrix)) = ask(PanelQuery::Matrix(query)) else { panic!("no table") };
    assert_eq!(matrix.rows[0].answer, "hostUsers unverified on 1.34 (preview); accepted before");
    for part in ["| 1.34 (preview) | 1.33 |", "| not checked | accepted |", "No real server has confirmed"] {
        assert_says([&matrix.markdown], part);
    }

    let query = PlanQuery { from: "1.33".into(), to: "1.34".into(), releases };
    let Some(Panel::Plan(plan)) = ask(PanelQuery::Plan(query)) else { panic!("no plan") };
    assert!(plan.stages[1..].iter().all(|stage| stage.title.ends_with("(preview)")), "{plan:?}");
    assert_says([&plan.summary], "1 object is not checked");
    assert_says([&plan.summary], "1.34 is a preview");
}

#[test]
fn an_answer_says_which_checks_did_not_run() {
    let manifest = "apiVersion: flowcontrol.apiserver.k8s.io/v1\nkind: PriorityLevelConfiguration\nmetadata: {name: exempt}\nspec: {type: Exempt}\n";
    let matrix = matrix_of(&format!("{manifest}---\n{USER_NAMESPACE}"), vec!["1.31".into()]);
    assert_says([&matrix.rows[0].answer], "not checked");
    assert!(!matrix.rows[0].answer.contains("accepted"));
    assert_eq!(matrix.rows[1].caveat, "");
}

#[test]
fn markup_in_a_name_stays_text_in_the_export() {
    let manifest =
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: \"a|<b>*c*\\n[d](e)\"}\n";
    assert_eq!(
        matrix_of(manifest, vec!["1.31".into()]).markdown,
        "| Object | API version | Answer | 1.31 |\n| --- | --- | --- | --- |\n\
         | Role/a\\|\\<b\\>\\*c\\* \\[d\\](e) | rbac.authorization.k8s.io/v1 | accepted on every recorded release | accepted |\n"
    );
}

#[test]
fn a_conversion_changes_only_what_it_must() {
    let manifest = format!("# 🙂 first\n{USER_NAMESPACE}---\n{OLD_CRON_JOB}# last\n");
    for manifest in [manifest.replace('\n', "\r\n"), manifest] {
        let (text, conversion) = converted(&manifest);
        assert_eq!(text, manifest.replace("v1beta1", "v1"));
        assert_eq!((conversion.lost, conversion.notes), (vec![], vec![]));
    }
}

const INGRESS: &str = "\
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: shop # ours
spec:
  backend:
    serviceName: fallback
    servicePort: http
  rules:
  - host: shop.example.com # public
    http:
      paths:
      - path: /
        backend:
          serviceName: shop
          servicePort: 80
";

#[test]
fn a_conversion_moves_fields_and_adds_only_required_ones() {
    let (text, conversion) = converted(INGRESS);
    assert_eq!(
        text,
        "\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop # ours
spec:
  defaultBackend:
    service:
      name: fallback
      port:
        name: http
  rules:
  - host: shop.example.com # public
    http:
      paths:
      - path: /
        backend:
          service:
            name: shop
            port:
              number: 80
        pathType: ImplementationSpecific
"
    );
    assert_says(&conversion.notes, "pathType is added, since networking.k8s.io/v1 requires it");
}

#[test]
fn a_conversion_lists_what_is_lost_and_which_defaults_differ() {
    let manifest = "\
apiVersion: extensions/v1beta1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web, resources: {limits: {cpu: 0.5}}, tty: false}]
";
    let (text, conversion) = converted(manifest);
    assert_eq!(
        text,
        manifest.replace("extensions/v1beta1", "apps/v1") + "  selector:\n    matchLabels:\n      app: web\n"
    );
    assert_says(
        &conversion.notes,
        "maxSurge defaults to \"25%\" in apps/v1, and was 1 in extensions/v1beta1",
    );

    let slice = "apiVersion: discovery.k8s.io/v1beta1\nkind: EndpointSlice\nmetadata: {name: a}\naddressType: IPv4\n\
                  endpoints:\n- addresses: [10.0.0.1]\n  topology: {topology.kubernetes.io/zone: a}\n";
    assert!(converted(slice).0.ends_with("- addresses: [10.0.0.1]\n  zone: a\n"));
    let lossy =
        matrix_of(&slice.replace("topology.kubernetes.io/zone", "rack"), vec!["1.34".into(), "1.21".into()]);
    assert_says(
        &lossy.rows[0].conversion.as_ref().unwrap().lost,
        "endpoints[0].deprecatedTopology is dropped",
    );
    assert!(converted(&manifest.replace("Deployment", "DaemonSet")).0.contains("  selector:"));
}

#[test]
fn json_lists_and_anchors_are_converted_too() {
    let json = serde_json::json!({"apiVersion": "extensions/v1beta1", "kind": "Ingress", "metadata": {"name": "a"},
        "spec": {"backend": {"serviceName": "a", "servicePort": 80}}});
    for text in [json.to_string(), format!("{json:#}")] {
        let text = converted(&text).0;
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&text).unwrap()["spec"]["defaultBackend"]["service"]["name"],
            "a"
        );
    }
    let item = INGRESS.trim_end().replace('\n', "\n  ");
    assert!(converted(&format!("kind: List\nitems:\n- {item}\n")).0.contains("# public"));
    let anchored = INGRESS
        .replacen("  backend:\n", "  backend: &b\n", 1)
        .replace("\n          serviceName: shop\n          servicePort: 80", " *b");
    assert_says(&converted(&anchored).1.notes, "written anew");
}

#[test]
fn a_custom_resource_is_converted_by_its_lifecycle() {
    let manifest =
        "apiVersion: example.com/v1alpha1\nkind: Cache\nmetadata:\n  name: a\nspec:\n  size: 64 # small\n";
    let schemas = ["cache-definition.yaml", "cache-lifecycle.yaml"]
        .map(|name| SchemaFile { name: name.into(), text: file(&format!("www/examples/{name}")).into() });
    let scenario = Scenario { schemas: schemas.into(), ..scenario("1.36", manifest, &[]) };
    let query = MatrixQuery { releases: vec!["1.36".into(), "1.32".into()], with_emulated: true };
    let Some(Panel::Matrix(mut matrix)) = ask(&scenario, PanelQuery::Matrix(query)).panel else { panic!() };
    let row = matrix.rows.remove(0);
    assert_eq!((row.cells[0].outcome, row.cells[4].outcome), (Outcome::NotServed, Outcome::Accepted));
    assert_eq!(
        rewritten(manifest, &row.conversion.unwrap().rewrite),
        manifest.replace("v1alpha1", "v1").replace("size:", "memory:\n    megabytes:")
    );
}

#[test]
fn a_conversion_leaves_an_unset_number_unset() {
    let manifest = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta1\nkind: PriorityLevelConfiguration\n\
                    metadata: {name: a}\nspec: {type: Limited, limited: {limitResponse: {type: Reject}}}\n";
    let (text, conversion) = converted(manifest);
    assert_eq!((text, conversion.notes), (manifest.replace("v1beta1", "v1"), vec![]));
}

#[test]
fn a_conversion_keeps_an_empty_map_that_is_a_switch() {
    let manifest = "apiVersion: apiextensions.k8s.io/v1beta1\nkind: CustomResourceDefinition\n\
        metadata: {name: lamps.example.com}\nspec:\n  group: example.com\n  version: v1\n  \
        names: {plural: lamps, kind: Lamp}\n  subresources: {status: {}}\n  \
        validation: {openAPIV3Schema: {type: object}}\n";
    let (text, conversion) = converted(manifest);
    assert!(text.contains("    subresources:\n      status: {}\n"), "{text}");
    assert_says(&conversion.notes, "spec.preserveUnknownFields defaults to unset");
}
