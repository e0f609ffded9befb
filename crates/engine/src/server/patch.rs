//! JSON patch, merge patch and strategic merge patch, applied in the version of the request.

pub mod strategic;

use kubecompat_document::{Document, Node, SyntaxError, json};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Status};
use serde_json::Value;

use super::body::{self, Options};
use super::route::Target;
use super::{Body, Reply, Request, Server};

const JSON_PATCH: &str = "application/json-patch+json";
pub const MERGE_PATCH: &str = "application/merge-patch+json";
pub const STRATEGIC_MERGE_PATCH: &str = "application/strategic-merge-patch+json";
const APPLY: &str = "application/apply-patch+yaml";

/// A custom resource has no Go type to say how its lists merge.
pub(super) fn media_types(is_custom: bool) -> &'static [&'static str] {
    if is_custom {
        &[JSON_PATCH, MERGE_PATCH, APPLY]
    } else {
        &[JSON_PATCH, MERGE_PATCH, STRATEGIC_MERGE_PATCH, APPLY]
    }
}

impl Server<'_> {
    pub(super) fn patch(&mut self, target: &Target, request: &Request) -> Reply {
        let (patch_type, text) = match request.body {
            Body::Text { content_type, text } => (body::media_type(content_type), text),
            Body::Parsed(_) => ("", ""),
        };
        let accepted = media_types(target.custom.is_some());
        match patch_type {
            _ if target.custom.is_some() && !accepted.contains(&patch_type) => {
                let known = "the body of the request was in an unknown format - accepted media types include";
                return Err(Status::new(
                    415,
                    "UnsupportedMediaType",
                    format!("{known}: {}", accepted.join(", ")),
                ));
            }
            JSON_PATCH | MERGE_PATCH | STRATEGIC_MERGE_PATCH => body::check_size(text.len())?,
            APPLY => return Err(Status::not_modelled("server-side apply")),
            _ => return Err(Status::new(415, "UnsupportedMediaType", "415: Unsupported Media Type")),
        }
        let is_strategic = patch_type == STRATEGIC_MERGE_PATCH;
        let options = Options::read(self.config, request, "PatchOptions")?;
        let mut patched = self.present(target, self.find(target)?)?;
        let unreadable = |error: SyntaxError| {
            let why =
                if error.span.start == text.len() { "unexpected end of JSON input" } else { &error.message };
            Status::bad_request(format!("{}{why}", if is_strategic { "" } else { "error decoding patch: " }))
        };
        let (id, patch) = (target.type_id(self.config)?, json::parse(text).map_err(unreadable)?.root);
        match patch_type {
            JSON_PATCH => apply_operations(&mut patched, patch.to_value())?,
            MERGE_PATCH => json_patch::merge(&mut patched, &patch.to_value()),
            _ => strategic::apply(self.config, id, &mut patched, &patch)?,
        }

        let document = Document { root: Node::from(&patched), duplicates: Vec::new() };
        let invalid = |why: &str| {
            let shown = if is_strategic { strategic::remains(patch.to_value()) } else { patched.to_string() };
            Status::invalid(
                "",
                "",
                "",
                vec![FieldError::new(Fault::Invalid, "patch", Some(quote(&shown)), why)],
            )
        };
        let mut decoded = target.decode(self.config, &document.root).map_err(|mismatch| {
            invalid(&if is_strategic {
                strategic::reword(self.config, id, &patched, mismatch)
            } else {
                mismatch.message
            })
        })?;
        if patch_type != JSON_PATCH {
            // Keys that the patch repeats are gone from the patched object.
            let in_patch = target.decode(self.config, &patch).map(|read| read.strays).unwrap_or_default();
            decoded.strays.splice(..0, in_patch.into_iter().filter(|stray| stray.unknown_in.is_none()));
        }
        self.validate_fields(&document, &decoded, &options).map_err(|why| invalid(&why))?;
        self.replace(target, decoded.object, &options)
    }
}

fn apply_operations(object: &mut Value, operations: Value) -> Result<(), Status> {
    let rejected =
        || Status::new(422, "Invalid", "the server rejected our request due to an error in our request");
    if !operations.is_array() {
        let found = Node::from(&operations).json_type();
        return Err(Status::bad_request(format!(
            "error decoding patch: json: cannot unmarshal {found} into Go value of type []handlers.jsonPatchOp"
        )));
    }
    let operations: json_patch::Patch = serde_json::from_value(operations).map_err(|_| rejected())?;
    json_patch::patch(object, &operations).map_err(|_| rejected())
}
