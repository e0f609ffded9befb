//! Storage classes and CSI drivers.

use serde_json::{Value, json};

use super::{Constant, Family};
use crate::engine::config::Config;
use crate::engine::document::{Json, JsonMut};
use crate::engine::schema::Type;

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
        ];
        for (gate, field, default) in gated {
            if config.is_on(gate) && spec.lacks(field) && spec.at(field) != "" {
                spec.set(field, default);
            }
        }
    }
}
