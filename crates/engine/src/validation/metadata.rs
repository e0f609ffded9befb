//! Object metadata.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::formats::{annotation_key, completed, dns_label, label_value, qualified_name};
use super::{At, Format};
use crate::config::behavior;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
pub const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

pub fn validate_with(metadata: &At, name_format: Format) {
    validate_prefix(metadata, name_format);
    validate_all_but_prefix(metadata, name_format);
}

pub fn validate_prefix(metadata: &At, name_format: Format) {
    let prefix = metadata.get("generateName").optional();
    if prefix.is_set() {
        name_format(&completed(prefix.str()), metadata.config())
            .iter()
            .for_each(|complaint| prefix.invalid(complaint));
    }
}

pub fn validate_all_but_prefix(metadata: &At, name_format: Format) {
    metadata.get("name").required_because("name or generateName is required").is(name_format);
    metadata.get("namespace").optional().is(dns_label);
    metadata.get("generation").non_negative();
    labels(&metadata.get("labels"));
    annotations(&metadata.get("annotations"));
    owners(&metadata.get("ownerReferences"));
    let finalizers = metadata.get("finalizers");
    for finalizer in finalizers.indexed() {
        finalizer.unindexed().is(qualified_name);
    }
    if ["orphan", "foregroundDeletion"]
        .iter()
        .all(|name| finalizers.texts("").any(|finalizer| finalizer == *name))
    {
        finalizers.invalid("finalizer orphan and foregroundDeletion cannot be both set");
    }
}

/// Only the groups that share the core group's code check this.
pub fn validate_finalizers(metadata: &At, home_group: &str) {
    const GROUPS: &str = " apps autoscaling batch certificates.k8s.io discovery.k8s.io flowcontrol.apiserver.k8s.io networking.k8s.io \
        policy rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io storage.k8s.io storagemigration.k8s.io";
    if metadata.has("finalizers") && GROUPS.split(' ').any(|group| group == home_group) {
        metadata.each("finalizers").for_each(|finalizer| standard_or_qualified(&finalizer));
    }
}

pub fn standard_or_qualified(finalizer: &At) {
    let is_bare = !finalizer.str().contains('/') && !STANDARD_FINALIZERS.contains(&finalizer.str());
    finalizer.when(is_bare).invalid("name is neither a standard finalizer name nor is it fully qualified");
}

/// Checks a text that is not a value of the object, such as a map's key.
pub fn check_text(place: &At, text: &str, format: Format) {
    format(text, place.config()).iter().for_each(|complaint| place.invalid_as(quote(text), complaint));
}

/// Of an object that is yet to be made.
pub fn validate_in_template(metadata: &At) {
    labels(&metadata.get("labels"));
    annotations(&metadata.get("annotations"));
    for (field, _) in
        metadata.entries("").filter(|(field, _)| !matches!(field.as_str(), "labels" | "annotations"))
    {
        metadata.get(field).called(if field == "uid" { "uID" } else { field }).forbidden("cannot be set");
    }
}

pub fn labels(labels: &At) {
    for (key, value) in labels.entries("") {
        check_text(labels, key, qualified_name);
        labels.holding(value).is(label_value);
    }
}

pub fn annotations(annotations: &At) {
    for (key, _) in annotations.entries("") {
        check_text(annotations, key, annotation_key);
    }
    if annotations.entries("").map(|(key, value)| key.len() + value.text("").len()).sum::<usize>()
        > MAX_ANNOTATION_BYTES
    {
        annotations.too_long(MAX_ANNOTATION_BYTES);
    }
}

fn owners(references: &At) {
    let mut controller: Option<String> = None;
    for reference in references.indexed().map(At::unindexed) {
        let api_version = reference.get("apiVersion");
        let has_version = !api_version.str().is_empty()
            && !api_version.str().ends_with('/')
            && api_version.str().matches('/').count() < 2;
        api_version.when(!has_version).invalid("version must not be empty");
        for field in ["kind", "name", "uid"] {
            let detail = reference.either(
                behavior::OWNER_ERRORS_OMIT_FIELD,
                "must not be empty".into(),
                format!("{field} must not be empty"),
            );
            reference.get(field).when(!reference.has(field)).invalid(&detail);
        }
        reference
            .when(api_version.str() == "v1" && reference.text("kind") == "Event")
            .invalid("/v1, Kind=Event is disallowed from being an owner");
        if reference.is_true("controller") {
            let kind = reference.either(
                behavior::CONTROLLERS_NAMED_WITH_KIND,
                format!("{}/", reference.text("kind")),
                String::new(),
            );
            let name = kind + reference.text("name");
            match &controller {
                Some(first) => references.invalid(&format!("Only one reference can have Controller set to true. Found \"true\" in references for {first} and {name}")),
                None => controller = Some(name),
            }
        }
    }
}

pub fn validate_update(metadata: &At, old: &Value) {
    let added: Vec<String> = metadata
        .texts("finalizers")
        .filter(|name| old.texts("finalizers").all(|earlier| earlier != *name))
        .map(quote)
        .collect();
    if old.has("deletionTimestamp") && !added.is_empty() {
        let detail = format!(
            "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{}}}",
            added.join(", ")
        );
        metadata.get("finalizers").forbidden(&detail);
    }
    metadata.immutable("uid", Some(old));
    metadata.immutable("deletionTimestamp", Some(old));
    metadata.immutable("deletionGracePeriodSeconds", Some(old));
}
