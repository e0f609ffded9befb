//! Which fields of a release depend on feature gates, and what happens to them while the gates are off.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Field paths such as `spec.containers[].resizePolicy`, by kind such as `apps/v1 Deployment`.
/// `[]` stands for every item of a list or entry of a map.
pub type PathsByKind = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GatedFields {
    pub rules: Vec<GateRule>,
    /// Where the prober could not tell whether a field, or anything below it, is gated.
    pub unverified: PathsByKind,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateRule {
    /// The field and the type that declares it, such as `PodSpec.hostUsers`.
    pub field: String,
    /// The field is active while all of these are on.
    pub gates: Vec<String>,
    pub outcome: Inert,
    pub paths: PathsByKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Inert {
    Dropped,
    /// The list item that holds the field goes with it.
    DroppedWithItem,
    /// Dropped, but for these values.
    DroppedUnless(Vec<Value>),
    /// Replaced by this value.
    Rewritten(Value),
    /// The write is refused with this cause.
    Rejected(String),
}
