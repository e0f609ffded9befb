//! A plan's answer in a few sentences, with all that it leaves open.

use std::collections::BTreeSet;

use kubecompat_scenario::Setup;
use kubecompat_scenario::releases::PlanPanel;
use kubecompat_scenario::report::counted;

use super::{Stop, labelled};
use crate::Servers;
use crate::run::Effect;
use crate::run::submission::Submission;

/// By their indices, the objects of which "loses nothing" cannot be said.
pub struct Gaps {
    objects: usize,
    never_stored: BTreeSet<usize>,
    unchecked: BTreeSet<usize>,
    pub unwritable: BTreeSet<usize>,
    pub unwritable_after_rollback: BTreeSet<usize>,
}

impl Gaps {
    pub fn of(objects: usize) -> Self {
        let mut never_stored = BTreeSet::new();
        never_stored.extend(0..objects);
        let none = BTreeSet::new;
        Self {
            objects,
            never_stored,
            unchecked: none(),
            unwritable: none(),
            unwritable_after_rollback: none(),
        }
    }

    pub fn note_stored(&mut self, applied: &[(Submission, Effect)]) {
        self.never_stored.retain(|index| {
            applied.get(*index).is_none_or(|(submission, _)| submission.accepted().is_none())
        });
    }

    pub fn note_unchecked(&mut self, of_each: impl Iterator<Item = bool>) {
        self.unchecked
            .extend(of_each.enumerate().filter(|(_, is_unchecked)| *is_unchecked).map(|(index, _)| index));
    }

    /// How many objects were stored and checked throughout.
    pub fn decided(&self) -> usize {
        self.objects.saturating_sub(self.never_stored.union(&self.unchecked).count())
    }

    fn sentences(&self) -> impl Iterator<Item = String> {
        let counts = [
            (
                self.never_stored.difference(&self.unchecked).count(),
                "never stored, since no stage accepts",
                true,
            ),
            (self.unchecked.len(), "not checked", false),
        ];
        let gap = |(count, what, has_object): (usize, &str, bool)| {
            let (verb, pronoun) = if count == 1 { ("is", " it") } else { ("are", " them") };
            format!("{} {verb} {what}{}.", counted(count, "object"), if has_object { pronoun } else { "" })
        };
        let stuck = [
            (self.unwritable.len(), "on the way"),
            (self.unwritable_after_rollback.len(), "after a rollback"),
        ];
        let stuck = stuck.into_iter().filter(|(count, _)| *count > 0);
        (counts.into_iter().filter(|(count, ..)| *count > 0).map(gap)).chain(stuck.map(|(count, when)| {
            format!("{} can no longer be updated {when}.", counted(count, "stored object"))
        }))
    }
}

pub fn summary(servers: &Servers, panel: &PlanPanel, first: &Setup, is_upgrade: bool, gaps: &Gaps) -> String {
    let title = |setup: &Setup| labelled(servers, &setup.title(), setup);
    let running = |index: usize| panel.stages.get(index)?.setup.as_ref().map(title);
    let first_with = |topic: &str| {
        running(
            panel.stages.iter().position(|stage| stage.findings.iter().any(|found| found.topic == topic))?,
        )
    };
    let (start, last) = (title(first), panel.stages.iter().rposition(|stage| stage.setup.is_some()));
    let covered = match gaps.decided() {
        count if count == gaps.objects => "this manifest".into(),
        count => format!("{count} of the {} objects", gaps.objects),
    };
    let answer = match (panel.last_safe, first_with("Lost"), first_with("Does not start")) {
        (.., Some(server)) => format!("{server} does not start with these flags, so the plan stops there."),
        _ if gaps.objects == 0 => "Add a manifest to see what each stage does to it.".into(),
        (_, Some(server), _) if !is_upgrade => format!("Stored objects first lose something on {server}."),
        (safe, ..) if is_upgrade && safe != last => format!(
            "The last stage from which a rollback to {start} loses nothing of {covered} is {}.",
            safe.and_then(running).unwrap_or_else(|| start.clone())
        ),
        _ if gaps.decided() == 0 => "Nothing can be said of what this manifest would lose.".into(),
        _ if is_upgrade => format!("A rollback to {start} loses nothing of {covered}, from any stage."),
        _ => format!("No field of {covered} is lost on the way."),
    };
    let uncovered = panel.stages.iter().filter(|stage| stage.setup.is_none()).count();
    let others = [
        first_with("No longer served").map(|server| format!("The manifest must change before {server}.")),
        first_with("Not ready")
            .map(|server| format!("A real {server} does not become ready on this storage.")),
        (uncovered > 0)
            .then(|| format!("No recorded release covers {uncovered} of the {} stages.", panel.stages.len())),
    ];
    [answer]
        .into_iter()
        .chain(gaps.sentences())
        .chain(others.into_iter().flatten())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The plan shows what the servers do, which is more than upstream promises.
pub(super) fn promises(stops: &[Stop], is_upgrade: bool) -> Vec<String> {
    let binaries = || stops.iter().filter_map(|stop| Some(stop.binary.as_ref()?.1.minor));
    let skips = binaries().zip(binaries().skip(1)).any(|(a, b)| a.abs_diff(b) > 1);
    let skipping = "Skipping a minor version by emulation is the route of KEP-4330. The published version skew policy does not cover it.";
    let rollback = "Upstream promises a rollback only as far as the minimum compatibility version, by default one minor version \
        below the emulated one. From 1.35 a flag can hold it lower";
    let usage = if is_upgrade { ", as this plan does." } else { "." };
    skips.then(|| skipping.into()).into_iter().chain([[rollback, usage].concat()]).collect()
}
