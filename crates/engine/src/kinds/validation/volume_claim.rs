//! PersistentVolumes and their claims.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Quantity;
use serde_json::Value;

use super::cursor::At;
use super::formats::{dns_label, dns_subdomain};
use super::{pod, selectors, volume_sources};
use crate::config::behavior;
use crate::kinds::core::resources::quantity;
use crate::kinds::{Write, same};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";
const SOURCES: [&str; 22] = [
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

pub fn claim(claim: &At, write: &Write) {
    let spec = claim.get("spec");
    specification(&spec);
    warn_of_fractions(&spec.since(behavior::CLAIM_WARNINGS));
    warn_of_class_annotation(claim);
    let Some(old) = write.old else { return };
    let is_bound = old.text("status.phase") == "Bound";
    let fixed_part = |spec: &Value| {
        let mut fixed = spec.clone();
        let unset_before =
            ["volumeName", "storageClassName"].into_iter().filter(|field| !old.at("spec").has(field));
        unset_before
            .chain(
                ["resources.requests.storage", "volumeAttributesClassName"].into_iter().filter(|_| is_bound),
            )
            .for_each(|field| drop(fixed.remove(field)));
        fixed
    };
    if !same(&fixed_part(spec.value), &fixed_part(old.at("spec"))) {
        let also = spec.either(behavior::VOLUME_ATTRIBUTES_CLASSES, " and volumeAttributesClassName", "");
        spec.forbidden(&format!(
            "spec is immutable after creation except resources.requests{also} for bound claims"
        ));
        spec.not_modelled("the diff that the server appends to this error");
    }
    spec.get("volumeMode")
        .rooted("volumeMode")
        .immutable("", old.get("spec").and_then(|spec| spec.get("volumeMode")));
    let size = spec.get("resources.requests.storage");
    let shrinks = quantity(size.value) < quantity(old.at("spec.resources.requests.storage"));
    if !write.config.is_on("RecoverVolumeExpansionFailure") {
        size.when(shrinks).forbidden("field can not be less than previous value");
    } else if quantity(size.value) <= quantity(old.at("status.capacity.storage")) {
        size.when(shrinks).forbidden("field can not be less than status.capacity");
    }
}

fn warn_of_class_annotation(object: &At) {
    let annotation = object.get("metadata.annotations").key(CLASS_ANNOTATION).optional();
    annotation
        .since(behavior::WARNS_OF_CLASS_ANNOTATION)
        .warn("deprecated since v1.8; use \"storageClassName\" attribute instead");
}

pub fn warn_of_fractions(spec: &At) {
    for list in ["resources.requests", "resources.limits"] {
        pod::fractional_bytes(&spec.get(list).key("storage"));
    }
}

pub fn specification(spec: &At) {
    access_modes(&spec.get("accessModes").required_because("at least 1 access mode is required"));
    selectors::label_selector(&spec.get("selector"));
    let size = spec.get("resources").key("storage").holding(spec.at("resources.requests.storage")).required();
    size.when(quantity(size.value) <= Quantity::default()).invalid("must be greater than zero");
    shared_fields(spec);
    spec.get("volumeAttributesClassName").when(!spec.lacks("volumeAttributesClassName")).is(dns_subdomain);
    for name in ["dataSource", "dataSourceRef"] {
        let source = spec.get(name).optional();
        source.get("name").required();
        source.get("kind").required();
        let needs_group = !matches!(source.text("kind"), "PersistentVolumeClaim") && source.lacks("apiGroup");
        source.holding(source.at("kind")).when(needs_group).invalid(source.either(
            behavior::DATA_SOURCE_KIND_EXPLAINED,
            "must be 'PersistentVolumeClaim' when referencing the default apiGroup",
            "",
        ));
        source
            .get("apiGroup")
            .when(!source.lacks("apiGroup"))
            .since(behavior::DATA_SOURCE_GROUP_CHECKED)
            .is(dns_subdomain);
        source.get("namespace").when(!source.lacks("namespace")).is(dns_label);
    }
    let source = spec.get("dataSource").optional().when(spec.has("dataSourceRef"));
    if !spec.lacks("dataSourceRef.namespace") {
        spec.holding(source.value)
            .optional()
            .invalid("may not be specified when dataSourceRef.namespace is specified");
    } else if source.is_set()
        && spec.has("dataSourceRef")
        && ["apiGroup", "kind", "name"]
            .iter()
            .any(|field| source.at(field) != spec.at("dataSourceRef").at(field))
    {
        spec.invalid_as(
            source.either(behavior::VALUES_AS_JSON, "{}".into(), "field.Path{}".to_string()),
            "must match dataSourceRef",
        );
    }
}

fn access_modes(modes: &At) {
    let has_single_pod = modes.config().is_on("ReadWriteOncePod");
    let supported = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];
    let (supported, _) = supported.split_at(if has_single_pod { 4 } else { 3 });
    for mode in modes.indexed() {
        mode.unindexed().one_of(supported);
    }
    let uses = |single_pod: bool| {
        modes.texts("").any(|mode| mode.starts_with("Read") && (mode == "ReadWriteOncePod") == single_pod)
    };
    modes.when(uses(true) && uses(false)).forbidden("may not use ReadWriteOncePod with other access modes");
}

