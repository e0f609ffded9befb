//! CustomResourceDefinition. The resources that it defines are in `custom`.

mod conversion;
mod validation;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};
pub use validation::place_of;

use crate::config::Config;
use crate::kinds::{Group, Plain};
use crate::schema::Type;
use crate::schema::publish::edit_each;
use crate::strategy::{
    ALL_METADATA, Cells, Defaulter, Folder, Generation, Row, Settings, Strategy, Write, computed, constant,
};
use crate::validation::At;

pub(super) const GROUP: Group =
    Group { kinds: &[("CustomResourceDefinition", &CustomResourceDefinition)], others: &Plain::USUAL };

const DEFAULTS: &[Defaulter] = &[
    constant("ServiceReference", "port", "443"),
    constant("CustomResourceDefinitionSpec", "conversion", r#"{"strategy":"None"}"#),
    computed("CustomResourceDefinition", default_crd),
];

pub fn is_crd(gvk: &Gvk) -> bool {
    gvk.kind == "CustomResourceDefinition" && gvk.group() == "apiextensions.k8s.io"
}

pub struct CustomResourceDefinition;

impl Strategy for CustomResourceDefinition {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            generation: Generation::Of(&["spec"]),
            kept_by_status_update: ALL_METADATA,
            folder: Folder::GroupAndPlural,
            allow_unconditional_update: false,
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, crd: &mut Value, _: &Config) {
        if from.version() == "v1beta1" {
            conversion::from_beta(crd);
        }
    }

    fn leave_hub(&self, to: &Gvk, crd: &mut Value, _: &Config) {
        if to.version() == "v1beta1" {
            conversion::to_beta(crd);
        }
    }

    fn prepare(&self, crd: &mut Value, write: &Write) {
        drop_gated_keywords(crd, write);
        note_stored_version(crd);
        (write.explain)(crd, "every version that was ever the storage version is listed");
    }

    fn validate(&self, crd: &At, write: &Write) {
        validation::validate(crd, write);
    }

    fn validate_status(&self, _: &At, _: &Write) {}

    fn columns(&self, row: &Row) -> Option<Cells> {
        Some(vec![("Created At".into(), row.text("metadata.creationTimestamp").into())])
    }

    fn owned_folder(&self, crd: &Value) -> Option<String> {
        Some(format!("/registry/{}/{}/", crd.text("spec.group"), crd.text("spec.names.plural")))
    }
}

fn default_crd(owner: &Type, crd: &mut Value, _: &Config) {
    if let Some(kind) = crd.at("spec.names.kind").as_str().map(String::from) {
        crd.set_default("spec.names.singular", kind.to_ascii_lowercase());
        crd.set_default("spec.names.listKind", kind + "List");
    }
    if owner.package().ends_with(".v1beta1") {
        default_beta_crd(crd);
    }
    if crd.lacks("status.storedVersions") {
        note_stored_version(crd);
    }
}

fn default_beta_crd(crd: &mut Value) {
    crd.set_default("spec.scope", "Namespaced");
    crd.set_default("spec.preserveUnknownFields", true);
    if crd.lacks("spec.versions") && crd.has("spec.version") {
        crd.set("spec.versions", json!([{"name": crd.at("spec.version"), "served": true, "storage": true}]));
    }
    if crd.text("spec.conversion.strategy") == "Webhook"
        && crd.lacks("spec.conversion.conversionReviewVersions")
    {
        crd.set("spec.conversion.conversionReviewVersions", json!(["v1beta1"]));
    }
}

/// The recorded gate rules reach only the root of a schema.
fn drop_gated_keywords(crd: &mut Value, write: &Write) {
    const RULES: &str = "x-kubernetes-validations";
    let gated =
        [(RULES, "CustomResourceValidationExpressions"), ("optionalOldSelf", "CRDValidationRatcheting")];
    for (keyword, gate) in gated.into_iter().filter(|(_, gate)| !write.config.is_on(gate)) {
        if write.old.is_some_and(|old| old.at("spec").to_string().contains(&format!("\"{keyword}\":"))) {
            continue;
        }
        for schema in crd
            .items_mut("spec.versions")
            .iter_mut()
            .filter_map(|version| version.at_mut("schema.openAPIV3Schema"))
        {
            edit_each(schema, &mut |inner| {
                inner.remove(keyword);
                inner.items_mut(RULES).iter_mut().for_each(|rule| drop(rule.remove(keyword)));
            });
        }
        (write.explain)(crd, &format!("the gate {gate} is off"));
    }
}

fn note_stored_version(crd: &mut Value) {
    let mut stored = crd.items("status.storedVersions").to_vec();
    let current = crd
        .items("spec.versions")
        .iter()
        .find(|version| version.is_true("storage"))
        .map(|version| version.at("name"));
    stored.extend(current.filter(|name| !stored.contains(name)).cloned());
    crd.set("status.storedVersions", stored);
}
