use std::cell::RefCell;

use kubecompat_analysis::Analyzer;
use kubecompat_scenario::hint::{Hint, HintQuestion, Wanted};
use kubecompat_scenario::question::{ObjectQuery, PanelQuery, Question, SchemaQuery};
use kubecompat_scenario::report::{AnnotationNote, Panel, Report, SchemaRow};
use kubecompat_scenario::{Flags, Scenario, Validation};

/// Marks the cursor in a manifest.
pub const CURSOR: char = '‸';

pub struct Server {
    analyzer: RefCell<Analyzer>,
    release: String,
    flags: Vec<String>,
}

impl Server {
    /// From a release and its flags, such as `1.34 --emulated-version=1.32`.
    pub fn start(command_line: &str) -> Self {
        let mut words = command_line.split(' ').map(String::from);
        let release = words.next().unwrap();
        let file = format!("{}/crates/releases/data/{release}.json", env!("CARGO_MANIFEST_DIR"));
        let mut analyzer = Analyzer::default();
        analyzer.load_release(&std::fs::read_to_string(file).unwrap()).unwrap();
        Self { analyzer: analyzer.into(), release, flags: words.collect() }
    }

    pub fn with_descriptions(self, json: &str) -> Self {
        self.analyzer.borrow_mut().load_descriptions(json).unwrap();
        self
    }

    fn scenario(&self, manifest: &str) -> Scenario {
        Scenario {
            release: self.release.clone(),
            flags: Flags(self.flags.clone()),
            validation: Validation::Warn,
            manifest: manifest.into(),
            ..Scenario::default()
        }
    }

    pub fn hint_at(&self, wanted: Wanted, manifest: &str, offset: usize) -> Option<Hint> {
        self.analyzer.borrow_mut().hint(&HintQuestion { scenario: self.scenario(manifest), offset, wanted })
    }

    pub fn hint(&self, wanted: Wanted, marked: &str) -> Option<Hint> {
        let (before, after) = marked.split_once(CURSOR).unwrap();
        self.hint_at(wanted, &[before, after].concat(), before.encode_utf16().count())
    }

    pub fn report(&self, manifest: &str, panel: PanelQuery) -> Report {
        let question = Question { scenario: self.scenario(manifest), panel, ..Question::default() };
        self.analyzer.borrow_mut().answer(&question).unwrap()
    }

    /// Those of the manifest's last object.
    pub fn annotations(&self, manifest: &str) -> Vec<AnnotationNote> {
        let last = ObjectQuery { object: usize::MAX, ..ObjectQuery::default() };
        match self.report(manifest, PanelQuery::Object(last)) {
            Report { panel: Some(Panel::Object(panel)), .. } => panel.annotations,
            other => panic!("no object in {manifest}: {:?}", other.problems),
        }
    }

    pub fn schema_row(&self, api_version: &str, path: &str) -> SchemaRow {
        let expanded = path.match_indices('.').map(|(end, _)| path[..end].to_owned()).collect();
        let query = SchemaQuery { api_version: Some(api_version.into()), expanded, ..SchemaQuery::default() };
        let Some(Panel::Schema(panel)) = self.report("", PanelQuery::Schema(query)).panel else {
            panic!("no schema panel")
        };
        assert_eq!(panel.api_version, api_version);
        panel.rows.into_iter().find(|row| row.path == path).unwrap()
    }
}

/// Replaces a range in UTF-16 code units, as the editor does.
pub fn splice(text: &str, from: usize, to: usize, insert: &str) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    units.splice(from..to, insert.encode_utf16());
    String::from_utf16(&units).unwrap()
}

pub fn pod(rest: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\n{rest}")
}
