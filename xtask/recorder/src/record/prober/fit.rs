//! Finds the gates behind hundreds of findings at once, in about fifteen server starts.
//!
//! Each gate is off in its own three of the first starts, so a finding that is inert in just those three
//! needs that gate and no other. Later starts are chosen to tell apart what explains the rest.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

const MAX_FOLLOW_UPS: usize = 14;
/// Unlikely explanations wait until the likely ones are ruled out.
const MAX_RIVALS: usize = 1500;

/// What keeps a finding active.
#[derive(Clone, Debug, PartialEq)]
pub enum Needs<Gate = String> {
    All(Vec<Gate>),
    Any(Vec<Gate>),
}

impl<Gate> Needs<Gate> {
    pub fn gates(&self) -> &[Gate] {
        let (Self::All(gates) | Self::Any(gates)) = self;
        gates
    }

    pub fn is_met(&self, is_on: impl Fn(&Gate) -> bool) -> bool {
        match self {
            Self::All(gates) => gates.iter().all(is_on),
            Self::Any(gates) => gates.iter().any(is_on),
        }
    }
}

/// The gates of one start, by their indexes.
pub struct Setting {
    pub on: Vec<bool>,
    /// Gates that the server refused, each with one that it needs. They were turned off.
    pub requires: Vec<(usize, usize)>,
}

/// One server start.
pub struct Trial {
    pub gates: Setting,
    /// For each finding, if it could be told.
    pub active: Vec<Option<bool>>,
}

/// How one finding fared in each trial.
type History = Vec<Option<bool>>;
/// Explanations with their weights, the likeliest first.
type Rivals = Vec<(Needs<usize>, f64)>;

/// The gates of each of `count` findings, which are all inert with every gate off.
///
/// `start` gives `None` if the server does not start.
pub fn fit(
    gates: &[String],
    count: usize,
    mut start: impl FnMut(Vec<bool>) -> Result<Option<Trial>>,
) -> Result<Vec<Option<Needs>>> {
    let mut trials = vec![Trial {
        gates: Setting { on: vec![false; gates.len()], requires: Vec::new() },
        active: vec![Some(false); count],
    }];
    for on in first_starts(gates.len()) {
        trials.extend(start(on)?);
    }
    let history = |trials: &[Trial], index: usize| trials.iter().map(|trial| trial.active[index]).collect();
    let (mut planned, mut doubt_before) = (Vec::new(), None);
    loop {
        let rivals = explain(&trials, (0..count).map(|index| history(&trials, index)).collect());
        let open: Vec<&Rivals> = rivals.values().filter(|rivals| rivals.len() > 1).collect();
        // An alternative that is merely the last one left counts once its gates alone have been off.
        let without =
            |off: &[usize]| (0..gates.len()).map(|gate| !off.contains(&gate)).collect::<Vec<bool>>();
        let is_unproven = |needs: &&Needs<usize>| matches!(needs, Needs::Any(any) if trials.iter().all(|trial| trial.gates.on != without(any)));
        // A start that rules nothing out means that the server does not allow what would.
        let doubt: Vec<Vec<Needs<usize>>> =
            open.iter().map(|rivals| rivals.iter().map(|(needs, _)| needs.clone()).collect()).collect();
        let is_stuck = doubt_before.replace(doubt.clone()) == Some(doubt);
        let telling = (!open.is_empty() && !is_stuck).then(|| most_telling(&open, &trials));
        let proofs =
            rivals.values().filter_map(settled).filter(is_unproven).map(|needs| without(needs.gates()));
        let next = telling.into_iter().chain(proofs).find(|on| !planned.contains(on));
        if let Some(on) = next.filter(|_| planned.len() < MAX_FOLLOW_UPS) {
            planned.push(on.clone());
            trials.extend(start(on)?);
            continue;
        }
        let named = |indexes: &[usize]| indexes.iter().map(|index| gates[*index].clone()).collect();
        let needs = |index| {
            let history = history(&trials, index);
            // A gate may hide in the starts where nothing could be told.
            let rivals =
                Some(&rivals[&history]).filter(|rivals| rivals.len() == 1 || !history.contains(&None))?;
            match settled(rivals).filter(|needs| !is_unproven(needs))? {
                Needs::All(indexes) => Some(Needs::All(named(indexes))),
                Needs::Any(indexes) => Some(Needs::Any(named(indexes))),
            }
        };
        return Ok((0..count).map(needs).collect());
    }
}

