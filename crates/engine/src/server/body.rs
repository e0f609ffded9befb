//! From a request's options and body to a typed object, with field validation.

use std::borrow::Cow;
use std::collections::BTreeSet;

use kubecompat_document::{Content, Document, Node, Span, SyntaxError, json, yaml};
use kubecompat_meta::text::quote;
use kubecompat_meta::{FieldError, GroupVersion, Gvk, Path, Status};
use serde_json::Value;

use super::route::Target;
use super::trace::{Finding, Place, Stage};
use super::{Body, JSON, Request, Server, YAML, convert};
use crate::config::{Config, behavior};
use crate::kinds;
use crate::schema::decode::{Decoded, Stray, decode};

const MAX_BYTES: usize = 3 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum FieldValidation {
    Ignore,
    Warn,
    Strict,
}

pub struct Options {
    pub dry_run: bool,
    pub field_validation: FieldValidation,
}

/// Whether the `fieldValidation` parameter has any effect.
pub fn validates_fields(config: &Config) -> bool {
    config.is_on("ServerSideFieldValidation")
}

impl Options {
    /// `kind` names the options in an error, such as `CreateOptions`.
    pub fn read(config: &Config, request: &Request, kind: &str) -> Result<Self, Status> {
        let mut errors = Vec::new();
        let (mut dry_run, mut mode) = (Vec::new(), None);
        for (key, value) in request.parameters() {
            match &*key {
                "dryRun" => dry_run.push(value),
                "fieldValidation" => mode = mode.or(Some(value)),
                _ => {}
            }
        }
        if dry_run.iter().any(|value| value != "All") {
            let listed = dry_run.iter().map(|value| quote(value)).collect::<Vec<_>>();
            let printed = if config.has(behavior::VALUES_AS_JSON) {
                format!("[{}]", listed.join(","))
            } else {
                format!("[]string{{{}}}", listed.join(", "))
            };
            errors.push(FieldError::not_supported("dryRun", printed, &["All"]));
        }
        let mode = mode.filter(|_| config.has(behavior::FIELD_VALIDATION_PARAMETER));
        let field_validation = match mode.as_deref() {
            Some("Ignore") => FieldValidation::Ignore,
            Some("Strict") => FieldValidation::Strict,
            Some("Warn" | "") | None => FieldValidation::Warn,
            Some(other) => {
                errors.push(FieldError::not_supported(
                    "fieldValidation",
                    quote(other),
                    &["", "Ignore", "Strict", "Warn"],
                ));
                FieldValidation::Warn
            }
        };
        if !errors.is_empty() {
            return Err(Status::invalid("meta.k8s.io", kind, "", errors));
        }
        Ok(Self {
            dry_run: !dry_run.is_empty(),
            field_validation: if validates_fields(config) {
                field_validation
            } else {
                FieldValidation::Ignore
            },
        })
    }
}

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

