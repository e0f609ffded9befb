//! Lists of compute resources: rounding, defaults, sums and the quality-of-service class.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Gather, Quantity};
use serde_json::Value;

use crate::config::Config;
use crate::schema::{Field, Shape, Type};

pub type Amounts = BTreeMap<String, Quantity>;

pub fn quantity(value: &Value) -> Quantity {
    Quantity::parse(value.text("")).unwrap_or_default()
}

pub fn amounts(holder: &Value, path: &str) -> Amounts {
    holder.entries(path).map(|(name, value)| (name.clone(), quantity(value))).gather()
}

pub fn is_list(field: &Field, config: &Config) -> bool {
    matches!(field.shape, Shape::Named(id) if config.types().get(id).name.ends_with(".ResourceList"))
}

/// Every `ResourceList` is rounded up to thousandths.
pub fn round_lists(owner: &Type, value: &mut Value, config: &Config) {
    for (name, list) in value.as_object_mut().into_iter().flatten().filter(|(_, list)| list.is_object()) {
        if owner.field(name).is_some_and(|field| is_list(field, config)) {
            let amounts = list.as_object_mut().into_iter().flat_map(|list| list.values_mut());
            for amount in amounts.filter(|amount| may_be_finer(amount.text(""))) {
                let mut rounded = quantity(amount);
                rounded.round_up(-3);
                *amount = rounded.to_string().into();
            }
        }
    }
}

/// Than a thousandth. The decoder has made the text canonical.
fn may_be_finer(amount: &str) -> bool {
    amount.is_empty() || amount.bytes().any(|byte| matches!(byte, b'.' | b'n' | b'u' | b'-'))
}

/// Gives one list the entries of another that it lacks.
pub fn fill(holder: &mut Value, target: &str, source: &str) {
    for (name, amount) in holder.at(source).clone().entries("") {
        if holder.at(target).get(name).is_none() {
            holder.set_entry(target, name, amount.clone());
        }
    }
}

fn add(total: &mut Amounts, more: Amounts) {
    for (name, amount) in more {
        let sum = total.get(&name).map_or_else(|| amount.clone(), |earlier| earlier.plus(&amount));
        total.insert(name, sum);
    }
}

fn raise(peak: &mut Amounts, other: Amounts) {
    for (name, amount) in other {
        if peak.get(&name).is_none_or(|earlier| *earlier < amount) {
            peak.insert(name, amount);
        }
    }
}

/// The most that a pod's containers ask for at one time. `list` is `resources.requests` or `resources.limits`.
pub fn peak(spec: &Value, list: &str) -> Amounts {
    let (mut sidecars, mut starting) = (Amounts::new(), Amounts::new());
    for container in spec.items("initContainers") {
        let mut running = sidecars.clone();
        add(&mut running, amounts(container, list));
        if container.text("restartPolicy") == "Always" {
            sidecars = running.clone();
        }
        raise(&mut starting, running);
    }
    let mut total = Amounts::new();
    spec.items("containers").iter().for_each(|container| add(&mut total, amounts(container, list)));
    add(&mut total, sidecars);
    raise(&mut total, starting);
    total
}

pub fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// A pod with limits of its own requests what its containers do, or else its limits.
pub fn default_pod_level(spec: &mut Value) {
    if !spec.lacks("resources.limits") || !spec.lacks("resources.requests") {
        for (name, amount) in
            peak(spec, "resources.limits").into_iter().filter(|(name, _)| is_huge_pages(name))
        {
            if ["resources.limits", "resources.requests"]
                .iter()
                .all(|list| spec.at(list).get(&name).is_none())
            {
                spec.set_entry("resources.limits", &name, amount.to_string());
            }
        }
    }
    if spec.lacks("resources.limits") {
        return;
    }
    let is_compute = |name: &str| name == "cpu" || name == "memory";
    let of_containers = peak(spec, "resources.requests").into_iter().filter(|(name, _)| is_compute(name));
    let of_pod = amounts(spec, "resources.limits")
        .into_iter()
        .filter(|(name, _)| is_compute(name) || is_huge_pages(name));
    for (name, amount) in of_containers.chain(of_pod) {
        if spec.at("resources.requests").get(&name).is_none() {
            spec.set_entry("resources.requests", &name, amount.to_string());
        }
    }
}

pub fn qos_class(spec: &Value, config: &Config) -> &'static str {
    let holders: Vec<&Value> = if spec.has("resources") && config.is_on("PodLevelResources") {
        vec![spec]
    } else {
        spec.items("containers").iter().chain(spec.items("initContainers")).collect()
    };
    let compute = |holder: &Value, list| -> Amounts {
        let counts = |(name, amount): &(String, Quantity)| {
            (name == "cpu" || name == "memory") && *amount > Quantity::default()
        };
        amounts(holder, list).into_iter().filter(counts).gather()
    };
    let (mut requests, mut limits, mut all_limited) = (Amounts::new(), Amounts::new(), true);
    for holder in holders {
        let own_limits = compute(holder, "resources.limits");
        all_limited &= own_limits.len() == 2;
        add(&mut limits, own_limits);
        add(&mut requests, compute(holder, "resources.requests"));
    }
    match () {
        () if requests.is_empty() && limits.is_empty() => "BestEffort",
        () if all_limited && requests == limits => "Guaranteed",
        () => "Burstable",
    }
}