/// The likeliest explanation, if its rivals only add gates that could not be turned off without it.
fn settled(rivals: &Rivals) -> Option<&Needs<usize>> {
    let (best, _) = rivals.first()?;
    rivals
        .iter()
        .all(|(rival, _)| best.gates().iter().all(|gate| rival.gates().contains(gate)))
        .then_some(best)
}

fn subsets(pool: &[usize], size: usize) -> Vec<Vec<usize>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let ending_at = |at: usize| {
        subsets(&pool[..at], size - 1).into_iter().map(move |rest| [rest.as_slice(), &[pool[at]]].concat())
    };
    (0..pool.len()).flat_map(ending_at).collect()
}

fn first_starts(gates: usize) -> Vec<Vec<bool>> {
    if gates < 2 {
        return Vec::new();
    }
    let codes_of = |length: usize| {
        let starts: Vec<usize> = (0..length).collect();
        (1..=3)
            .map(|size| subsets(&starts, size))
            .find(|codes| codes.len() >= gates)
            .map(|codes| (length, codes))
    };
    let (length, codes) = (1..).find_map(codes_of).unwrap_or_default();
    (0..length).map(|start| (0..gates).map(|gate| !codes[gate].contains(&start)).collect()).collect()
}

fn explain(trials: &[Trial], histories: BTreeSet<History>) -> BTreeMap<History, Rivals> {
    let gates: Vec<usize> = (0..trials[0].gates.on.len()).collect();
    let with = |history: &History, active: bool| -> Vec<&Trial> {
        trials
            .iter()
            .zip(history)
            .filter(|(_, seen)| **seen == Some(active))
            .map(|(trial, _)| trial)
            .collect()
    };
    // The gates that were never off while it was active, and of those, each that was once the only one off.
    let suspects = |history: &History| {
        let active = with(history, true);
        let all: Vec<usize> =
            gates.iter().copied().filter(|gate| active.iter().all(|trial| trial.gates.on[*gate])).collect();
        let inert = with(history, false);
        let alone = |gate: &usize| {
            inert.iter().any(|trial| all.iter().all(|other| trial.gates.on[*other] == (other != gate)))
        };
        all.iter().copied().partition::<Vec<usize>, _>(alone)
    };
    let involved: BTreeSet<usize> = histories.iter().flat_map(|history| suspects(history).0).collect();
    let rivals = |history: &History| {
        let fits = |needs: &Needs<usize>| {
            let agrees = |(trial, seen): (&Trial, &Option<bool>)| {
                seen.is_none_or(|active| active == needs.is_met(|gate| trial.gates.on[*gate]))
            };
            trials.iter().zip(history).all(agrees)
        };
        let (certain, possible) = suspects(history);
        let most = if possible.len() > 40 { 2 } else { 3 };
        let extended = (0..=most).flat_map(|size| subsets(&possible, size));
        let mut fitting: Vec<_> =
            extended.map(|more| Needs::All([certain.as_slice(), &more].concat())).filter(fits).collect();
        if fitting.is_empty() {
            fitting = subsets(&gates, 2).into_iter().map(Needs::Any).filter(fits).collect();
        }
        // Fewer gates are likelier, and so are those that are known to gate some other field.
        let odds = |gate: &usize| if involved.contains(gate) { 0.1 } else { 0.005 };
        let weighed = |needs: Needs<usize>| {
            let weight = needs.gates().iter().map(odds).product();
            (needs, weight)
        };
        let mut rivals: Rivals = fitting.into_iter().map(weighed).collect();
        rivals.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        rivals.truncate(MAX_RIVALS);
        rivals
    };
    histories.iter().map(|history| (history.clone(), rivals(history))).collect()
}

