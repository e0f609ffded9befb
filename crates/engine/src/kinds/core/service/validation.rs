//! The validation of a Service, and its warnings.

use std::collections::BTreeSet;
use std::net::IpAddr;

use kubecompat_document::Json;
use kubecompat_meta::Fault;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::allocation_errors;
use super::{is_externally_accessible, needs_health_check};
use crate::config::behavior;
use crate::strategy::Write;
use crate::validation::formats::{self, Cidr, dns_label, dns_subdomain, parse_ip, qualified_name};
use crate::validation::{At, addresses, metadata};

const OLD_HINTS: &str = "service.kubernetes.io/topology-aware-hints";
const TOPOLOGY_MODE: &str = "service.kubernetes.io/topology-mode";
const ONLY_BALANCERS: &str = "may only be used when `type` is 'LoadBalancer'";

pub fn validate(service: &At, write: &Write) {
    let spec = service.get("spec");
    spec.get("type").one_of(&["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
    let old = write.old.map_or(&Value::Null, |old| old.at("spec"));
    own_addresses(&spec, old);
    ports(&spec);
    metadata::labels(&spec.get("selector"));
    spec.get("sessionAffinity").one_of(&["ClientIP", "None"]);
    let timeout = spec
        .get("sessionAffinityConfig.clientIP.timeoutSeconds")
        .when(spec.text("sessionAffinity") == "ClientIP");
    timeout
        .number_must(|seconds| (1..=86_400).contains(&seconds), "must be greater than 0 and less than 86400");
    load_balancer(&spec, old);
    traffic(&spec);
    hints(&service.get("metadata.annotations"));
    warnings(&spec.since(behavior::SERVICE_WARNINGS));
    if !write.is_create() {
        update(&spec, old);
    }
}

fn own_addresses(spec: &At, old: &Value) {
    let has_lists = spec.config().has(behavior::SERVICE_CLUSTER_IPS);
    let address =
        spec.each("clusterIPs").next().filter(|_| has_lists).unwrap_or_else(|| spec.get("clusterIP"));
    match spec.text("type") {
        "ExternalName" => {
            spec.get(if has_lists { "clusterIPs" } else { "clusterIP" })
                .when(spec.has("clusterIP") || !spec.lacks("clusterIPs"))
                .forbidden(spec.either(
                    behavior::SERVICE_CLUSTER_IPS,
                    "may not be set for ExternalName services",
                    "must be empty for ExternalName services",
                ));
            for field in ["ipFamilies", "ipFamilyPolicy"]
                .iter()
                .filter(|field| !spec.lacks(field) || spec.at(field) == "")
            {
                spec.get(field).forbidden("may not be set for ExternalName services");
            }
            let name =
                spec.text("externalName").strip_suffix('.').unwrap_or(spec.text("externalName")).into();
            spec.get("externalName").holding(&name).required().is(dns_subdomain);
        }
        kind @ ("LoadBalancer" | "NodePort") if address.str() == "None" => {
            address.invalid(&format!("may not be set to 'None' for {kind} services"))
        }
        _ if address.str() == "None" || has_lists => {}
        _ => _ = address.optional().is(formats::ip),
    }
    allocation_errors::cluster_ips(&spec.when(has_lists && spec.text("type") != "ExternalName"), old);
    for external in spec.each("externalIPs") {
        let errors_before = spec.error_count();
        external.unless_among(old.items("externalIPs")).is(addresses::ip);
        if spec.error_count() > errors_before {
            continue;
        }
        let special = match parse_ip(external.str()) {
            Some(address) if address.is_unspecified() => {
                format!("may not be unspecified ({})", external.str())
            }
            Some(address) if address.is_loopback() => {
                "may not be in the loopback range (127.0.0.0/8, ::1/128)".into()
            }
            Some(IpAddr::V4(address)) if address.is_link_local() => {
                "may not be in the link-local range (169.254.0.0/16, fe80::/10)".into()
            }
            _ => continue,
        };
        external.invalid(&special);
    }
}

fn ports(spec: &At) {
    let all = spec.items("ports");
    spec.get("ports")
        .when(spec.text("clusterIP") != "None" && spec.text("type") != "ExternalName")
        .required();
    let (mut names, mut numbers, mut node_ports) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for port in spec.each("ports") {
        port.get("name").when(all.len() > 1).required();
        port.get("name").optional().is(dns_label).unique(&mut names);
        port.get("port").port_number();
        let protocol = port.get("protocol").one_of(&["SCTP", "TCP", "UDP"]);
        port.get("targetPort").port_number_or_name();
        port.get("appProtocol").optional().is(qualified_name);
        let node_port = port.get("nodePort").optional();
        node_port
            .when(spec.text("type") == "ClusterIP")
            .forbidden("may not be used when `type` is 'ClusterIP'");
        node_port
            .when(node_port.is_set() && !node_ports.insert((node_port.number(), protocol.str().to_string())))
            .duplicate();
        if !numbers.insert((port.int("port"), protocol.str().to_string())) {
            let (protocol, number) = (protocol.value, port.int("port"));
            let as_json = format!(
                "{{\"Name\":\"\",\"Protocol\":{protocol},\"AppProtocol\":null,\"Port\":{number},\"TargetPort\":0,\"NodePort\":0}}"
            );
            let as_go = format!(
                "core.ServicePort{{Name:\"\", Protocol:{protocol}, AppProtocol:(*string)(nil), Port:{number}, TargetPort:intstr.IntOrString{{Type:0, IntVal:0, StrVal:\"\"}}, NodePort:0}}"
            );
            port.report(Fault::Duplicate, Some(&port.either(behavior::VALUES_AS_JSON, as_json, as_go)), "");
        }
    }
    let is_mixed =
        all.iter().any(|port| all.first().is_some_and(|first| first.at("protocol") != port.at("protocol")));
    let is_refused =
        is_mixed && spec.text("type") == "LoadBalancer" && !spec.config().is_on("MixedProtocolLBService");
    spec.get("ports")
        .when(is_refused)
        .invalid("may not contain more than 1 protocol when type is 'LoadBalancer'");
}

fn load_balancer(spec: &At, old: &Value) {
    let is_balancer = spec.text("type") == "LoadBalancer";
    let ranges = spec
        .get("loadBalancerSourceRanges")
        .called("LoadBalancerSourceRanges")
        .when(!spec.lacks("loadBalancerSourceRanges"));
    ranges.when(!is_balancer).forbidden(ONLY_BALANCERS);
    if spec.config().has(behavior::CIDR_ERRORS_UNIFIED) {
        for range in ranges.indexed().map(|range| range.unless_among(old.items("loadBalancerSourceRanges"))) {
            metadata::check_text(&range, range.str().trim(), addresses::cidr);
        }
    } else if ranges.texts("").any(|range| Cidr::parse(range.trim()).is_none()) {
        let listed = quote(&format!("[{}]", ranges.texts("").collect::<Vec<_>>().join(" ")));
        ranges.invalid_as(listed, "must be a list of IP ranges. For example, 10.240.0.0/24,10.250.0.0/24 ");
    }
    for field in ["allocateLoadBalancerNodePorts", "loadBalancerClass"] {
        spec.get(field).optional().when(!is_balancer).forbidden(ONLY_BALANCERS);
    }
    spec.get("loadBalancerClass").optional().when(is_balancer).is(qualified_name);
}

fn traffic(spec: &At) {
    let (policy, config) = (spec.get("externalTrafficPolicy").optional(), spec.config());
    if !config.has(behavior::SERVICE_CHECKS_REWORKED) {
        policy
            .when(!matches!(policy.str(), "Cluster" | "Local"))
            .invalid("ExternalTrafficPolicy must be empty, Cluster or Local");
    }
    if is_externally_accessible(spec.value, config) {
        policy.since(behavior::SERVICE_CHECKS_REWORKED).one_of(&["Cluster", "Local"]);
    } else if config.has(behavior::TRAFFIC_POLICY_FOR_EXTERNAL_IPS) {
        policy.invalid("may only be set for externally-accessible services");
    } else {
        policy.invalid(spec.either(
            behavior::SERVICE_CHECKS_REWORKED,
            "may only be set when `type` is 'NodePort' or 'LoadBalancer'",
            "ExternalTrafficPolicy may only be set when Type is 'NodePort' or 'LoadBalancer'",
        ));
    }
    let health_check = spec.get("healthCheckNodePort").optional();
    health_check.when(!needs_health_check(spec.value)).invalid(spec.either(
        behavior::SERVICE_CHECKS_REWORKED,
        "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'",
        "HealthCheckNodePort can only be set on LoadBalancer service with ExternalTrafficPolicy=Local",
    ));
    health_check.when(needs_health_check(spec.value)).port_number();
    spec.get("internalTrafficPolicy").optional().one_of(&["Cluster", "Local"]);
    let distributions: &[&str] = if config.is_on("PreferSameTrafficDistribution") {
        &["PreferClose", "PreferSameZone", "PreferSameNode"]
    } else {
        &["PreferClose"]
    };
    spec.get("trafficDistribution").optional().one_of(distributions);
}

fn hints(annotations: &At) {
    if annotations.lacks("") {
        return;
    }
    let (old, new) = (
        annotations.key(OLD_HINTS).optional().since(behavior::SERVICE_WARNINGS),
        annotations.key(TOPOLOGY_MODE),
    );
    old.warn_plainly(&format!("annotation {OLD_HINTS} is deprecated, please use {TOPOLOGY_MODE} instead"));
    let differ = old.is_set() && new.is_set() && old.value != new.value;
    new.when(differ)
        .since(behavior::SERVICE_WARNINGS)
        .invalid(&format!("must match annotations[{OLD_HINTS}] when both are specified"));
}

fn warnings(spec: &At) {
    let is_external_name = spec.text("type") == "ExternalName";
    spec.get("externalIPs")
        .when(is_external_name && !spec.lacks("externalIPs"))
        .since(behavior::WARNS_OF_IGNORED_EXTERNAL_FIELDS)
        .warn_plainly("spec.externalIPs is ignored when spec.type is \"ExternalName\"");
    spec.get("externalName")
        .when(!is_external_name && spec.has("externalName"))
        .since(behavior::WARNS_OF_IGNORED_EXTERNAL_FIELDS)
        .warn_plainly("spec.externalName is ignored when spec.type is not \"ExternalName\"");
    let headless =
        spec.when(spec.text("clusterIP") == "None").since(behavior::WARNS_OF_IGNORED_HEADLESS_FIELDS);
    let ignored = [
        ("loadBalancerIP", spec.has("loadBalancerIP")),
        ("externalIPs", !spec.lacks("externalIPs")),
        ("SessionAffinity", spec.text("sessionAffinity") != "None"),
    ];
    for (field, _) in ignored.iter().filter(|(_, is_set)| *is_set) {
        headless
            .get(if *field == "SessionAffinity" { "sessionAffinity" } else { field })
            .warn_plainly(&format!("spec.{field} is ignored for headless services"));
    }
    spec.get("externalIPs")
        .when(!is_external_name && spec.text("clusterIP") != "None" && !spec.lacks("externalIPs"))
        .since(behavior::WARNS_OF_EXTERNAL_IPS)
        .warn_plainly("spec.externalIPs is deprecated and may no longer be implemented in some clusters");
    let distribution = spec.get("trafficDistribution").since(behavior::WARNS_OF_PREFER_CLOSE);
    distribution
        .when(distribution.str() == "PreferClose")
        .warn("\"PreferClose\" is deprecated; use \"PreferSameZone\"");
    let balancer = spec.get("loadBalancerIP").optional();
    balancer
        .when(parse_ip(balancer.str()).is_none() && !spec.config().has(behavior::WARNS_OF_AMBIGUOUS_CIDRS))
        .not_modelled("the warning for a loadBalancerIP that is no address");
    let all = spec.each("clusterIPs").chain(spec.each("externalIPs")).chain([balancer]);
    all.for_each(|address| addresses::warn_of_ip(&address));
    spec.each("loadBalancerSourceRanges").for_each(|range| addresses::warn_of_cidr(&range));
}

fn update(spec: &At, old: &Value) {
    if spec.text("type") != "ExternalName"
        && old.has("clusterIP")
        && spec.at("clusterIP") != old.at("clusterIP")
    {
        match spec
            .each("clusterIPs")
            .next()
            .filter(|_| spec.config().has(behavior::SERVICE_CLUSTER_IPS) && spec.has("clusterIP"))
        {
            Some(first) => first.holding(spec.at("clusterIPs")).invalid("may not change once set"),
            None => spec.get("clusterIP").invalid("field is immutable"),
        }
    }
    if spec.text("type") == "LoadBalancer"
        && old.text("type") == "LoadBalancer"
        && spec.at("loadBalancerClass") != old.at("loadBalancerClass")
    {
        spec.get("loadBalancerClass").invalid_or_nil("\"null\"", "may not change once set");
    }
    let port =
        spec.get("healthCheckNodePort").when(needs_health_check(spec.value) && needs_health_check(old));
    port.when(port.value != old.at("healthCheckNodePort")).forbidden("field is immutable");
}
