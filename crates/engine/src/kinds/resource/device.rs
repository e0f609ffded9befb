//! One device of a ResourceSlice.

use kubecompat_document::Json;
use kubecompat_meta::Quantity;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::parts::{self, each_within};
use crate::config::behavior;
use crate::kinds::pod_spec::amounts::quantity;
use crate::validation::At;
use crate::validation::formats::{dns_label, dns_subdomain, qualified_name, semantic_version};
use crate::validation::metadata::check_text;
use crate::validation::selectors::node_selector;

const CONDITIONS: [&str; 2] = ["bindingConditions", "bindingFailureConditions"];
const MOST_ATTRIBUTES: usize = 32;

pub fn validate(device: &At, has_own_nodes: bool) {
    device.get("name").is(dns_label);
    // Before v1beta2 the rest was under `basic`.
    let device = &device.get("").called(device.either(behavior::DEVICE_SUBREQUESTS, "", "basic"));
    let count = device.entries("attributes").count() + device.entries("capacity").count();
    device.when(count > MOST_ATTRIBUTES).invalid_as(
        count,
        &format!("the total number of attributes and capacities must not exceed {MOST_ATTRIBUTES}"),
    );
    for (name, own) in device.each_entry("attributes") {
        parts::attribute_name(&key_place(own), name);
        attribute(&own);
    }
    for (name, capacity) in device.each_entry("capacity") {
        parts::attribute_name(&key_place(capacity), name);
        let (policy, is_shared) =
            (capacity.get("requestPolicy").optional(), device.is_true("allowMultipleAllocations"));
        policy.when(!is_shared).forbidden("allowMultipleAllocations must be true");
        request_policy(&policy.when(is_shared), &quantity(capacity.at("value")));
    }
    let splits_counters = device.config().has(behavior::COUNTERS_HAVE_THEIR_OWN_SLICES);
    each_within(device.get("taints"), if splits_counters { 16 } else { 4 }, None, parts::taint);
    each_within(
        device.get("consumesCounters"),
        if splits_counters { 2 } else { 32 },
        Some("counterSet"),
        |set| counters(set, "counterSet"),
    );
    nodes(device, has_own_nodes);
    binding_conditions(device);
    device
        .get("nodeAllocatableResourceMappings")
        .optional()
        .undecided("a device's nodeAllocatableResourceMappings");
}

fn key_place(entry: At) -> At {
    if entry.config().has(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM) { entry.unindexed() } else { entry }
}

pub fn counters(set: &At, name: &str) {
    set.get(name).required().is(dns_label);
    set.get("counters").when(set.lacks("counters")).missing("");
    set.each_entry("counters").for_each(|(name, counter)| check_text(&key_place(counter), name, dns_label));
}

fn attribute(attribute: &At) {
    const ONE: &str = "exactly one value must be specified";
    for text in [attribute.get("string")].into_iter().chain(attribute.each("strings")) {
        text.at_most_bytes(64);
    }
    for version in [attribute.get("version").optional()].into_iter().chain(attribute.each("versions")) {
        (version.at_most_bytes(64).when(semantic_version(version.str()).is_none()))
            .invalid("must be a string compatible with semver.org spec 2.0.0");
    }
    match attribute.entries("").count() {
        0 if attribute.config().has(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM) => {
            attribute.invalid_as(quote(""), ONE)
        }
        0 => attribute.missing(ONE),
        count => attribute.when(count > 1).invalid(ONE),
    }
}

