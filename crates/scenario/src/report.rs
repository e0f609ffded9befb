//! The view models that answer a question. The page renders them and computes nothing of its own.

use serde::{Deserialize, Serialize};

use crate::compare::Comparison;
use crate::diagnostic::{Diagnostic, Location, Outcome, Remedy};
use crate::lesson::{CheckResult, Lesson, LessonError};
use crate::releases::{MatrixPanel, PlanPanel};
use crate::steps::{StepSummary, StoredObject};
use crate::strip::PackedStrip;
use crate::terminal::TerminalPanel;

/// All but `steps` is about the chosen step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub server: ServerReport,
    pub schemas: crate::schemas::SchemasReport,
    /// When set, `objects` is empty and there is no Object panel.
    pub syntax_error: Option<Diagnostic>,
    /// One for each document, and for each item of a `kind: List`: what the step did to it.
    /// One that the step does not touch, as in a restart, is shown as a read would give it.
    pub objects: Vec<ObjectSummary>,
    pub problems: Vec<Diagnostic>,
    /// `None` when the server refused to start, or there is no object to show.
    pub panel: Option<Panel>,
    /// One for each of `Scenario::steps()`.
    pub steps: Vec<StepSummary>,
    /// What etcd holds after the step. Empty for a scenario that lists no steps.
    pub storage: Vec<StoredObject>,
    /// Set if a server is pinned and the panel is Object, Discovery or Schema.
    pub comparison: Option<Comparison>,
    /// Set if the question has a lesson's file.
    pub lesson: Option<Result<Lesson, LessonError>>,
    pub lesson_faults: Vec<LessonError>,
    /// One for each of the question's `checks`.
    pub checks: Vec<CheckResult>,
    /// The manifest holds something that only admission reads, and admission is off.
    pub offers_admission: bool,
    /// An object of the manifest has fields that a server has set.
    pub offers_stored: bool,
    /// It holds only the start of its panel, and the whole report follows.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerReport {
    /// Such as `v1.34.3`.
    pub git_version: String,
    /// Set for a preview: what its answers rest on.
    pub preview: Option<String>,
    /// Why the server does not start, in its own words.
    pub refusal: Option<String>,
    /// What it logs about its flags, such as alpha features under emulation.
    pub warnings: Vec<String>,
    /// Flags that do not touch the API.
    pub set_aside: Vec<String>,
    /// Whether the binary has the two forward-compatible flags.
    pub has_forward_compatibility: bool,
    /// Whether it has `--min-compatibility-version`.
    pub has_min_compatibility: bool,
    /// Why the field-validation mode has no effect here, if it has none.
    pub validation_ignored: Option<String>,
    /// Filled on request, even after a refusal.
    pub gates: Vec<GateRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateRow {
    pub name: String,
    /// Alpha, Beta, GA or Deprecated at the emulated version; `None` if the gate is newer than that.
    pub stage: Option<String>,
    pub default: bool,
    pub enabled: bool,
    pub locked: bool,
    /// The fields that it guards, such as `PodSpec.hostUsers`.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectSummary {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    /// The whole document or list item.
    pub location: Location,
    /// Such as "201 Created", "400 Bad Request" or "Not served".
    pub verdict: String,
    pub outcome: Outcome,
    pub warnings: usize,
    /// Fields lost without a word from the server.
    pub dropped: usize,
    /// It is a workload that the server accepts in vain.
    pub has_refused_pods: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Panel {
    Object(ObjectPanel),
    Discovery(DiscoveryPanel),
    Schema(SchemaPanel),
    Raw(RawPanel),
    Matrix(MatrixPanel),
    Plan(PlanPanel),
    Terminal(TerminalPanel),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectPanel {
    /// An index into the report's `objects`.
    pub object: usize,
    /// Such as `POST /api/v1/namespaces/default/pods?fieldValidation=Strict`; empty if nothing was sent.
    pub request: String,
    /// The kubectl command that sends it to a real cluster.
    pub command: String,
    /// Such as "Sent as raw HTTP." or "Sent by kubectl 1.34."
    pub sender: String,
    /// What the step hid, erased, kept or left alone, and what kubectl did on the way. A sentence each.
    pub notes: Vec<String>,
    /// The server's message, if it refused.
    pub refusal: Option<String>,
    /// The body of the reply, as indented JSON.
    pub reply: String,
    /// Sent, Decoded, Defaulted, Admitted, Prepared, Stored, Returned: as far as the object got.
    /// An update adds Changed, what etcd holds against what it held. A read has Stored and Returned alone.
    pub stages: Vec<StageView>,
    /// The API versions that it can be read as.
    pub versions: Vec<String>,
    /// The storage version of its kind.
    pub stored_as: Option<String>,
    pub readings: Vec<Reading>,
    pub annotations: Vec<AnnotationNote>,
    /// The checks that did not run.
    pub not_modelled: Vec<String>,
    /// Of the fields that this server loses or refuses and another takes, in the manifest's order.
    pub histories: Vec<FieldHistory>,
    /// It loses a field, and the timeline has not come yet.
    pub awaits_histories: bool,
    /// If they were asked for, or the manifest has `managedFields`.
    pub owners: Option<Box<Owners>>,
    pub conflicts: Vec<ConflictView>,
    pub policies: Vec<PolicyView>,
}

/// What the expressions of an admission policy gave for the object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PolicyView {
    pub title: String,
    pub rows: Vec<ExpressionRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpressionRow {
    /// Such as `validations[0]`.
    pub place: String,
    pub source: String,
    pub value: String,
    pub outcome: Outcome,
}

/// An object with the managers of each field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owners {
    pub summary: String,
    pub managers: Vec<Owner>,
    /// Each with the indices of its managers.
    pub lines: Vec<(String, Vec<usize>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    pub name: String,
    /// Such as "Update through scale in apps/v1, 1 field".
    pub detail: String,
    /// What it owns that the object does not show; often empty.
    pub remark: String,
}

/// A field that a server-side apply may not change, and the ways out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConflictView {
    pub message: String,
    pub ways: Vec<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldHistory {
    /// In the object. That of the kind's own history is `apiVersion`.
    pub path: String,
    pub strip: PackedStrip,
}

/// What comes of an annotation that has become a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AnnotationNote {
    pub key: String,
    pub location: Location,
    pub standing: AnnotationStanding,
    /// Who reads it, or why nobody does, and what stands in for it.
    pub message: String,
    /// Its level, and how long that level is supported.
    pub support: String,
    pub rewrite: Option<Rewrite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AnnotationStanding {
    Honoured,
    Ignored,
    InConflict,
}

/// A change to the manifest's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    /// Such as "Rewrite as storageClassName".
    pub label: String,
    /// In order, and all by positions in the manifest that was asked about.
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextEdit {
    pub from: usize,
    pub to: usize,
    pub insert: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageView {
    pub name: String,
    /// One sentence on what the stage did.
    pub summary: String,
    pub added: usize,
    pub removed: usize,
    /// The whole object as YAML, against the stage before.
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub api_version: String,
    pub command: String,
    pub warnings: Vec<String>,
    /// The object as YAML, against the version that it was sent in. Without the removed lines it is the reply.
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub mark: Mark,
    /// With its indentation.
    pub text: String,
    /// On the first line of each change.
    pub reason: Option<String>,
    /// The line shows something that the user wrote and the server lost.
    pub lost: bool,
    pub remedy: Option<Remedy>,
    /// Where a changed line stands in the manifest, if it does.
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Same,
    Added,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiscoveryPanel {
    /// Every group that the binary knows, in the server's order.
    pub groups: Vec<GroupRow>,
    /// What the flags do to it, in a sentence.
    pub summary: String,
    /// Against the same binary without flags.
    pub changes: Vec<ApiNote>,
    /// What earlier releases serve and this binary lacks.
    pub removed: Vec<ApiNote>,
}

/// The same thing, said of some resources of one API version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ApiNote {
    /// `Same` for what is served either way.
    pub mark: Mark,
    pub api_version: String,
    pub kinds: Vec<String>,
    pub text: String,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupRow {
    /// Empty for the core group.
    pub name: String,
    pub served: bool,
    pub versions: Vec<VersionRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionRow {
    pub api_version: String,
    pub served: bool,
    pub preferred: bool,
    pub resources: Vec<ResourceRow>,
    pub history: Option<PackedStrip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResourceRow {
    pub name: String,
    pub kind: String,
    pub namespaced: bool,
    pub short_names: Vec<String>,
    pub subresources: Vec<String>,
    /// `None` for a resource that is not stored or not served.
    pub stored_as: Option<String>,
    /// The server's warning.
    pub deprecation: Option<String>,
    /// Why it is not served; `None` if it is.
    pub not_served: Option<String>,
    pub remedy: Option<Remedy>,
    /// Set where it is not that of the API version.
    pub history: Option<PackedStrip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemaPanel {
    pub api_version: String,
    /// Every served group version.
    pub api_versions: Vec<String>,
    /// The path of the OpenAPI v3 document.
    pub path: String,
    /// Set when this server publishes no OpenAPI v3. The tree and the raw form still work.
    pub not_published: Option<String>,
    /// The visible rows, in order; kinds have depth 0.
    pub rows: Vec<SchemaRow>,
    /// The path of the row to bring into view: the query's target, or the field at the cursor.
    pub target: Option<String>,
    /// Why the API version or the field that was asked for is not there.
    pub missing: Option<String>,
    /// What the tree shows of the manifest, in a sentence.
    pub summary: Option<String>,
    /// A search found more than is shown.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemaRow {
    /// Such as `Deployment.spec.template.spec.hostUsers`. Each prefix is the path of an ancestor.
    pub path: String,
    pub depth: usize,
    pub name: String,
    /// Such as `boolean`, `[]Container` or `map[string]string`.
    pub type_name: String,
    pub required: bool,
    /// The values of an enum.
    pub values: Vec<String>,
    pub description: Option<Description>,
    pub expandable: bool,
    pub expanded: bool,
    /// How many of its fields are left out, though it is open.
    pub omitted: usize,
    pub stage: Option<StageNote>,
    pub inert: Option<InertNote>,
    /// The prober could not tell whether the field is gated.
    pub unverified: bool,
    /// How many inert fields lie below.
    pub inert_below: usize,
    pub history: Option<PackedStrip>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub text: String,
    /// Where the text is from, if not from this release and API version.
    pub source: Option<String>,
}

/// The stage of a gated field, which may be behind that of its API version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageNote {
    /// "pre-alpha", "alpha", "beta", "GA" or "deprecated".
    pub name: String,
    /// Names the gate.
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InertNote {
    /// "dropped", "dropped for some values", "rewritten" or "rejected".
    pub outcome: String,
    /// Names the gates, their stage, and the first version where they are on.
    pub reason: String,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RawPanel {
    pub status: u16,
    /// Indented JSON. An OpenAPI document is several hundred kB.
    pub body: String,
    /// The command that gives it on a real cluster.
    pub command: String,
    /// For OpenAPI that this server does not publish: its schemas in that form.
    pub stand_in: Option<String>,
    /// The paths of this server's discovery documents.
    pub documents: Vec<String>,
}

/// Such as "1 field" or "2 fields".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
