//! DeviceClass.

use kubecompat_meta::Gvk;

use super::SETTINGS;
use super::parts::{self, each_within};
use crate::config::Config;
use crate::config::behavior;
use crate::kinds::pod_spec::resources::is_extended;
use crate::strategy::NameRule;
use crate::strategy::{Generation, Settings, Strategy, Write};
use crate::validation::At;

pub struct DeviceClass;

impl Strategy for DeviceClass {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        let name =
            NameRule { checks_prefix: !config.has(behavior::CONTROLLER_PREFIX_UNCHECKED), ..SETTINGS.name };
        Settings { name, generation: Generation::Of(&["spec"]), ..SETTINGS }
    }

    fn validate(&self, class: &At, write: &Write) {
        let spec = class.get("spec").when(self.is_validated(write.gvk));
        parts::device_selectors(&spec, write.old);
        each_within(spec.get("config"), 32, None, parts::configuration);
        let name = class.get("spec.extendedResourceName").optional();
        name.when(!is_extended(name.str(), write.config)).invalid("must be a valid extended resource name");
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}
