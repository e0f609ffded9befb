//! Endpoints.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Gvk, Order};
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Folder, Settings, Strategy, Write, constant};
use crate::validation::formats::{dns_label, dns_subdomain, qualified_name};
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
    fn canonicalize(&self, endpoints: &mut Value, write: &Write) {
        if !write.config.has(behavior::ENDPOINTS_REPACKED) {
            return;
        }
        let mut by_addresses: BTreeMap<String, Value> = BTreeMap::new();
        for subset in endpoints.items("subsets") {
            let mut sorted = Value::Null;
            for list in ["addresses", "notReadyAddresses"] {
                let mut addresses = subset.items(list).to_vec();
                addresses.order_by(|a, b| a.text("ip").cmp(b.text("ip")));
                addresses.dedup_by(|a, b| is_same_address(a, b));
                // An address that is listed both ways counts as not ready.
                addresses.retain(|address| {
                    list != "addresses"
                        || !subset
                            .items("notReadyAddresses")
                            .iter()
                            .any(|other| is_same_address(other, address))
                });
                sorted.set(list, addresses);
            }
            let merged = by_addresses.entry(sorted.to_string()).or_insert(sorted);
            let new = subset.items("ports").iter().filter(|port| !merged.items("ports").contains(port));
            merged.set("ports", merged.items("ports").iter().chain(new).cloned().collect::<Vec<_>>());
        }
        endpoints.set("subsets", by_addresses.into_values().collect::<Vec<_>>());
        (write.explain)(endpoints, "subsets with the same addresses are merged");
    }

    fn validate(&self, object: &At, write: &Write) {
        let is_new = write.changes("subsets", object.value);
        for subset in object.each("subsets") {
            let is_empty = subset.lacks("addresses") && subset.lacks("notReadyAddresses");
            subset.when(is_empty).missing("must specify `addresses` or `notReadyAddresses`");
            for address in subset.each("addresses").chain(subset.each("notReadyAddresses")) {
                // A list that is stored already is not held to stricter rules.
                address.get("ip").when(is_new).is(addresses::ip).is(addresses::routable);
                addresses::warn_of_ip(&address.get("ip").since(behavior::WARNS_OF_AMBIGUOUS_CIDRS));
                address.get("hostname").optional().is(dns_label);
                address.get("nodeName").optional().is(dns_subdomain);
            }
            for port in subset.each("ports") {
                port.get("name")
                    .when(port.has("name") || subset.items("ports").len() > 1)
                    .required()
                    .is(dns_label);
                port.get("port").port_number();
                port.get("protocol").one_of(&["SCTP", "TCP", "UDP"]);
                port.get("appProtocol").optional().is(qualified_name);
            }
        }
    }
}

fn is_same_address(a: &Value, b: &Value) -> bool {
    ["ip", "targetRef.uid"].iter().all(|field| a.at(field) == b.at(field))
}
