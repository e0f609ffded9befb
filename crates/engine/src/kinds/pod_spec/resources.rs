//! Requests, limits and resource claims.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, Gather, Quantity};
use serde_json::json;

use super::amounts::{amounts, is_huge_pages, peak, quantity};
use crate::config::{Config, behavior};
use crate::validation::formats::{dns_label, dns_subdomain, qualified_name};
use crate::validation::{At, Format};

/// Standard names that are no resources of a container.
const OTHER_STANDARD: [&str; 17] = [
    "configmaps",
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
    "requests.storage",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
    "storage",
];

pub fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

pub fn is_extended(name: &str, config: &Config) -> bool {
    !is_native(name)
        && !name.starts_with("requests.")
        && qualified_name(&format!("requests.{name}"), config).is_empty()
}

fn is_for_containers(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || is_huge_pages(name)
}

pub fn is_standard(name: &str) -> bool {
    is_for_containers(name) || OTHER_STANDARD.contains(&name) || name.starts_with("requests.hugepages-")
}

pub fn any_resource(name: &str, config: &Config) -> Vec<String> {
    let mut complaints = qualified_name(name, config);
    if complaints.is_empty() && !name.contains('/') && !is_standard(name) {
        complaints.push("must be a standard resource type or fully qualified".into());
    }
    complaints
}

fn container_resource(name: &str, config: &Config) -> Vec<String> {
    let mut complaints = any_resource(name, config);
    if !name.contains('/') && !is_for_containers(name) {
        complaints.push("must be a standard resource for containers".into());
    } else if !is_native(name) && !is_extended(name, config) {
        complaints.push("doesn't follow extended resource name standard".into());
    }
    complaints
}

pub fn resource_name(name: &str, amount: &At) {
    resource_name_is(name, amount, container_resource);
}

pub fn resource_name_is(name: &str, amount: &At, format: Format) {
    for complaint in format(name, amount.config()) {
        amount.invalid_as(
            amount.either(behavior::RESOURCE_NAMES_UNQUOTED, name.into(), quote(name)),
            &complaint,
        );
    }
}

pub fn quantity_value(name: &str, amount: &At) {
    let value = quantity(amount.value);
    amount.when(value.is_negative()).invalid("must be greater than or equal to 0");
    let is_count = OTHER_STANDARD.contains(&name)
        && !name.ends_with("storage")
        && !name.ends_with(".cpu")
        && !name.ends_with(".memory");
    if (is_count || is_extended(name, amount.config())) && value.in_units(0).is_none() {
        amount.invalid_quantity("must be an integer");
    }
}

/// The server checks it as the limits of a container.
pub fn overhead(amounts: &At) {
    if amounts.is_set() {
        requirements(&amounts.holding(&json!({"limits": amounts.value})), amounts, resource_name);
    }
}

pub fn of_container(container: &At, spec: &At) {
    requirements(&container.get("resources"), spec, resource_name);
    let mut resized = BTreeSet::new();
    for policy in container.each("resizePolicy") {
        policy.get("resourceName").called("").unique(&mut resized);
        let list = policy.unindexed();
        list.get("resourceName").called("").required().one_of(&["cpu", "memory"]);
        let restart = list.get("restartPolicy").called("");
        restart.required().one_of(&["NotRequired", "RestartContainer"]);
        let restart = restart.since(behavior::RESIZE_MAY_NOT_RESTART_WHAT_NEVER_DOES);
        restart.when(spec.text("restartPolicy") == "Never" && restart.str() != "NotRequired").invalid(
            restart.either(
                behavior::RESIZE_ERROR_NAMES_THE_POD,
                "must be 'NotRequired' when pod `restartPolicy` is 'Never'",
                "must be 'NotRequired' when `restartPolicy` is 'Never'",
            ),
        );
    }
}

