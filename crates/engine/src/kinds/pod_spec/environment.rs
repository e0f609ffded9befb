//! Environment variables, and the downward API that volumes share with them.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use super::amounts::{is_huge_pages, quantity};
use crate::config::behavior;
use crate::validation::At;
use crate::validation::formats::{
    annotation_key, completed, config_key, dns_label, dns_subdomain, no_backsteps, qualified_name,
    variable_name,
};
use crate::validation::metadata::check_text;

const IN_VARIABLES: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const IN_VOLUMES: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid"];
/// The server knows these too, and exposes them nowhere.
const NOT_EXPOSED: [&str; 4] = ["spec.host", "spec.restartPolicy", "spec.schedulerName", "status.phase"];
const RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];
const BYTE_DIVISORS: [&str; 13] =
    ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

pub fn validate(container: &At) {
    for variable in container.each("env") {
        variable.get("name").required().is(variable_name);
        if variable.has("valueFrom") {
            value_source(&variable.get("valueFrom"), variable.has("value"));
        }
    }
    for source in container.each("envFrom") {
        source.get("prefix").optional().is(variable_name);
        let references = ["configMapRef", "secretRef"].map(|name| source.get(name).optional());
        for reference in &references {
            // The server checks these names as prefixes, which may end in a dash.
            reference.get("name").required().is(|name, config| dns_subdomain(&completed(name), config));
        }
        match references.iter().filter(|reference| reference.is_set()).count() {
            0 => source.unindexed().invalid_as("\"\"", "must specify one of: `configMapRef` or `secretRef`"),
            1 => {}
            _ => {
                source.unindexed().invalid_as("\"\"", "may not have more than one field specified at a time")
            }
        }
    }
}

/// A variable can be read only from a file in an `emptyDir`.
pub fn file_volumes(spec: &At) {
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        for container in spec.each(list) {
            for variable in
                container.each("env").filter(|variable| variable.get("valueFrom.fileKeyRef").is_set())
            {
                let name = variable.get("valueFrom.fileKeyRef.volumeName");
                match spec.items("volumes").iter().rfind(|volume| volume.text("name") == name.str()) {
                    Some(volume) => name
                        .when(volume.at("emptyDir").is_null())
                        .invalid("referenced volume must be of type emptyDir"),
                    None => name.not_found(),
                }
            }
        }
    }
}

fn value_source(source: &At, has_value: bool) {
    field_reference(&source.get("fieldRef").optional(), false);
    resource_reference(&source.get("resourceFieldRef").optional(), false);
    for reference in ["configMapKeyRef", "secretKeyRef"].map(|name| source.get(name).optional()) {
        reference.get("name").is(dns_subdomain);
        reference.get("key").required().is(config_key);
    }
    let file = source.get("fileKeyRef").optional();
    file.get("key").required().is(variable_name);
    file.get("volumeName").required().is(dns_label);
    file.get("path").required().is(no_backsteps);
    let detail = match source.entries("").count() {
        0 if source.config().is_on("EnvFiles") => {
            "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef`, `secretKeyRef` or `fileKeyRef`"
        }
        0 => "must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`",
        _ if has_value => "may not be specified when `value` is not empty",
        1 => return,
        _ => "may not have more than one field specified at a time",
    };
    source.invalid_as("\"\"", detail);
}

pub fn field_reference(reference: &At, in_volume: bool) {
    let path = reference.get("fieldPath").required();
    let has_host_ips = reference.config().has(behavior::HOST_IPS_FIELD);
    let in_variables: Vec<&str> =
        IN_VARIABLES.into_iter().filter(|name| has_host_ips || *name != "status.hostIPs").collect();
    let subscripted = path
        .str()
        .strip_suffix("']")
        .and_then(|open| open.split_once("['"))
        .filter(|(map, _)| !map.is_empty());
    let why = match subscripted {
        _ if reference.text("apiVersion") != "v1" => {
            format!("unsupported pod version: {}", reference.text("apiVersion"))
        }
        Some(("metadata.labels", key)) => {
            return check_text(&reference.when(path.is_set()), key, qualified_name);
        }
        Some(("metadata.annotations", key)) => {
            return check_text(reference, key, annotation_key);
        }
        Some(_) => format!("field label does not support subscript: {}", path.str()),
        None if path.str() == "spec.host" && !in_volume => return,
        None if [&in_variables[..], &IN_VOLUMES, &NOT_EXPOSED]
            .iter()
            .any(|known| known.contains(&path.str())) =>
        {
            path.one_of(if in_volume { &IN_VOLUMES } else { &in_variables });
            return path
                .when(path.str() == "status.hostIPs" && !in_volume && !reference.config().is_on("PodHostIPs"))
                .forbidden("may not be set when feature gate 'PodHostIPs' is not enabled");
        }
        None => format!("field label not supported: {}", path.str()),
    };
    path.invalid(&format!("error converting fieldPath: {why}"));
}

pub fn resource_reference(reference: &At, in_volume: bool) {
    let name = reference.text("resource");
    let bare = name.strip_prefix("limits.").or_else(|| name.strip_prefix("requests.")).unwrap_or_default();
    if in_volume && !reference.has("containerName") {
        reference.get("containerName").missing("");
    } else if !(is_huge_pages(bare) && reference.config().is_on("DownwardAPIHugePages")) {
        reference.get("resource").required().one_of(&RESOURCES);
    }
    let divisor = reference.get("divisor").when(!quantity(reference.at("divisor")).is_zero());
    let (allowed, noun): (&[&str], _) = match bare {
        "cpu" => (&["1m", "1"], "cpu"),
        "memory" => (&BYTE_DIVISORS, "memory"),
        "ephemeral-storage" => (&BYTE_DIVISORS, "local ephemeral storage"),
        _ if is_huge_pages(bare) => (&BYTE_DIVISORS, "hugepages"),
        _ => return,
    };
    let listed = allowed.join(if bare == "cpu" { " and " } else { ", " });
    divisor.when(!allowed.contains(&divisor.str())).invalid_as(
        quote(name),
        &format!("only divisor's values {listed} are supported with the {noun} resource"),
    );
}
