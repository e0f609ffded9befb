//! APIService. It is stored, and never called.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::kinds::{Group, Plain};
use crate::schema::decode::decoded;
use crate::strategy::{ALL_METADATA, Defaulter, Folder, NameRule, Settings, Strategy, Write, constant};
use crate::validation::formats::{dns_1035_label, dns_subdomain, path_segment};
use crate::validation::{At, metadata, webhook_client};
use kubecompat_meta::text::quote;

pub(super) const GROUP: Group = Group { kinds: &[("APIService", &APIService)], others: &Plain::USUAL };

const DEFAULTS: &[Defaulter] = &[constant("ServiceReference", "port", "443")];

pub struct APIService;

impl Strategy for APIService {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::NONE,
            kept_by_status_update: ALL_METADATA,
            tracks_new_objects: config.has(behavior::API_SERVICES_ARE_TRACKED),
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

    fn validate_metadata(&self, object: &At, write: &Write) {
        metadata::validate_with(&object.get("metadata"), path_segment);
        let (name, wanted) = (
            object.get("metadata.name"),
            format!("{}.{}", object.text("spec.version"), object.text("spec.group")),
        );
        for name in [name, object.get("metadata.generateName")] {
            name.when(
                name.is_set() && name.str() != wanted && path_segment(name.str(), write.config).is_empty(),
            )
            .invalid(&format!("must be `spec.version+\".\"+spec.group`: {}", quote(&wanted)));
        }
        write
            .old
            .into_iter()
            .for_each(|old| metadata::validate_update(&object.get("metadata"), old.at("metadata")));
    }

    fn validate(&self, object: &At, _: &Write) {
        let spec = object.get("spec");
        let legacy = "only v1 may have an empty group and it better be legacy kube";
        spec.get("group")
            .when(spec.has("group") || spec.text("version") != "v1")
            .required_because(legacy)
            .is(dns_subdomain);
        spec.get("version").is(dns_1035_label);
        for (field, most) in [("groupPriorityMinimum", 20_000), ("versionPriority", 1000)] {
            spec.get(field).number_must(
                |priority| (1..=most).contains(&priority),
                &format!("must be positive and less than {most}"),
            );
        }
        let (service, bundle) = (spec.get("service"), decoded(spec.at("caBundle")));
        let insecure = spec.get("insecureSkipTLSVerify").when(spec.is_true("insecureSkipTLSVerify"));
        if service.is_set() {
            service.get("namespace").required();
            service.get("name").required();
            webhook_client::port(&service);
            insecure.when(!bundle.is_empty()).invalid("may not be true if caBundle is present");
        } else {
            let size = quote(&format!("{} bytes", bundle.len()));
            spec.get("caBundle")
                .when(!bundle.is_empty())
                .invalid_as(size, "local APIServices may not have a caBundle");
            insecure.invalid("local APIServices may not have insecureSkipTLSVerify");
        }
    }
}
