//! Storage classes and CSI objects.

mod csi_driver;
mod storage_class;

use crate::kinds::{Group, Plain};
use crate::strategy::{ALL_METADATA, Settings};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("CSIDriver", &csi_driver::CSIDriver),
        ("CSINode", &Plain(Settings { allow_unconditional_update: false, ..SETTINGS }, &[])),
        (
            "CSIStorageCapacity",
            &Plain(Settings { allow_unconditional_update: false, ..Settings::USUAL }, &[]),
        ),
        ("StorageClass", &storage_class::StorageClass),
        (
            "VolumeAttachment",
            &Plain(
                Settings {
                    allow_unconditional_update: false,
                    kept_by_status_update: ALL_METADATA,
                    ..SETTINGS
                },
                &[],
            ),
        ),
    ],
    others: &Plain(SETTINGS, &[]),
};

const SETTINGS: Settings = Settings { return_deleted_object: true, ..Settings::USUAL };
