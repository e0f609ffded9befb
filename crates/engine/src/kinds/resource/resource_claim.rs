//! ResourceClaim and ResourceClaimTemplate.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{SETTINGS, is_flat, lift};
use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::{ALL_METADATA, Defaulter, Settings, Strategy, computed, constant};

const DEFAULTS: &[Defaulter] = &[
    constant("DeviceToleration", "operator", r#""Equal""#),
    computed("DeviceRequest", |owner, request, config| {
        if owner.field("count").is_some()
            && (request.has("deviceClassName") || !config.has(behavior::DEVICE_SUBREQUESTS))
        {
            default_count(owner, request, config);
        }
    }),
    computed("DeviceSubRequest", default_count),
    computed("ExactDeviceRequest", default_count),
    computed("ResourceClaimSpec", |owner, spec, _| {
        if owner.field("allocationMode").is_some() {
            spec.set_default("allocationMode", "WaitForFirstConsumer");
        }
    }),
];

pub struct ResourceClaim;

impl Strategy for ResourceClaim {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { kept_by_status_update: ALL_METADATA, ..SETTINGS }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        nest_requests(from, object.items_mut("spec.devices.requests"));
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        flatten_requests(to, object.items_mut("spec.devices.requests"));
    }
}

pub struct ResourceClaimTemplate;

impl Strategy for ResourceClaimTemplate {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        nest_requests(from, object.items_mut("spec.spec.devices.requests"));
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        flatten_requests(to, object.items_mut("spec.spec.devices.requests"));
    }
}

fn default_count(_: &Type, request: &mut Value, _: &Config) {
    request.set_default("allocationMode", "ExactCount");
    if request.text("allocationMode") == "ExactCount" {
        request.set_default("count", 1);
    }
}

fn nest_requests(from: &Gvk, requests: &mut [Value]) {
    for request in requests.iter_mut().filter(|_| is_flat(from)) {
        let mut exactly = request.take();
        for own in ["name", "firstAvailable"] {
            request.set(own, exactly.remove(own));
        }
        request.set("exactly", Some(exactly).filter(|exactly| !exactly.lacks("")));
    }
}

fn flatten_requests(to: &Gvk, requests: &mut [Value]) {
    requests.iter_mut().filter(|_| is_flat(to)).for_each(|request| lift(request, "exactly"));
}
