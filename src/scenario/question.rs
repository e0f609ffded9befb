//! What the page asks about a scenario.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Scenario;
use super::lesson::Check;
use super::releases::{MatrixQuery, PlanQuery};
use super::steps::Step;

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
    /// Those of a lesson's challenge, to be tried on the scenario.
    #[serde(default)]
    pub checks: Vec<Check>,
}

impl Question {
    /// The releases that must be loaded before it can be answered, each once.
    pub fn releases(&self) -> Vec<String> {
        let scenario = &self.scenario;
        let restarts = scenario.steps.iter().filter_map(|step| match step {
            Step::Restart(setup) => Some(setup),
            _ => None,
        });
        let mut needed = vec![scenario.release.clone()];
        let mut add = |release: &String| {
            if !needed.contains(release) {
                needed.push(release.clone());
            }
        };
        restarts.chain(&scenario.pinned).for_each(|setup| add(&setup.release));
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
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SchemaQuery {
    /// Such as `apps/v1`. Without one, or if it is not served, that of the manifest's first object.
    pub api_version: Option<String>,
    /// The paths of the open rows.
    pub expanded: BTreeSet<String>,
    /// A search, like `inert_only`, shows the matching fields with their ancestors open.
    pub search: String,
    pub inert_only: bool,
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
