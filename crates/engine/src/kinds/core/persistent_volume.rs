//! PersistentVolume.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Gvk, Quantity};
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::amounts::quantity;
use crate::kinds::pod_spec::{volume_claim, volume_sources};
use crate::strategy::{Defaulter, Settings, Strategy, Write, constant};
use crate::validation::formats::{dns_label, dns_subdomain};
use crate::validation::{At, same, selectors};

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

const DEFAULTS: &[Defaulter] = &[
    constant("ISCSIPersistentVolumeSource", "iscsiInterface", r#""default""#),
    constant("PersistentVolume", "spec.persistentVolumeReclaimPolicy", r#""Retain""#),
    constant("PersistentVolume", "spec.volumeMode", r#""Filesystem""#),
    constant("PersistentVolume", "status.phase", r#""Pending""#),
    constant("RBDPersistentVolumeSource", "keyring", r#""/etc/ceph/keyring""#),
    constant("RBDPersistentVolumeSource", "pool", r#""rbd""#),
    constant("RBDPersistentVolumeSource", "user", r#""admin""#),
    constant("ScaleIOPersistentVolumeSource", "fsType", r#""xfs""#),
    constant("ScaleIOPersistentVolumeSource", "storageMode", r#""ThinProvisioned""#),
];

pub struct PersistentVolume;

impl Strategy for PersistentVolume {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { return_deleted_object: true, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, volume: &mut Value, write: &Write) {
        if write.is_create() && write.config.is_on("PersistentVolumeLastPhaseTransitionTime") {
            volume.set("status", json!({"phase": "Pending", "lastPhaseTransitionTime": write.now}));
            (write.explain)(volume, "a new volume is Pending");
        }
    }

    fn validate(&self, volume: &At, write: &Write) {
        let spec = volume.get("spec");
        volume_claim::access_modes(&spec.get("accessModes").required());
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
        spec.get("nodeAffinity")
            .when(is_local(&spec))
            .required_because("Local volume requires node affinity");
        source(&spec);
        volume_claim::shared_fields(&spec);
        // Before 1.31 the field is neither dropped nor checked while its gate is off.
        let class = spec
            .get("volumeAttributesClassName")
            .optional()
            .when(write.config.is_on("VolumeAttributesClass"));
        class.required_because("an empty string is disallowed").is(dns_subdomain);
        class
            .called("csi")
            .when(!spec.has("csi"))
            .missing("has to be specified when using volumeAttributesClassName");

        let warned = spec.since(behavior::VOLUME_WARNINGS);
        volume_sources::warn_if_retired(&warned, true);
        volume_claim::warn_of_class_annotation(volume);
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
            class_update(&spec, old);
            spec.rooted("").immutable("nodeAffinity", Some(old).filter(|old| old.has("nodeAffinity")));
        }
    }

    fn validate_status(&self, _: &At, _: &Write) {}
}

fn class_update(spec: &At, old: &Value) {
    let class = spec.get("volumeAttributesClassName");
    let changed = class.when(class.value != old.at("volumeAttributesClassName"));
    if spec.config().is_on("VolumeAttributesClass") {
        changed.when(class.value.is_null()).forbidden("update from non-nil value to nil is forbidden");
    } else {
        changed.forbidden("update is forbidden when the VolumeAttributesClass feature gate is disabled");
    }
}

pub fn is_local(spec: &At) -> bool {
    SOURCES.iter().find(|source| spec.has(source)) == Some(&"local")
}

pub fn source(spec: &At) {
    volume_sources::exactly_one(spec, &SOURCES, |name, source| {
        if name == "csi" { csi(source) } else { volume_sources::external(name, source) }
    });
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
