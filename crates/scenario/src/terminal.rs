//! kubectl: how a scenario uses it, and what the kubectl tab shows.

use serde::{Deserialize, Serialize};

use crate::offered;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kubectl {
    /// A minor version; empty for the newest.
    pub version: String,
    /// Whether an apply step goes through `kubectl apply`, and not as raw HTTP.
    pub sends: bool,
    /// The tab's history, oldest first, with or without the word `kubectl`. `-f -` reads the manifest.
    /// They run in order on a copy of the storage at the chosen step, so no other view sees their writes.
    pub commands: Vec<String>,
    /// Run the commands on empty storage instead.
    pub from_empty: bool,
}

impl Kubectl {
    pub fn client(&self) -> &str {
        if self.version.is_empty() { offered::newest() } else { &self.version }
    }

    pub fn is_unused(&self) -> bool {
        *self == Self::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TerminalPanel {
    /// Such as "kubectl 1.34 against 1.25, with the manifest already applied."
    pub context: String,
    /// One for each command.
    pub entries: Vec<TerminalEntry>,
    /// Commands worth trying on this manifest.
    pub suggestions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TerminalEntry {
    /// With the word `kubectl`.
    pub command: String,
    pub stdout: String,
    pub stderr: String,
    pub failed: bool,
    /// Such as `GET /apis/apps/v1/namespaces/default/deployments → 200`.
    pub requests: Vec<String>,
    /// Why it did that. These are ours, and stand outside kubectl's output.
    pub notes: Vec<String>,
}
