//! The one line that sums up a report.

use kubecompat_scenario::report::{Grade, ObjectSummary, Outcome, Report, Severity, counted};

/// How much attention something needs, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Good,
    Neutral,
    Warning,
    Dropped,
    Absent,
    Error,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Self {
        match severity {
            Severity::Warning => Self::Warning,
            Severity::Dropped => Self::Dropped,
            Severity::Error => Self::Error,
        }
    }
}

impl From<Grade> for Tone {
    fn from(grade: Grade) -> Self {
        match grade {
            Grade::Accepted => Self::Good,
            Grade::Unknown => Self::Neutral,
            Grade::Warned => Self::Warning,
            Grade::Dropped => Self::Dropped,
            Grade::NotServed => Self::Absent,
            Grade::Refused => Self::Error,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub tone: Tone,
    pub headline: String,
    pub details: Vec<String>,
}

impl Verdict {
    pub fn plain(tone: Tone, headline: impl Into<String>) -> Self {
        Self { tone, headline: headline.into(), details: Vec::new() }
    }

    pub fn of_report(report: &Report, step: usize) -> Self {
        if report.server.refusal.is_some() {
            return Self::plain(Tone::Error, "The server refuses to start");
        }
        if let Some(error) = &report.syntax_error {
            return Self::plain(Tone::Error, format!("Syntax error on line {}", error.location.line));
        }
        let summary = report.steps.get(step);
        if let Some(idle) = summary.filter(|step| step.is_idle) {
            return Self::plain(Tone::Neutral, &idle.verdict);
        }
        let is_picked = |index: &usize| summary.is_none_or(|step| !step.left_out.contains(index));
        let objects: Vec<&ObjectSummary> = (0..)
            .zip(&report.objects)
            .filter(|(index, _)| is_picked(index))
            .map(|(_, object)| object)
            .collect();
        match objects.as_slice() {
            [] => Self::plain(Tone::Neutral, "Nothing to send"),
            [object] => Self::of_object(object),
            objects => Self::of_objects(objects, if report.steps.len() > 1 { "accepted" } else { "created" }),
        }
    }

    pub fn of_object(object: &ObjectSummary) -> Self {
        Self {
            tone: tone(object),
            headline: object.verdict.clone(),
            details: findings(object.warnings, object.dropped),
        }
    }

    fn of_objects(objects: &[&ObjectSummary], accepted: &str) -> Self {
        let outcomes =
            [(Outcome::Accepted, accepted), (Outcome::Refused, "refused"), (Outcome::Unknown, "not checked")];
        let counts = outcomes.into_iter().filter_map(|(outcome, word)| {
            let count = objects.iter().filter(|object| object.outcome == outcome).count();
            (count > 0).then(|| format!("{count} {word}"))
        });
        Self {
            tone: objects.iter().copied().map(tone).max().unwrap_or(Tone::Neutral),
            headline: format!("{} objects: {}", objects.len(), counts.collect::<Vec<_>>().join(", ")),
            details: findings(
                objects.iter().map(|object| object.warnings).sum(),
                objects.iter().map(|object| object.dropped).sum(),
            ),
        }
    }
}

pub fn tone(object: &ObjectSummary) -> Tone {
    match object.outcome {
        Outcome::Refused => Tone::Error,
        Outcome::Unknown => Tone::Neutral,
        Outcome::Accepted if object.dropped > 0 => Tone::Dropped,
        Outcome::Accepted if object.warnings > 0 => Tone::Warning,
        Outcome::Accepted => Tone::Good,
    }
}

fn findings(warnings: usize, dropped: usize) -> Vec<String> {
    let warnings = (warnings > 0).then(|| counted(warnings, "warning"));
    let dropped = (dropped > 0).then(|| format!("{} silently dropped", counted(dropped, "field")));
    warnings.into_iter().chain(dropped).collect()
}
