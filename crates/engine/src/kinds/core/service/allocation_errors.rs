//! What the server checks as it allocates a Service's addresses and ports, before it validates the rest.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::Json;
use serde_json::Value;

use super::allocation::{address_ranges, family_of, node_port_range, node_ports};
use super::has_node_ports;
use crate::config::behavior;
use crate::strategy::Write;
use crate::validation::formats::{Cidr, parse_ip};
use crate::validation::{At, addresses};

type Step = fn(&At, &Write);

/// Each step runs only if those before it passed.
pub fn validate(service: &At, write: &Write) {
    let spec = service.get("spec");
    let chooses_families =
        write.config.has(behavior::SERVICE_CLUSTER_IPS) && write.config.is_on("IPv6DualStack");
    let has_address = spec.text("type") != "ExternalName";
    let steps: [(bool, Step); 4] = [
        (has_address && chooses_families, |spec, write| {
            cluster_ips(spec, write.old.map_or(&Value::Null, |old| old.at("spec")))
        }),
        (has_address && chooses_families, families),
        (has_address && (!write.is_dry_run || write.config.has(behavior::DRY_RUN_ALLOCATES)), address),
        (has_node_ports(spec.value), ports),
    ];
    for (applies, step) in steps {
        if applies && spec.error_count() == 0 {
            step(&spec, write);
        }
    }
}

pub fn cluster_ips(spec: &At, old: &Value) {
    let list = spec.get("clusterIPs");
    let first = list.items("").first();
    list.when(first.is_some() && !spec.has("clusterIP")).invalid(spec.either(
        behavior::SERVICE_CHECKS_REWORKED,
        "must be empty when `clusterIP` is not specified",
        "must be empty when clusterIP is empty",
    ));
    list.when(spec.has("clusterIP") && first.is_some_and(|first| first != spec.at("clusterIP")))
        .invalid("first value must match `clusterIP`");
    let mut families = BTreeSet::new();
    for family in spec.each("ipFamilies") {
        family.one_of(&["IPv4", "IPv6"]).unique(&mut families);
    }
    spec.get("ipFamilyPolicy").optional().one_of(&["PreferDualStack", "RequireDualStack", "SingleStack"]);
    for (index, address) in list.indexed().enumerate() {
        if index == 0 && address.str() == "None" {
            list.when(list.items("").len() > 1).invalid("'None' must be the first and only value");
        } else {
            address.unless_among(old.items("clusterIPs")).is(addresses::ip);
        }
    }
    let of_addresses: Option<Vec<&str>> = list.texts("").map(|text| parse_ip(text).map(family_of)).collect();
    list.when(list.items("").len() > 2).invalid("may only hold up to 2 values");
    list.when(matches!(of_addresses.as_deref(), Some([a, b]) if a == b))
        .invalid("may specify no more than one IP for each IP family");
}

fn families(spec: &At, write: &Write) {
    let policy = spec.get("ipFamilyPolicy");
    for (list, noun) in [("clusterIPs", "cluster IPs"), ("ipFamilies", "IP families")] {
        let detail =
            format!("must be 'RequireDualStack' or 'PreferDualStack' when multiple {noun} are specified");
        policy.when(policy.str() == "SingleStack" && spec.items(list).len() == 2).invalid(&detail);
    }
    if spec.text("clusterIP") == "None" && spec.lacks("selector") {
        return;
    }
    let configured: Vec<&str> = address_ranges(write.config).map(|(address, _)| family_of(address)).collect();
    let errors_before = spec.error_count();
    policy
        .when(policy.str() == "RequireDualStack" && configured.len() < 2)
        .invalid("this cluster is not configured for dual-stack services");
    for family in spec.each("ipFamilies") {
        family.when(!configured.contains(&family.str())).invalid("not configured on this cluster");
    }
    say_what_is_assumed(&spec.when(spec.error_count() > errors_before));
}

fn say_what_is_assumed(spec: &At) {
    let assumption =
        "your cluster's Service range: 10.96.0.0/12 is assumed unless --service-cluster-ip-range is given";
    spec.when(spec.config().flags.service_cidrs.is_empty()).not_modelled(assumption);
}

fn address(spec: &At, write: &Write) {
    let is_new = write.old.is_none_or(|old| old.at("spec.clusterIP") != spec.at("clusterIP"));
    let Some(wanted) = parse_ip(spec.text("clusterIP")).filter(|_| is_new) else { return };
    let Some((address, length)) =
        address_ranges(write.config).find(|(range, _)| range.is_ipv4() == wanted.is_ipv4())
    else {
        return;
    };
    let why = if (write.is_allocated)(spec.text("clusterIP")) {
        "provided IP is already allocated".into()
    } else if (Cidr { address, length }).contains(wanted) {
        return;
    } else if write.config.is_on("MultiCIDRServiceAllocator") {
        "the provided network does not match the current range".into()
    } else {
        let subject = spec.either(
            behavior::RANGE_ERROR_NAMES_IP,
            format!("the provided IP ({wanted})"),
            "provided IP".into(),
        );
        format!("{subject} is not in the valid range. The range of valid IPs is {address}/{length}")
    };
    say_what_is_assumed(spec);
    if write.config.has(behavior::SERVICE_CLUSTER_IPS) {
        let opening = spec.either(
            behavior::ALLOCATION_ERROR_REWORDED,
            format!("failed to allocate IP {wanted}: "),
            format!("failed to allocated ip:{wanted} with error:"),
        );
        spec.get("clusterIPs").invalid(&(opening + &why));
    } else {
        spec.get("clusterIP").invalid(&why);
    }
}

fn ports(spec: &At, write: &Write) {
    let held: Vec<i64> = write.old.into_iter().flat_map(|old| node_ports(old.at("spec"))).collect();
    let (low, high) = node_port_range(write.config);
    let mut own = BTreeMap::new();
    for port in
        spec.each("ports").filter(|port| port.has("nodePort") && !held.contains(&port.int("nodePort")))
    {
        let (node_port, number) = (port.get("nodePort"), port.int("nodePort"));
        // A dry run lets through what a real create refuses.
        if !(low..=high).contains(&number) && !write.is_dry_run {
            return node_port.invalid(&format!(
                "provided port is not in the valid range. The range of valid ports is {low}-{high}"
            ));
        } else if (write.is_allocated)(&number.to_string())
            || own.insert(number, port.int("port")).is_some_and(|other| other != port.int("port"))
        {
            return node_port.invalid("provided port is already allocated");
        }
    }
    let mut seen = BTreeSet::new();
    for port in spec.each("ports").filter(|port| port.has("nodePort") && !write.is_create()) {
        let pair = format!("{{{} {}}}", port.text("protocol"), port.int("nodePort"));
        port.when(!seen.insert(pair.clone())).fails(&format!("duplicate nodePort: {pair}"));
    }
}
