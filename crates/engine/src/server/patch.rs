//! JSON patch, merge patch and strategic merge patch, applied in the version of the request.

pub(super) mod operations;
pub mod strategic;

use kubecompat_document::{Document, Node, SyntaxError, json, patch};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Status};

use super::body;
use super::request::ResourceRequest;
use super::route::Target;
use super::{Body, Reply, Server};
use crate::config::Config;

pub const JSON_PATCH: &str = "application/json-patch+json";
pub const MERGE_PATCH: &str = "application/merge-patch+json";
pub const STRATEGIC_MERGE_PATCH: &str = "application/strategic-merge-patch+json";
pub const APPLY_PATCH: &str = "application/apply-patch+yaml";

pub(super) fn media_types(has_merge_strategies: bool) -> &'static [&'static str] {
    if has_merge_strategies {
        &[JSON_PATCH, MERGE_PATCH, STRATEGIC_MERGE_PATCH, APPLY_PATCH]
    } else {
        &[JSON_PATCH, MERGE_PATCH, APPLY_PATCH]
    }
}

fn type_and_text(body: Body<'_>) -> (&str, &str) {
    match body {
        Body::Text { content_type, text } => (body::media_type(content_type), text),
        Body::Parsed(_) => (APPLY_PATCH, ""),
    }
}

pub(super) fn is_apply(body: Body) -> bool {
    type_and_text(body).0 == APPLY_PATCH
}

pub(super) fn check_media_type(config: &Config, target: &Target, body: Body) -> Result<(), Status> {
    let ((patch_type, text), has_strategies) = (type_and_text(body), target.codec().has_merge_strategies());
    let accepted = media_types(has_strategies);
    match patch_type {
        APPLY_PATCH if !config.is_on("ServerSideApply") => {
            Err(Status::new(415, "UnsupportedMediaType", "415: Unsupported Media Type"))
        }
        _ if accepted.contains(&patch_type) => body::check_size(text.len()),
        _ if has_strategies => Err(Status::new(415, "UnsupportedMediaType", "415: Unsupported Media Type")),
        _ => Err(body::unsupported_media_type(&accepted.join(", "))),
    }
}

impl Server<'_> {
    #[inline(never)]
    pub(super) fn patch(&mut self, request: &ResourceRequest) -> Reply {
        let (target, (patch_type, text)) = (&request.target, type_and_text(request.http.body));
        let is_strategic = patch_type == STRATEGIC_MERGE_PATCH;
        let mut patched = self.current(target)?;
        let unreadable = |error: SyntaxError| {
            let why =
                if error.span.start == text.len() { "unexpected end of JSON input" } else { &error.message };
            Status::bad_request(format!("{}{why}", if is_strategic { "" } else { "error decoding patch: " }))
        };
        let (id, patch) = (target.type_id(self.config)?, json::parse(text).map_err(unreadable)?.root);
        match patch_type {
            JSON_PATCH => operations::apply(&mut patched, &patch)?,
            MERGE_PATCH => patch::merge(&mut patched, &patch.to_value()),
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
        let mut decoded = target.codec().decode(self.config, &document.root).map_err(|mismatch| {
            invalid(&if is_strategic {
                strategic::reword(self.config, id, &patched, mismatch)
            } else {
                mismatch.message
            })
        })?;
        if patch_type != JSON_PATCH {
            // Keys that the patch repeats are gone from the patched object.
            let in_patch =
                target.codec().decode(self.config, &patch).map(|read| read.strict_errors).unwrap_or_default();
            decoded
                .strict_errors
                .splice(..0, in_patch.into_iter().filter(|strict_error| strict_error.unknown_in.is_none()));
        }
        self.validate_fields(&document, &decoded, &request.options).map_err(|why| invalid(&why))?;
        self.replace(request, decoded.object, None)
    }
}
