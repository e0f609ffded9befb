//! The gated fields of DeviceClass and ResourceSlice. The rest of these kinds is not validated.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use super::cursor::At;
use super::pod::is_extended;
use crate::config::behavior;

const NODE_CHOICES: [&str; 3] = ["nodeName", "nodeSelector", "allNodes"];
const CONDITIONS: [&str; 2] = ["bindingConditions", "bindingFailureConditions"];

pub fn class(spec: &At) {
    let name = spec.get("extendedResourceName").optional();
    name.when(!is_extended(name.str(), spec.config())).invalid("must be a valid extended resource name");
}

pub fn slice(spec: &At) {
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
