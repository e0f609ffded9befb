//! Dynamic resource allocation. v1beta2 nested a request's fields under `exactly`, and a device's out of `basic`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::{Constant, Family, Write};
use crate::config::{Config, behavior};
use crate::schema::Type;

const REQUEST_LISTS: [&str; 2] = ["spec.devices.requests", "spec.spec.devices.requests"];

pub struct Resource;

impl Family for Resource {
    fn constants(&self) -> &'static [Constant] {
        &[
            ("DeviceToleration", "operator", r#""Equal""#),
            ("NodeAllocatableResourceMapping", "allocationMultiplier", r#""1""#),
            ("ResourcePoolStatusRequestSpec", "limit", "100"),
        ]
    }

    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        let names_one_class = match owner.short_name() {
            "DeviceRequest" => {
                owner.field("count").is_some()
                    && (value.has("deviceClassName") || !config.has(behavior::DEVICE_SUBREQUESTS))
            }
            name => name == "ExactDeviceRequest" || name == "DeviceSubRequest",
        };
        if names_one_class {
            value.set_default("allocationMode", "ExactCount");
            if value.text("allocationMode") == "ExactCount" {
                value.set_default("count", 1);
            }
        } else if owner.short_name() == "ResourceClaimSpec" && owner.field("allocationMode").is_some() {
            value.set_default("allocationMode", "WaitForFirstConsumer");
        }
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        if !is_flat(from) {
            return;
        }
        for list in REQUEST_LISTS {
            for request in object.items_mut(list) {
                let mut exactly = request.take();
                for own in ["name", "firstAvailable"] {
                    request.set(own, exactly.remove(own));
                }
                request.set("exactly", Some(exactly).filter(|exactly| !exactly.lacks("")));
            }
        }
        for device in object.items_mut("spec.devices") {
            lift(device, "basic");
            for amount in capacities(device).filter(|amount| amount.is_string()) {
                *amount = json!({"value": amount});
            }
        }
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        for taint in object.items_mut("spec.devices").iter_mut().flat_map(|device| device.items_mut("taints"))
        {
            taint.set_default("timeAdded", write.now);
        }
        object.at_mut("spec.taint").into_iter().for_each(|taint| taint.set_default("timeAdded", write.now));
        (write.explain)(object, "a taint is stamped with the time when it was added");
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        if !is_flat(to) {
            return;
        }
        for list in REQUEST_LISTS {
            object.items_mut(list).iter_mut().for_each(|request| lift(request, "exactly"));
        }
        for device in object.items_mut("spec.devices") {
            for amount in capacities(device).filter(|_| to.version() == "v1alpha3") {
                *amount = amount.remove("value");
            }
            let mut basic = device.take();
            device.set("name", basic.remove("name"));
            device.set("basic", basic);
        }
    }
}

fn is_flat(gvk: &Gvk) -> bool {
    matches!(gvk.version(), "v1alpha3" | "v1beta1")
}

/// Moves a member's fields up into its holder.
fn lift(holder: &mut Value, member: &str) {
    if let (Value::Object(mut fields), Some(own)) = (holder.remove(member), holder.as_object_mut()) {
        own.append(&mut fields);
    }
}

fn capacities(device: &mut Value) -> impl Iterator<Item = &mut Value> {
    device
        .at_mut("capacity")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|capacity| capacity.values_mut())
}
