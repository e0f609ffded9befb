//! The server's own rules for a custom resource, and its verdict on one.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, GroupVersion, Path};
use kubecompat_structural::{EMBEDDED, LIST_TYPE, Schema};
use serde_json::Value;

use super::prune::is_collection;
use super::values::{Checker, NO_FIELD, printed};
use super::{CustomResource, behavior};
use crate::config::Config;
use crate::strategy::Write;
use crate::validation::formats::{dns_1035_label, dns_subdomain, path_segment, qualified_name};
use crate::validation::{At, Findings, Warning, metadata};

impl CustomResource<'_> {
    pub(super) fn check_metadata(&self, object: &At, write: &Write) {
        if object.text("kind") != self.crd.kind {
            return;
        }
        let place = object.get("metadata");
        if let Some(old) = write.old {
            metadata::validate_update(&place, old.at("metadata"));
            // An update has these checked twice more, and reports each time.
            for _ in 0..2 {
                metadata::labels(&place.get("labels"));
                metadata::annotations(&place.get("annotations"));
            }
        }
        metadata::validate_with(&place, if write.is_create() { dns_subdomain } else { path_segment });
    }

    /// The object and the old one are in the version of the request.
    pub(super) fn check(&self, root: &At, write: &Write) {
        let (config, schema) = (write.config, self.version.schema());
        let mut errors = Vec::new();
        if root.text("kind") == self.crd.kind {
            errors = self.schema_errors(root, write);
            replicas(root, self.version.source.at("subresources.scale"), write);
        } else {
            root.get("kind").invalid(&format!("must be {}", self.crd.kind));
        }
        walk(schema, &root.when(!write.is_status), &embedded);
        if config.has(behavior::LIST_TYPES_CHECKED)
            && write.old.is_none_or(|old| has_sound_lists(config, schema, old))
        {
            walk(schema, root, &list);
        }
        finalizers(&root.get("metadata.finalizers").since(behavior::WARNS_OF_FINALIZERS), write);
        errors.into_iter().for_each(|error| root.add(error));
        self.check_rules(root, write);
    }

    fn schema_errors(&self, root: &At, write: &Write) -> Vec<FieldError> {
        let (config, schema) = (write.config, self.version.schema());
        let forgivable = write.old.filter(|_| config.is_on("CRDValidationRatcheting"));
        let (prefix, schema, value, old) = match root.value.get("status") {
            _ if !write.is_status || !config.has(behavior::STATUS_IS_CHECKED_ALONE) => {
                ("", schema, root.value, forgivable)
            }
            Some(status) => {
                let is_rooted = forgivable.is_some() && config.has(behavior::STATUS_ERRORS_START_AT_ROOT);
                let old = forgivable
                    .filter(|_| config.has(behavior::STATUS_IS_RATCHETED))
                    .and_then(|old| old.get("status"));
                (
                    if is_rooted { "status" } else { "" },
                    schema.property("status").unwrap_or(Schema::NONE),
                    status,
                    old,
                )
            }
            None => return Vec::new(),
        };
        let mut checker = Checker::new(config, &self.crd.patterns, prefix);
        let errors = checker.check(schema, value, old);
        checker.not_checked.iter().for_each(|check| root.undecided(check));
        errors
    }

    fn check_rules(&self, root: &At, write: &Write) {
        let (config, Some(rules)) = (write.config, &self.version.rules) else { return };
        if root.has_error(|error| stops_rules(config, error)) {
            let why = "some validation rules were not checked because the object was invalid; correct the existing errors to complete validation";
            return root.add(FieldError::new(
                Fault::Invalid,
                NO_FIELD,
                Some(printed(config, &Value::Null)),
                why,
            ));
        }
        let results = rules.validate(config, root.value, write.old);
        let warning =
            |error: &FieldError| Warning { path: Path::parse(&error.field), text: error.to_string() };
        write.warn(results.forgiven.iter().map(warning));
        results.errors.into_iter().for_each(|error| root.add(error));
        results.not_evaluated.iter().for_each(|check| root.undecided(check));
    }
}

fn stops_rules(config: &Config, error: &FieldError) -> bool {
    match error.fault {
        Fault::NotSupported => config.has(behavior::ENUM_FAULTS_SKIP_RULES),
        Fault::Required | Fault::TooLong | Fault::TooMany | Fault::TypeInvalid => {
            config.has(behavior::INVALID_OBJECTS_SKIP_RULES)
        }
        _ => false,
    }
}

