//! PersistentVolumeClaim.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::amounts::quantity;
use crate::kinds::pod_spec::volume_claim;
use crate::strategy::{Defaulter, Settings, Strategy, Write, constant};
use crate::validation::{At, same};

const DEFAULTS: &[Defaulter] = &[
    constant("PersistentVolumeClaim", "status.phase", r#""Pending""#),
    constant("PersistentVolumeClaimSpec", "volumeMode", r#""Filesystem""#),
];

pub struct PersistentVolumeClaim;

impl Strategy for PersistentVolumeClaim {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { return_deleted_object: true, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, claim: &mut Value, write: &Write) {
        if write.config.has(behavior::VOLUME_RESOURCES_HAVE_CLAIMS) {
            claim.remove("spec.resources.claims");
            (write.explain)(claim, volume_claim::NO_RESOURCE_CLAIMS);
        }
        let source = claim.at("spec.dataSource");
        let is_classic = matches!(
            (source.text("apiGroup"), source.text("kind")),
            ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
        );
        let is_classic =
            is_classic && (source.lacks("apiGroup") || write.config.is_on("VolumeSnapshotDataSource"));
        let in_use = write.old.is_some_and(|old| old.has("spec.dataSource") || old.has("spec.dataSourceRef"));
        // Before `dataSourceRef` existed, the gate let any kind stand in `dataSource` itself.
        let has_reference = write
            .config
            .release
            .type_of(write.gvk)
            .and_then(|id| write.config.types().field_at(id, "spec.dataSourceRef"))
            .is_some();
        let allows_any =
            write.config.is_on("AnyVolumeDataSource") && (!has_reference || claim.has("spec.dataSourceRef"));
        if !is_classic && !in_use && !allows_any {
            claim.remove("spec.dataSource");
            (write.explain)(claim, "dataSource takes only a claim or a VolumeSnapshot");
        }
        if write.config.is_on("AnyVolumeDataSource") {
            claim.set_default("spec.dataSourceRef", claim.at("spec.dataSource").clone());
            if claim.lacks("spec.dataSourceRef.namespace") {
                claim.set_default("spec.dataSource", claim.at("spec.dataSourceRef").clone());
            }
            (write.explain)(claim, "dataSource and dataSourceRef mirror each other");
        }
    }

    fn validate(&self, claim: &At, write: &Write) {
        let spec = claim.get("spec");
        volume_claim::specification(&spec);
        volume_claim::warn_of_fractions(&spec.since(behavior::CLAIM_WARNINGS));
        volume_claim::warn_of_class_annotation(claim);
        let Some(old) = write.old else { return };
        let is_bound = old.text("status.phase") == "Bound";
        let fixed_part = |spec: &Value| {
            let mut fixed = spec.clone();
            let unset_before =
                ["volumeName", "storageClassName"].into_iter().filter(|field| !old.at("spec").has(field));
            unset_before
                .chain(
                    ["resources.requests.storage", "volumeAttributesClassName"]
                        .into_iter()
                        .filter(|_| is_bound),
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
}
