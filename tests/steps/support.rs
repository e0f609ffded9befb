use std::cell::RefCell;

use kubecompat_analysis::Analyzer;
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question};
use kubecompat_scenario::report::{Mark, ObjectPanel, Panel, Report, Rewrite};
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Flags, ReleaseIndex, Scenario, Setup, wire};

pub const SIDECAR: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers:
      - name: proxy
        image: proxy
        restartPolicy: Always
      containers:
      - {name: web, image: web}
";

pub const OLD_CRON_JOB: &str = "\
apiVersion: batch/v1beta1 # due
kind: CronJob
metadata:
  name: report
spec:
  schedule: '0 3 * * *'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - {name: report, image: report}
";

pub const USER_NAMESPACE: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: first}
spec:
  hostUsers: false
  containers: [{name: app, image: app}]
";

pub fn file(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn all_releases() -> Vec<String> {
    let index: ReleaseIndex = serde_json::from_str(&file("crates/releases/data/index.json")).unwrap();
    index.releases.into_iter().map(|entry| entry.version).collect()
}

/// From a release and its flags, such as `1.34 --emulated-version=1.32`.
pub fn setup(command_line: &str) -> Setup {
    let (release, flags) = command_line.split_once(' ').unwrap_or((command_line, ""));
    Setup { release: release.into(), flags: Flags::from_command_line(flags), ..Setup::default() }
}

/// Each step is a verb and its objects, or `restart` and a server, or `patch` and the patch.
pub fn scenario(server: &str, manifest: &str, steps: &[&str]) -> Scenario {
    let step = |line: &&str| {
        let (verb, rest) = line.split_once(' ').unwrap_or((line, ""));
        let only = rest.to_string();
        match verb {
            "apply" => Step::apply(only),
            "get" => Step::Get { only, api_version: String::new() },
            "get-as" => Step::Get { only: String::new(), api_version: only },
            "put" => Step::put(only),
            "patch" => Step::patch(only),
            "restart" => Step::Restart(setup(rest)),
            "migrate" => Step::Migrate { only },
            _ => panic!("{line}"),
        }
    };
    let mut scenario = Scenario {
        manifest: manifest.into(),
        steps: steps.iter().map(step).collect(),
        ..Scenario::default()
    };
    scenario.set_setup(setup(server));
    scenario
}

thread_local! {
    static ANALYZER: RefCell<Analyzer> = RefCell::default();
}

/// Loads only the releases that the question says it needs. Each report must survive the way to the page.
pub fn answer(question: &Question) -> Report {
    ANALYZER.with_borrow_mut(|analyzer| {
        for release in question.releases() {
            if analyzer.servers.release(&release).is_none() {
                analyzer.load_release(&file(&format!("crates/releases/data/{release}.json"))).unwrap();
            }
        }
        let report = analyzer.answer(question);
        let received = wire::decode(&wire::encode(&report).unwrap()).unwrap().map(|report| *report);
        assert_eq!(received, report);
        report.unwrap()
    })
}

pub fn ask(scenario: &Scenario, panel: PanelQuery) -> Report {
    answer(&Question { scenario: scenario.clone(), panel, ..Question::default() })
}

/// `step` counts from 1, as the page does.
pub fn at(scenario: &Scenario, step: usize, object: usize) -> (Report, ObjectPanel) {
    let panel = PanelQuery::Object(ObjectQuery { object, ..ObjectQuery::default() });
    let question =
        Question { scenario: scenario.clone(), panel, step: Some(step - 1), ..Question::default() };
    match answer(&question) {
        ref report @ Report { panel: Some(Panel::Object(ref panel)), .. } => (report.clone(), panel.clone()),
        other => panic!("no object: {other:?}"),
    }
}

pub fn verdicts(scenario: &Scenario) -> Vec<String> {
    ask(scenario, PanelQuery::Discovery).steps.into_iter().map(|step| step.verdict).collect()
}

/// The object at the end of a stage.
pub fn stage(panel: &ObjectPanel, name: &str) -> String {
    let lines = &panel.stages.iter().find(|stage| stage.name == name).unwrap().lines;
    lines.iter().filter(|line| line.mark != Mark::Removed).map(|line| line.text.clone() + "\n").collect()
}

/// As the editor does it, in UTF-16 code units.
pub fn rewritten(text: &str, rewrite: &Rewrite) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    for edit in rewrite.edits.iter().rev() {
        units.splice(edit.from..edit.to, edit.insert.encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

#[track_caller]
pub fn assert_says(texts: impl IntoIterator<Item = impl AsRef<str>>, part: &str) {
    let texts: Vec<String> = texts.into_iter().map(|text| text.as_ref().into()).collect();
    assert!(texts.iter().any(|text| text.contains(part)), "{part:?} is not in {texts:#?}");
}
