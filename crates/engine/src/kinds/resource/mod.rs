//! Dynamic resource allocation. Its alpha versions are not validated.

mod device;
mod device_class;
mod device_taint_rule;
mod parts;
mod resource_claim;
mod resource_slice;

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::kinds::{Group, Plain};
use crate::strategy::{Settings, constant};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("DeviceClass", &device_class::DeviceClass),
        ("DeviceTaintRule", &device_taint_rule::DeviceTaintRule),
        ("ResourceClaim", &resource_claim::ResourceClaim),
        ("ResourceClaimTemplate", &resource_claim::ResourceClaimTemplate),
        (
            "ResourcePoolStatusRequest",
            &Plain(
                Settings { allow_unconditional_update: false, ..SETTINGS },
                &[constant("ResourcePoolStatusRequestSpec", "limit", "100")],
            ),
        ),
        ("ResourceSlice", &resource_slice::ResourceSlice),
    ],
    others: &Plain(SETTINGS, &[]),
};

const SETTINGS: Settings = Settings { return_deleted_object: true, ..Settings::USUAL };

const TAINT_STAMPED: &str = "a taint is stamped with the time when it was added";

/// v1beta2 nested a request's fields under `exactly`, and took a device's out of `basic`.
fn is_flat(gvk: &Gvk) -> bool {
    matches!(gvk.version(), "v1alpha3" | "v1beta1")
}

/// Moves a member's fields up into its holder.
fn lift(holder: &mut Value, member: &str) {
    if let (Value::Object(mut fields), Some(own)) = (holder.remove(member), holder.as_object_mut()) {
        own.append(&mut fields);
    }
}