/// Climbs from a few starting points to the gates that best split each group of rivals.
fn most_telling(open: &[&Rivals], trials: &[Trial]) -> Vec<bool> {
    let gates = trials[0].gates.on.len();
    let allowed = |wanted: &[bool]| {
        let mut on = wanted.to_vec();
        for (dependent, required) in trials.iter().flat_map(|trial| &trial.gates.requires) {
            on[*dependent] &= on[*required];
        }
        on
    };
    let score = |wanted: &[bool]| -> f64 {
        let on = allowed(wanted);
        let split = |rivals: &&Rivals| {
            let (mut met, mut unmet) = (0.0, 0.0);
            for (needs, weight) in rivals.iter() {
                *(if needs.is_met(|gate| on[*gate]) { &mut met } else { &mut unmet }) += weight;
            }
            f64::sqrt(met * unmet) / (met + unmet)
        };
        open.iter().map(split).sum()
    };
    let climb = |mut on: Vec<bool>| {
        let mut best = score(&on);
        for gate in (0..gates).chain(0..gates) {
            on[gate] = !on[gate];
            match score(&on) {
                better if better > best => best = better,
                _ => on[gate] = !on[gate],
            }
        }
        (on, best)
    };
    let favoured = |gate| open.iter().any(|rivals| rivals[0].0.gates().contains(&gate));
    let mut random = fastrand::Rng::with_seed(1);
    let origins: [Vec<bool>; 4] = [
        (0..gates).map(favoured).collect(),
        (0..gates).map(|gate| !favoured(gate)).collect(),
        (0..gates).map(|_| random.bool()).collect(),
        vec![true; gates],
    ];
    origins
        .into_iter()
        .map(climb)
        .max_by(|(_, a), (_, b)| a.total_cmp(b))
        .map(|(on, _)| allowed(&on))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is fitted to servers that follow `truth`, and in how many starts.
    fn fitted(truth: &[Needs], requires: Option<(usize, usize)>) -> (Vec<Option<Needs>>, usize) {
        let gates: Vec<String> = (100..240).map(|number| format!("G{number}")).collect();
        let mut starts = 0;
        let start = |mut on: Vec<bool>| {
            starts += 1;
            let requires: Vec<_> =
                requires.into_iter().filter(|(gate, required)| on[*gate] && !on[*required]).collect();
            requires.iter().for_each(|(gate, _)| on[*gate] = false);
            let is_on = |gate: &String| on[gates.binary_search(gate).unwrap()];
            let active = truth.iter().map(|needs| Some(needs.is_met(is_on))).collect();
            Ok(Some(Trial { gates: Setting { on, requires }, active }))
        };
        let sorted = |needs: Option<Needs>| match needs? {
            Needs::All(gates) => Some(Needs::All(BTreeSet::from_iter(gates).into_iter().collect())),
            any => Some(any),
        };
        let found = fit(&gates, truth.len(), start).unwrap();
        (found.into_iter().map(sorted).collect(), starts)
    }

    fn names(gates: &[&str]) -> Vec<String> {
        gates.iter().map(ToString::to_string).collect()
    }

    #[test]
    fn single_gates_take_no_follow_up() {
        let truth: Vec<Needs> = (100..240).map(|number| Needs::All(vec![format!("G{number}")])).collect();
        assert_eq!(fitted(&truth, None), (truth.iter().cloned().map(Some).collect(), 11));
    }

    #[test]
    fn finds_gates_that_are_all_needed_and_gates_of_which_one_will_do() {
        let truth = [
            Needs::All(names(&["G107"])),
            Needs::All(names(&["G150"])),
            Needs::All(names(&["G107", "G190"])),
            Needs::All(names(&["G100", "G150", "G222"])),
            Needs::Any(names(&["G107", "G150"])),
        ];
        assert_eq!(fitted(&truth, None).0, truth.map(Some));
    }

    #[test]
    fn a_gate_that_needs_another_to_start_stands_for_both() {
        let truth = [Needs::All(names(&["G130"]))];
        assert_eq!(fitted(&truth, Some((30, 0))).0, truth.map(Some));
    }

    #[test]
    fn what_no_explanation_fits_is_left_open() {
        assert_eq!(fitted(&[Needs::Any(names(&["G101", "G150", "G200", "G239"]))], None).0, [None]);
    }
}
