//! What a client-side `kubectl apply` would refuse or lose, where a create does not.

use kubecompat_document::{Content, Node, Span};
use kubecompat_engine::schema::{Shape, TypeGraph};
use kubecompat_engine::server::LAST_APPLIED;
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};

use crate::run::submission::Submission;

const MOST_ANNOTATION_BYTES: usize = 256 << 10;
/// JSON writes a byte as six at most, so a shorter text cannot pass the limit.
const SHORTEST_SUSPECT: usize = MOST_ANNOTATION_BYTES / 8;

pub fn pitfalls(submission: &Submission) -> Vec<Diagnostic<Span>> {
    let (Some(exchange), root) = (submission.accepted(), &submission.manifest.root) else {
        return Vec::new();
    };
    let warning = |code, path: &Path, message| {
        Diagnostic::new(code, Severity::Warning, path.to_string(), root.locate(path).0, message)
    };
    let mut found = Vec::from_iter(annotation_bytes(root).filter(|bytes| *bytes > MOST_ANNOTATION_BYTES).map(|bytes| {
        let message = format!(
            "kubectl apply would be refused: with its copy of the object the annotations have {bytes} bytes, and may have \
             {MOST_ANNOTATION_BYTES}. Apply it with --server-side"
        );
        warning(Code::TooLargeToApply, &Path::parse("metadata.name"), message)
    }));
    if has_null(root) {
        let (graph, mut nulls) = (submission.config.types(), Vec::new());
        let shape = submission.config.release.type_of(&exchange.gvk).map(Shape::Named);
        find_nulls(graph, shape.as_ref(), root, &Path::default(), &mut nulls);
        let kept = nulls.iter().filter(|path| {
            path.value_in(&exchange.response.body).is_some_and(|kept| kept.is_null() || kept == "")
        });
        found.extend(kept.map(|path| {
            let message = format!("{path} is null: a create keeps the key, and kubectl apply leaves it out. For an empty text, write \"\"");
            warning(Code::NullLostByApply, path, message)
        }));
    }
    found
}

fn annotation_bytes(root: &Node) -> Option<usize> {
    let annotations = root.get("metadata")?.get("annotations").map_or(&[][..], Node::entries);
    let text = (root.span.end - root.span.start >= SHORTEST_SUSPECT).then(|| root.to_value().to_string())?;
    let own: usize =
        annotations.iter().map(|entry| entry.key.len() + entry.value.as_str().map_or(0, str::len)).sum();
    // Go writes each of these as six bytes.
    let escapes = 5 * text.bytes().filter(|byte| b"<>&".contains(byte)).count();
    Some(own + LAST_APPLIED.len() + text.len() + escapes)
}

fn has_null(node: &Node) -> bool {
    node.entries().iter().any(|entry| entry.value.is_null() || has_null(&entry.value))
        || node.items().iter().any(has_null)
}

/// The null entries of maps, and fields of custom resources. To a built-in struct, null and unset are the same.
fn find_nulls(graph: &TypeGraph, shape: Option<&Shape>, node: &Node, path: &Path, found: &mut Vec<Path>) {
    let shape = shape.map(|shape| graph.resolve(shape));
    match (&node.content, shape) {
        (Content::List(items), Some(Shape::List(item))) => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, own)| find_nulls(graph, Some(item), own, &path.index(index), found));
        }
        (Content::Map(entries), Some(holder)) => {
            for entry in entries {
                let (inner, keeps_null) = match holder {
                    Shape::Map(inner) => (Some(&**inner), true),
                    Shape::Named(id) => {
                        (graph.get(*id).field(&entry.key).map(|field| &field.shape), id.is_custom())
                    }
                    _ => (None, false),
                };
                found.extend((keeps_null && entry.value.is_null()).then(|| path.field(&entry.key)));
                find_nulls(graph, inner, &entry.value, &path.field(&entry.key), found);
            }
        }
        _ => {}
    }
}
