//! From a request's body to a typed object, with field validation.

use std::borrow::Cow;
use std::collections::BTreeSet;

use kubecompat_document::{Content, Document, Entry, Node, SyntaxError, json, yaml};
use kubecompat_meta::text::quote;
use kubecompat_meta::{GroupVersion, Gvk, Path, Status};
use serde_json::Value;

use super::codec::DecodeError;
use super::request::{FieldValidation, Options, ResourceRequest};
use super::trace::{Cause, Finding, Stage};
use super::{Body, JSON, Server, YAML};
use crate::config::behavior;
use crate::schema::decode::{Decoded, Mismatch, StrictError};

const MAX_BYTES: usize = 3 << 20;

/// The media type without its parameters.
pub fn media_type(content_type: &str) -> &str {
    Some(content_type.split(';').next().unwrap_or_default().trim())
        .filter(|name| !name.is_empty())
        .unwrap_or(JSON)
}

pub fn check_size(bytes: usize) -> Result<(), Status> {
    if bytes > MAX_BYTES {
        return Err(Status::new(
            413,
            "RequestEntityTooLarge",
            format!("Request entity too large: limit is {MAX_BYTES}"),
        ));
    }
    Ok(())
}

pub fn unsupported_media_type(accepted: &str) -> Status {
    Status::new(
        415,
        "UnsupportedMediaType",
        format!(
            "the body of the request was in an unknown format - accepted media types include: {accepted}"
        ),
    )
}

impl Server<'_> {
    /// The object of a create or an update: in the request's version and in memory form, without defaults.
    pub(super) fn decode(&mut self, request: &ResourceRequest) -> Result<Value, Status> {
        let (config, codec, expected) = (self.config, request.target.codec(), request.target.gvk());
        let unrecognized = |why: &str| {
            Status::bad_request(format!(
                "the object provided is unrecognized (must be of type {}): {why}",
                expected.kind
            ))
        };
        let document = parse(request.http.body)?.map_err(|error| {
            if error.own_limit { Status::not_modelled(&error.message) } else { unrecognized(&error.message) }
        })?;
        let root = &document.root;
        let sent = codec.sent_kind(root, declared_kind(root, expected).map_err(|why| unrecognized(&why))?);
        let cannot_handle = |why: &str| {
            let version = quote(if sent.version().is_empty() { expected.version() } else { sent.version() });
            Status::bad_request(format!(
                "{} in version {version} cannot be handled as a {}: {why}",
                sent.kind, expected.kind
            ))
        };
        let decoded = codec.decode_body(config, &sent, root).map_err(|error| match error {
            DecodeError::Unhandled(why) => cannot_handle(&why),
            DecodeError::MissingKind => {
                let text = match request.http.body {
                    Body::Text { content_type, text } if media_type(content_type) == JSON => text.into(),
                    _ => root.to_value().to_string(),
                };
                let why = format!("Object 'Kind' is missing in '{text}'");
                if request.options.field_validation == FieldValidation::Ignore {
                    cannot_handle(&why)
                } else {
                    unrecognized(&why)
                }
            }
            DecodeError::Mismatch(Mismatch { message, path, span }) => {
                self.trace.found(Finding {
                    cause: Cause::Type,
                    message: format!("{path}: {message}"),
                    path,
                    span: Some(span),
                });
                if config.has(behavior::JSONITER_DECODER) {
                    self.trace.not_modelled("this release's wording of a type error; that of 1.23 is shown");
                }
                cannot_handle(&message)
            }
        })?;
        self.validate_fields(&document, &decoded, &request.options).map_err(|why| cannot_handle(&why))?;
        if sent.group_version != expected.group_version {
            let (found, expected) = (&sent.group_version, &expected.group_version);
            return Err(Status::bad_request(format!(
                "the API version in the data ({found}) does not match the expected API version ({expected})"
            )));
        }
        self.trace.step(Stage::Decoded, || ("decoded".into(), codec.printed(config, &decoded.object)));
        Ok(decoded.object)
    }

    /// Warns of unknown and duplicate fields, or fails with the strict decoding error.
    pub(super) fn validate_fields(
        &mut self,
        document: &Document,
        decoded: &Decoded,
        options: &Options,
    ) -> Result<(), String> {
        self.trace.record(|log| log.strict_errors.clone_from(&decoded.strict_errors));
        let is_clean = decoded.strict_errors.is_empty() && document.duplicates.is_empty();
        if is_clean || options.field_validation == FieldValidation::Ignore {
            return Ok(());
        }
        let in_yaml = document.duplicates.iter().map(|key| Finding {
            cause: Cause::DuplicateField,
            message: format!("line {}: key {} already set in map", key.line, key.key),
            path: Path::default(),
            span: Some(key.span),
        });
        let mut seen = BTreeSet::new();
        let has_paths = self.config.has(behavior::STRICT_ERRORS_HAVE_PATHS);
        let message = |strict_error: &StrictError| match strict_error.path.fields().next_back() {
            Some(name) if !has_paths && strict_error.unknown_in.is_none_or(|owner| !owner.is_custom()) => {
                StrictError { path: Path::default().field(name), ..*strict_error }.message()
            }
            _ => strict_error.message(),
        };
        let finding = |strict_error: &StrictError| Finding {
            cause: if strict_error.unknown_in.is_some() {
                Cause::UnknownField
            } else {
                Cause::DuplicateField
            },
            message: message(strict_error),
            path: strict_error.path.clone(),
            span: Some(strict_error.span),
        };
        let distinct =
            decoded.strict_errors.iter().map(finding).filter(|finding| seen.insert(finding.message.clone()));
        let report = |finding: Finding| {
            let message = finding.message.clone();
            self.trace.found(finding);
            message
        };
        let in_yaml: Vec<String> = in_yaml.map(report).collect();
        let in_json: Vec<String> = distinct.take(decoded.most_named).map(report).collect();
        let (in_yaml, in_json) = (in_yaml.into_iter(), in_json.into_iter());
        if options.field_validation == FieldValidation::Warn {
            self.warnings.extend(in_yaml.chain(in_json));
            return Ok(());
        }
        let yaml_error = in_yaml
            .reduce(|all, line| format!("{all}\n  {line}"))
            .map(|lines| format!("yaml: unmarshal errors:\n  {lines}"));
        let errors: Vec<String> = yaml_error.into_iter().chain(in_json).collect();
        if errors.is_empty() { Ok(()) } else { Err(format!("strict decoding error: {}", errors.join(", "))) }
    }
}

