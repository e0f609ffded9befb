//! What the editor asks about one place in the manifest, and the answers.

use serde::{Deserialize, Serialize};

use crate::Scenario;
use crate::report::{Description, InertNote, StageNote};
use crate::strip::PackedStrip;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct HintQuestion {
    /// Its manifest need not parse.
    pub scenario: Scenario,
    /// In UTF-16 code units.
    pub offset: usize,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Wanted {
    Completion,
    Hover,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hint {
    /// What a completion replaces, or a hover is about, in UTF-16 code units.
    pub from: usize,
    pub to: usize,
    /// All that fits the place, which the editor narrows by what has been typed. A hover has one.
    pub entries: Vec<HintEntry>,
}

/// A field or a value.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HintEntry {
    pub label: String,
    /// The text that completes it.
    pub insert: String,
    /// Whether a further completion can follow at once.
    pub leads_on: bool,
    /// A field's type, or the API versions of a kind.
    pub detail: String,
    pub required: bool,
    /// The values of an enum.
    pub values: Vec<String>,
    pub description: Option<Description>,
    pub stage: Option<StageNote>,
    pub inert: Option<InertNote>,
    /// The prober could not tell whether the field is gated.
    pub unverified: bool,
    /// In a hover alone.
    pub history: Option<PackedStrip>,
}
