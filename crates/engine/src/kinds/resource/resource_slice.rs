//! ResourceSlice.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::device;
use super::parts::{self, each_within};
use super::{SETTINGS, TAINT_STAMPED, is_flat, lift};
use crate::config::{Config, behavior};
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::strategy::NameRule;
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write, constant};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

const DEFAULTS: &[Defaulter] =
    &[constant("NodeAllocatableResourceMapping", "allocationMultiplier", r#""1""#)];

pub struct ResourceSlice;

impl Strategy for ResourceSlice {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["spec"]).when(config.has(behavior::RESOURCE_SLICE_GENERATION)),
            counts_dropped_fields: true,
            name: NameRule::on_create(dns_subdomain),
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

    fn validate(&self, slice: &At, write: &Write) {
        let spec = &slice.get("spec").when(write.config.has(behavior::RESOURCE_SLICE_GENERATION));
        csi_driver(&spec.get("driver"));
        let pool = spec.get("pool");
        parts::pool_name(&pool.get("name"));
        pool.get("resourceSliceCount").number_must(|count| count > 0, "must be greater than zero");
        pool.get("generation").number_must(|count| count >= 0, "must be greater than or equal to zero");
        for field in ["pool.name", "driver", "nodeName"] {
            spec.immutable(field, write.old.map(|old| old.at("spec")));
        }
        placement(spec);
        let splits_counters = write.config.has(behavior::COUNTERS_HAVE_THEIR_OWN_SLICES);
        spec.when(splits_counters && spec.has("sharedCounters") && spec.has("devices"))
            .invalid_as(quote(""), "only one of `sharedCounters` or `devices` is allowed");
        let is_advanced = |device: &Value| !device.lacks("taints") || !device.lacks("consumesCounters");
        let most = if splits_counters && spec.items("devices").iter().any(is_advanced) { 64 } else { 128 };
        each_within(spec.get("devices"), most, Some("name"), |own| {
            device::validate(own, spec.is_true("perDeviceNodeSelection"))
        });
        each_within(spec.get("sharedCounters"), if splits_counters { 8 } else { 32 }, Some("name"), |set| {
            device::counters(set, "name")
        });
        let driver = spec.get("driver").since(behavior::COUNTERS_HAVE_THEIR_OWN_SLICES);
        driver.when(driver.str().contains(char::is_uppercase)).warn(&format!(
            "driver names should be lowercase; {} contains uppercase characters",
            quote(driver.str())
        ));
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}

fn capacities(device: &mut Value) -> impl Iterator<Item = &mut Value> {
    device
        .at_mut("capacity")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|capacity| capacity.values_mut())
}

fn placement(spec: &At) {
    let terms = spec.get("nodeSelector.nodeSelectorTerms").when(spec.has("nodeSelector"));
    terms
        .when(terms.items("").len() != 1)
        .invalid_or_nil("[]core.NodeSelectorTerm(nil)", "must have exactly one node selector term");
    let chosen = device::node_choices(spec, "must be either unset or set to a non-empty string");
    let per_device = spec.config().has(behavior::DEVICE_SUBREQUESTS);
    let one = if per_device {
        "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required"
    } else {
        "exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required"
    };
    match chosen.as_slice() {
        [] => spec.missing(one),
        [_] => {}
        several if per_device => {
            spec.invalid_as(device::listed(several), &format!("{one}, but multiple fields are set"))
        }
        _ => spec.invalid_as(quote("null"), one),
    }
}
