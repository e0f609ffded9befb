//! Node.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::align_singular;
use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Folder, Settings, Strategy, Write, computed};
use crate::validation::At;

const DEFAULTS: &[Defaulter] = &[
    computed("NodeSpec", |_, spec, _| align_singular(spec, "podCIDR", "podCIDRs", "")),
    computed("NodeStatus", |_, status, _| status.set_default("allocatable", status.at("capacity").clone())),
];

pub struct Node;

impl Strategy for Node {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { keeps_status_on_create: true, folder: Folder::Named("minions"), ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, node: &mut Value, write: &Write) {
        if !write.config.is_on("DynamicKubeletConfig")
            && write.old.is_none_or(|old| !old.has("spec.configSource"))
        {
            node.remove("spec.configSource");
            (write.explain)(node, "dynamic kubelet configuration is gone");
        }
    }

    fn validate(&self, node: &At, _: &Write) {
        let id = node.get("spec.externalID").optional().since(behavior::WARNS_OF_NODE_FIELDS);
        id.warn("this field is deprecated, and is unused by Kubernetes");
    }
}
