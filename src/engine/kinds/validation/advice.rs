//! The server's warnings for kinds that are not validated.

use super::cursor::At;
use super::selectors;
use crate::engine::config::behavior;
use crate::engine::kinds::Write;

pub fn warn(object: &At, write: &Write) {
    match write.kind() {
        "Node" => {
            let spec = object.get("spec").since(behavior::WARNS_OF_NODE_FIELDS);
            spec.get("externalID").optional().warn("this field is deprecated, and is unused by Kubernetes");
        }
        "EndpointSlice" => {
            let address_type = object.get("addressType").since(behavior::WARNS_OF_FQDN_ENDPOINTS);
            address_type.when(address_type.str() == "FQDN").warn("FQDN endpoints are deprecated");
        }
        "RuntimeClass" => {
            for (label, place) in object.each_entry("scheduling.nodeSelector") {
                warn_of_label(&place.unindexed(), label);
            }
        }
        "StorageClass" => {
            for topology in object.each("allowedTopologies") {
                topology
                    .each("matchLabelExpressions")
                    .for_each(|test| warn_of_label(&test.get("key"), test.get("key").str()));
            }
        }
        _ => {}
    }
}

fn warn_of_label(place: &At, label: &str) {
    if let Some(advice) = selectors::node_label_advice(place, label) {
        place.since(behavior::WARNS_OF_LABELS_IN_CLASSES).warn(&advice);
    }
}
