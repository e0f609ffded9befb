use kubecompat_analysis::Analyzer;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question};
use kubecompat_scenario::report::{ObjectPanel, Panel, Report};
use kubecompat_scenario::schemas::SchemaFile;
use kubecompat_scenario::{Scenario, Validation};

pub fn release_file(version: &str) -> String {
    std::fs::read_to_string(format!("crates/releases/data/{version}.json")).unwrap()
}

pub fn with_files(texts: &[&str]) -> Scenario {
    let file =
        |(index, text): (usize, &&str)| SchemaFile { name: format!("{index}.yaml"), text: (*text).into() };
    Scenario {
        release: "1.34".into(),
        validation: Validation::Strict,
        schemas: texts.iter().enumerate().map(file).collect(),
        ..Scenario::default()
    }
}

pub fn ask(scenario: &Scenario, panel: PanelQuery) -> Report {
    let mut analyzer = Analyzer::default();
    let recorded = if scenario.release == "1.36" { "1.36" } else { "1.34" };
    analyzer.load_release(&release_file(recorded)).unwrap();
    analyzer.answer(&Question { scenario: scenario.clone(), panel, ..Question::default() }).unwrap()
}

pub fn report(scenario: &Scenario) -> Report {
    ask(scenario, PanelQuery::Object(ObjectQuery::default()))
}

pub fn object(scenario: &Scenario, read_as: &[&str]) -> ObjectPanel {
    let query = ObjectQuery {
        read_as: read_as.iter().map(|version| version.to_string()).collect(),
        ..ObjectQuery::default()
    };
    let Some(Panel::Object(panel)) = ask(scenario, PanelQuery::Object(query)).panel else {
        panic!("no object")
    };
    panel
}

/// Lines 1 to 8, and then the versions.
pub fn crd(versions: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: jars.example.com}}\n\
         spec:\n  group: example.com\n  scope: Namespaced\n  names: {{plural: jars, kind: Jar}}\n  versions:\n{versions}"
    )
}

/// An item of `versions`, on one line.
pub fn version(name: &str, is_storage: bool, spec: &str) -> String {
    format!(
        "  - {{name: {name}, served: true, storage: {is_storage}, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}}}\n"
    )
}

/// The files in `www/examples` whose names start alike: the schemas, and last the manifest.
pub fn example(name: &str) -> Scenario {
    let read = |file: String| std::fs::read_to_string(format!("www/examples/{file}.yaml")).ok();
    let schemas = ["definition", "lifecycle", "old", "new"].map(|part| read(format!("{name}-{part}")));
    let texts: Vec<&str> = schemas.iter().flatten().map(String::as_str).collect();
    Scenario { manifest: read(name.into()).unwrap(), ..with_files(&texts) }
}

#[track_caller]
pub fn assert_says(texts: impl IntoIterator<Item = impl AsRef<str>>, part: &str) {
    let texts: Vec<String> = texts.into_iter().map(|text| text.as_ref().into()).collect();
    assert!(texts.iter().any(|text| text.contains(part)), "{part:?} is not in {texts:#?}");
}
