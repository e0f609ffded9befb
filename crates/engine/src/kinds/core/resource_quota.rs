//! ResourceQuota.

use kubecompat_meta::Gvk;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec::amounts::quantity;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::At;

pub struct ResourceQuota;

impl Strategy for ResourceQuota {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { return_deleted_object: true, ..Settings::USUAL }
    }

    fn validate(&self, quota: &At, write: &Write) {
        warn_of_requests(
            &quota.get("spec.hard").when(write.is_create()).since(behavior::WARNS_OF_REQUESTS_ABOVE_LIMITS),
        );
    }
}

fn warn_of_requests(hard: &At) {
    for resource in ["cpu", "memory", "storage", "ephemeral-storage"] {
        let amount = |name: String| Some((quantity(hard.value.get(&name)?), name));
        let bare = || amount(resource.into()).filter(|_| matches!(resource, "cpu" | "memory"));
        let pair =
            amount(format!("requests.{resource}")).or_else(bare).zip(amount(format!("limits.{resource}")));
        if let Some(((request, asked), (limit, capped))) = pair.filter(|(request, limit)| request.0 > limit.0)
        {
            hard.warn_plainly(&format!(
                "ResourceQuota {asked} ({request}) should be less than {capped} ({limit})"
            ));
        }
    }
}
