//! A step in a line, with what is worth knowing about it.

use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::steps::{Step, StepSummary};

use super::Effect;
use super::submission::{self, Remark, Submission};
use crate::diagnose;

const MOST_NOTES: usize = 6;

pub fn of(step: &Step, done: &[(Submission, Effect)], refusal: Option<&str>) -> StepSummary {
    let (title, is_restart) = (step.title(), matches!(step, Step::Restart(_)));
    if let Some(refusal) = refusal {
        let verdict = if is_restart { "The server refuses to start" } else { "No server runs" };
        return StepSummary {
            title,
            verdict: verdict.into(),
            is_idle: false,
            left_out: Vec::new(),
            outcome: Outcome::Refused,
            notes: vec![refusal.into()],
        };
    }
    let touched: Vec<_> = done.iter().filter(|(_, effect)| *effect != Effect::PassedOver).collect();
    let (mut worst, mut notes) = (Outcome::Accepted, Vec::new());
    for (submission, _) in &touched {
        let (outcome, problem) = submission.outcome();
        worst = worst.max(outcome);
        let remarks = submission.remarks.iter().map(Remark::message).filter(|remark| **remark != problem);
        for note in Some(problem.as_str()).filter(|problem| !problem.is_empty()).into_iter().chain(remarks) {
            notes.push((outcome, format!("{}: {note}", submission::label(submission.manifest))));
        }
    }
    let is_idle = touched.is_empty() && !done.is_empty() && !step.only().trim().is_empty();
    let verdict = match touched.as_slice() {
        [] if is_restart => "Started".into(),
        [] => {
            worst = Outcome::NotChecked;
            if done.is_empty() { "Nothing to send" } else { "No object matches" }.into()
        }
        _ if is_restart => ["Started", restart_detail(worst)].concat(),
        [(submission, effect)] => single(submission, *effect),
        several => counted(several),
    };
    let (grave, others): (Vec<_>, Vec<_>) = notes.into_iter().partition(|(outcome, _)| *outcome == worst);
    let more = (grave.len() + others.len()).saturating_sub(MOST_NOTES);
    let shown = grave.into_iter().chain(others).take(MOST_NOTES).map(|(_, note)| note);
    let notes = shown.chain((more > 0).then(|| format!("And {more} more."))).collect();
    let is_left_out = |index: &usize| {
        !step.only().trim().is_empty()
            && done.get(*index).is_some_and(|(_, effect)| *effect == Effect::PassedOver)
    };
    let left_out = (0..done.len()).filter(is_left_out).collect();
    StepSummary { title, verdict, is_idle, left_out, outcome: worst, notes }
}

fn restart_detail(worst: Outcome) -> &'static str {
    match worst {
        Outcome::Dropped => ", with fields missing",
        Outcome::NotServed => ", with objects out of reach",
        Outcome::Refused => ", with objects unreadable",
        Outcome::Accepted | Outcome::NotChecked | Outcome::Warned => "",
    }
}

fn single(submission: &Submission, effect: Effect) -> String {
    match &submission.result {
        Ok(exchange) => {
            diagnose::verdict(exchange.response.status)
                + if effect == Effect::Unchanged { ", unchanged" } else { "" }
        }
        Err(unsent) => unsent.verdict.into(),
    }
}

fn counted(touched: &[&(Submission, Effect)]) -> String {
    let word = |(submission, effect): &&(Submission, Effect)| match effect {
        Effect::Created => "created",
        Effect::Rewritten => "rewritten",
        Effect::Unchanged => "unchanged",
        Effect::Read | Effect::PassedOver => "read",
        Effect::Failed => submission.outcome().0.word(),
    };
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for word in touched.iter().map(word) {
        match counts.iter_mut().find(|(known, _)| *known == word) {
            Some((_, count)) => *count += 1,
            None => counts.push((word, 1)),
        }
    }
    counts.iter().map(|(word, count)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}
