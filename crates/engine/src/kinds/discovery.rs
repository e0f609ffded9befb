//! EndpointSlice. v1 replaced v1beta1's topology map with the fields `zone` and `nodeName`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write, constant};
use crate::validation::formats::{dns_label, dns_subdomain, label_value, parse_ip, qualified_name};
use crate::validation::metadata;
use crate::validation::{At, Format, addresses};
use std::collections::BTreeSet;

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
        // The server counts the change before it takes it back.
        slice.set(
            "metadata.generation",
            write.old.map(|old| old.int("metadata.generation").saturating_add(1)),
        );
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

    fn validate(&self, slice: &At, write: &Write) {
        let family = slice.get("addressType").required();
        // The alpha API had one type for both families.
        family.when(write.is_create() || family.str() != "IP").one_of(&["FQDN", "IPv4", "IPv6"]);
        slice.immutable("addressType", write.old);
        let mut names = BTreeSet::new();
        for port in slice.get("ports").at_most_items(20_000).indexed() {
            port.get("name").unique(&mut names).when(!port.lacks("name")).is(dns_label);
            port.get("protocol").one_of(&["SCTP", "TCP", "UDP"]);
            port.get("appProtocol").optional().is(qualified_name);
        }
        let endpoints = slice.get("endpoints");
        let is_new = write.changes("endpoints", slice.value);
        endpoints.when(is_new).at_most_items(1000).indexed().for_each(|own| endpoint(&own, family.str()));
        for own in
            endpoints.since(behavior::WARNS_OF_AMBIGUOUS_CIDRS).indexed().filter(|_| family.str() == "IPv4")
        {
            own.each("addresses").for_each(|address| addresses::warn_of_ip(&address));
        }
        family
            .since(behavior::WARNS_OF_FQDN_ENDPOINTS)
            .when(family.str() == "FQDN")
            .warn_plainly("spec.addressType: FQDN endpoints are deprecated");
    }
}

fn endpoint(endpoint: &At, family: &str) {
    let list =
        endpoint.get("addresses").required_because("must contain at least 1 address").at_most_items(100);
    for own in list.indexed() {
        match family {
            "IPv4" | "IPv6" => ip_address(&own, family),
            "FQDN" => domain_name(&own),
            _ => {}
        }
    }
    endpoint.get("nodeName").optional().is(dns_subdomain);
    metadata::labels(&endpoint.get("deprecatedTopology"));
    metadata::labels(&endpoint.get("topology"));
    endpoint.get("hostname").optional().is(dns_label);
    for (hints, format) in [("hints.forZones", label_value as Format), ("hints.forNodes", dns_subdomain)] {
        let mut seen = BTreeSet::new();
        endpoint
            .get(hints)
            .at_most_items(8)
            .indexed()
            .for_each(|hint| _ = hint.get("name").unique(&mut seen).is(format));
    }
}

fn ip_address(address: &At, family: &str) {
    let is_of_family = parse_ip(address.str()).is_some_and(|parsed| parsed.is_ipv4() == (family == "IPv4"));
    if address.config().has(behavior::WARNS_OF_AMBIGUOUS_CIDRS) {
        let format: Format = if family == "IPv4" { addresses::ip } else { addresses::canonical_ip };
        let is_readable = format(address.str(), address.config()).is_empty();
        let readable = address.is(format).when(is_readable);
        readable.unindexed().when(!is_of_family).invalid(&format!("must be an {family} address"));
        readable.is(addresses::routable);
    } else {
        address.when(!is_of_family).invalid(&format!("must be a valid {family} address"));
        address.since(behavior::SLICE_ADDRESSES_ARE_ROUTABLE).is(addresses::routable);
    }
}

fn domain_name(address: &At) {
    let name = address.str().strip_suffix('.').unwrap_or(address.str());
    let relative = name.into();
    let place = address.required().holding(&relative).is_in_one_error(dns_subdomain, ",");
    place
        .when(!name.contains('.'))
        .invalid("should be a domain with at least two segments separated by dots");
    if let Some(label) = name.split('.').find(|label| label.len() > 63).filter(|_| name.contains('.')) {
        place.holding(&label.into()).is_in_one_error(dns_label, ",");
    }
}

fn has_topology(gvk: &Gvk, config: &Config) -> bool {
    gvk.version() != "v1" && config.has(behavior::DISCOVERY_V1)
}
