//! Merge patch and JSON patch, applied in the version of the request.

use serde_json::Value;

use super::body::{self, Options};
use super::route::Target;
use super::{Body, Reply, Request, Server};
use crate::engine::document::{Document, Node, SyntaxError, json};
use crate::engine::meta::text::quote;
use crate::engine::meta::{Fault, FieldError, Status};
use crate::engine::schema::decode::decode;

const JSON_PATCH: &str = "application/json-patch+json";
const MERGE_PATCH: &str = "application/merge-patch+json";
const STRATEGIC_MERGE_PATCH: &str = "application/strategic-merge-patch+json";
const APPLY: &str = "application/apply-patch+yaml";

impl Server<'_> {
    pub(super) fn patch(&mut self, target: &Target, request: &Request) -> Reply {
        let (patch_type, text) = match request.body {
            Body::Text { content_type, text } => (body::media_type(content_type), text),
            Body::Parsed(_) => ("", ""),
        };
        match patch_type {
            JSON_PATCH | MERGE_PATCH => body::check_size(text.len())?,
            STRATEGIC_MERGE_PATCH => return Err(Status::not_modelled("strategic merge patch")),
            APPLY => return Err(Status::not_modelled("server-side apply")),
            _ => return Err(Status::new(415, "UnsupportedMediaType", "415: Unsupported Media Type")),
        }
        let options = Options::read(self.config, request, "PatchOptions")?;
        let mut patched = self.present(target, self.find(target)?)?;
        let unreadable = |error: SyntaxError| {
            let why =
                if error.span.start == text.len() { "unexpected end of JSON input" } else { &error.message };
            Status::bad_request(format!("error decoding patch: {why}"))
        };
        let patch = json::parse(text).map_err(unreadable)?.root;
        if patch_type == MERGE_PATCH {
            json_patch::merge(&mut patched, &patch.to_value());
        } else {
            apply_operations(&mut patched, patch.to_value())?;
        }

        let id = target.type_id(self.config)?;
        let document = Document { root: Node::from(&patched), duplicates: Vec::new() };
        let invalid = |why: &str| {
            Status::invalid(
                "",
                "",
                "",
                vec![FieldError::new(Fault::Invalid, "patch", Some(quote(&patched.to_string())), why)],
            )
        };
        let mut decoded =
            decode(self.config.types(), id, &document.root).map_err(|mismatch| invalid(&mismatch.message))?;
        if patch_type == MERGE_PATCH {
            // Keys that the patch repeats are gone from the patched object.
            let in_patch =
                decode(self.config.types(), id, &patch).map(|read| read.strays).unwrap_or_default();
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
