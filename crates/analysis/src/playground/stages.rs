//! The trace of a write as one diff for each stage, with a reason on every change.

use std::collections::BTreeMap;

use kubecompat_document::diff::{self, Difference, Marked};
use kubecompat_document::{Json, Node, Span};
use kubecompat_engine::config::Config;
use kubecompat_engine::schema::decode::Stray;
use kubecompat_engine::server::trace::{Reason, Stage, Step};
use kubecompat_meta::Path;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{DiffLine, Location, Mark, Remedy, StageView};
use serde_json::Value;

use super::submission::{Exchange, Submission};
use super::wording;

/// In an object that is shown line by line. 3 MiB can hold thirty times as many, which wasm has no room for.
const MOST_SHOWN_VALUES: usize = 50_000;

/// What one rule did.
pub struct Change {
    stage: Stage,
    pub reason: Reason,
    difference: Difference,
}

pub fn changes(steps: &[Step]) -> Vec<Change> {
    let pairs = steps.iter().zip(steps.iter().skip(1));
    pairs
        .map(|(before, step)| Change {
            stage: step.stage,
            reason: step.reason.clone(),
            difference: diff::between(&before.object, &step.object),
        })
        .collect()
}

impl Change {
    /// What the user wrote and this rule took away. Status and metadata are the server's to set.
    pub fn losses<'a>(&'a self, sent: &'a Node) -> impl Iterator<Item = (&'a Path, Span)> {
        self.losses_among(self.difference.removed.iter(), sent)
    }

    fn loses_below(&self, path: &Path, sent: &Node) -> bool {
        let below = self.difference.removed.range(path..).take_while(|removed| removed.starts_with(path));
        self.losses_among(below, sent).next().is_some()
    }

    fn losses_among<'a>(
        &'a self,
        removed: impl Iterator<Item = &'a Path>,
        sent: &'a Node,
    ) -> impl Iterator<Item = (&'a Path, Span)> {
        let is_loss = |path: &&Path| match self.reason {
            Reason::Gated(_) => true,
            Reason::Lost(_) => {
                !self.difference.added.contains(*path) && path.fields().next() != Some("metadata")
            }
            Reason::Converted(_) => false,
            Reason::Said(_) => {
                self.stage == Stage::Prepared
                    && !self.difference.added.contains(*path)
                    && !matches!(path.fields().next(), Some("status" | "metadata"))
            }
        };
        removed
            .filter(is_loss)
            .map(|path| (path, sent.locate(path)))
            .filter_map(|(path, (span, exact))| exact.then_some((path, span)))
    }

    fn touches(&self, path: &Path, mark: Mark) -> bool {
        let own = if mark == Mark::Removed { &self.difference.removed } else { &self.difference.added };
        // No path of a difference lies below another, so only the neighbours in its order can be kin.
        own.range(path..).next().is_some_and(|below| below.starts_with(path))
            || own.range(..path).next_back().is_some_and(|above| path.starts_with(above))
    }
}

pub fn explain(config: &Config, reason: &Reason) -> (String, Option<Remedy>) {
    match reason {
        Reason::Said(text) | Reason::Converted(text) | Reason::Lost(text) => (text.clone(), None),
        Reason::Gated(rule) => (wording::inert(config, rule), wording::remedy(config, &rule.gates, None)),
    }
}

/// What is said beside the first line of a change.
#[derive(Default)]
pub struct Note {
    pub reason: String,
    pub lost: bool,
    pub remedy: Option<Remedy>,
    pub location: Option<Location>,
}

fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Object(members) => members.values().map(count_values).sum(),
        _ => 0,
    }
}

fn same(text: String) -> DiffLine {
    DiffLine { mark: Mark::Same, text, reason: None, lost: false, remedy: None, location: None }
}