/// The outer error is about the request, the inner about its text.
pub fn parse(body: Body<'_>) -> Result<Result<Cow<'_, Document>, SyntaxError>, Status> {
    match body {
        Body::Parsed(document) => {
            // kubectl sends an object without its indentation and comments.
            let span = document.root.span;
            check_size(span.end.saturating_sub(span.start))
                .or_else(|_| check_size(compact_size(&document.root)))?;
            Ok(Ok(Cow::Borrowed(document)))
        }
        Body::Text { content_type, text } => {
            let read = match media_type(content_type) {
                JSON => json::parse,
                YAML => yaml::parse_first,
                "application/vnd.kubernetes.protobuf" => return Err(Status::not_modelled("protobuf")),
                _ => {
                    return Err(unsupported_media_type(
                        "application/json, application/yaml, application/vnd.kubernetes.protobuf",
                    ));
                }
            };
            check_size(text.len())?;
            Ok(read(text).map(Cow::Owned))
        }
    }
}

/// As JSON, but for escapes.
fn compact_size(node: &Node) -> usize {
    let member = |entry: &Entry| entry.key.len() + r#""":,"#.len() + compact_size(&entry.value);
    match &node.content {
        Content::String(text) => text.len() + 2,
        Content::Number(digits) => digits.len(),
        Content::List(items) => 1 + items.iter().map(|item| compact_size(item) + 1).sum::<usize>(),
        Content::Map(entries) => 1 + entries.iter().map(member).sum::<usize>(),
        Content::Null | Content::Bool(_) => 4,
    }
}

/// The kind that a body names, completed from the URL's. Unlike all others, these two keys match in any case.
fn declared_kind(root: &Node, expected: &Gvk) -> Result<Gvk, String> {
    let unreadable = |node: &Node| {
        format!("couldn't get version/kind; json parse error: cannot unmarshal {}", node.json_type())
    };
    if !matches!(root.content, Content::Map(_) | Content::Null) {
        return Err(unreadable(root));
    }
    let member = |name: &str| {
        let mut values = root
            .entries()
            .iter()
            .filter(|entry| entry.key.eq_ignore_ascii_case(name) && !entry.value.is_null());
        values.try_fold("", |_, entry| entry.value.as_str().ok_or_else(|| unreadable(&entry.value)))
    };
    let (mut group_version, kind) = (GroupVersion::parse(member("apiVersion")?)?, member("kind")?);
    if group_version.version.is_empty()
        && (group_version.group.is_empty() || group_version.group == expected.group())
    {
        group_version = expected.group_version.clone();
    }
    Ok(group_version.with_kind(if kind.is_empty() { &expected.kind } else { kind }))
}
