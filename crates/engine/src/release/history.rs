//! What no single release knows: when a gate came on, and when a kind came and went.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kubecompat_meta::{GroupVersion, Gvk, Version};
use serde::{Deserialize, Serialize};

/// Upstream maintains this many minor versions at a time.
const SUPPORTED_MINORS: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// The recorded releases, oldest first.
    pub releases: Vec<Version>,
    /// The first of them in which each gate is on by default.
    pub gates_on: BTreeMap<String, Version>,
    pub kinds: BTreeMap<GroupVersion, BTreeMap<String, Served>>,
}

/// The first and last recorded releases that can serve a kind.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Served(pub Version, pub Version);

impl History {
    pub fn served(&self, gvk: &Gvk) -> Option<Served> {
        self.kinds.get(&gvk.group_version)?.get(&gvk.kind).copied()
    }

    /// The oldest version that upstream supports while the newest of `releases` is current.
    pub fn oldest_supported(&self) -> Option<Version> {
        std::iter::successors(self.releases.last().copied(), |version| Some(version.previous()))
            .nth(SUPPORTED_MINORS - 1)
    }

    /// "1.33", or "1.29 at the latest" where the release before was not recorded.
    pub fn since(&self, first: Version) -> String {
        if self.releases.contains(&first.previous()) {
            first.to_string()
        } else {
            format!("{first} at the latest")
        }
    }
}

/// The history of the releases that ship with kubecompat.
pub fn recorded() -> &'static History {
    static HISTORY: LazyLock<History> =
        LazyLock::new(|| serde_json::from_str(kubecompat_releases::HISTORY).unwrap_or_default());
    &HISTORY
}
