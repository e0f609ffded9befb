//! The validation of a pod spec, and of a template that holds one.

use std::collections::BTreeSet;

use kubecompat_document::Json;

use super::{container, environment, resources, scheduling, security, volumes, warnings};
use crate::config::behavior;
use crate::validation::formats::{self, dns_label, dns_subdomain, qualified_name};
use crate::validation::{At, addresses, metadata};

pub fn template(template: &At) {
    let (spec, annotations) =
        (template.get("spec"), template.get("metadata.annotations").called("annotations"));
    metadata::labels(&template.get("metadata.labels").called("labels"));
    metadata::annotations(&annotations);
    security::annotations(&annotations, &spec);
    specification(&spec);
    for container in spec.each("containers").filter(|_| {
        spec.is_true("hostNetwork") && template.config().has(behavior::HOST_PORTS_CHECKED_IN_PODS_ONLY)
    }) {
        container::host_network_ports(&container, false);
    }
    security::annotations_match_fields(annotations.value, &spec);
    spec.get("ephemeralContainers")
        .when(!spec.lacks("ephemeralContainers"))
        .forbidden("ephemeral containers not allowed in pod template");
    warnings::of_pod(template);
}

/// For the template of a StatefulSet, which the server hardly checks.
pub fn check_lightly(template: &At) {
    security::annotations(&template.get("metadata.annotations").called("annotations"), &template.get("spec"));
    warnings::of_pod(template);
}

pub fn specification(spec: &At) {
    let volumes = volumes::validate(spec);
    container::all(spec, &volumes);
    environment::file_volumes(spec);
    resources::claims(spec);
    resources::pod_level(spec);
    spec.get("restartPolicy").required().one_of(&["Always", "OnFailure", "Never"]);
    spec.get("dnsPolicy").required().one_of(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
    metadata::labels(&spec.get("nodeSelector"));
    security::of_pod(spec);
    scheduling::validate(spec);
    names(spec);
    dns(spec);
    for gate in spec.each("readinessGates") {
        gate.get("conditionType").is(qualified_name);
    }
    spec.get("activeDeadlineSeconds").optional().between(1, i32::MAX.into());
    for alias in spec.each("hostAliases") {
        let alias = if spec.config().has(behavior::HOST_ALIASES_INDEXED) { alias } else { alias.unindexed() };
        host_address(&alias.get("ip"));
        for hostname in alias.each("hostnames") {
            spec.either(behavior::HOST_ALIASES_INDEXED, hostname, hostname.unindexed()).is(dns_subdomain);
        }
    }
}

fn names(spec: &At) {
    for field in ["serviceAccountName", "nodeName", "priorityClassName", "runtimeClassName"] {
        spec.get(field).optional().is(dns_subdomain);
    }
    for field in ["hostname", "subdomain"] {
        spec.get(field).optional().is(dns_label);
    }
    let name = spec.get("hostnameOverride").optional();
    name.when(spec.is_true("setHostnameAsFQDN"))
        .forbidden("may not be specified when setHostnameAsFQDN is true");
    name.when(spec.is_true("hostNetwork")).forbidden("may not be specified when hostNetwork is true");
    name.when(name.str().len() > 64).too_long(64);
    name.is(dns_subdomain);
    let workload = spec.get("workloadRef").optional();
    workload.get("name").is(dns_subdomain);
    workload.get("podGroup").is(dns_label);
    workload.get("podGroupReplicaKey").optional().is(dns_label);
    let group = spec.get("schedulingGroup").optional();
    let group_name = group.get("podGroupName");
    group_name.optional().is(dns_subdomain);
    group_name.when(!group_name.is_set()).invalid_as("null", "must specify one of: `podGroupName`");
    let mut gates = BTreeSet::new();
    for gate in spec.each("schedulingGates") {
        gate.get("name").called("").is(qualified_name).unique(&mut gates);
    }
}

fn dns(spec: &At) {
    let (settings, config) = (spec.get("dnsConfig"), spec.config());
    if spec.text("dnsPolicy") == "None" {
        let given = settings.required_because("must provide `dnsConfig` when `dnsPolicy` is None");
        given
            .get("nameservers")
            .required_because("must provide at least one DNS nameserver when `dnsPolicy` is None");
        if settings.lacks("nameservers") {
            return;
        }
    }
    if !settings.is_set() {
        return;
    }
    settings
        .get("nameservers")
        .when(settings.items("nameservers").len() > 3)
        .invalid("must not have more than 3 nameservers");
    for server in settings.each("nameservers") {
        host_address(&server);
    }
    let limit = if config.is_on("ExpandedDNSConfig") { 32 } else { 6 };
    settings
        .get("searches")
        .when(settings.items("searches").len() > limit)
        .invalid(&format!("must not have more than {limit} search paths"));
    let is_relaxed = config.is_on("RelaxedDNSSearchValidation");
    for search in settings.each("searches").filter(|search| !(is_relaxed && search.str() == ".")) {
        let domain = search.str().strip_suffix('.').unwrap_or(search.str());
        metadata::check_text(
            &search,
            domain,
            if is_relaxed { formats::dns_subdomain_with_underscores } else { dns_subdomain },
        );
    }
    for option in settings.each("options") {
        option.when(!option.has("name")).missing("must not be empty");
    }
}

fn host_address(address: &At) {
    address.is(|text, config| match addresses::ip(text, config) {
        complaints if complaints.is_empty() || config.has(behavior::HOST_ALIASES_INDEXED) => complaints,
        _ => vec!["must be valid IP address".into()],
    });
    addresses::warn_of_ip(&address.since(behavior::WARNS_OF_AMBIGUOUS_CIDRS));
}