fn request_policy(policy: &At, capacity: &Quantity) {
    let (values, range) = (policy.get("validValues"), policy.get("validRange"));
    if !values.lacks("") && range.is_set() {
        return policy.forbidden(r#"exactly one policy can be specified, cannot specify "validValues" and "validRange" at the same time"#);
    }
    let chosen = if range.is_set() { "validRange" } else { "validValues" };
    let default = policy
        .get("default")
        .when(range.is_set() || !values.lacks(""))
        .required_because(&format!("required when {chosen} is defined"));
    if default.is_muted() {
        return;
    } else if range.is_set() {
        return valid_range(&range, default.value, capacity);
    }
    let mut previous = None;
    each_within(values, 10, Some(""), |option| {
        let amount = quantity(option.value);
        option.when(amount > *capacity).invalid(&format!("option is larger than capacity value: {capacity}"));
        option
            .when(previous.replace(amount.clone()) > Some(amount))
            .invalid("values must be sorted in ascending order");
    });
    (values
        .holding(default.value)
        .when(values.items("").iter().all(|option| quantity(option) != quantity(default.value))))
    .invalid("default value is not valid according to the requestPolicy");
}

fn valid_range(range: &At, default: &Value, capacity: &Quantity) {
    let min = range.get("min").required_because("required when validRange is defined");
    let [max, step] = ["max", "step"].map(|field| range.get(field).optional().when(min.is_set()));
    let [least, most, stride, usual] = [min.value, max.value, step.value, default].map(quantity);
    min.when(least > *capacity).invalid(&format!("min is larger than capacity value: {capacity}"));
    min.holding(default).when(usual < least).invalid(&format!("default is less than min: {least}"));
    max.holding(min.value).when(least > most).invalid(&format!("min is larger than max: {most}"));
    max.when(most > *capacity).invalid(&format!("max is larger than capacity value: {capacity}"));
    max.holding(default).when(usual > most).invalid(&format!("default is more than max: {most}"));
    let next = least.plus(&stride);
    step.when(next > *capacity)
        .invalid(&format!("one step {next} is larger than capacity value: {capacity}"));
    for value in [default, max.value].into_iter().filter(|value| !value.is_null()) {
        let rest = quantity(value)
            .whole_units()
            .saturating_sub(least.whole_units())
            .checked_rem(stride.whole_units());
        step.holding(value)
            .when(rest != Some(0))
            .invalid(&format!("value is not a multiple of a given step ({stride}) from ({least})"));
    }
}

/// Checks the ways to name a slice's or a device's nodes, and returns those that are used.
pub fn node_choices(holder: &At, if_empty: &str) -> Vec<&'static str> {
    let name = holder.get("nodeName").optional();
    name.when(name.str().is_empty()).invalid(if_empty);
    name.when(!name.str().is_empty()).is(dns_subdomain);
    node_selector(&holder.get("nodeSelector").optional());
    for switch in ["allNodes", "perDeviceNodeSelection"].map(|field| holder.get(field)) {
        switch.when(*switch.value == false).invalid("must be either unset or set to true");
    }
    let is_chosen = |field: &&str| holder.has(field) && holder.at(field) != false && holder.at(field) != "";
    ["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"].into_iter().filter(is_chosen).collect()
}

pub fn listed(fields: &[&str]) -> String {
    quote(&format!("{{`{}`}}", fields.join("`, `")))
}

fn nodes(device: &At, has_own_nodes: bool) {
    const ONE: &str = "exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required when `perDeviceNodeSelection` is set to true in the ResourceSlice spec";
    if !has_own_nodes {
        let names_nodes = ["nodeName", "nodeSelector", "allNodes"].iter().any(|field| device.has(field));
        return device.holding(&Value::Null).when(names_nodes).invalid_or_nil(
            "\"null\"",
            "`nodeName`, `nodeSelector` and `allNodes` can only be set if `perDeviceNodeSelection` is set to true in the ResourceSlice spec",
        );
    }
    match node_choices(device, "must not be empty").as_slice() {
        [] => device.missing(ONE),
        [_] => {}
        several => device.invalid_as(listed(several), ONE),
    }
}

fn binding_conditions(device: &At) {
    for (list, other) in CONDITIONS.into_iter().zip(CONDITIONS.into_iter().rev()) {
        each_within(device.get(list), 4, Some(""), |condition| _ = condition.is(qualified_name));
        (device.get(list).when(device.lacks(list) && !device.lacks(other)))
            .invalid_or_nil("[]string(nil)", &format!("{list} are required to use {other}"));
    }
    for failure in device.each("bindingFailureConditions") {
        failure
            .when(device.items("bindingConditions").contains(failure.value))
            .invalid("bindingFailureConditions must not overlap with bindingConditions");
    }
}
