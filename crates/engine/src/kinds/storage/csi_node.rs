//! CSINode.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::SETTINGS;
use crate::config::{Config, behavior};
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::formats::qualified_name;
use crate::validation::{At, same};

pub struct CSINode;

impl Strategy for CSINode {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_unconditional_update: false, ..SETTINGS }
    }

    fn validate(&self, node: &At, write: &Write) {
        let mut names = BTreeSet::new();
        for driver in node.each("spec.drivers") {
            csi_driver(&driver.get("name").unique(&mut names));
            let (id, limit) =
                (driver.get("nodeID").required(), node.either(behavior::LONG_CSI_NODE_IDS, 256, 192));
            id.when(id.str().len() > limit).invalid(&format!("must be {limit} characters or less"));
            driver.get("allocatable.count").non_negative();
            let mut keys = BTreeSet::new();
            for key in driver.each("topologyKeys").map(|key| key.unindexed().called("")) {
                key.required();
                key.unique(&mut keys).is(qualified_name);
            }
            let mut stored = write.old.iter().flat_map(|old| old.items("spec.drivers"));
            if let Some(old) = stored.find(|old| old.at("name") == driver.at("name")) {
                let mut fixed = vec!["nodeID", "topologyKeys"];
                fixed
                    .extend((!write.config.is_on("MutableCSINodeAllocatableCount")).then_some("allocatable"));
                let changed =
                    driver.unindexed().when(fixed.iter().any(|field| !same(old.at(field), driver.at(field))));
                let place = if write.config.has(behavior::CSI_NODE_ERROR_NAMES_DRIVERS) {
                    changed
                } else {
                    changed.rooted("CSINodeDriver")
                };
                place.invalid("field is immutable");
            }
        }
    }
}
