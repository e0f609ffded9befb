//! EndpointSlice. v1 replaced v1beta1's topology map with the fields `zone` and `nodeName`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write, constant};
use crate::validation::{At, addresses};

pub(super) const GROUP: Group = Group { kinds: &[("EndpointSlice", &EndpointSlice)], others: &Plain::USUAL };

const ZONE: &str = "topology.kubernetes.io/zone";
const HOSTNAME: &str = "kubernetes.io/hostname";

const DEFAULTS: &[Defaulter] =
    &[constant("EndpointPort", "name", r#""""#), constant("EndpointPort", "protocol", r#""TCP""#)];

pub struct EndpointSlice;

impl Strategy for EndpointSlice {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["addressType", "endpoints", "ports", "metadata.labels"]),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, slice: &mut Value, config: &Config) {
        for endpoint in slice.items_mut("endpoints").iter_mut().filter(|_| has_topology(from, config)) {
            let zone = endpoint.remove_entry("topology", ZONE);
            endpoint.set("zone", zone);
            if endpoint.entry_of("topology", HOSTNAME) == endpoint.at("nodeName").as_str() {
                endpoint.remove_entry("topology", HOSTNAME);
            }
            let rest = endpoint.remove("topology");
            endpoint.set("deprecatedTopology", Some(rest).filter(|rest| !rest.lacks("")));
        }
    }

    fn leave_hub(&self, to: &Gvk, slice: &mut Value, config: &Config) {
        for endpoint in slice.items_mut("endpoints").iter_mut().filter(|_| has_topology(to, config)) {
            endpoint.rename("deprecatedTopology", "topology");
            if endpoint.has("zone") {
                endpoint.set_entry("topology", ZONE, endpoint.at("zone").clone());
            }
            if endpoint.entry_of("topology", HOSTNAME).is_none() {
                endpoint.set_entry("topology", HOSTNAME, endpoint.at("nodeName").clone());
            }
        }
    }

    fn prepare(&self, slice: &mut Value, write: &Write) {
        if write.gvk.version() != "v1"
            || write.old.is_some_and(|old| old.at("endpoints") == slice.at("endpoints"))
        {
            return;
        }
        let stored = write.old.map_or(&[][..], |old| old.items("endpoints"));
        for endpoint in slice.items_mut("endpoints") {
            let topology = endpoint.remove("deprecatedTopology");
            let node = topology.entry_of("", HOSTNAME);
            if stored.iter().any(|earlier| earlier.entry_of("deprecatedTopology", HOSTNAME) == node) {
                endpoint.set_default("nodeName", node);
            }
        }
        (write.explain)(slice, "deprecatedTopology cannot be written through v1");
    }

    /// Only its IP addresses are checked.
    fn validate(&self, slice: &At, write: &Write) {
        let is_new = write.changes("endpoints", slice.value);
        for endpoint in slice.each("endpoints").filter(|_| slice.text("addressType") == "IPv4") {
            endpoint.each("addresses").for_each(|address| addresses::check_endpoint(&address, is_new));
        }
        let kind = slice.get("addressType").since(behavior::WARNS_OF_FQDN_ENDPOINTS);
        kind.when(kind.str() == "FQDN").warn_plainly("spec.addressType: FQDN endpoints are deprecated");
    }
}

fn has_topology(gvk: &Gvk, config: &Config) -> bool {
    gvk.version() != "v1" && config.has(behavior::DISCOVERY_V1)
}
