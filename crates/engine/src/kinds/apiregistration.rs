//! APIService. It is stored, and never called.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::Config;
use crate::kinds::{Group, Plain};
use crate::strategy::{ALL_METADATA, Defaulter, Folder, NameRule, Settings, Strategy, Write, constant};

pub(super) const GROUP: Group = Group { kinds: &[("APIService", &APIService)], others: &Plain::USUAL };

const DEFAULTS: &[Defaulter] = &[constant("ServiceReference", "port", "443")];

pub struct APIService;

impl Strategy for APIService {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::NONE,
            kept_by_status_update: ALL_METADATA,
            folder: Folder::GroupAndPlural,
            allow_unconditional_update: false,
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        if write.is_create() && !object.has("spec.service") {
            let available = json!({
                "type": "Available", "status": "True", "lastTransitionTime": write.now,
                "reason": "Local", "message": "Local APIServices are always available",
            });
            object.set("status.conditions", vec![available]);
            (write.explain)(object, "an APIService without a service is served locally");
        }
    }
}
