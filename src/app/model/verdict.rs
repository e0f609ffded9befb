//! The one line that sums up a report.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::{ObjectSummary, Report, counted};

#[derive(Clone, Debug, PartialEq)]
pub struct Headline {
    pub outcome: Outcome,
    pub text: String,
    pub details: Vec<String>,
}

impl Headline {
    pub fn plain(outcome: Outcome, text: impl Into<String>) -> Self {
        Self { outcome, text: text.into(), details: Vec::new() }
    }

    pub fn of_report(report: &Report, step: usize) -> Self {
        if report.server.refusal.is_some() {
            return Self::plain(Outcome::Refused, "The server refuses to start");
        }
        if let Some(error) = &report.syntax_error {
            return Self::plain(Outcome::Refused, format!("Syntax error on line {}", error.location.line));
        }
        let summary = report.steps.get(step);
        if let Some(idle) = summary.filter(|step| step.is_idle) {
            return Self::plain(Outcome::NotChecked, &idle.verdict);
        }
        let is_picked = |index: &usize| summary.is_none_or(|step| !step.left_out.contains(index));
        let objects: Vec<&ObjectSummary> = (0..)
            .zip(&report.objects)
            .filter(|(index, _)| is_picked(index))
            .map(|(_, object)| object)
            .collect();
        match objects.as_slice() {
            [] => Self::plain(Outcome::NotChecked, "Nothing to send"),
            [object] => Self::of_object(object),
            objects => Self::of_objects(objects, if report.steps.len() > 1 { "accepted" } else { "created" }),
        }
    }

    pub fn of_object(object: &ObjectSummary) -> Self {
        Self {
            outcome: outcome(object),
            text: object.verdict.clone(),
            details: findings(object.warnings, object.dropped),
        }
    }

    fn of_objects(objects: &[&ObjectSummary], accepted: &str) -> Self {
        let [refused, in_vain, unchecked] = ["refused", "with Pods that will be refused", "not checked"];
        let word_of = |object: &ObjectSummary| match outcome(object) {
            Outcome::Refused if object.has_refused_pods => in_vain,
            Outcome::Refused => refused,
            Outcome::NotChecked => unchecked,
            _ => accepted,
        };
        let counts = [accepted, refused, in_vain, unchecked].into_iter().filter_map(|word| {
            let count = objects.iter().filter(|object| word_of(object) == word).count();
            (count > 0).then(|| format!("{count} {word}"))
        });
        Self {
            outcome: objects.iter().copied().map(outcome).max().unwrap_or(Outcome::NotChecked),
            text: format!("{} objects: {}", objects.len(), counts.collect::<Vec<_>>().join(", ")),
            details: findings(
                objects.iter().map(|object| object.warnings).sum(),
                objects.iter().map(|object| object.dropped).sum(),
            ),
        }
    }
}

/// A headline tells a refusal from the rest, and not one refusal from another.
pub fn outcome(object: &ObjectSummary) -> Outcome {
    if object.outcome.is_refused() { Outcome::Refused } else { object.outcome }
}

fn findings(warnings: usize, dropped: usize) -> Vec<String> {
    let warnings = (warnings > 0).then(|| counted(warnings, "warning"));
    let dropped = (dropped > 0).then(|| format!("{} silently dropped", counted(dropped, "field")));
    warnings.into_iter().chain(dropped).collect()
}
