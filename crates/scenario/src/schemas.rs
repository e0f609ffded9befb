//! The view models of the Schemas pane.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Location, Severity};
use crate::report::{GateRow, counted};
use crate::steps::Step;
use crate::{ReleaseEntry, Validation};

/// YAML or JSON with any number of CRDs and lifecycles, or one release file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SchemaFile {
    pub name: String,
    /// Shared, since a megabyte is common and scenarios are cloned.
    pub text: Rc<str>,
}

/// The page compares scenarios many times on each keystroke, and `Rc<str>` alone would read the text each time.
impl PartialEq for SchemaFile {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && (Rc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SchemasReport {
    /// One for each file of the scenario, in order.
    pub files: Vec<FileReport>,
    /// The release files among them, to offer beside the recorded releases.
    #[serde(with = "crate::wire::as_json")]
    pub releases: Vec<ReleaseEntry>,
    pub components: Vec<ComponentReport>,
    /// Where a file defines what an earlier one does. The later CRD is the one that is served.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileReport {
    /// Such as "2 CRDs, 1 lifecycle" or "Release v1.35.0".
    pub summary: String,
    /// Its text is data and not for editing.
    pub is_release: bool,
    /// It holds a CRD, a lifecycle or a release.
    pub defines_something: bool,
    /// Their locations are in this file.
    pub problems: Vec<Diagnostic>,
    pub crds: Vec<CrdRow>,
}

/// A CustomResourceDefinition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrdRow {
    /// Such as `widgets.example.com`.
    pub name: String,
    pub kind: String,
    pub location: Location,
    pub standing: Standing,
    /// In discovery's order. Empty unless it is served.
    pub versions: Vec<CrdVersion>,
    /// One sentence on how its versions are converted, if it has several.
    pub conversion: Option<String>,
    /// The checks that did not run.
    pub not_modelled: Vec<String>,
    /// A small object of this kind to start from, as YAML.
    pub sample: Option<String>,
    /// For each version that has CEL rules.
    pub costs: Vec<VersionCost>,
}

/// The estimated cost of rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionCost {
    pub summary: String,
    pub rules: Vec<CostRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostRow {
    pub source: String,
    /// Such as "2.5 times the budget".
    pub share: String,
    pub is_over: bool,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Served,
    Refused,
    /// A later CRD has the same name.
    Replaced,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CrdVersion {
    pub name: String,
    pub served: bool,
    pub storage: bool,
    pub deprecated: bool,
    /// The paths that this version has, and loses on the way to storage and back.
    pub loses: Vec<String>,
    /// The stored paths that this version does not show, and that a write through it erases.
    pub hides: Vec<String>,
}

/// A component that a lifecycle describes, as it runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentReport {
    /// Its key in the scenario's `components`.
    pub name: String,
    /// Newest first.
    pub releases: Vec<String>,
    pub version: String,
    /// The older versions that `version` can emulate, newest first.
    pub emulates: Vec<String>,
    /// `version` itself where there is no emulation.
    pub emulated: String,
    /// Whether its versions follow those of Kubernetes while they are not set.
    pub follows_kubernetes: bool,
    /// Each is named `component:Gate`, as `Setup::set_gate` takes it.
    pub gates: Vec<GateRow>,
    /// Such as alpha under emulation, or a setting that was passed over.
    pub warnings: Vec<String>,
}

/// What a later CRD breaks for the users of an earlier one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    /// Such as `widgets.example.com`.
    pub name: String,
    /// Indices of files.
    pub old: usize,
    pub new: usize,
    pub findings: Vec<Finding>,
    /// What differs and could not be judged, such as a changed CEL rule.
    pub not_checked: Vec<String>,
    /// False if the server refuses one of the two.
    pub is_compared: bool,
}

impl Finding {
    /// Otherwise it is only against Kubernetes' conventions for changing an API.
    pub fn is_breaking(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }
}

/// The answer for some revisions. It gives the all-clear only if every change was decided.
pub fn heading(revisions: &[Revision]) -> String {
    let findings = || revisions.iter().flat_map(|revision| &revision.findings);
    let breaking = findings().filter(|finding| finding.is_breaking()).count();
    let undecided: usize = revisions.iter().map(|revision| revision.not_checked.len()).sum();
    let mut parts = Vec::new();
    if revisions.iter().all(|revision| !revision.is_compared) {
        return "Nothing was compared".into();
    } else if breaking > 0 {
        parts.push(counted(breaking, "breaking change"));
    } else if undecided == 0 {
        parts.push("No breaking change found".into());
    }
    parts.extend((undecided > 0).then(|| format!("{} could not be decided", counted(undecided, "change"))));
    parts.extend(
        Some(findings().count() - breaking).filter(|count| *count > 0).map(|count| counted(count, "warning")),
    );
    parts.join(", ")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The index of the file that it is in.
    pub file: usize,
    pub proof: Option<Proof>,
}

/// An object that was sent to both revisions, and fared differently.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// YAML.
    pub manifest: String,
    /// For a proof by an update: the merge patch that follows the create, as YAML.
    pub patch: Option<String>,
    /// What came of it, in a sentence each.
    pub before: String,
    pub after: String,
}

impl Proof {
    /// It may hold a field that only one of the revisions knows.
    pub const VALIDATION: Validation = Validation::Warn;

    pub fn steps(&self) -> Vec<Step> {
        let update = |patch: &String| [Step::apply(String::new()), Step::patch(patch.clone())];
        self.patch.iter().flat_map(update).collect()
    }
}
