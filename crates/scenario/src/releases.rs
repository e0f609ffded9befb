//! The Releases tab: the manifest on every release, and the plan of an upgrade or a rollback.

use serde::{Deserialize, Serialize};

use crate::Setup;
use crate::diagnostic::Outcome;
use crate::report::Rewrite;
use crate::steps::Step;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixQuery {
    /// The binaries, in the order of the columns: release files, and then the recorded ones from the newest.
    pub releases: Vec<String>,
    /// Whether each is followed by the versions that it emulates.
    #[serde(default)]
    pub with_emulated: bool,
}

/// Every object, created on each server with default flags, and with admission if the scenario has it. Steps play no part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixPanel {
    pub columns: Vec<MatrixColumn>,
    /// The headings over the binaries, such as "Supported", each with how many it spans.
    pub groups: Vec<(String, usize)>,
    /// One for each of the report's `objects`.
    pub rows: Vec<MatrixRow>,
    /// What the answers of each preview rest on.
    pub previews: Vec<String>,
    /// The table and its details, for export.
    pub markdown: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixColumn {
    /// Such as "1.25", "1.34 as 1.32" or "1.37 (preview)".
    pub title: String,
    /// The version that the server behaves as.
    pub version: String,
    pub is_emulated: bool,
    pub is_preview: bool,
    /// Its binary is a release file of the user's.
    pub is_own_file: bool,
    /// To open a cell, make this the scenario's setup and show the row's object.
    #[serde(with = "crate::wire::as_json")]
    pub setup: Setup,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixRow {
    /// Such as `CronJob/report`.
    pub name: String,
    pub api_version: String,
    /// Such as "accepted from 1.33; loses hostUsers before".
    pub answer: String,
    /// The checks that did not run where it is accepted, as a sentence; empty if all did.
    pub caveat: String,
    /// One for each column.
    pub cells: Vec<MatrixCell>,
    /// The cells as they are drawn. The first line has the binaries.
    pub lines: Vec<MatrixLine>,
    /// Offered if the newest release no longer serves the API version.
    pub conversion: Option<Conversion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixCell {
    pub outcome: Outcome,
    /// Such as "accepted", "deprecated" or "loses hostUsers".
    pub phrase: String,
    /// The first of the worst problems; empty if there is none.
    pub detail: String,
}

/// An emulated version stands below the binary of that version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixLine {
    /// Such as "emulated by 1.34".
    pub label: String,
    /// How many binaries lie before its first cell.
    pub skipped: usize,
    pub runs: Vec<MatrixRun>,
}

/// Neighbouring cells with one grade and phrase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatrixRun {
    /// Such as "1.25–1.32".
    pub range: String,
    /// The phrase, and whether the server warns of a loss.
    pub label: String,
    /// Indices into the panel's `columns` and the row's `cells`.
    pub columns: Vec<usize>,
}

/// An object in another API version, without defaults added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversion {
    pub api_version: String,
    /// The converted object alone, for a preview.
    pub yaml: String,
    /// What the new version has no place for, a sentence each.
    pub lost: Vec<String>,
    /// What else to know, such as a default that differs between the versions.
    pub notes: Vec<String>,
    /// Converts it in the manifest, and leaves the rest of the file as it is.
    pub rewrite: Rewrite,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanQuery {
    /// Minor versions, which need not be recorded. A `to` below `from` is a rollback.
    pub from: String,
    pub to: String,
    /// The binaries that there are. Only those from `from` to `to` are needed.
    pub releases: Vec<String>,
}

/// Under Strict an unknown field would hide all else that happens to its object.
pub const PLAN_VALIDATION: crate::Validation = crate::Validation::Warn;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanPanel {
    /// The answer in a sentence or two, or why there is no plan.
    pub summary: String,
    /// What upstream promises of this route, a sentence each.
    pub caveats: Vec<String>,
    /// The first is the server to start from.
    pub stages: Vec<PlanStage>,
    /// An index into `stages`: in an upgrade, the last from which going back to the first loses nothing.
    pub last_safe: Option<usize>,
    /// To rehearse the plan, give the scenario the first `setup` of `stages`, and these steps.
    #[serde(with = "crate::wire::as_json")]
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanStage {
    /// Such as "Swap the binary for 1.34, emulating 1.31" or "Raise the emulated version to 1.32".
    pub title: String,
    /// `None` where no recorded release or emulation covers the stage; a finding says so.
    #[serde(with = "crate::wire::as_json")]
    pub setup: Option<Setup>,
    pub findings: Vec<PlanFinding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanFinding {
    /// "No longer served", "Now served", "Comes alive", "Now dropped", "Now refused", "Now accepted",
    /// "New warning", "Storage version", "Lost", "Cannot be updated", "Rollback" or "Not covered". What is already wrong at the first
    /// stage is "Not served", "Refused", "Dropped", "Warning" or "Not checked".
    pub topic: String,
    pub outcome: Outcome,
    /// It names its object.
    pub message: String,
}

impl PlanFinding {
    pub const ROLLBACK: &str = "Rollback";
    pub const NOW_SERVED: &str = "Now served";
    pub const STORAGE_VERSION: &str = "Storage version";

    /// It comes with every upgrade, and asks for nothing.
    pub fn is_routine(&self) -> bool {
        [Self::NOW_SERVED, Self::STORAGE_VERSION].contains(&self.topic.as_str())
    }

    /// An object does not get through the stage whole. What a rollback from there would lose does not count.
    pub fn is_fatal(&self) -> bool {
        self.outcome >= Outcome::Dropped && self.topic != Self::ROLLBACK
    }
}

/// The minor of `1.34` or `v1.35.0`.
pub fn minor(release: &str) -> Option<u32> {
    release.trim().trim_start_matches('v').strip_prefix("1.")?.split('.').next()?.parse().ok()
}

/// The versions from one column to another, such as "1.25–1.32".
pub fn span(oldest: &MatrixColumn, newest: &MatrixColumn) -> String {
    let preview = if newest.is_preview && !newest.is_emulated { " (preview)" } else { "" };
    if oldest == newest {
        format!("{}{preview}", newest.version)
    } else {
        format!("{}–{}{preview}", oldest.version, newest.version)
    }
}

impl PlanQuery {
    pub fn needed(&self) -> impl Iterator<Item = &String> {
        let ends = minor(&self.from).zip(minor(&self.to));
        self.releases.iter().filter(move |release| {
            ends.zip(minor(release)).is_some_and(|((a, b), minor)| (a.min(b)..=a.max(b)).contains(&minor))
        })
    }
}
