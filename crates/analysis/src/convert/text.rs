//! An object's text with another content.

use kubecompat_document::edit::{self, Edit};
use kubecompat_document::{Node, Span};
use kubecompat_scenario::manifest;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::TextEdit;
use serde_json::Value;

/// `None` if anchors or rare syntax defeat the edits, which reading the result back shows.
pub fn in_place(text: &str, root: &Node, wanted: &Value) -> Option<Vec<Edit>> {
    let ((excerpt, start), edits) = (manifest::excerpt(text, root)?, edit::rewrite(text, root, wanted)?);
    let within = |edit: &Edit| {
        let [start, end] = [edit.span.start, edit.span.end].map(|offset| offset.checked_sub(start));
        Some(Edit { span: Span { start: start?, end: end? }, insert: edit.insert.clone() })
    };
    let edited = edit::apply(&excerpt, &edits.iter().map(within).collect::<Option<Vec<_>>>()?)?;
    matches!(manifest::objects(&edited).ok()?.as_slice(), [read] if read.root.to_value() == *wanted)
        .then_some(edits)
}

pub fn in_editor(edits: Vec<Edit>, positions: &Positions) -> Vec<TextEdit> {
    let convert = |edit: Edit| {
        let place = positions.locate(edit.span);
        TextEdit { from: place.from, to: place.to, insert: edit.insert }
    };
    edits.into_iter().map(convert).collect()
}

/// Those that the edits remove and do not write again.
pub fn lost_comments<'a>(text: &'a str, root: &Node, edits: &[Edit]) -> Vec<&'a str> {
    let comments = edit::comments(text, root, root.span).into_iter();
    let is_removed =
        |span: &Span| edits.iter().any(|edit| edit.span.start <= span.start && span.end <= edit.span.end);
    let removed = comments
        .map(|comment| comment.span)
        .filter(is_removed)
        .filter_map(|span| text.get(span.start..span.end));
    removed.filter(|comment| edits.iter().all(|edit| !edit.insert.contains(comment))).collect()
}
