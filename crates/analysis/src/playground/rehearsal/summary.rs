//! A step in a line, with what is worth knowing about it.

use kubecompat_scenario::report::Grade;
use kubecompat_scenario::steps::{Step, StepSummary};

use super::Effect;
use crate::playground::findings;
use crate::playground::submission::{self, Submission};

const MOST_NOTES: usize = 6;

pub fn of(step: &Step, outcome: &[(Submission, Effect)], refusal: Option<&str>) -> StepSummary {
    let (title, is_restart) = (step.title(), matches!(step, Step::Restart(_)));
    if let Some(refusal) = refusal {
        let verdict = if is_restart { "The server refuses to start" } else { "No server runs" };
        return StepSummary {
            title,
            verdict: verdict.into(),
            is_idle: false,
            left_out: Vec::new(),
            grade: Grade::Refused,
            notes: vec![refusal.into()],
        };
    }
    let touched: Vec<_> = outcome.iter().filter(|(_, effect)| *effect != Effect::PassedOver).collect();
    let (mut worst, mut notes) = (Grade::Accepted, Vec::new());
    for (submission, _) in &touched {
        let (grade, problem) = submission.grade();
        worst = worst.max(grade);
        let remarks =
            submission.remarks.iter().map(|remark| &remark.message).filter(|remark| **remark != problem);
        for note in Some(&problem).filter(|problem| !problem.is_empty()).into_iter().chain(remarks) {
            notes.push((grade, format!("{}: {note}", submission::label(submission.manifest))));
        }
    }
    let is_idle = touched.is_empty() && !outcome.is_empty() && !step.only().trim().is_empty();
    let verdict = match touched.as_slice() {
        [] if is_restart => "Started".into(),
        [] => {
            worst = Grade::Unknown;
            if outcome.is_empty() { "Nothing to send" } else { "No object matches" }.into()
        }
        _ if is_restart => ["Started", restart_detail(worst)].concat(),
        [(submission, effect)] => single(submission, *effect),
        several => counted(several),
    };
    let (grave, others): (Vec<_>, Vec<_>) = notes.into_iter().partition(|(grade, _)| *grade == worst);
    let more = (grave.len() + others.len()).saturating_sub(MOST_NOTES);
    let shown = grave.into_iter().chain(others).take(MOST_NOTES).map(|(_, note)| note);
    let notes = shown.chain((more > 0).then(|| format!("And {more} more."))).collect();
    let is_left_out = |index: &usize| {
        !step.only().trim().is_empty()
            && outcome.get(*index).is_some_and(|(_, effect)| *effect == Effect::PassedOver)
    };
    let left_out = (0..outcome.len()).filter(is_left_out).collect();
    StepSummary { title, verdict, is_idle, left_out, grade: worst, notes }
}

fn restart_detail(worst: Grade) -> &'static str {
    match worst {
        Grade::Dropped => ", with fields missing",
        Grade::NotServed => ", with objects out of reach",
        Grade::Refused => ", with objects unreadable",
        Grade::Accepted | Grade::Unknown | Grade::Warned => "",
    }
}

fn single(submission: &Submission, effect: Effect) -> String {
    match &submission.result {
        Ok(exchange) => {
            findings::verdict(exchange.response.status).0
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
        Effect::Failed => submission.grade().0.word(),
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
