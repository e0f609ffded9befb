//! The one input, a scenario, and the reports that answer it.

mod descriptions;
mod flags;
pub mod hint;
mod manifest;
mod playground;
pub mod question;
pub mod replay;
pub mod report;

pub use flags::{Flags, Switch};
pub use playground::Playground;
use serde::{Deserialize, Serialize};

/// A server and what is sent to it. A result depends on nothing else.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// The binary's minor version, such as `1.34`.
    pub release: String,
    pub flags: Flags,
    pub validation: Validation,
    /// YAML or JSON, with any number of documents.
    pub manifest: String,
}

/// The `fieldValidation` parameter of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Validation {
    Ignore,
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

/// `www/releases/index.json`: the recorded releases, newest first. Each is in `<version>.json` beside it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseIndex {
    pub releases: Vec<ReleaseEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReleaseEntry {
    pub version: String,
    /// The older versions that the binary can emulate, newest first.
    pub emulates: Vec<String>,
}
