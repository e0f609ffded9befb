//! A converted object's text.

use kubecompat_document::edit::{self, Edit};
use kubecompat_document::{Document, Span};
use kubecompat_scenario::manifest;
use serde_json::Value;

/// `None` if anchors or rare syntax defeat the edits, which reading the result back shows.
pub fn in_place(text: &str, document: &Document, wanted: &Value) -> Option<Vec<Edit>> {
    let ((excerpt, start), edits) =
        (manifest::excerpt(text, document)?, edit::rewrite(text, &document.root, wanted)?);
    let within = |edit: &Edit| {
        let [start, end] = [edit.span.start, edit.span.end].map(|offset| offset.checked_sub(start));
        Some(Edit { span: Span { start: start?, end: end? }, insert: edit.insert.clone() })
    };
    let edited = edit::apply(&excerpt, &edits.iter().map(within).collect::<Option<Vec<_>>>()?)?;
    matches!(manifest::objects(&edited).ok()?.as_slice(), [read] if read.root.to_value() == *wanted)
        .then_some(edits)
}
