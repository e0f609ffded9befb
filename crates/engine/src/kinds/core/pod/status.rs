//! What a pod's status says of its devices. The rest of a status is not validated.

use kubecompat_document::Json;
use serde_json::Value;

use crate::validation::At;
use crate::validation::formats::{dns_label, dns_subdomain};

pub fn devices_in_status(pod: &At) {
    let named = |list, name: &str| pod.items(list).iter().find(|container| container.text("name") == name);
    for (statuses, list) in [
        ("status.containerStatuses", "spec.containers"),
        ("status.initContainerStatuses", "spec.initContainers"),
    ] {
        for status in pod.each(statuses) {
            for allocated in status.each("allocatedResourcesStatus") {
                allocation(&allocated, named(list, status.text("name")));
            }
        }
    }
    for status in pod.each("status.ephemeralContainerStatuses") {
        let allocated = status.get("allocatedResourcesStatus");
        allocated.when(!allocated.lacks("")).forbidden("must not be specified in container status");
    }
    let claim = pod.get("status.extendedResourceClaimStatus").optional();
    claim.get("resourceClaimName").required().is(dns_subdomain);
    claim
        .get("requestMappings")
        .when(claim.lacks("requestMappings"))
        .missing("at least one request mapping is required");
    for mapping in claim.each("requestMappings") {
        let (name, resource) = (mapping.get("containerName"), mapping.get("resourceName"));
        match named("spec.containers", name.str()).or(named("spec.initContainers", name.str())) {
            Some(container) => resource.when(!requests(container, resource.str())).invalid("must match the extended resource name of an entry in spec.initContainers.resources.requests or spec.containers.resources.requests"),
            None => name.invalid("must match the name of an entry in spec.initContainers.name or spec.containers.name"),
        }
        mapping.get("requestName").is(dns_label);
    }
}

fn requests(container: &Value, resource: &str) -> bool {
    container.at("resources.requests").get(resource).is_some()
}

fn allocation(allocated: &At, container: Option<&Value>) {
    for resource in allocated.each("resources") {
        resource.get("health").one_of(&["Healthy", "Unhealthy", "Unknown"]);
    }
    let (name, Some(container)) = (allocated.get("name"), container) else { return };
    if let Some(claimed) = name.str().strip_prefix("claim:") {
        let wanted = claimed.split_once('/').unwrap_or((claimed, ""));
        let is_wanted = |claim: &Value| (claim.text("name"), claim.text("request")) == wanted;
        name.when(!container.items("resources.claims").iter().any(is_wanted)).invalid("must match one of the container's resource claims in a format 'claim:<claimName>/<request>' or 'claim:<claimName>' if request is empty");
    } else {
        name.when(!requests(container, name.str()))
            .invalid("must match one of the container's resource requests");
    }
}
