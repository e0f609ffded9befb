//! PodTemplate.

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::pod_spec;
use crate::strategy::NameRule;
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::dns_subdomain;

pub struct PodTemplate;

impl Strategy for PodTemplate {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["template"]).when(config.has(behavior::TEMPLATE_AND_JOB_GENERATION)),
            name: NameRule::on_create(dns_subdomain),
            return_deleted_object: true,
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        pod_spec::defaults::DEFAULTS
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        pod_spec::prepare(object, "template.spec", write);
    }

    fn validate(&self, object: &At, _: &Write) {
        pod_spec::template(&object.get("template"));
    }
}