/// Calls `check` with every list and map that has a schema.
pub fn walk(schema: Schema, at: &At, check: &dyn Fn(Schema, &At)) {
    if !schema.is_given() || !is_collection(at.value) {
        return;
    }
    check(schema, at);
    if at.value.items("").iter().any(is_collection) {
        at.each("").for_each(|item| walk(schema.item(), &item, check));
    }
    for (name, member) in at.value.entries("") {
        match schema.property(name) {
            Some(inner) => walk(inner, &at.get(name).holding(member), check),
            None => walk(schema.additional().unwrap_or(Schema::NONE), &at.get("").key(name), check),
        }
    }
}

pub fn embedded(schema: Schema, object: &At) {
    if schema.is_true(EMBEDDED) && object.value.is_object() {
        resource(object);
    }
}

pub fn resource(object: &At) {
    let (api_version, kind) = (object.get("apiVersion"), object.get("kind"));
    for field in [api_version, kind] {
        field.when(!field.is_set()).missing(field.either(
            behavior::REQUIRED_ERRORS_ARE_BARE,
            "",
            "must not be empty",
        ));
        field.when(*field.value == "").invalid("must not be empty");
    }
    GroupVersion::parse(api_version.str())
        .err()
        .into_iter()
        .for_each(|why| api_version.invalid(&why.message));
    kind_name(&kind);
    if let Some(mut described) = object.value.get("metadata").and_then(Value::as_object).cloned() {
        described.entry("name").or_insert("unnamed".into());
        metadata::validate_with(&object.get("metadata").holding(&described.into()), path_segment);
    }
}

pub fn kind_name(kind: &At) {
    let complaints = dns_1035_label(&kind.str().to_ascii_lowercase(), kind.config());
    kind.when(!kind.str().is_empty() && !complaints.is_empty())
        .invalid(&format!("may have mixed case, but should otherwise match: {}", complaints.join(",")));
}

/// An object that is stored with duplicates may keep them, and gain more.
fn has_sound_lists(config: &Config, schema: Schema, object: &Value) -> bool {
    let findings = Findings::new(config);
    let root = At::root(object, &findings);
    walk(schema, &root, &list);
    root.error_count() == 0
}

fn list(schema: Schema, list: &At) {
    let is_map = match schema.text(LIST_TYPE) {
        "set" => false,
        "map" => true,
        _ => return,
    };
    if let Some(odd) = list.each("").find(|item| is_map && item.is_set() && !item.value.is_object()) {
        return odd.invalid_as(
            printed(list.config(), odd.value),
            "must be an object for an array of list-type map",
        );
    }
    let mut counts = BTreeMap::new();
    for item in list.each("") {
        let identity = if is_map { schema.key_of(item.value) } else { item.value.clone() };
        let count = counts.entry(identity.to_string()).or_insert(0);
        *count += 1;
        if *count == 2 {
            item.report(Fault::Duplicate, Some(&printed(list.config(), &identity)), "");
        }
    }
}

/// The fields that the scale subresource reads.
fn replicas(root: &At, scale: &Value, write: &Write) {
    for setting in ["specReplicasPath", "statusReplicasPath"].iter().skip(write.is_status.into()) {
        let path = scale.text(setting);
        let Some(inner) = path.strip_prefix('.') else { continue };
        replica_count(&root.get(inner).rooted(path).optional());
    }
}

fn replica_count(count: &At) {
    let go_type = match count.value {
        Value::Number(number) if number.is_i64() => {
            count.number_must(|count| count >= 0, "should be a non-negative integer");
            count.number_must(
                |count| count <= i32::MAX.into(),
                &format!("should be less than or equal to {}", i32::MAX),
            );
            return;
        }
        Value::Number(_) => "float64",
        Value::Bool(_) => "bool",
        Value::String(_) => "string",
        _ => "map[string]interface {}",
    };
    let found = count.value.as_str().map_or_else(|| count.value.to_string(), String::from);
    count.invalid_as(0, &format!("{count} accessor error: {found} is of the type {go_type}, expected int64"));
}

fn finalizers(list: &At, write: &Write) {
    let is_new =
        |name: &&str| write.old.is_none_or(|old| old.texts("metadata.finalizers").all(|own| own != *name));
    for name in list.texts("").filter(is_new) {
        let is_bare = !name.contains('/') && !metadata::STANDARD_FINALIZERS.contains(&name);
        let wants_path = name.contains('.') && write.config.has(behavior::FINALIZERS_NEED_A_PATH);
        let advice = format!(
            "prefer a domain-qualified finalizer name{} to avoid accidental conflicts with other finalizer writers",
            if wants_path { " including a path (/)" } else { "" }
        );
        for complaint in qualified_name(name, write.config).into_iter().chain(is_bare.then_some(advice)) {
            list.warn(&format!("{}: {complaint}", quote(name)));
        }
    }
}
