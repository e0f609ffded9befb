//! What the page asks about a scenario.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::Scenario;
use crate::lesson::Check;
use crate::releases::{MatrixQuery, PlanQuery};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub scenario: Scenario,
    pub panel: PanelQuery,
    /// The list of gates is long, so it is sent only while it is on screen.
    pub with_gates: bool,
    /// The step to show, from 0. `None`, or one past the end, means the last.
    #[serde(default)]
    pub step: Option<usize>,
    /// The text of a lesson's file, to be read into `Report::lesson`.
    #[serde(default)]
    pub lesson: Option<Rc<str>>,
    /// The releases of that lesson. With them it is also reviewed, into `Report::lesson_faults`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub review_on: Vec<String>,
    /// Those of a lesson's challenge, to be tried on the scenario.
    #[serde(default)]
    pub checks: Vec<Check>,
}

impl Question {
    /// The releases that must be loaded before it can be answered, each once.
    pub fn releases(&self) -> Vec<String> {
        let mut needed = Vec::new();
        let mut add = |release: &String| {
            if !needed.contains(release) {
                needed.push(release.clone());
            }
        };
        self.scenario.setups().iter().map(|setup| &setup.release).chain(&self.review_on).for_each(&mut add);
        match &self.panel {
            PanelQuery::Matrix(query) => query.releases.iter().for_each(add),
            PanelQuery::Plan(query) => query.needed().for_each(add),
            _ => {}
        }
        needed
    }
}

/// The panel on screen. Only that one is computed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PanelQuery {
    Object(ObjectQuery),
    Discovery,
    Schema(SchemaQuery),
    /// The body of a GET, for the raw form of Discovery and OpenAPI.
    Raw(RawQuery),
    Matrix(MatrixQuery),
    Plan(PlanQuery),
    /// The commands are in the scenario.
    Terminal,
}

impl Default for PanelQuery {
    fn default() -> Self {
        Self::Object(ObjectQuery::default())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectQuery {
    /// An index into the report's `objects`; past the end means the last.
    pub object: usize,
    /// The API versions to read it as. Those not served for its kind are skipped; none means its own.
    pub read_as: Vec<String>,
    /// The path of a field whose history is to be shown, even if this server takes the field.
    #[serde(default)]
    pub followed: Option<String>,
    #[serde(default)]
    pub wants_owners: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SchemaQuery {
    /// Such as `apps/v1`. Without one, or if it is not served, that of the object in the editor.
    pub api_version: Option<String>,
    /// The paths of the rows that the reader has opened, and of those that they have closed.
    pub expanded: BTreeSet<String>,
    pub collapsed: BTreeSet<String>,
    /// A search, like `inert_only`, shows the matching fields with their ancestors open.
    pub search: String,
    pub inert_only: bool,
    /// The path of a row to bring into view.
    pub target: Option<String>,
    /// The object of the manifest that the tree opens on.
    pub object: usize,
    /// Where the cursor is in the manifest, in UTF-16 code units.
    pub cursor: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawQuery {
    /// Such as `/apis` or `/openapi/v3/apis/apps/v1`.
    pub path: String,
    /// Ask for aggregated discovery.
    pub aggregated: bool,
    /// Keep `x-kubecompat-inert`.
    pub with_marks: bool,
}

impl RawQuery {
    /// In its fullest form.
    pub fn of(path: String) -> Self {
        let mut query = Self { path, aggregated: false, with_marks: true };
        query.aggregated = query.has_aggregated_form();
        query
    }

    pub fn has_aggregated_form(&self) -> bool {
        ["/apis", "/api"].contains(&self.path.as_str())
    }
}
