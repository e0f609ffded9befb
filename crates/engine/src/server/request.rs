//! A request for a resource, once it is routed: its operation and its options.

use kubecompat_meta::text::quote;
use kubecompat_meta::{FieldError, Status};
use serde_json::json;

use super::route::Target;
use super::{Request, patch};
use crate::config::{Config, behavior};
use crate::validation::{At, Findings};

pub struct ResourceRequest<'a> {
    pub operation: Operation,
    pub target: Target<'a>,
    pub options: Options,
    pub http: &'a Request<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Get,
    List,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
}

impl Operation {
    /// Refuses what the resource does not allow.
    pub fn of(method: &str, target: &Target) -> Result<Self, Status> {
        let (operation, verb) = match (method, target.name, target.resource.subresource()) {
            ("GET", None, _) => (Self::List, "list"),
            ("GET", Some(_), _) => (Self::Get, "get"),
            ("POST", None, _) | ("POST", _, Some(_)) => (Self::Create, "create"),
            ("PUT", Some(_), _) => (Self::Update, "update"),
            ("PATCH", Some(_), _) => (Self::Patch, "patch"),
            ("DELETE", Some(_), _) => (Self::Delete, "delete"),
            ("DELETE", None, _) => (Self::DeleteCollection, "deletecollection"),
            _ => return Err(Status::method_not_allowed()),
        };
        let lacks_namespace = target.resource.listing.namespaced && target.namespace.is_none();
        if !target.resource.allows(verb) || (lacks_namespace && operation != Self::List) {
            return Err(Status::method_not_allowed());
        }
        Ok(operation)
    }
}

impl<'a> ResourceRequest<'a> {
    pub fn new(
        config: &Config,
        operation: Operation,
        target: Target<'a>,
        http: &'a Request<'a>,
    ) -> Result<Self, Status> {
        let options = match operation {
            Operation::Get | Operation::List | Operation::DeleteCollection => Options {
                dry_run: false,
                force: false,
                skips_storage: false,
                skips_admission: false,
                field_validation: FieldValidation::Ignore,
            },
            Operation::Create => Options::read(config, http, "CreateOptions")?,
            Operation::Update => Options::read(config, http, "UpdateOptions")?,
            Operation::Patch => {
                // The server looks at the media type first.
                patch::check_media_type(config, &target, http.body)?;
                Options::read(config, http, "PatchOptions")?
            }
            Operation::Delete => Options::read(config, http, "DeleteOptions")?,
        };
        Ok(Self { operation, target, options, http })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldValidation {
    Ignore,
    Warn,
    Strict,
}

#[derive(Clone, Copy)]
pub struct Options {
    pub dry_run: bool,
    /// An apply takes the fields that it conflicts on.
    pub force: bool,
    /// Set by `Cluster::validate`, never by a parameter.
    pub skips_storage: bool,
    /// On a workbench, and for the write of an object whose Scale was admitted in its place.
    pub skips_admission: bool,
    pub field_validation: FieldValidation,
}

/// Whether the `fieldValidation` parameter has any effect.
pub fn validates_fields(config: &Config) -> bool {
    config.is_on("ServerSideFieldValidation")
}

impl Options {
    /// `kind` names the options in an error, such as `CreateOptions`.
    fn read(config: &Config, request: &Request, kind: &str) -> Result<Self, Status> {
        let (mut dry_run, mut mode, mut manager, mut force) = (Vec::new(), None, None, None);
        for (key, value) in request.parameters() {
            match &*key {
                "dryRun" => dry_run.push(value),
                "fieldValidation" => mode = mode.or(Some(value)),
                "fieldManager" => manager = manager.or(Some(value)),
                "force" => force = force.or(Some(value)),
                _ => {}
            }
        }
        let force = force.as_deref().filter(|force| !force.is_empty());
        let mut errors = manager_errors(config, request, manager.as_deref().unwrap_or_default(), force);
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
            force: force.is_some_and(|force| !["false", "0"].contains(&force.to_ascii_lowercase().as_str())),
            skips_storage: false,
            skips_admission: false,
            field_validation: if validates_fields(config) {
                field_validation
            } else {
                FieldValidation::Ignore
            },
        })
    }
}

fn manager_errors(config: &Config, request: &Request, manager: &str, force: Option<&str>) -> Vec<FieldError> {
    const LONGEST: usize = 128;
    let is_patch = request.method == "PATCH";
    if manager.is_empty() && !is_patch {
        return Vec::new();
    }
    let is_apply = is_patch && patch::is_apply(request.body);
    let (options, findings) = (json!({"fieldManager": manager, "force": force}), Findings::new(config));
    let options = At::root(&options, &findings).when(request.method != "DELETE");
    options
        .get("force")
        .optional()
        .when(is_patch && !is_apply)
        .forbidden("may not be specified for non-apply patch");
    let name = options.get("fieldManager");
    name.when(is_apply).required_because("is required for apply patch");
    name.when(manager.len() > LONGEST).too_long(LONGEST);
    for (index, character) in
        manager.char_indices().filter(|(_, c)| c.is_control() || (c.is_whitespace() && *c != ' '))
    {
        name.invalid(&format!("invalid character U+{:04X} (at position {index})", u32::from(character)));
    }
    findings.into_review().errors
}
