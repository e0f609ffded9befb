//! Finds which gates something needs, in few server starts.
//!
//! Every start turns off some gates, chosen to tell apart the explanations that are still possible.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use kubecompat_engine::release::Dependencies;

/// A set of gates, by name.
pub type Off = BTreeSet<String>;

const MAX_STARTS: usize = 60;
const DRAWS: usize = 60;

struct Trial<Item> {
    off: Off,
    alive: BTreeSet<Item>,
}

/// For each item that is alive with all gates on and dead with all off, the gates that must all be on.
/// A gate stands for those that it depends on.
///
/// `observe` starts a server without some gates and says which items are alive, or fails with its refusal.
pub fn attribute<Item: Ord + Clone + std::fmt::Debug>(
    gates: &[String],
    dependencies: &Dependencies,
    items: &BTreeSet<Item>,
    mut observe: impl FnMut(&Off) -> Result<BTreeSet<Item>>,
) -> Result<BTreeMap<Item, Vec<String>>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut trials: Vec<Trial<Item>> = Vec::new();
    let mut tried_alone = Vec::new();
    for _ in 0..MAX_STARTS {
        let smallest: BTreeMap<&Item, _> =
            items.iter().map(|item| (item, smallest_explanations(gates, item, &trials))).collect();
        if let Some((item, _)) = smallest.iter().find(|(_, explanations)| explanations.is_empty()) {
            bail!("no set of up to three gates explains {item:?}");
        }
        let involved: BTreeSet<&String> = smallest.values().flatten().flatten().copied().collect();
        let mut open: BTreeSet<Vec<Vec<&String>>> =
            smallest.values().filter(|rivals| rivals.len() > 1).cloned().collect();
        let mut off = if open.is_empty() && !tried_alone.contains(&involved) {
            // One start with only the suspects on shows that no other gate is needed as well.
            tried_alone.push(involved.clone());
            let spared: Vec<&String> = involved.iter().flat_map(|gate| dependencies.chain(gate)).collect();
            gates.iter().filter(|gate| !involved.contains(gate) && !spared.contains(gate)).cloned().collect()
        } else {
            if open.is_empty() {
                open = smallest
                    .iter()
                    .map(|(item, found)| with_one_more(found, &involved, dependencies, *item, &trials))
                    .collect();
                open.retain(|rivals| rivals.len() > 1);
            }
            if open.is_empty() {
                let named =
                    |found: &Vec<Vec<&String>>| found.iter().flatten().map(|gate| (*gate).clone()).collect();
                return Ok(smallest.iter().map(|(item, found)| ((*item).clone(), named(found))).collect());
            }
            most_telling(&open, dependencies, &mut random)
        };
        off.extend(gates.iter().filter(|gate| goes_off(gate, &off, dependencies)).cloned().collect::<Off>());
        let alive = observe(&off).or_else(|refusal| {
            // A gate that needs another is named in the refusal.
            let refusal = refusal.to_string();
            off.extend(gates.iter().filter(|gate| refusal.contains(*gate)).cloned());
            observe(&off)
        });
        match alive {
            Ok(alive) => trials.push(Trial { off, alive }),
            Err(refusal) => eprintln!("    skipping a combination of gates: {refusal}"),
        }
    }
    bail!("{MAX_STARTS} starts did not tell the gates apart")
}

fn goes_off(gate: &String, off: &Off, dependencies: &Dependencies) -> bool {
    off.contains(gate) || dependencies.chain(gate).iter().any(|needed| off.contains(*needed))
}

fn explains<Item: Ord>(needed: &[&String], item: &Item, trials: &[Trial<Item>]) -> bool {
    trials
        .iter()
        .all(|trial| trial.alive.contains(item) != needed.iter().any(|gate| trial.off.contains(*gate)))
}

fn smallest_explanations<'a, Item: Ord>(
    gates: &'a [String],
    item: &Item,
    trials: &[Trial<Item>],
) -> Vec<Vec<&'a String>> {
    let cleared =
        |gate: &String| trials.iter().any(|trial| trial.alive.contains(item) && trial.off.contains(gate));
    let suspects: Vec<&String> = gates.iter().filter(|gate| !cleared(gate)).collect();
    let mut sets: Vec<Vec<&String>> = vec![Vec::new()];
    for _ in 0..3 {
        let grow = |set: &Vec<&'a String>| {
            let later = suspects.iter().filter(|gate| set.last().is_none_or(|last| last < *gate));
            later.map(|gate| [set.as_slice(), &[*gate]].concat()).collect::<Vec<_>>()
        };
        sets = sets.iter().flat_map(grow).collect();
        let fitting: Vec<_> = sets.iter().filter(|set| explains(set, item, trials)).cloned().collect();
        if !fitting.is_empty() {
            return fitting;
        }
    }
    Vec::new()
}

/// An explanation, and those that add another involved gate and fit as well.
fn with_one_more<'a, Item: Ord>(
    found: &[Vec<&'a String>],
    involved: &BTreeSet<&'a String>,
    dependencies: &Dependencies,
    item: &Item,
    trials: &[Trial<Item>],
) -> Vec<Vec<&'a String>> {
    let needed = found.concat();
    let larger = involved
        .iter()
        .filter(|gate| needed.iter().all(|own| own != *gate && !dependencies.chain(own).contains(gate)))
        .map(|gate| [needed.as_slice(), &[*gate]].concat());
    larger.filter(|set| explains(set, item, trials)).chain([needed.clone()]).collect()
}

/// The best of some random sets at halving each group of rivals.
fn most_telling(
    open: &BTreeSet<Vec<Vec<&String>>>,
    dependencies: &Dependencies,
    random: &mut fastrand::Rng,
) -> Off {
    let gates: BTreeSet<&String> = open.iter().flatten().flatten().copied().collect();
    let score = |off: &Off| -> usize {
        let split = |rivals: &Vec<Vec<&String>>| {
            let dead = rivals
                .iter()
                .filter(|needed| needed.iter().any(|gate| goes_off(gate, off, dependencies)))
                .count();
            1000 * dead.min(rivals.len() - dead) / rivals.len()
        };
        open.iter().map(split).sum()
    };
    let draw = |number: usize| {
        gates.iter().copied().filter(|_| random.usize(..2 + number % 3) == 0).cloned().collect()
    };
    (0..DRAWS).map(draw).max_by_key(score).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_single_gates_pairs_and_the_ends_of_chains_among_many() {
        let gates: Vec<String> = (100..220).map(|number| format!("G{number}")).collect();
        let truth = BTreeMap::from([
            ("a", vec!["G107".to_string()]),
            ("b", vec!["G107".into(), "G190".into()]),
            ("c", vec!["G150".into()]),
            ("d", vec!["G160".into()]),
        ]);
        let dependencies = serde_json::from_str(r#"{"G160": ["G150", "G170"]}"#).unwrap();
        let observe = |off: &Off| {
            Ok(truth
                .iter()
                .filter(|(_, needed)| needed.iter().all(|gate| !off.contains(gate)))
                .map(|(item, _)| *item)
                .collect())
        };
        assert_eq!(
            attribute(&gates, &dependencies, &truth.keys().copied().collect(), observe).unwrap(),
            truth
        );
    }
}