fn unsupported_media_type(accepted: &str) -> Status {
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
    pub(super) fn read_object(
        &mut self,
        target: &Target,
        body: Body,
        options: &Options,
    ) -> Result<Value, Status> {
        let unrecognized = |why: &str| {
            Status::bad_request(format!(
                "the object provided is unrecognized (must be of type {}): {why}",
                target.gvk.kind
            ))
        };
        let document = parse(body)?.map_err(|error| {
            if error.own_limit { Status::not_modelled(&error.message) } else { unrecognized(&error.message) }
        })?;
        let mut sent = declared_kind(&document.root, &target.gvk).map_err(|why| unrecognized(&why))?;
        if target.custom.is_some() {
            // Nothing completes a custom resource from its URL.
            sent.group_version = GroupVersion::parse(
                document.root.get("apiVersion").and_then(Node::as_str).unwrap_or_default(),
            )
            .unwrap_or_default();
        }
        let cannot_handle = |why: &str| {
            Status::bad_request(format!(
                "{} in version {} cannot be handled as a {}: {why}",
                sent.kind,
                quote(if sent.version().is_empty() { target.gvk.version() } else { sent.version() }),
                target.gvk.kind
            ))
        };
        let id = match target.custom {
            Some(custom) => custom.version.type_id,
            None => self
                .config
                .release
                .type_of(&sent)
                .ok_or_else(|| cannot_handle(&convert::not_registered(self.config, &sent)))?,
        };
        if target.custom.is_some()
            && document.root.get("kind").and_then(Node::as_str).is_none_or(str::is_empty)
        {
            let text = match body {
                Body::Text { content_type, text } if media_type(content_type) == JSON => text.into(),
                _ => document.root.to_value().to_string(),
            };
            let why = format!("Object 'Kind' is missing in '{text}'");
            return Err(if options.field_validation == FieldValidation::Ignore {
                cannot_handle(&why)
            } else {
                unrecognized(&why)
            });
        }
        let decoded = match target.custom {
            Some(_) => target.decode(self.config, &document.root),
            None => decode(self.config.types(), id, &document.root),
        };
        let decoded = decoded.map_err(|mismatch| {
            self.point_at(format!("{}: {}", mismatch.path, mismatch.message), mismatch.span);
            if self.config.has(behavior::JSONITER_DECODER) {
                self.trace.not_modelled("this release's wording of a type error; that of 1.23 is shown");
            }
            cannot_handle(&mismatch.message)
        })?;
        if target.custom.is_none() && !kinds::share_hub(&sent, &target.gvk) {
            let hub_package = kinds::home_group(&target.gvk)
                .split('.')
                .next()
                .filter(|label| !label.is_empty())
                .unwrap_or("core");
            let from = self.config.types().get(id).go_name();
            return Err(cannot_handle(&format!(
                "converting ({from}) to ({hub_package}.{}): unknown conversion",
                target.gvk.kind
            )));
        }
        self.validate_fields(&document, &decoded, options).map_err(|why| cannot_handle(&why))?;
        if sent.group_version != target.gvk.group_version {
            let (found, expected) = (&sent.group_version, &target.gvk.group_version);
            return Err(Status::bad_request(format!(
                "the API version in the data ({found}) does not match the expected API version ({expected})"
            )));
        }
        self.trace.step(Stage::Decoded, || ("decoded".into(), target.printed(self.config, &decoded.object)));
        Ok(decoded.object)
    }

    fn point_at(&self, message: String, span: Span) {
        self.trace.record(|log| log.findings.push(Finding { message, place: Place::Span(span) }));
    }

    /// Warns of unknown and duplicate fields, or fails with the strict decoding error.
    pub(super) fn validate_fields(
        &mut self,
        document: &Document,
        decoded: &Decoded,
        options: &Options,
    ) -> Result<(), String> {
        self.trace.record(|log| log.strays.clone_from(&decoded.strays));
        let is_clean = decoded.strays.is_empty() && document.duplicates.is_empty();
        if is_clean || options.field_validation == FieldValidation::Ignore {
            return Ok(());
        }
        let in_yaml: Vec<_> = document
            .duplicates
            .iter()
            .map(|key| (format!("line {}: key {} already set in map", key.line, key.key), key.span))
            .collect();
        let mut seen = BTreeSet::new();
        let has_paths = self.config.has(behavior::STRICT_ERRORS_HAVE_PATHS);
        let message = |stray: &Stray| match stray.path.fields().next_back() {
            Some(name) if !has_paths && stray.unknown_in.is_none_or(|owner| !owner.is_custom()) => {
                Stray { path: Path::default().field(name), ..*stray }.message()
            }
            _ => stray.message(),
        };
        let distinct = decoded
            .strays
            .iter()
            .map(|stray| (message(stray), stray.span))
            .filter(|(message, _)| seen.insert(message.clone()));
        let in_json: Vec<_> = distinct.take(decoded.most_named).collect();
        in_yaml.iter().chain(&in_json).for_each(|(message, span)| self.point_at(message.clone(), *span));

        let (in_yaml, in_json) = (
            in_yaml.into_iter().map(|(message, _)| message),
            in_json.into_iter().map(|(message, _)| message),
        );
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
        Body::Parsed(document) => check_size(document.root.span.end.saturating_sub(document.root.span.start))
            .map(|()| Ok(Cow::Borrowed(document))),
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
