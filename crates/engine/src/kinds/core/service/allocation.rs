//! The addresses and ports that the server allocates to a Service.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gather;
use serde_json::{Value, json};

use super::{has_node_ports, is_externally_accessible, needs_health_check};
use crate::config::{Config, behavior};
use crate::strategy::Write;

/// The start of a range is left to well-known Services.
const FIRST_ADDRESS: u32 = 100;
const DEFAULT_NODE_PORTS: (i64, i64) = (30_000, 32_767);
/// kubeadm's range, used when no flag gives one.
const USUAL_RANGE: (IpAddr, u32) = (IpAddr::V4(Ipv4Addr::new(10, 96, 0, 0)), 12);

pub fn prepare(service: &mut Value, write: &Write) {
    let mut spec = service.remove("spec");
    if let Some(old) = write.old {
        carry_over(&mut spec, old.at("spec"), write.config);
    }
    if spec.lacks("clusterIPs") && spec.has("clusterIP") {
        spec.set("clusterIPs", json!([spec.at("clusterIP")]));
    }
    if spec.text("type") != "ExternalName" {
        choose_families(&mut spec, write.config);
        let had_address = write.old.is_some_and(|old| old.has("spec.clusterIP"));
        let is_unset_again = had_address && !spec.has("clusterIP");
        if !is_unset_again && (!write.is_dry_run || write.config.has(behavior::DRY_RUN_ALLOCATES)) {
            allocate_addresses(&mut spec, write);
        }
    }
    allocate_node_ports(&mut spec, write);
    service.set("spec", spec);
    (write.explain)(service, "allocated by the server; the value depends on the cluster");
}

/// An update keeps what was allocated, and loses what a new type has no use for.
fn carry_over(spec: &mut Value, old: &Value, config: &Config) {
    let has_address = |spec: &Value| spec.text("type") != "ExternalName";
    let is_balancer = |spec: &Value| spec.text("type") == "LoadBalancer";
    let is_accessible = |spec: &Value| is_externally_accessible(spec, config);
    let keeps = config.has(behavior::SERVICE_UPDATE_KEEPS_ALLOCATIONS);
    type Need<'a> = &'a dyn Fn(&Value) -> bool;
    let dependents: [(&[&str], Need, bool); 5] = [
        (&["clusterIP", "clusterIPs"], &has_address, keeps),
        (&["ipFamilies", "ipFamilyPolicy"], &has_address, keeps),
        (&["healthCheckNodePort"], &needs_health_check, keeps),
        (&["allocateLoadBalancerNodePorts", "loadBalancerClass"], &is_balancer, false),
        (&["externalTrafficPolicy"], &is_accessible, false),
    ];
    for (fields, is_needed, is_kept) in dependents.into_iter().filter(|(_, is_needed, _)| is_needed(old)) {
        for field in fields {
            if is_needed(spec) && is_kept {
                spec.set_default(field, old.at(field).clone());
            } else if !is_needed(spec)
                && spec.at(field) == old.at(field)
                && config.has(behavior::SERVICE_CLUSTER_IPS)
            {
                spec.remove(field);
            }
        }
    }
    if spec.at("clusterIP") != old.at("clusterIP") && spec.at("clusterIPs") == old.at("clusterIPs") {
        spec.remove("clusterIPs");
    }
    let (had_ports, has_ports) = (has_node_ports(old), has_node_ports(spec));
    let keeps = keeps && *spec.at("allocateLoadBalancerNodePorts") != false;
    let asked: Vec<Value> = spec.items("ports").iter().map(|port| port.at("nodePort").clone()).collect();
    for port in spec.items_mut("ports").iter_mut().filter(|_| had_ports) {
        if has_ports && keeps {
            let same = old.items("ports").iter().find(|earlier| earlier.at("name") == port.at("name"));
            let kept = same.map(|earlier| earlier.at("nodePort")).filter(|kept| !asked.contains(kept));
            port.set_default("nodePort", kept.cloned());
        } else if !has_ports
            && old.items("ports").iter().any(|earlier| earlier.at("nodePort") == port.at("nodePort"))
        {
            port.remove("nodePort");
        }
    }
}

/// The first address and the prefix length of each range, the primary one first.
pub fn address_ranges(config: &Config) -> impl Iterator<Item = (IpAddr, u32)> {
    let parse = |cidr: &String| {
        let (address, length) = cidr.trim().split_once('/')?;
        let address: IpAddr = address.parse().ok()?;
        Some((
            address,
            length.parse().ok().filter(|length| *length <= if address.is_ipv4() { 32 } else { 128 })?,
        ))
    };
    let flagged = &config.flags.service_cidrs;
    flagged.iter().filter_map(parse).chain(flagged.is_empty().then_some(USUAL_RANGE))
}

