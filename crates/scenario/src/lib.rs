//! The one input, a scenario, and the reports that answer it.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

pub mod compare;
pub mod diagnostic;
pub mod file;
mod flags;
pub mod hint;
pub mod lesson;
pub mod link;
pub mod look;
pub mod manifest;
pub mod offered;
pub mod positions;
pub mod question;
pub mod releases;
pub mod report;
pub mod schemas;
mod setup;
pub mod steps;
pub mod strip;
pub mod terminal;
pub mod wire;

pub use flags::{Flags, Oddities, Switch};
use schemas::SchemaFile;
use serde::{Deserialize, Serialize};
pub use setup::{ComponentSetup, Components, Setup};

/// A server and what is sent to it. A result depends on nothing else.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The binary's minor version, such as `1.34`.
    pub release: String,
    pub flags: Flags,
    pub validation: Validation,
    /// YAML or JSON, with any number of documents.
    pub manifest: String,
    /// CRDs, lifecycles and release files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub schemas: Vec<SchemaFile>,
    #[serde(default, skip_serializing_if = "Components::is_empty")]
    pub components: Components,
    /// Read them through `steps()`. The release, flags and components above are those of the first server.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<steps::Step>,
    /// Configuration A of a comparison. It stands in for the server that runs at the chosen step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pinned: Option<Setup>,
    #[serde(default, skip_serializing_if = "terminal::Kubectl::is_unused")]
    pub kubectl: terminal::Kubectl,
    /// The manifest is a dump of a cluster: an object that is not there yet is put into storage as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stored: bool,
}

/// The `fieldValidation` parameter of a write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Validation {
    Ignore,
    #[default]
    Warn,
    Strict,
}

impl Validation {
    pub const ALL: [Self; 3] = [Self::Ignore, Self::Warn, Self::Strict];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ignore => "Ignore",
            Self::Warn => "Warn",
            Self::Strict => "Strict",
        }
    }
}

/// `crates/releases/data/index.json`: the recorded releases, newest first. Each is in `<version>.json` beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseIndex {
    pub releases: Vec<ReleaseEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseEntry {
    pub version: String,
    /// The older versions that the binary can emulate, newest first.
    pub emulates: Vec<String>,
    /// It was derived from published facts, and not recorded from a server.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub preview: bool,
}
