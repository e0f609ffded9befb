//! LimitRange.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::kinds::pod_spec::amounts;
use crate::schema::Type;
use crate::strategy::{Defaulter, Settings, Strategy, Write, computed};

const DEFAULTS: &[Defaulter] = &[computed("LimitRangeItem", default_item)];

pub struct LimitRange;

impl Strategy for LimitRange {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_create_on_update: true, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, range: &mut Value, write: &Write) {
        if !range.has("metadata.name") {
            range.set("metadata.name", range.at("metadata.uid").clone());
            (write.explain)(range, "a LimitRange without a name gets a random one");
        }
    }
}

fn default_item(_: &Type, item: &mut Value, _: &Config) {
    if item.text("type") == "Container" {
        amounts::fill(item, "default", "max");
        amounts::fill(item, "defaultRequest", "default");
        amounts::fill(item, "defaultRequest", "min");
    }
}
