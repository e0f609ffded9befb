//! What a search of the OpenAPI tree finds: a field, a path, a kind or a gate.

use kubecompat_engine::config::Config;
use kubecompat_meta::{GroupVersion, Gvk};

use crate::editor::served_kinds;

/// Fewer letters begin the names of too many gates.
const SHORTEST_GATE_PREFIX: usize = 6;

/// In lowercase, and without the indices and keys that a message's path has.
pub struct Search(String);

impl Search {
    pub fn new(typed: &str) -> Self {
        let typed = typed.trim().trim_matches('"').trim_start_matches('.').to_ascii_lowercase();
        let mut parts = typed.split('[');
        let first = parts.next();
        // A link's field has its API version in front.
        Self(
            first
                .and_then(|first| first.rsplit('/').next())
                .into_iter()
                .chain(parts.filter_map(|part| Some(part.split_once(']')?.1)))
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finds(&self, path: &str, name: &str) -> bool {
        match self.0.rsplit_once('.') {
            Some((_, last)) => {
                path.to_ascii_lowercase().contains(&self.0) && name.to_ascii_lowercase().contains(last)
            }
            None => name.to_ascii_lowercase().contains(&self.0),
        }
    }

    pub fn names_gate(&self, gate: &str) -> bool {
        self.0.len() >= SHORTEST_GATE_PREFIX && gate.to_ascii_lowercase().starts_with(&self.0)
    }

    /// Another API version, if the search is the whole name of a kind or a gate that `shown` has nothing of.
    pub fn better_api(&self, config: &Config, shown: &GroupVersion) -> Option<GroupVersion> {
        let word = self.0.split('.').next().filter(|word| !word.is_empty())?;
        let is_named = |name: &String| name.eq_ignore_ascii_case(word);
        let rules = || config.release.gated.rules.iter().filter(|rule| rule.gates.iter().any(is_named));
        let is_found =
            |gvk: &Gvk| is_named(&gvk.kind) || rules().any(|rule| rule.paths.contains_key(&gvk.to_string()));
        let found: Vec<GroupVersion> =
            served_kinds(config).filter(is_found).map(|gvk| gvk.group_version).collect();
        found.first().filter(|_| !found.contains(shown)).cloned()
    }
}