fn requirements(resources: &At, spec: &At, check_name: fn(&str, &At)) {
    let entries = || resources.each_entry("limits").chain(resources.each_entry("requests"));
    for (name, amount) in entries() {
        check_name(name, &amount);
        quantity_value(name, &amount);
        if let Some(size) =
            name.strip_prefix("hugepages-").filter(|_| resources.config().has(behavior::HUGE_PAGES_ARE_WHOLE))
        {
            let (page, bytes) = (
                Quantity::parse(size).ok().and_then(|size| size.in_units(0)),
                quantity(amount.value).whole_units(),
            );
            let is_whole = page.is_some_and(|page| page > 0 && bytes % page == 0);
            amount
                .when(!is_whole)
                .invalid(&format!("{} is not positive integer multiple of {name}", amount.str()));
        }
    }
    let limits = amounts(resources.value, "limits");
    for (name, request) in resources.each_entry("requests") {
        let may_overcommit = is_native(name) && !is_huge_pages(name);
        let Some(limit) = limits.get(name) else {
            resources
                .get("limits")
                .when(!may_overcommit)
                .missing("Limit must be set for non overcommitable resources");
            continue;
        };
        let of_limit = resources.either(
            behavior::LIMIT_IN_MESSAGES,
            format!("{name} limit of {limit}"),
            format!("{name} limit"),
        );
        match quantity(request.value).cmp(limit) {
            order if order.is_ne() && !may_overcommit => {
                request.unindexed().invalid(&format!("must be equal to {of_limit}"))
            }
            order if order.is_gt() => {
                request.unindexed().invalid(&format!("must be less than or equal to {of_limit}"))
            }
            _ => {}
        }
    }
    if entries().any(|(name, _)| is_huge_pages(name))
        && !entries().any(|(name, _)| name == "cpu" || name == "memory")
    {
        resources.forbidden("HugePages require cpu or memory");
    }
    claim_references(resources, spec);
}

fn claim_references(resources: &At, spec: &At) {
    let declared: BTreeSet<&str> = spec
        .items("resourceClaims")
        .iter()
        .map(|claim| claim.text("name"))
        .filter(|name| !name.is_empty())
        .gather();
    let mut used: BTreeSet<(String, String)> = BTreeSet::new();
    for claim in resources.each("claims") {
        let name = claim.get("name").called("").required();
        let request = claim.get("request").optional().is(dns_label);
        let overlaps = |(other, other_request): &(String, String)| {
            other == name.str()
                && (other_request.is_empty() || !request.is_set() || other_request == request.str())
        };
        name.when(used.iter().any(overlaps)).duplicate();
        used.insert((name.str().into(), request.str().into()));
        if !declared.contains(name.str()) {
            let known = if declared.is_empty() {
                " which is empty".into()
            } else {
                format!(": {}", declared.iter().copied().collect::<Vec<_>>().join(", "))
            };
            name.report(
                Fault::NotFound,
                Some(&quote(name.str())),
                &format!("must be one of the names in pod.spec.resourceClaims{known}"),
            );
        }
    }
}

pub fn claims(spec: &At) {
    let mut names = BTreeSet::new();
    for claim in spec.each("resourceClaims") {
        claim.get("name").required().unique(&mut names).is(dns_label);
        let source = if claim.has("source") { claim.get("source") } else { claim };
        let references = ["resourceClaimName", "resourceClaimTemplateName"]
            .map(|name| source.get(name).optional().is(dns_subdomain));
        match references.iter().filter(|reference| reference.is_set()).count() {
            0 => source.invalid("must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"),
            1 => {}
            _ => source.invalid(
                "at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified",
            ),
        }
    }
}

pub fn pod_level(spec: &At) {
    let resources = spec.get("resources");
    if !resources.is_set() {
        return;
    } else if spec.text("os.name") == "windows" {
        return resources.forbidden("may not be set for a windows pod");
    }
    resources.get("claims").optional().forbidden("claims may not be set for Resources at pod-level");
    requirements(&resources, spec, |name, amount| {
        let supported: &[&str] = amount.either(
            behavior::POD_LEVEL_HUGE_PAGES,
            &["cpu", "hugepages-", "memory"],
            &["cpu", "memory"],
        );
        let (named, is_standard) = (name.into(), container_resource(name, amount.config()).len() < 2);
        amount
            .when(!is_standard)
            .invalid_as(quote(name), "must be a standard resource type or fully qualified");
        amount
            .holding(&named)
            .when(!(is_huge_pages(name) && supported.len() == 3) && is_standard)
            .one_of(supported);
    });
    for (name, total) in peak(spec.value, "resources.requests") {
        let request = resources.get("requests").key(&name).optional();
        request
            .when(total > quantity(request.value))
            .invalid(&format!("must be greater than or equal to aggregate container requests of {total}"));
    }
    let limits = amounts(resources.value, "limits");
    for container in spec.each("containers") {
        for (name, limit) in container.each_entry("resources.limits") {
            if let Some(of_pod) = limits.get(name).filter(|of_pod| quantity(limit.value) > **of_pod) {
                let path = format!(
                    "{resources}.{}[{name}].limits",
                    container.to_string().rsplit('.').next().unwrap_or_default()
                );
                limit.rooted(&path).invalid(&format!("must be less than or equal to pod limits of {of_pod}"));
            }
        }
    }
}
