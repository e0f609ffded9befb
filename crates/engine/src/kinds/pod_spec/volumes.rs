//! A pod's volumes, and where containers mount them.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use super::amounts::quantity;
use super::environment::{field_reference, resource_reference};
use super::{volume_claim, volume_sources};
use crate::config::behavior;
use crate::validation::formats::{descending_path, dns_label, dns_subdomain, projected_path};
use crate::validation::{At, metadata};

/// The valid volumes by name, each with whether it is a claim. A mount of an invalid one counts as not found.
pub type Volumes = BTreeMap<String, bool>;

/// In the order in which the server looks, since it checks the first and forbids the rest.
const SOURCES: [&str; 30] = [
    "emptyDir",
    "hostPath",
    "gitRepo",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "secret",
    "nfs",
    "iscsi",
    "glusterfs",
    "flocker",
    "persistentVolumeClaim",
    "rbd",
    "cinder",
    "cephfs",
    "quobyte",
    "downwardAPI",
    "fc",
    "flexVolume",
    "configMap",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "storageos",
    "projected",
    "scaleIO",
    "csi",
    "ephemeral",
    "image",
];

pub fn validate(spec: &At) -> Volumes {
    let mut valid = Volumes::new();
    for volume in spec.each("volumes") {
        let errors_before = spec.error_count();
        volume_sources::exactly_one(&volume, &SOURCES, source);
        let name = volume.get("name");
        name.required().is(dns_label);
        name.when(valid.contains_key(name.str())).duplicate();
        if spec.error_count() == errors_before {
            valid.insert(name.str().into(), volume.has("persistentVolumeClaim") || volume.has("ephemeral"));
        }
    }
    valid
}

fn source(name: &str, source: &At) {
    match name {
        "emptyDir" => source
            .get("sizeLimit")
            .when(quantity(source.at("sizeLimit")).is_negative())
            .forbidden("SizeLimit field must be a valid resource quantity"),
        "gitRepo" => {
            source.get("repository").required();
            source.get("directory").is(descending_path);
        }
        "secret" | "configMap" => {
            source.get(if name == "secret" { "secretName" } else { "name" }).required();
            file_mode(&source.get("defaultMode"));
            source.each("items").for_each(|item| key_to_path(&item));
        }
        "persistentVolumeClaim" => _ = source.get("claimName").required(),
        "downwardAPI" => {
            file_mode(&source.get("defaultMode"));
            source.each("items").for_each(|item| downward_file(&item.unindexed().called("")));
        }
        "projected" => projected(source),
        "csi" => {
            volume_sources::csi_driver(&source.get("driver"));
            source.get("nodePublishSecretRef").optional().get("name").required().is(dns_subdomain);
        }
        "ephemeral" => {
            let template = source.get("volumeClaimTemplate").required();
            metadata::labels(&template.get("metadata.labels"));
            metadata::annotations(&template.get("metadata.annotations"));
            for (field, _) in template
                .entries("metadata")
                .filter(|(field, _)| *field != "labels" && *field != "annotations")
            {
                template.get("metadata").get(field).forbidden(source.either(
                    behavior::CLAIM_TEMPLATE_ERROR_IS_SHORT,
                    "cannot be set",
                    "cannot be set for an ephemeral volume",
                ));
            }
            volume_claim::specification(&template.get("spec"));
        }
        "image" => {
            source.get("reference").when(source.to_string().starts_with("spec.volumes")).required();
            source.get("pullPolicy").optional().one_of(&["Always", "IfNotPresent", "Never"]);
        }
        _ => volume_sources::external(name, source),
    }
}

fn file_mode(mode: &At) {
    mode.number_must(
        |mode| (0..=0o777).contains(&mode),
        "must be a number between 0 and 0777 (octal), both inclusive",
    );
}

fn key_to_path(item: &At) {
    item.get("key").required();
    item.get("path").required().is(projected_path);
    file_mode(&item.get("mode"));
}

fn downward_file(file: &At) {
    file.get("path").required().is(projected_path);
    match (file.has("fieldRef"), file.has("resourceFieldRef")) {
        (true, both) => {
            field_reference(&file.get("fieldRef"), true);
            file.when(both).invalid_as(
                "\"resource\"",
                "fieldRef and resourceFieldRef can not be specified simultaneously",
            );
        }
        (false, true) => resource_reference(&file.get("resourceFieldRef"), true),
        (false, false) => file.missing("one of fieldRef and resourceFieldRef is required"),
    }
    file_mode(&file.get("mode"));
}

