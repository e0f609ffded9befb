//! The server's warnings for kinds that are not validated.

use kubecompat_document::Json;

use super::cursor::At;
use super::selectors;
use crate::config::behavior;
use crate::kinds::core::resources::quantity;
use crate::kinds::{Write, same};

pub fn warn(object: &At, write: &Write) {
    match write.kind() {
        "Node" => {
            let spec = object.get("spec").since(behavior::WARNS_OF_NODE_FIELDS);
            spec.get("externalID").optional().warn("this field is deprecated, and is unused by Kubernetes");
        }
        "EndpointSlice" => {
            let slice = object.since(behavior::WARNS_OF_FQDN_ENDPOINTS);
            slice
                .when(slice.text("addressType") == "FQDN")
                .warn_plainly("spec.addressType: FQDN endpoints are deprecated");
        }
        "ResourceQuota" if write.is_create() => {
            warn_of_requests(&object.get("spec.hard").since(behavior::WARNS_OF_REQUESTS_ABOVE_LIMITS))
        }
        "CSIDriver" if write.config.is_on("CSIServiceAccountTokenSecrets") => {
            let are_new = write
                .old
                .is_none_or(|old| !same(old.at("spec.tokenRequests"), object.at("spec.tokenRequests")));
            object
                .when(are_new && !object.lacks("spec.tokenRequests") && !object.has("spec.serviceAccountTokenInSecrets"))
                .warn_plainly("spec.serviceAccountTokenInSecrets is unset; if supported by this CSI driver, set to true to prevent possible logging of tokens in volume attributes");
        }
        _ if write.gvk.group() == "admissionregistration.k8s.io" => {
            let name = object.get("metadata.name").since(behavior::WARNS_OF_STATIC_NAMES);
            name.when(name.str().ends_with(".static.k8s.io")).warn("names ending with \".static.k8s.io\" are reserved for static manifest-based configurations and cannot be managed via the API");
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

fn warn_of_requests(hard: &At) {
    for resource in ["cpu", "memory", "storage", "ephemeral-storage"] {
        let amount = |name: String| Some((quantity(hard.value.get(&name)?), name));
        let bare = || amount(resource.into()).filter(|_| matches!(resource, "cpu" | "memory"));
        let pair =
            amount(format!("requests.{resource}")).or_else(bare).zip(amount(format!("limits.{resource}")));
        if let Some(((request, asked), (limit, capped))) = pair.filter(|(request, limit)| request.0 > limit.0)
        {
            hard.warn_plainly(&format!(
                "ResourceQuota {asked} ({request}) should be less than {capped} ({limit})"
            ));
        }
    }
}

fn warn_of_label(place: &At, label: &str) {
    if let Some(advice) = selectors::node_label_advice(place, label) {
        place.since(behavior::WARNS_OF_LABELS_IN_CLASSES).warn(&advice);
    }
}