pub fn family_of(address: IpAddr) -> &'static str {
    if address.to_canonical().is_ipv4() { "IPv4" } else { "IPv6" }
}

fn choose_families(spec: &mut Value, config: &Config) {
    if !config.has(behavior::SERVICE_CLUSTER_IPS) || !config.is_on("IPv6DualStack") {
        return;
    }
    let is_bare = spec.text("clusterIP") == "None" && spec.lacks("selector");
    let bare_policy = if config.has(behavior::SELECTORLESS_HEADLESS_REQUIRES_DUAL_STACK) {
        "RequireDualStack"
    } else {
        "PreferDualStack"
    };
    spec.set_default("ipFamilyPolicy", if is_bare { bare_policy } else { "SingleStack" });
    let configured: Vec<&str> = address_ranges(config).map(|(address, _)| family_of(address)).collect();
    let mut families: Vec<&str> = spec.texts("ipFamilies").collect();
    families.extend(
        spec.texts("clusterIPs").skip(families.len()).filter_map(|text| text.parse().ok().map(family_of)),
    );
    if families.is_empty() {
        families.extend(configured.first());
    }
    if families.len() == 1
        && (is_bare || configured.len() > 1)
        && spec.text("ipFamilyPolicy") != "SingleStack"
    {
        families.push(if families.contains(&"IPv4") { "IPv6" } else { "IPv4" });
    }
    spec.set("ipFamilies", Value::from(families));
}

fn allocate_addresses(spec: &mut Value, write: &Write) {
    let mut addresses = spec.items("clusterIPs").to_vec();
    if spec.text("clusterIP") == "None" || (!spec.has("clusterIP") && !addresses.is_empty()) {
        return;
    }
    let ranges = || address_ranges(write.config).map(|(start, _)| start);
    let wanted: Vec<IpAddr> = match spec.has("ipFamilies") {
        true => spec
            .texts("ipFamilies")
            .filter_map(|family| ranges().find(|start| family_of(*start) == family))
            .collect(),
        false => ranges().take(1).collect(),
    };
    for start in wanted.into_iter().skip(addresses.len()) {
        let nth = |offset: u32| match start {
            IpAddr::V4(start) => Ipv4Addr::from(u32::from(start).wrapping_add(offset)).to_string(),
            IpAddr::V6(start) => Ipv6Addr::from(u128::from(start).wrapping_add(offset.into())).to_string(),
        };
        addresses.push(nth(some_free(FIRST_ADDRESS, &|offset| (write.is_allocated)(&nth(offset)))).into());
    }
    spec.set("clusterIP", addresses.first().cloned());
    spec.set("clusterIPs", addresses);
}

/// A free number from `first` on. It leaps over a run of taken ones, and so may miss a gap in it.
fn some_free(first: u32, is_taken: &dyn Fn(u32) -> bool) -> u32 {
    let (mut taken, mut free) = (first, first);
    while is_taken(free) {
        (taken, free) = (free, 2 * free - first + 1);
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        (taken, free) = if is_taken(middle) { (middle, free) } else { (taken, middle) };
    }
    free
}

pub fn node_port_range(config: &Config) -> (i64, i64) {
    config.flags.node_ports.unwrap_or(DEFAULT_NODE_PORTS)
}

pub fn node_ports(spec: &Value) -> impl Iterator<Item = i64> {
    spec.items("ports")
        .iter()
        .map(|port| port.int("nodePort"))
        .chain([spec.int("healthCheckNodePort")])
        .filter(|port| *port != 0)
}

fn allocate_node_ports(spec: &mut Value, write: &Write) {
    if !has_node_ports(spec) {
        return;
    }
    let own: Vec<i64> = node_ports(spec).collect();
    let is_free = |port: &i64| !own.contains(port) && !(write.is_allocated)(&port.to_string());
    let (low, high) = node_port_range(write.config);
    // Like the server, leave the low end of the range to those who name a port.
    let mut free = (low..=high).rev().skip(usize::from(high > low + 1000) * 500).filter(is_free);
    if spec.text("type") == "NodePort" || spec.at("allocateLoadBalancerNodePorts") != false {
        // One port number with two protocols shares a node port.
        let named = spec.items("ports").iter().rev().filter(|port| port.has("nodePort"));
        let mut chosen: BTreeMap<i64, i64> =
            named.map(|port| (port.int("port"), port.int("nodePort"))).gather();
        for port in spec.items_mut("ports").iter_mut().filter(|port| !port.has("nodePort")) {
            let node_port = chosen.get(&port.int("port")).copied().or_else(|| free.next());
            chosen.extend(node_port.map(|node_port| (port.int("port"), node_port)));
            port.set("nodePort", node_port);
        }
    }
    if needs_health_check(spec) {
        spec.set_default("healthCheckNodePort", free.next());
    }
}
