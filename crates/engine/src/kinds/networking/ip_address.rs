//! IPAddress.

use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::strategy::{NameRule, Settings, Strategy, Write};
use crate::validation::formats::{dns_subdomain, path_segment};
use crate::validation::{At, addresses};

pub struct IPAddress;

impl Strategy for IPAddress {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::of(addresses::canonical_ip), ..Settings::USUAL }
    }

    fn validate(&self, address: &At, write: &Write) {
        let parent = address.get("spec.parentRef").required();
        parent.get("group").optional().is(dns_subdomain);
        parent.get("resource").required().is(path_segment);
        parent.get("name").required().is(path_segment);
        parent.get("namespace").is(path_segment);
        address.immutable("spec.parentRef", write.old);
    }
}
