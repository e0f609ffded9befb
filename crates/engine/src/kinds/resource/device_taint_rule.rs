//! DeviceTaintRule.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{SETTINGS, TAINT_STAMPED};
use crate::config::Config;
use crate::strategy::{ALL_METADATA, Generation, Settings, Strategy, Write};

pub struct DeviceTaintRule;

impl Strategy for DeviceTaintRule {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { generation: Generation::Of(&["spec"]), kept_by_status_update: ALL_METADATA, ..SETTINGS }
    }

    fn prepare(&self, rule: &mut Value, write: &Write) {
        rule.at_mut("spec.taint").into_iter().for_each(|taint| taint.set_default("timeAdded", write.now));
        (write.explain)(rule, TAINT_STAMPED);
    }
}
