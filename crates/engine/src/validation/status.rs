//! What the statuses of several kinds have in common.

use kubecompat_document::Json;

use super::formats::{dns_subdomain, parse_ip};
use super::{At, addresses};
use crate::strategy::Write;

/// For a status whose numbers all count something.
pub fn counts(status: &At) {
    for (field, _) in status.entries("").filter(|(_, value)| value.is_number()) {
        status.get(field).non_negative();
    }
}

/// `ready` is what the error calls the count of ready replicas.
pub fn replicas(status: &At, ready: &str) {
    counts(status);
    for field in
        ["updatedReplicas", "fullyLabeledReplicas", "readyReplicas", "currentReplicas", "availableReplicas"]
    {
        let is_declared = status.has(field) || matches!(field, "readyReplicas" | "availableReplicas");
        status
            .get(field)
            .when(is_declared && status.int(field) > status.int("replicas"))
            .invalid("cannot be greater than status.replicas");
    }
    let available = status.get("availableReplicas");
    available
        .when(available.number() > status.int("readyReplicas"))
        .invalid(&format!("cannot be greater than {ready}"));
}

pub fn collisions(object: &At, write: &Write) {
    let count = object.get("status.collisionCount");
    let earlier = write.old.and_then(|old| old.at("status.collisionCount").as_i64());
    let is_lower = earlier.is_some_and(|earlier| !count.is_set() || count.number() < earlier);
    count.when(is_lower).invalid_as(count.number(), "cannot be decremented");
}

/// One of the addresses of a load balancer.
pub fn ingress_point(point: &At) {
    point.get("ip").optional().is(addresses::ip);
    let hostname = point.get("hostname").optional().is(dns_subdomain);
    hostname.when(parse_ip(hostname.str()).is_some()).invalid("must be a DNS name, not an IP address");
}