/// `note` is asked once for each change, and is told whether the value was replaced rather than removed or added.
pub fn diff_lines(old: &Value, new: &Value, note: impl Fn(&Path, Mark, bool) -> Note) -> Vec<DiffLine> {
    if count_values(old).max(count_values(new)) > MOST_SHOWN_VALUES {
        return vec![same(
            "# An object of more than 50,000 values is not shown here. The raw reply has it.".into(),
        )];
    }
    let difference = diff::between(old, new);
    let mut current: Option<(Path, Mark, Note)> = None;
    let line = |marked| {
        let (line, path, mark) = match marked {
            Marked::Same(line) => return same(line.text),
            Marked::Removed(line, path) => (line, path, Mark::Removed),
            Marked::Added(line, path) => (line, path, Mark::Added),
        };
        let is_first =
            current.take_if(|(earlier, earlier_mark, _)| *earlier != path || *earlier_mark != mark).is_some()
                || current.is_none();
        let is_replaced = difference.removed.contains(&path) && difference.added.contains(&path);
        let (.., note) = current.get_or_insert_with(|| (path.clone(), mark, note(&path, mark, is_replaced)));
        // A replaced value has its reason once, on the new line.
        let speaks = is_first && !(is_replaced && mark == Mark::Removed);
        let (reason, remedy) =
            if speaks { (Some(note.reason.clone()), note.remedy.clone()) } else { (None, None) };
        DiffLine {
            mark,
            text: line.text,
            reason,
            lost: note.lost && mark == Mark::Removed,
            remedy,
            location: note.location,
        }
    };
    diff::marked_lines(old, new, &difference).into_iter().map(line).collect()
}

fn view(name: &str, summary: String, lines: Vec<DiffLine>) -> StageView {
    let count = |mark| lines.iter().filter(|line| line.mark == mark).count();
    StageView { name: name.into(), summary, added: count(Mark::Added), removed: count(Mark::Removed), lines }
}

pub fn views(submission: &Submission, positions: &Positions) -> Vec<StageView> {
    let root = &submission.document.root;
    let sent = root.to_value();
    let mut views = vec![view(
        "Sent",
        "The document as the server reads it.".into(),
        diff_lines(&sent, &sent, |_, _, _| Note::default()),
    )];
    let Ok(exchange) = &submission.result else { return views };
    let mut unknown = BTreeMap::new();
    for stray in exchange.log.strays.iter().filter(|stray| stray.unknown_in.is_some()) {
        unknown.entry(&stray.path).or_insert(stray);
    }
    let mut before = &sent;
    for Step { stage, object, .. } in
        exchange.log.steps.chunk_by(|a, b| a.stage == b.stage).filter_map(<[_]>::last)
    {
        let note = |path: &Path, mark, is_replaced| {
            let (span, is_in_manifest) = root.locate(path);
            let note = match stage {
                Stage::Decoded => {
                    decoding_note(submission, exchange, unknown.get(path).copied(), mark, is_replaced)
                }
                _ => rule_note(submission, exchange, *stage, path, mark),
            };
            Note { location: is_in_manifest.then(|| positions.locate(span)), ..note }
        };
        views.push(view(
            &format!("{stage:?}"),
            summary(*stage, object.text("apiVersion")),
            diff_lines(before, object, note),
        ));
        before = object;
    }
    views
}

fn summary(stage: Stage, api_version: &str) -> String {
    match stage {
        Stage::Decoded => format!("Read into the server's type for {api_version}, which has no room for unknown fields."),
        Stage::Defaulted => format!("Unset fields take the defaults of {api_version}, the version of the request."),
        Stage::Prepared => "Fields behind a gate that is off are dropped, and the server sets its own. Validation comes next.".into(),
        Stage::Stored => format!("Written to etcd as {api_version}, the storage version."),
        Stage::Returned => format!("Read back from storage as {api_version}."),
    }
}

fn decoding_note(
    submission: &Submission,
    exchange: &Exchange,
    unknown: Option<&Stray>,
    mark: Mark,
    is_replaced: bool,
) -> Note {
    let unknown = unknown.and_then(|stray| Some((stray, stray.unknown_in?)));
    let reason = match unknown {
        Some((stray, owner)) => format!(
            "{} has no such field{}",
            submission.config.types().get(owner).short_name(),
            submission.suggestion(exchange, stray)
        ),
        None if is_replaced => "the server's canonical form".into(),
        None if mark == Mark::Removed => "an empty or zero value, which the server treats as unset".into(),
        None => "printed even when unset".into(),
    };
    Note { reason, lost: unknown.is_some(), ..Note::default() }
}

fn rule_note(submission: &Submission, exchange: &Exchange, stage: Stage, path: &Path, mark: Mark) -> Note {
    let of_stage = exchange.changes.iter().filter(|change| change.stage == stage);
    let mut touching = of_stage.clone().filter(|change| change.touches(path, mark));
    // The first rule to remove something took it, and the last to add something set it.
    let change = if mark == Mark::Removed { touching.next() } else { touching.next_back() };
    let Some(change) = change.or_else(|| of_stage.clone().next_back()) else { return Note::default() };
    let (reason, remedy) = explain(&submission.config, &change.reason);
    let lost = change.loses_below(path, &submission.document.root);
    Note { reason, lost, remedy, location: None }
}
