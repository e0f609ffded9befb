//! Storage classes and CSI objects.

mod csi_driver;
mod csi_node;
mod csi_storage_capacity;
mod storage_class;
mod volume_attachment;
mod volume_attributes_class;

use kubecompat_document::Json;

use crate::kinds::{Group, Plain};
use crate::strategy::Settings;
use crate::validation::At;
use crate::validation::formats::qualified_name;
use crate::validation::metadata::check_text;

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("CSIDriver", &csi_driver::CSIDriver),
        ("CSINode", &csi_node::CSINode),
        ("CSIStorageCapacity", &csi_storage_capacity::CSIStorageCapacity),
        ("StorageClass", &storage_class::StorageClass),
        ("VolumeAttachment", &volume_attachment::VolumeAttachment),
        ("VolumeAttributesClass", &volume_attributes_class::VolumeAttributesClass),
    ],
    others: &Plain(SETTINGS, &[]),
};

const SETTINGS: Settings = Settings { return_deleted_object: true, ..Settings::USUAL };

fn provisioner(name: &At) {
    check_text(&name.required(), &name.str().to_ascii_lowercase(), qualified_name);
}

fn parameters(map: &At) {
    const MOST: usize = 512;
    const MOST_BYTES: usize = 256 << 10;
    map.when(map.entries("").count() > MOST).too_long(MOST);
    map.when(map.value.get("").is_some()).invalid_as(r#""""#, "field can not be empty.");
    map.when(
        map.entries("").map(|(key, value)| key.len() + value.text("").len()).sum::<usize>() > MOST_BYTES,
    )
    .too_long(MOST_BYTES);
}