fn projected(volume: &At) {
    file_mode(&volume.get("defaultMode"));
    let mut paths = BTreeSet::new();
    let mut claim_path = |item: &At, blamed: &str| {
        volume
            .when(item.has("path") && !paths.insert(item.text("path").to_string()))
            .invalid_as(quote(blamed), "conflicting duplicate paths");
    };
    for source in volume.each("sources") {
        for keyed in ["secret", "configMap"].map(|name| source.get(name).optional()) {
            keyed.get("name").required();
            for item in keyed.each("items") {
                key_to_path(&item);
                claim_path(&item, keyed.text("name"));
            }
        }
        for item in source.each("downwardAPI.items") {
            downward_file(&item.unindexed().called("downwardAPI"));
            claim_path(&item, item.text("path"));
        }
        let token = source.get("serviceAccountToken").optional();
        let seconds = token
            .get("expirationSeconds")
            .number_must(|seconds| seconds >= 600, "may not specify a duration less than 10 minutes");
        seconds
            .number_must(|seconds| seconds <= 1 << 32, "may not specify a duration larger than 2^32 seconds");
        volume.get("path").when(token.is_set() && !token.has("path")).missing("");
        for other in ["clusterTrustBundle", "podCertificate"].into_iter().filter(|name| source.has(name)) {
            source.not_modelled(&format!("validation of {other} projections"));
        }
        source.when(source.entries("").count() > 1).forbidden(source.either(
            behavior::ONE_TYPE_PER_SOURCE,
            "may not specify more than 1 volume type per source",
            "may not specify more than 1 volume type",
        ));
    }
}

pub fn mounts(container: &At, volumes: &Volumes) {
    let uses = |list: &str, field: &str, value: &str| {
        container.items(list).iter().any(|other| other.text(field) == value)
    };
    let mut paths = BTreeSet::new();
    for mount in container.each("volumeMounts") {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.required();
        name.when(!volumes.contains_key(name.str())).not_found();
        path.required();
        path.when(!paths.insert(path.str().to_string())).invalid("must be unique");
        name.when(uses("volumeDevices", "name", name.str()))
            .invalid("must not already exist in volumeDevices");
        path.when(uses("volumeDevices", "devicePath", path.str()))
            .invalid("must not already exist as a path in volumeDevices");
        mount
            .get("subPathExpr")
            .optional()
            .when(mount.has("subPath"))
            .invalid("subPathExpr and subPath are mutually exclusive");
        mount_options(&mount.unindexed(), container);
    }
    let (mut names, mut paths) = (BTreeSet::new(), BTreeSet::new());
    for device in container.each("volumeDevices") {
        let (name, path) = (device.get("name"), device.get("devicePath"));
        name.required();
        name.when(!names.insert(name.str().to_string())).invalid("must be unique");
        match volumes.get(name.str()) {
            Some(true) => {}
            Some(false) => name.invalid(name.either(
                behavior::EPHEMERAL_BLOCK_VOLUMES,
                "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode",
                "can only use volume source type of PersistentVolumeClaim for block mode",
            )),
            None => name.not_found(),
        }
        path.required();
        path.when(!paths.insert(path.str().to_string())).invalid("must be unique");
        path.when(path.str().split('/').any(|part| part == "..")).invalid("can not contain backsteps ('..')");
        name.when(uses("volumeMounts", "name", name.str())).invalid("must not already exist in volumeMounts");
        path.when(uses("volumeMounts", "mountPath", path.str()))
            .invalid("must not already exist as a path in volumeMounts");
    }
}

fn mount_options(mount: &At, container: &At) {
    mount.get("subPath").optional().is(descending_path);
    mount.get("subPathExpr").optional().is(descending_path);
    let propagation =
        mount.get("mountPropagation").optional().one_of(&["Bidirectional", "HostToContainer", "None"]);
    propagation
        .when(propagation.str() == "Bidirectional" && !container.is_true("securityContext.privileged"))
        .forbidden("Bidirectional mount propagation is available only to privileged containers");
    let recursive = mount.get("recursiveReadOnly").optional().one_of(&["Disabled", "Enabled", "IfPossible"]);
    if matches!(recursive.str(), "Enabled" | "IfPossible") {
        recursive.when(!mount.is_true("readOnly")).forbidden("may only be specified when readOnly is true");
        recursive
            .when(propagation.is_set() && propagation.str() != "None")
            .forbidden("may only be specified when mountPropagation is None or not specified");
    }
}
