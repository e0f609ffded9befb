//! CSIStorageCapacity.

use kubecompat_meta::Gvk;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::amounts::quantity;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::formats::dns_subdomain;
use crate::validation::selectors::label_selector;
use crate::validation::{At, selectors};

pub struct CSIStorageCapacity;

impl Strategy for CSIStorageCapacity {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_unconditional_update: false, ..Settings::USUAL }
    }

    fn validate(&self, capacity: &At, write: &Write) {
        let topology = capacity.get("nodeTopology");
        label_selector(&topology);
        capacity.get("storageClassName").is(dns_subdomain);
        let amount = capacity.get("capacity");
        amount.when(quantity(amount.value).is_negative()).invalid("must be greater than or equal to 0");
        capacity.immutable("nodeTopology", write.old);
        capacity.immutable("storageClassName", write.old);
        for (label, place) in topology.each_entry("matchLabels") {
            selectors::warn_of_label_in_class(
                &place.unindexed().called(&format!("matchLabels.{label}")),
                label,
            );
        }
        for test in topology.since(behavior::WARNS_OF_LABELS_IN_CLASSES).each("matchExpressions") {
            selectors::deprecated_node_label(&test.get("key"));
        }
    }
}