fn shared_fields(spec: &At) {
    spec.get("storageClassName").when(!spec.lacks("storageClassName")).is(dns_subdomain);
    spec.get("volumeMode").optional().one_of(&["Block", "Filesystem"]);
}

pub fn volume(volume: &At, write: &Write) {
    let spec = volume.get("spec");
    access_modes(&spec.get("accessModes").required());
    let capacity = spec.get("capacity");
    capacity.when(capacity.lacks("")).missing("");
    let printed = capacity.either(
        behavior::VALUES_AS_JSON,
        capacity.value.to_string(),
        "core.ResourceList(nil)".into(),
    );
    capacity
        .when(!capacity.has("storage") || capacity.entries("").count() > 1)
        .unsupported_as(printed, &["storage"]);
    for (_, size) in spec.each_entry("capacity") {
        size.when(quantity(size.value).is_negative())
            .invalid_as(quantity(size.value).whole_units(), "must be a valid resource quantity");
        size.when(quantity(size.value) <= Quantity::default()).invalid("must be greater than zero");
    }
    let policy = spec.get("persistentVolumeReclaimPolicy").one_of(&["Delete", "Recycle", "Retain"]);
    policy
        .when(policy.str() == "Recycle" && spec.text("hostPath.path") == "/")
        .forbidden("may not be 'recycle' for a hostPath mount of '/'");
    let affinity = spec.get("nodeAffinity").optional();
    selectors::node_selector(
        &affinity.get("required").required_because("must specify required node constraints"),
    );
    let is_local = SOURCES.iter().find(|source| spec.has(source)) == Some(&"local");
    spec.get("nodeAffinity").when(is_local).required_because("Local volume requires node affinity");
    volume_sources::exactly_one(&spec, &SOURCES, |name, source| {
        if name == "csi" { csi(source) } else { volume_sources::external(name, source) }
    });
    shared_fields(&spec);
    // Before 1.31 the field is neither dropped nor checked while its gate is off.
    let class =
        spec.get("volumeAttributesClassName").optional().when(write.config.is_on("VolumeAttributesClass"));
    class.required_because("an empty string is disallowed").is(dns_subdomain);
    class
        .called("csi")
        .when(!spec.has("csi"))
        .missing("has to be specified when using volumeAttributesClassName");

    let warned = spec.since(behavior::VOLUME_WARNINGS);
    volume_sources::warn_if_retired(&warned, true);
    warn_of_class_annotation(volume);
    let recycle = "The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.";
    policy.when(policy.str() == "Recycle").since(behavior::WARNS_OF_RECYCLING).warn(recycle);
    if let Some(old) = write.old.map(|old| old.at("spec")) {
        let mut comparable = spec.value.clone();
        if !old.has("csi.controllerExpandSecretRef") {
            comparable.remove("csi.controllerExpandSecretRef");
        }
        if SOURCES.iter().any(|source| !same(comparable.at(source), old.at(source))) {
            spec.get("persistentvolumesource")
                .forbidden("spec.persistentvolumesource is immutable after creation");
            spec.not_modelled("the diff that the server appends to this error");
        }
        spec.rooted("").immutable("volumeMode", Some(old));
        spec.rooted("").immutable("nodeAffinity", Some(old).filter(|old| old.has("nodeAffinity")));
    }
}

fn csi(source: &At) {
    volume_sources::csi_driver(&source.get("driver"));
    source.get("volumeHandle").required();
    for name in [
        "controllerPublishSecretRef",
        "controllerExpandSecretRef",
        "nodePublishSecretRef",
        "nodeExpandSecretRef",
    ] {
        let secret = source.get(name).optional();
        secret.get("name").required().is(source.either(
            behavior::CSI_SECRET_NAMES_HAVE_DOTS,
            dns_subdomain,
            dns_label,
        ));
        secret.get("namespace").required().is(dns_label);
    }
}
