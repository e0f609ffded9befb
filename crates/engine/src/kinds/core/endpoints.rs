//! Endpoints. Only its IP addresses are validated.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Gvk, Order};
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Folder, Settings, Strategy, Write, constant};
use crate::validation::{At, addresses};

const DEFAULTS: &[Defaulter] = &[constant("EndpointPort", "protocol", r#""TCP""#)];

pub struct Endpoints;

impl Strategy for Endpoints {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            allow_create_on_update: true,
            folder: Folder::Named("services/endpoints"),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    /// Older servers regroup the subsets.
    /// They order ports and subsets by a hash of Go's memory, which is not modelled; addresses go by IP.
    fn prepare(&self, endpoints: &mut Value, write: &Write) {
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

    fn validate(&self, object: &At, write: &Write) {
        let is_new = write.changes("subsets", object.value);
        for subset in object.each("subsets") {
            for address in subset.each("addresses").chain(subset.each("notReadyAddresses")) {
                addresses::check_endpoint(&address.get("ip"), is_new);
            }
        }
    }
}
