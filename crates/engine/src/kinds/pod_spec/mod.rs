//! What pods, their templates and the workloads around them share.

pub mod amounts;
pub mod container;
pub mod defaults;
mod environment;
mod image;
pub mod resources;
pub mod scheduling;
pub mod security;
pub mod security_annotations;
mod validation;
pub mod volume_claim;
pub mod volume_sources;
mod volumes;
pub mod warnings;
mod windows_user;
pub mod workload;

use kubecompat_document::JsonMut;
use serde_json::Value;
pub use validation::{check_lightly, specification, template};

use crate::config::behavior;
use crate::strategy::Write;

/// What the server changes in the pod spec at `path`, whatever holds it.
pub fn prepare(object: &mut Value, path: &str, write: &Write) {
    if write.config.has(behavior::VOLUME_RESOURCES_HAVE_CLAIMS) {
        for volume in object.items_mut(&format!("{path}.volumes")) {
            volume.remove("ephemeral.volumeClaimTemplate.spec.resources.claims");
        }
        (write.explain)(object, volume_claim::NO_RESOURCE_CLAIMS);
    }
}
