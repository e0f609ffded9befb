//! Which fields of a release depend on feature gates, and what happens to them while the gates are off.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Field paths such as `spec.containers[].resizePolicy`, by kind such as `apps/v1 Deployment`.
/// `[]` stands for every item of a list or entry of a map.
pub type PathsByKind = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GatedFields {
    pub rules: Vec<GateRule>,
    /// Rules that hold for one value of a field that is otherwise active.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub value_rules: Vec<ValueRule>,
    /// Fields that the server fills in only while the gates are on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defaults: Vec<GatedDefault>,
    /// Where the prober could not tell whether a field, or anything below it, is gated.
    pub unverified: PathsByKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GateRule {
    /// The field and the type that declares it, such as `PodSpec.hostUsers`.
    pub field: String,
    /// The field is active while all of these are on.
    pub gates: Vec<String>,
    /// If there are any, one of these must be on as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub any_of: Vec<String>,
    pub outcome: Inert,
    /// Set if the object that holds a dropped field goes too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<Holder>,
    pub paths: PathsByKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Holder {
    /// With all else that it holds.
    Dropped,
    /// If nothing is left in it, and so on outwards as far as the nearest list item.
    DroppedIfEmpty,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueRule {
    pub value: Value,
    #[serde(flatten)]
    pub rule: GateRule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GatedDefault {
    pub field: String,
    /// All of these must be on.
    pub gates: Vec<String>,
    /// What the plainest object gets. It may depend on other fields.
    pub value: Value,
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
