//! Lessons: short steps that set a scenario, say what to look at, and state their claims as data.
//!
//! The worker reads a lesson's file (`Question::lesson`) and checks claims (`Question::checks`).

mod claims;
mod read;
mod settings;

pub use read::read;
use serde::{Deserialize, Serialize};

use crate::look::Look;
use crate::{Scenario, Setup};

/// The id and the title of each lesson that ships. Its file is `lessons/<id>.yaml`, beside the page.
pub const LESSONS: [(&str, &str); 10] = [
    ("emulated-version", "Binary version and emulated version"),
    ("vanished-field", "The field that vanished"),
    ("field-validation", "Strict, Warn and Ignore"),
    ("preferred-version", "Which apiVersion comes back"),
    ("storage-versions", "Storage versions and migration"),
    ("annotation-to-field", "From annotation to field"),
    ("upgrade-and-rollback", "A skip-level upgrade, and a rollback"),
    ("crd-versions", "Versioning your own CRD"),
    ("field-ownership", "Who owns replicas"),
    ("admission", "Accepted, and no Pod starts"),
];

/// The id of the lesson whose steps are the page's examples, and their titles.
pub const EXAMPLES_ID: &str = "examples";
pub const EXAMPLE_TITLES: [&str; 12] = [
    "Strict passes, and a field is dropped",
    "A typo gets one replica",
    "Strict does nothing before 1.25",
    "A repeated key loses a value",
    "Norway is false",
    "Your quantity is rewritten",
    "An API version is gone",
    "Stored in another version",
    "kubectl gets another apiVersion",
    "A second CPU metric vanishes",
    "An annotation stops working",
    "A rollback erases a field",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub summary: String,
    /// Never empty.
    pub steps: Vec<LessonStep>,
}

impl Lesson {
    /// Those of every step and solution. Some come more than once.
    pub fn releases(&self) -> Vec<String> {
        let solutions = self.steps.iter().filter_map(|step| step.challenge.as_ref()?.solution.as_ref());
        let scenarios = self.steps.iter().map(|step| &step.scenario).chain(solutions);
        scenarios.flat_map(Scenario::setups).map(|setup| setup.release).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LessonStep {
    pub title: String,
    /// Plain text, but for `code` between backticks; see `runs`.
    pub paragraphs: Vec<String>,
    /// Whole: it does not depend on what the learner did in earlier steps.
    #[serde(with = "crate::wire::as_json")]
    pub scenario: Scenario,
    pub look: Look,
    /// The servers that the step itself names, each with its line.
    #[serde(with = "crate::wire::as_json")]
    pub servers: Vec<(usize, Setup)>,
    /// The line of each of its keys.
    pub keys: Vec<(String, usize)>,
    /// What the reader passes over, and a review reports.
    pub slips: Vec<LessonError>,
    /// What the text says of the scenario.
    pub claims: Vec<Claim>,
    pub challenge: Option<Challenge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    /// Of its choices, or of its solution.
    pub line: usize,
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
    #[serde(with = "crate::wire::as_json")]
    pub solution: Option<Scenario>,
}

/// It holds if all its claims do.
pub type Check = Vec<Claim>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    pub holds: bool,
    /// What is so instead, such as "`reply.spec.hostUsers` is absent". It never says what should be.
    pub why: String,
}

/// A statement about what a scenario gives. `docs/lessons.md` lists the subjects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub line: usize,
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
