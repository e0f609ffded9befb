//! The trace of a write as one diff for each stage, with a reason on every change.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_document::JsonMut;
use kubecompat_document::diff::{self, Marked};
use kubecompat_engine::schema::decode::StrictError;
use kubecompat_engine::server::MANAGED_FIELDS;
use kubecompat_engine::server::trace::{Stage, Step};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Location, Remedy};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{DiffLine, Mark, StageView};
use serde_json::Value;

use crate::diagnose::changes::explain;
use crate::run::submission::{Exchange, Submission};

/// In an object that is shown line by line. 3 MiB can hold thirty times as many, which wasm has no room for.
pub(super) const MOST_SHOWN_VALUES: usize = 50_000;

/// What is said beside the first line of a change.
#[derive(Default)]
pub struct Note {
    pub reason: String,
    pub lost: bool,
    pub remedy: Option<Remedy>,
    pub location: Option<Location>,
}

pub(super) fn count_values(value: &Value) -> usize {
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
    let mut sent = root.to_value();
    sent.remove(MANAGED_FIELDS);
    let mut views = vec![view(
        "Sent",
        "The document as the server reads it.".into(),
        diff_lines(&sent, &sent, |_, _, _| Note::default()),
    )];
    let Ok(exchange) = &submission.result else { return views };
    let mut unknown = BTreeMap::new();
    for strict_error in
        exchange.log.strict_errors.iter().filter(|strict_error| strict_error.unknown_in.is_some())
    {
        unknown.entry(&strict_error.path).or_insert(strict_error);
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
        Stage::Admitted => "The mutating admission plugins run, in order. The validating ones follow validation.".into(),
        Stage::Prepared => "Fields behind a gate that is off are dropped, and the server sets its own. Validation comes next.".into(),
        Stage::Stored => format!("Written to etcd as {api_version}, the storage version."),
        Stage::Returned => format!("Read back from storage as {api_version}."),
    }
}

fn decoding_note(
    submission: &Submission,
    exchange: &Exchange,
    unknown: Option<&StrictError>,
    mark: Mark,
    is_replaced: bool,
) -> Note {
    let unknown = unknown.and_then(|strict_error| Some((strict_error, strict_error.unknown_in?)));
    let reason = match unknown {
        Some((strict_error, owner)) => format!(
            "{} has no such field{}",
            submission.config.types().get(owner).short_name(),
            submission.suggestion(exchange, strict_error)
        ),
        None if exchange.is_server_side_apply() && exchange.stored.is_some() => {
            "merged with the stored object".into()
        }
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
