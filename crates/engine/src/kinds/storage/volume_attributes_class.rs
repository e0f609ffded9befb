//! VolumeAttributesClass.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::{SETTINGS, parameters, provisioner};
use crate::config::Config;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::At;

pub struct VolumeAttributesClass;

impl Strategy for VolumeAttributesClass {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn validate(&self, class: &At, write: &Write) {
        provisioner(&class.get("driverName"));
        parameters(&class.get("parameters"));
        class
            .get("parameters")
            .when(class.lacks("parameters"))
            .missing("must contain at least one key/value pair");
        for field in ["driverName", "parameters"] {
            class.fixed(field, write.old, &format!("updates to {field} are forbidden."));
        }
    }
}
