//! EndpointSlice. v1 replaced v1beta1's topology map with the fields `zone` and `nodeName`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{Constant, Family, Write};
use crate::config::{Config, behavior};

const ZONE: &str = "topology.kubernetes.io/zone";
const HOSTNAME: &str = "kubernetes.io/hostname";

pub struct Discovery;

impl Family for Discovery {
    fn constants(&self) -> &'static [Constant] {
        &[("EndpointPort", "name", r#""""#), ("EndpointPort", "protocol", r#""TCP""#)]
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
}

fn has_topology(gvk: &Gvk, config: &Config) -> bool {
    gvk.version() != "v1" && config.has(behavior::DISCOVERY_V1)
}
