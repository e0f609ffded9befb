//! The objects that extend the API: CustomResourceDefinition and APIService.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::{Constant, Family, Moves, Write, move_from_hub, move_to_hub};
use crate::config::Config;
use crate::schema::Type;
use crate::schema::publish::edit_each;

const WEBHOOK_MOVES: &Moves = &[
    ("spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"),
    ("spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"),
];

/// What v1beta1 may say once for all versions, and where each version has it.
const SHARED_BY_VERSIONS: &Moves = &[
    ("spec.validation", "schema"),
    ("spec.subresources", "subresources"),
    ("spec.additionalPrinterColumns", "additionalPrinterColumns"),
];

pub struct Extension;

impl Family for Extension {
    fn constants(&self) -> &'static [Constant] {
        &[
            ("ServiceReference", "port", "443"),
            ("CustomResourceDefinitionSpec", "conversion", r#"{"strategy":"None"}"#),
        ]
    }

    fn default(&self, owner: &Type, definition: &mut Value, _: &Config) {
        if owner.short_name() != "CustomResourceDefinition" {
            return;
        }
        if let Some(kind) = definition.at("spec.names.kind").as_str().map(String::from) {
            definition.set_default("spec.names.singular", kind.to_lowercase());
            definition.set_default("spec.names.listKind", kind + "List");
        }
        if owner.package().ends_with(".v1beta1") {
            default_beta_definition(definition);
        }
        if definition.lacks("status.storedVersions") {
            note_stored_version(definition);
        }
    }

    fn to_hub(&self, from: &Gvk, definition: &mut Value, _: &Config) {
        if !is_beta_definition(from) {
            return;
        }
        move_to_hub(definition, WEBHOOK_MOVES);
        // v1 has neither. A version that is not the first stays, for validation to refuse.
        if definition
            .items("spec.versions")
            .first()
            .is_some_and(|first| first.at("name") == definition.at("spec.version"))
        {
            definition.remove("spec.version");
        }
        definition.set(
            "spec.preserveUnknownFields",
            definition.is_true("spec.preserveUnknownFields").then_some(true),
        );
        for (shared, own) in SHARED_BY_VERSIONS {
            let value = definition.remove(shared);
            definition
                .items_mut("spec.versions")
                .iter_mut()
                .for_each(|version| version.set_default(own, value.clone()));
        }
        rename_in_columns(definition, "JSONPath", "jsonPath");
    }

    fn prepare(&self, object: &mut Value, write: &Write) {
        if write.kind() == "CustomResourceDefinition" && !write.is_status {
            drop_gated_keywords(object, write);
            note_stored_version(object);
            (write.explain)(object, "every version that was ever the storage version is listed");
        } else if write.is_create() && !object.has("spec.service") {
            let available = json!({
                "type": "Available", "status": "True", "lastTransitionTime": write.now,
                "reason": "Local", "message": "Local APIServices are always available",
            });
            object.set("status.conditions", vec![available]);
            (write.explain)(object, "an APIService without a service is served locally");
        }
    }

    fn leave_hub(&self, to: &Gvk, definition: &mut Value, _: &Config) {
        if !is_beta_definition(to) {
            return;
        }
        move_from_hub(definition, WEBHOOK_MOVES);
        rename_in_columns(definition, "jsonPath", "JSONPath");
        let first = definition.items("spec.versions").first().cloned().unwrap_or_default();
        definition.set("spec.version", first.at("name").clone());
        for (shared, own) in SHARED_BY_VERSIONS {
            if definition.items("spec.versions").iter().all(|version| version.at(own) == first.at(own)) {
                definition.set(shared, first.at(own).clone());
                definition
                    .items_mut("spec.versions")
                    .iter_mut()
                    .for_each(|version| drop(version.remove(own)));
            }
        }
        definition.set_default("spec.preserveUnknownFields", false);
    }
}

/// The recorded gate rules reach only the root of a schema.
fn drop_gated_keywords(definition: &mut Value, write: &Write) {
    const RULES: &str = "x-kubernetes-validations";
    let gated =
        [(RULES, "CustomResourceValidationExpressions"), ("optionalOldSelf", "CRDValidationRatcheting")];
    for (keyword, gate) in gated.into_iter().filter(|(_, gate)| !write.config.is_on(gate)) {
        if write.old.is_some_and(|old| old.at("spec").to_string().contains(&format!("\"{keyword}\":"))) {
            continue;
        }
        for schema in definition
            .items_mut("spec.versions")
            .iter_mut()
            .filter_map(|version| version.at_mut("schema.openAPIV3Schema"))
        {
            edit_each(schema, &mut |inner| {
                inner.remove(keyword);
                inner.items_mut(RULES).iter_mut().for_each(|rule| drop(rule.remove(keyword)));
            });
        }
        (write.explain)(definition, &format!("the gate {gate} is off"));
    }
}

fn is_beta_definition(gvk: &Gvk) -> bool {
    gvk.kind == "CustomResourceDefinition" && gvk.version() == "v1beta1"
}

fn default_beta_definition(definition: &mut Value) {
    definition.set_default("spec.scope", "Namespaced");
    definition.set_default("spec.preserveUnknownFields", true);
    if definition.lacks("spec.versions") && definition.has("spec.version") {
        definition.set(
            "spec.versions",
            json!([{"name": definition.at("spec.version"), "served": true, "storage": true}]),
        );
    }
    if definition.text("spec.conversion.strategy") == "Webhook"
        && definition.lacks("spec.conversion.conversionReviewVersions")
    {
        definition.set("spec.conversion.conversionReviewVersions", json!(["v1beta1"]));
    }
}

fn rename_in_columns(definition: &mut Value, from: &str, to: &str) {
    let versions = definition.items_mut("spec.versions").iter_mut();
    versions
        .flat_map(|version| version.items_mut("additionalPrinterColumns"))
        .for_each(|column| column.rename(from, to));
}

fn note_stored_version(definition: &mut Value) {
    let mut stored = definition.items("status.storedVersions").to_vec();
    let current = definition
        .items("spec.versions")
        .iter()
        .find(|version| version.is_true("storage"))
        .map(|version| version.at("name"));
    stored.extend(current.filter(|name| !stored.contains(name)).cloned());
    definition.set("status.storedVersions", stored);
}
