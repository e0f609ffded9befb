//! Older servers regroup the subsets of an Endpoints object.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Order;
use serde_json::Value;

use crate::config::behavior;
use crate::kinds::Write;

/// The server orders ports and subsets by a hash of Go's memory, which is not modelled; addresses go by IP.
pub fn prepare(endpoints: &mut Value, write: &Write) {
    if !write.config.has(behavior::ENDPOINTS_REPACKED) {
        return;
    }
    let mut by_addresses: BTreeMap<String, Value> = BTreeMap::new();
    for subset in endpoints.items("subsets") {
        let mut sorted = Value::Null;
        for list in ["addresses", "notReadyAddresses"] {
            let mut addresses = subset.items(list).to_vec();
            addresses.order_by(|a, b| a.text("ip").cmp(b.text("ip")));
            addresses.dedup();
            // An address that is listed both ways counts as not ready.
            addresses.retain(|address| {
                list != "addresses" || !subset.items("notReadyAddresses").contains(address)
            });
            sorted.set(list, addresses);
        }
        let merged = by_addresses.entry(sorted.to_string()).or_insert(sorted);
        merged.set("ports", [merged.items("ports"), subset.items("ports")].concat());
    }
    endpoints.set("subsets", by_addresses.into_values().collect::<Vec<_>>());
    (write.explain)(endpoints, "subsets with the same addresses are merged");
}
