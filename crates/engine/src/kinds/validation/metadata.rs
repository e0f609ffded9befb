//! Object metadata.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::cursor::{At, Format};
use super::formats::{
    annotation_key, completed, dns_1035_label, dns_label, dns_subdomain, in_bytes, label_value, path_segment,
    qualified_name,
};
use crate::config::behavior;
use crate::kinds::{Write, home_group};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
pub const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

/// `None` for a kind that checks no metadata of its own, or whose names follow a rule that is not modelled.
fn name_format(write: &Write) -> Option<Format> {
    Some(match write.kind() {
        "Service" if write.config.is_on("RelaxedServiceNameValidation") => dns_label,
        "Service" => dns_1035_label,
        "ReplicationController" => |name, config| in_bytes(dns_subdomain(name, config), config),
        "Namespace" => dns_label,
        "StatefulSet" if write.config.has(behavior::STATEFUL_SET_NAME_IS_A_LABEL) => dns_label,
        "ClusterRole" | "ClusterRoleBinding" | "Role" | "RoleBinding" => path_segment,
        "APIService"
        | "CSIDriver"
        | "CertificateSigningRequest"
        | "ClusterTrustBundle"
        | "Event"
        | "IPAddress"
        | "LeaseCandidate"
        | "PodDisruptionBudget"
        | "StorageVersion" => return None,
        _ => dns_subdomain,
    })
}

/// Some kinds do not check the name on an update, so one that another rule allowed stays.
fn keeps_name(write: &Write) -> bool {
    !write.is_create()
        && match write.kind() {
            "Service" => write.config.has(behavior::SERVICE_UPDATE_KEEPS_NAME),
            kind => matches!(
                kind,
                "CronJob"
                    | "Deployment"
                    | "Ingress"
                    | "NetworkPolicy"
                    | "ReplicationController"
                    | "StatefulSet"
            ),
        }
}

pub fn validate(metadata: &At, write: &Write) {
    if let Some(format) = name_format(write) {
        let format = if keeps_name(write) { path_segment } else { format };
        let checks_prefix = write.kind() != "ReplicationController"
            || !write.config.has(behavior::CONTROLLER_PREFIX_UNCHECKED);
        validate_prefix(&metadata.when(checks_prefix), format);
        validate_all_but_prefix(metadata, format);
        let checks_finalizers = matches!(
            home_group(write.gvk),
            "" | "apps" | "autoscaling" | "batch" | "networking.k8s.io" | "rbac.authorization.k8s.io"
        );
        metadata
            .each("finalizers")
            .for_each(|finalizer| standard_or_qualified(&finalizer.when(checks_finalizers)));
    }
    if let Some(old) = write.old {
        validate_update(metadata, old.at("metadata"));
    }
    if matches!(
        write.kind(),
        "CronJob" | "Deployment" | "Job" | "Pod" | "ReplicaSet" | "ReplicationController"
    ) && write.is_create()
    {
        let name = metadata.get("name").since(behavior::WARNS_OF_NAMES_THAT_ARE_NO_LABELS);
        let complaints = dns_label(name.str(), write.config);
        let used_in = if write.kind() == "Pod" { "the Pod's hostname" } else { "Pod names and hostnames" };
        if !complaints.is_empty() {
            name.warn(&format!("this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]", complaints.join(" ")));
        }
    }
}

/// The registry's own check, after the kind's have passed.
pub fn validate_for_storage(metadata: &At, write: &Write) {
    if name_format(write).is_none() {
        validate_with(metadata, path_segment);
    }
}

pub fn validate_with(metadata: &At, name_format: Format) {
    validate_prefix(metadata, name_format);
    validate_all_but_prefix(metadata, name_format);
}

fn validate_prefix(metadata: &At, name_format: Format) {
    let prefix = metadata.get("generateName").optional();
    if prefix.is_set() {
        name_format(&completed(prefix.str()), metadata.config())
            .iter()
            .for_each(|complaint| prefix.invalid(complaint));
    }
}

fn validate_all_but_prefix(metadata: &At, name_format: Format) {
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

pub fn standard_or_qualified(finalizer: &At) {
    let is_bare = !finalizer.str().contains('/') && !STANDARD_FINALIZERS.contains(&finalizer.str());
    finalizer.when(is_bare).invalid("name is neither a standard finalizer name nor is it fully qualified");
}

/// Checks a text that is not a value of the object, such as a map's key.
pub fn check_text(place: &At, text: &str, format: Format) {
    format(text, place.config()).iter().for_each(|complaint| place.invalid_as(quote(text), complaint));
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
    metadata.immutable("deletionTimestamp", Some(old));
    metadata.immutable("deletionGracePeriodSeconds", Some(old));
}
