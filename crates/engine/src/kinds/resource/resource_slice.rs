//! ResourceSlice.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::{SETTINGS, TAINT_STAMPED, is_flat, lift};
use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write, constant};
use crate::validation::At;

const NODE_CHOICES: [&str; 3] = ["nodeName", "nodeSelector", "allNodes"];
const CONDITIONS: [&str; 2] = ["bindingConditions", "bindingFailureConditions"];

const DEFAULTS: &[Defaulter] =
    &[constant("NodeAllocatableResourceMapping", "allocationMultiplier", r#""1""#)];

pub struct ResourceSlice;

impl Strategy for ResourceSlice {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["spec"]).when(config.has(behavior::RESOURCE_SLICE_GENERATION)),
            ..SETTINGS
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, slice: &mut Value, _: &Config) {
        if !is_flat(from) {
            return;
        }
        for device in slice.items_mut("spec.devices") {
            lift(device, "basic");
            for amount in capacities(device).filter(|amount| amount.is_string()) {
                *amount = json!({"value": amount});
            }
        }
    }

    fn leave_hub(&self, to: &Gvk, slice: &mut Value, _: &Config) {
        if !is_flat(to) {
            return;
        }
        for device in slice.items_mut("spec.devices") {
            for amount in capacities(device).filter(|_| to.version() == "v1alpha3") {
                *amount = amount.remove("value");
            }
            let mut basic = device.take();
            device.set("name", basic.remove("name"));
            device.set("basic", basic);
        }
    }

    fn prepare(&self, slice: &mut Value, write: &Write) {
        for taint in slice.items_mut("spec.devices").iter_mut().flat_map(|device| device.items_mut("taints"))
        {
            taint.set_default("timeAdded", write.now);
        }
        (write.explain)(slice, TAINT_STAMPED);
    }

    fn validate(&self, slice: &At, _: &Write) {
        let spec = &slice.get("spec");
        let is_per_device = spec.is_true("perDeviceNodeSelection");
        let also_chosen = node_choices(spec);
        spec.when(is_per_device && !also_chosen.is_empty()).invalid_as(
            quote(&format!("{{{}, `perDeviceNodeSelection`}}", also_chosen.join(", "))),
            "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required, but multiple fields are set",
        );
        for device in spec.each("devices") {
            nodes(&device, is_per_device);
            for (_, capacity) in
                device.each_entry("capacity").filter(|_| !device.is_true("allowMultipleAllocations"))
            {
                capacity.get("requestPolicy").optional().forbidden("allowMultipleAllocations must be true");
            }
            for (list, other) in CONDITIONS.into_iter().zip(CONDITIONS.into_iter().rev()) {
                device
                    .get(list)
                    .when(device.lacks(list) && !device.lacks(other))
                    .invalid_or_nil("[]string(nil)", &format!("{list} are required to use {other}"));
            }
        }
    }
}

fn capacities(device: &mut Value) -> impl Iterator<Item = &mut Value> {
    device
        .at_mut("capacity")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|capacity| capacity.values_mut())
}

/// In backticks, as the server lists them.
fn node_choices(holder: &At) -> Vec<String> {
    let is_chosen =
        |name: &&str| holder.get(name).is_set() && holder.at(name) != false && holder.at(name) != "";
    NODE_CHOICES.into_iter().filter(is_chosen).map(|name| format!("`{name}`")).collect()
}

fn nodes(device: &At, is_per_device: bool) {
    const ONE: &str = "exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required when `perDeviceNodeSelection` is set to true in the ResourceSlice spec";
    match node_choices(device).as_slice() {
        [] => device.when(is_per_device).missing(ONE),
        _ if !is_per_device => device.invalid_as(
            device.either(behavior::VALUES_AS_JSON, "null", "\"null\""),
            "`nodeName`, `nodeSelector` and `allNodes` can only be set if `perDeviceNodeSelection` is set to true in the ResourceSlice spec",
        ),
        [_] => {}
        several => device.invalid_as(quote(&format!("{{{}}}", several.join(", "))), ONE),
    }
}
