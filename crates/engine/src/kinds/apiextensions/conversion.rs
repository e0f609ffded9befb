//! A CustomResourceDefinition in v1beta1, which may say once what v1 says for each version.

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};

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

pub fn from_beta(crd: &mut Value) {
    move_to_hub(crd, WEBHOOK_MOVES);
    // v1 has neither. A version that is not the first stays, for validation to refuse.
    if crd.items("spec.versions").first().is_some_and(|first| first.at("name") == crd.at("spec.version")) {
        crd.remove("spec.version");
    }
    crd.set("spec.preserveUnknownFields", crd.is_true("spec.preserveUnknownFields").then_some(true));
    for (shared, own) in SHARED_BY_VERSIONS {
        let value = crd.remove(shared);
        crd.items_mut("spec.versions").iter_mut().for_each(|version| version.set_default(own, value.clone()));
    }
    rename_in_columns(crd, "JSONPath", "jsonPath");
}

pub fn to_beta(crd: &mut Value) {
    move_from_hub(crd, WEBHOOK_MOVES);
    rename_in_columns(crd, "jsonPath", "JSONPath");
    let first = crd.items("spec.versions").first().cloned().unwrap_or_default();
    crd.set("spec.version", first.at("name").clone());
    for (shared, own) in SHARED_BY_VERSIONS {
        if crd.items("spec.versions").iter().all(|version| version.at(own) == first.at(own)) {
            crd.set(shared, first.at(own).clone());
            crd.items_mut("spec.versions").iter_mut().for_each(|version| drop(version.remove(own)));
        }
    }
    crd.set_default("spec.preserveUnknownFields", false);
}

fn rename_in_columns(crd: &mut Value, from: &str, to: &str) {
    let versions = crd.items_mut("spec.versions").iter_mut();
    versions
        .flat_map(|version| version.items_mut("additionalPrinterColumns"))
        .for_each(|column| column.rename(from, to));
}
