//! The gates that a gate depends on. From 1.35 a server refuses to start with a broken chain.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// By gate, each list sorted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Dependencies(pub BTreeMap<String, Vec<String>>);

impl Dependencies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All that a gate depends on, directly or not, the nearest first.
    pub fn chain<'a>(&'a self, gate: &str) -> Vec<&'a String> {
        let direct = |gate: &str| self.0.get(gate).into_iter().flatten();
        let (mut chain, mut next): (Vec<&String>, _) = (direct(gate).collect(), 0);
        while let Some(link) = chain.get(next).copied() {
            for needed in direct(link) {
                if !chain.contains(&needed) {
                    chain.push(needed);
                }
            }
            next += 1;
        }
        chain
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_names_each_gate_once_and_survives_a_cycle() {
        let dependencies: Dependencies =
            serde_json::from_str(r#"{"A": ["B", "C"], "B": ["C", "D"], "D": ["B"]}"#).unwrap();
        assert_eq!(dependencies.chain("A"), ["B", "C", "D"]);
        assert!(dependencies.chain("C").is_empty());
    }
}
