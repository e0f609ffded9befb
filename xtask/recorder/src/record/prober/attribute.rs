//! Replays findings on servers with different gates off, to learn each one's gates and outcome.

use std::collections::BTreeMap;

use anyhow::Result;

use super::client::Client;
use super::finding::{Finding, Observed};
use super::fit::{self, Needs, Setting, Trial};
use super::probe::Verdict;

/// `start` is told which gates to turn on, and corrects that to what it could.
pub fn attribute(
    gates: &[String],

    findings: &mut [Finding],
    start: impl Fn(&mut Setting) -> Option<Client>,
) -> Result<()> {
    let first_like = first_like(findings);
    let mut runs: Vec<Vec<Observed>> = Vec::new();
    let trial = |on: Vec<bool>| {
        let mut setting = Setting { on, requires: Vec::new() };
        let Some(server) = start(&mut setting) else { return Ok(None) };
        let mut observed: Vec<Observed> = Vec::new();
        for (finding, first) in findings.iter().zip(&first_like) {
            observed.push(match observed.get(*first) {
                Some(alike) => alike.clone(),
                None => finding.observe(&server, &observed)?,
            });
        }
        let active = observed.iter().map(Observed::is_active).collect();
        runs.push(observed);
        Ok(Some(Trial { gates: setting, active }))
    };
    let fitted = fit::fit(gates, findings.len(), trial)?;
    findings.iter_mut().zip(fitted).for_each(|(finding, needs)| finding.needs = needs);
    for at in 0..findings.len() {
        if let Some(lesser) = findings.iter().position(|other| needs_fewer_gates(other, &findings[at])) {
            (findings[at].parent, findings[at].verdict) = (Some(lesser), Verdict::Unknown);
        }
        let finding = &mut findings[at];
        // The outcome of its own gates shows only while its parent's are on.
        let shown =
            |run: &&Vec<Observed>| finding.parent.is_none_or(|parent| run[parent].is_active() == Some(true));
        let outcome = runs.iter().filter(shown).find_map(|run| match &run[at] {
            Observed::Judged(inert @ Verdict::Inert(..)) => Some(inert.clone()),
            _ => None,
        });
        if let (Verdict::Unknown, Some(outcome)) = (&finding.verdict, outcome) {
            finding.verdict = outcome;
        }
    }
    Ok(())
}

/// For each finding, the first that is like it. Only those are sent to each server.
fn first_like(findings: &[Finding]) -> Vec<usize> {
    let (mut by_likeness, mut firsts) = (BTreeMap::new(), Vec::<usize>::new());
    for (at, finding) in findings.iter().enumerate() {
        let parent = finding.parent.map(|parent| firsts[parent]);
        let (value, api) = (finding.probe.value(), &finding.probe.target.gates);
        let likeness = format!("{} {value} {:?} {parent:?} {api:?}", finding.family, finding.verdict);
        firsts.push(*by_likeness.entry(likeness).or_insert(at));
    }
    firsts
}

fn needs_fewer_gates(value: &Finding, other_value: &Finding) -> bool {
    let (Some(Needs::All(fewer)), Some(Needs::All(more))) = (&value.needs, &other_value.needs) else {
        return false;
    };
    value.has_field_of(other_value)
        && value.baseline.own_causes.is_empty()
        && fewer.len() < more.len()
        && fewer.iter().all(|gate| more.contains(gate))
}
