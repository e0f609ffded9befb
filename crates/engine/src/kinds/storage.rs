//! Storage classes and CSI drivers.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::{Constant, Family, Write, same};
use crate::config::Config;
use crate::schema::Type;

const CONSTANTS: &[Constant] = &[
    ("CSIDriverSpec", "attachRequired", "true"),
    ("CSIDriverSpec", "podInfoOnMount", "false"),
    ("StorageClass", "reclaimPolicy", r#""Delete""#),
    ("StorageClass", "volumeBindingMode", r#""Immediate""#),
];

pub struct Storage;

impl Family for Storage {
    fn constants(&self) -> &'static [Constant] {
        CONSTANTS
    }

    fn default(&self, owner: &Type, spec: &mut Value, config: &Config) {
        if owner.short_name() != "CSIDriverSpec" {
            return;
        }
        let gated = [
            ("CSIStorageCapacity", "storageCapacity", json!(false)),
            ("CSIVolumeFSGroupPolicy", "fsGroupPolicy", json!("ReadWriteOnceWithFSType")),
            ("CSIInlineVolume", "volumeLifecycleModes", json!(["Persistent"])),
            ("CSIServiceAccountToken", "requiresRepublish", json!(false)),
            ("SELinuxMountReadWriteOncePod", "seLinuxMount", json!(false)),
            ("VolumeLimitScaling", "preventPodSchedulingIfMissing", json!(false)),
        ];
        for (gate, field, default) in gated {
            if config.is_on(gate) && spec.lacks(field) && spec.at(field) != "" {
                spec.set(field, default);
            }
        }
    }

    fn prepare(&self, driver: &mut Value, write: &Write) {
        if let Some(old) =
            write.old.filter(|old| write.kind() == "CSIDriver" && !same(old.at("spec"), driver.at("spec")))
        {
            driver.set("metadata.generation", old.int("metadata.generation").saturating_add(1));
            (write.explain)(driver, "a driver's generation starts with its first change");
        }
    }
}
