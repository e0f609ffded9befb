//! The history of a field or an API as one strip over the releases, with equal neighbours joined.

use serde::{Deserialize, Serialize};

/// `www/src/history/strip.ts` mirrors these types.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    /// Such as `hostUsers` or `batch/v1beta1`.
    pub subject: String,
    /// Such as "Inert from 1.25, on by default from 1.33".
    pub summary: String,
    /// The shortest answer, such as "1.33+" or "until 1.24".
    pub brief: String,
    /// It has no history of its own: it came and went with its kind.
    pub is_plain: bool,
    /// Oldest first.
    pub runs: Vec<Run>,
    pub previews: Vec<String>,
    /// The version that the chosen server behaves as.
    pub current: String,
    /// The chosen server's binary.
    pub binary: String,
}

/// Neighbouring releases with one state and stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub state: State,
    pub word: String,
    /// "alpha", "beta", "GA" or "deprecated"; empty without a gate.
    pub stage: String,
    /// More than one where a gate was renamed or removed on the way.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub releases: Vec<String>,
    /// A clause that names the gates.
    pub detail: String,
}

/// What a release does with a field or an API, with default flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    #[default]
    Unknown,
    Inert,
    /// The field has no gate, and one that some of its values need is off.
    SomeValues,
    /// Its gates are on by default.
    On,
    /// Its gates cannot be turned off, or have been removed.
    Locked,
    /// No gate guards the field.
    Active,
    /// It is not known whether a gate guards the field.
    Unverified,
    GateDeprecated,
    /// The API is off by default.
    Off,
    Served,
    /// The API is served with a warning.
    Deprecated,
    Gone,
}

impl State {
    pub fn word(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Inert => "inert",
            Self::SomeValues => "partly inert",
            Self::On => "on by default",
            Self::Locked => "locked on",
            Self::Active => "active",
            Self::Unverified => "unverified",
            Self::Off => "off by default",
            Self::Served => "served",
            Self::Deprecated | Self::GateDeprecated => "deprecated",
            Self::Gone => "gone",
        }
    }

    pub fn exists(self) -> bool {
        !matches!(self, Self::Unknown | Self::Gone)
    }

    /// Whether it is known to take effect without a flag.
    pub fn works(self) -> bool {
        self.exists() && !matches!(self, Self::Inert | Self::Off | Self::Unverified)
    }
}

/// A strip as JSON. The app hands it to an element that draws it, and so carries no code to read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedStrip(pub String);

impl Strip {
    pub fn pack(&self) -> PackedStrip {
        PackedStrip(serde_json::to_string(self).unwrap_or_default())
    }
}

impl PackedStrip {
    pub fn unpack(&self) -> Option<Strip> {
        serde_json::from_str(&self.0).ok()
    }
}
