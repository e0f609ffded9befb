//! DeviceTaintRule.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::parts::{self};
use super::{SETTINGS, TAINT_STAMPED};
use crate::config::Config;
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::strategy::{ALL_METADATA, Generation, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::dns_label;

pub struct DeviceTaintRule;

impl Strategy for DeviceTaintRule {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { generation: Generation::Of(&["spec"]), kept_by_status_update: ALL_METADATA, ..SETTINGS }
    }

    fn prepare(&self, rule: &mut Value, write: &Write) {
        rule.at_mut("spec.taint").into_iter().for_each(|taint| taint.set_default("timeAdded", write.now));
        (write.explain)(rule, TAINT_STAMPED);
    }

    fn validate(&self, rule: &At, _: &Write) {
        let selector = rule.get("spec.deviceSelector");
        csi_driver(&selector.get("driver").optional());
        parts::pool_name(&selector.get("pool").optional());
        selector.get("device").optional().is(dns_label);
        parts::taint(&rule.get("spec.taint"));
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}
