//! Lessons: short steps that set a scenario, say what to look at, and state their claims as data.
//!
//! The worker reads a lesson's file (`Question::lesson`) and checks claims (`Question::checks`).

mod claims;
mod read;
mod settings;

pub use read::read;
use serde::{Deserialize, Serialize};

use super::Scenario;
use super::link::View;

/// The id and the title of each lesson that ships. Its file is `lessons/<id>.yaml`, beside the page.
pub const LESSONS: [(&str, &str); 8] = [
    ("emulated-version", "Binary version and emulated version"),
    ("vanished-field", "The field that vanished"),
    ("field-validation", "Strict, Warn and Ignore"),
    ("preferred-version", "I applied apps/v1 and got extensions/v1beta1"),
    ("storage-versions", "Storage versions and migration"),
    ("annotation-to-field", "From annotation to field"),
    ("upgrade-and-rollback", "A skip-level upgrade, and a rollback"),
    ("crd-versions", "Versioning your own CRD"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// Never empty.
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LessonStep {
    pub title: String,
    /// Plain text, but for `code` between backticks; see `runs`.
    pub paragraphs: Vec<String>,
    /// Whole: it does not depend on what the learner did in earlier steps.
    #[serde(with = "crate::scenario::wire::as_json")]
    pub scenario: Scenario,
    pub look: Look,
    /// What the text says of the scenario. Tests check these; the page need not.
    pub claims: Vec<Claim>,
    pub challenge: Option<Challenge>,
}

/// What the page shows when a step opens. What is not set takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub view: View,
    /// Of the scenario, from 0.
    pub step: Option<usize>,
    /// An index into the report's `objects`.
    pub object: Option<usize>,
    /// Object: the name of a stage, or the API versions to read it as.
    pub stage: Option<String>,
    pub read_as: Vec<String>,
    /// Discovery: the filter. OpenAPI: the search.
    pub filter: String,
    /// OpenAPI: the API version.
    pub api_version: Option<String>,
    /// Releases: show the plan from one version to another, and not the matrix.
    pub plan: Option<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    /// The question, or the task.
    pub prompt: String,
    /// For a prediction, one for each check: the right choice is the one whose check holds.
    /// Keep the results out of sight until the learner has chosen. Empty for a fix.
    pub choices: Vec<String>,
    /// For `Question::checks`. A fix has one, and is done when that holds of what the learner has made.
    pub checks: Vec<Check>,
    /// Shown once the learner has chosen, or the fix is done.
    pub explanation: String,
    /// For a fix: a scenario that passes, for "Show me".
    #[serde(with = "crate::scenario::wire::as_json")]
    pub solution: Option<Scenario>,
}

/// It holds if all its claims do.
pub type Check = Vec<Claim>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub holds: bool,
    /// What is so instead, such as "reply.spec.hostUsers is absent, and should be false". Empty if it holds.
    pub why: String,
}

/// A statement about what a scenario gives. `docs/lessons.md` lists the subjects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// A subject and a path into it, such as `reply.spec.replicas`.
    pub that: String,
    pub test: Test,
    /// As JSON for `Is`, and as plain text for the others.
    pub expected: String,
    /// Of the scenario, from 0; `None` is the last.
    pub step: Option<usize>,
    pub object: usize,
    /// Ask about a GET of this URL, and not about an object.
    pub get: Option<String>,
    /// Of the kubectl commands, from 0; `None` is the last.
    pub command: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    #[default]
    Is,
    Has,
    Lacks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonError {
    /// From 1.
    pub line: usize,
    pub message: String,
}

/// The pieces of a lesson's text, each with whether it is code.
pub fn runs(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('`').zip([false, true].into_iter().cycle()).filter(|(run, _)| !run.is_empty())
}
