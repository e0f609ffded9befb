//! VolumeAttachment.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::SETTINGS;
use crate::config::Config;
use crate::config::behavior;
use crate::kinds::core::persistent_volume;
use crate::kinds::pod_spec::volume_claim;
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::strategy::{ALL_METADATA, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

pub struct VolumeAttachment;

impl Strategy for VolumeAttachment {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_unconditional_update: false, kept_by_status_update: ALL_METADATA, ..SETTINGS }
    }

    fn validate(&self, attachment: &At, write: &Write) {
        const ONE: &str = "must specify exactly one of inlineVolumeSpec and persistentVolumeName";
        let spec = attachment.get("spec");
        let (source, is_strict) = (
            spec.get("source"),
            write.gvk.version() == "v1" && write.is_create()
                || write.config.has(behavior::DECLARATIVE_VALIDATION),
        );
        let (name, inline) = (source.get("persistentVolumeName"), source.get("inlineVolumeSpec"));
        if is_strict {
            csi_driver(&spec.get("attacher"))
        } else {
            _ = spec.get("attacher").required()
        }
        match (name.is_set(), inline.is_set()) {
            (false, false) => source.missing(ONE),
            (true, true) => source.forbidden(ONE),
            (true, false) => _ = name.required_because("must specify non empty persistentVolumeName"),
            (false, true) => inline_volume(&inline),
        }
        name.optional().when(is_strict).is(dns_subdomain);
        spec.get("nodeName").is(dns_subdomain);
        attachment.immutable("spec", write.old);
    }
}

fn inline_volume(spec: &At) {
    const CONTEXT: &str = "in the context of inline volumes";
    for field in ["claimRef", "capacity", "nodeAffinity", "storageClassName"] {
        let is_given = spec.has(field) && (field != "capacity" || !spec.lacks(field));
        spec.get(field).when(is_given).forbidden(&format!("may not be specified {CONTEXT}"));
    }
    spec.get("csi").required_because(&format!("has to be specified {CONTEXT}"));
    volume_claim::access_modes(&spec.get("accessModes").required());
    for (field, only, demand) in [
        ("persistentVolumeReclaimPolicy", "Retain", "may only be"),
        ("volumeMode", "Filesystem", "may not specify volumeMode other than"),
    ] {
        spec.get(field)
            .optional()
            .when(spec.text(field) != only)
            .forbidden(&format!("{demand} {only} {CONTEXT}"));
    }
    spec.get("nodeAffinity")
        .when(persistent_volume::is_local(spec))
        .missing("Local volume requires node affinity");
    persistent_volume::source(spec);
}
