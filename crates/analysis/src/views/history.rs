//! The stages of a request about an object that is already stored.

use kubecompat_document::Json;
use kubecompat_engine::server::trace::Stage;
use kubecompat_meta::Path;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{DiffLine, Mark, StageView};
use serde_json::Value;

use super::stages::{self, Note};
use crate::run::submission::{Exchange, Submission};

pub fn views(submission: &Submission, positions: &Positions) -> Vec<StageView> {
    let Some((exchange, stored)) =
        submission.result.as_ref().ok().and_then(|exchange| Some((exchange, exchange.stored.as_ref()?)))
    else {
        return stages::views(submission, positions);
    };
    let against = Against { submission, positions, stored, hidden: &exchange.hidden };
    if exchange.method == "GET" {
        return against.read(exchange);
    }
    let mut views = stages::views(submission, positions);
    if let (Some(current), Some(first)) = (&exchange.patched, views.first_mut()) {
        let patched = submission.document.root.to_value();
        let lines = stages::diff_lines(current, &patched, |_, _, _| said("by the patch"));
        *first = view("Sent", "The object as this server reads it, with the patch applied.".into(), lines);
    }
    let written = exchange.log.steps.iter().rfind(|step| step.stage == Stage::Stored);
    views.extend(written.map(|step| against.changed(&step.object)));
    views
}

struct Against<'a> {
    submission: &'a Submission<'a>,
    positions: &'a Positions<'a>,
    /// What etcd held before the request.
    stored: &'a Value,
    hidden: &'a [Path],
}

impl Against<'_> {
    fn read(&self, exchange: &Exchange) -> Vec<StageView> {
        let (from, to) = (self.stored.text("apiVersion"), &exchange.gvk.group_version);
        let unchanged = stages::diff_lines(self.stored, self.stored, |_, _, _| Note::default());
        let mut views = vec![view("Stored", format!("In etcd as {from}."), unchanged)];
        if exchange.is_accepted() {
            let other =
                if from == to.to_string() { "filled in on a read".into() } else { format!("as {to} has it") };
            let lines = self.lines(&exchange.response.body, "hidden", &other);
            let release = self.submission.config.release.version;
            views.push(view(
                "Returned",
                format!("Decoded by the {release} binary, and returned as {to}."),
                lines,
            ));
        }
        views
    }

    fn changed(&self, written: &Value) -> StageView {
        let (from, to) = (self.stored.text("apiVersion"), written.text("apiVersion"));
        let other = if from == to { "by this write".into() } else { format!("by this write, as {to}") };
        let summary = if self.stored == written {
            "What etcd holds, which is what it held."
        } else {
            "What etcd holds, against what it held."
        };
        view("Changed", summary.into(), self.lines(written, "erased", &other))
    }

    /// `fate` is that of the fields which the server does not know, and `other` the reason for any other change.
    fn lines(&self, new: &Value, fate: &str, other: &str) -> Vec<DiffLine> {
        stages::diff_lines(self.stored, new, |path, mark, _| {
            let (span, is_in_manifest) = self.submission.manifest.root.locate(path);
            let note = if mark == Mark::Removed && self.hidden.contains(path) {
                Note {
                    lost: is_in_manifest,
                    ..said(&format!("{fate}: this server's schema has no such field"))
                }
            } else if *path == Path::parse("metadata.resourceVersion") {
                said("etcd's revision, which is not in the stored bytes")
            } else {
                said(other)
            };
            Note { location: is_in_manifest.then(|| self.positions.locate(span)), ..note }
        })
    }
}

fn said(reason: &str) -> Note {
    Note { reason: reason.into(), ..Note::default() }
}

fn view(name: &str, summary: String, lines: Vec<DiffLine>) -> StageView {
    let count = |mark| lines.iter().filter(|line| line.mark == mark).count();
    StageView { name: name.into(), summary, added: count(Mark::Added), removed: count(Mark::Removed), lines }
}
