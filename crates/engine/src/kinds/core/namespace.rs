//! Namespace.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::strategy::{Cells, Defaulter, NameRule, Row, Settings, Strategy, Write, computed, constant};
use crate::validation::formats::{dns_label, qualified_name};
use crate::validation::{At, metadata};

const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

const DEFAULTS: &[Defaulter] = &[
    constant("NamespaceStatus", "phase", r#""Active""#),
    computed("Namespace", |_, namespace, config| label_namespace(namespace, config)),
];

pub struct Namespace;

impl Strategy for Namespace {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::of(dns_label), return_deleted_object: true, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, namespace: &mut Value, write: &Write) {
        let mut finalizers = write.old.unwrap_or(namespace).items("spec.finalizers").to_vec();
        if write.is_create() && !finalizers.contains(&"kubernetes".into()) {
            finalizers.push("kubernetes".into());
        }
        namespace.set("spec.finalizers", finalizers);
        namespace.set_default("status.phase", "Active");
        label_namespace(namespace, write.config);
        (write.explain)(namespace, "set on every namespace");
    }

    fn validate(&self, namespace: &At, _: &Write) {
        for finalizer in namespace.each("spec.finalizers").map(At::unindexed) {
            metadata::standard_or_qualified(&finalizer.is(qualified_name));
        }
    }

    fn validate_status(&self, namespace: &At, _: &Write) {
        let (wanted, condition) = if namespace.has("metadata.deletionTimestamp") {
            ("Terminating", "not empty")
        } else {
            ("Active", "empty")
        };
        let phase = namespace.get("status.phase").called("status.Phase");
        phase
            .when(phase.str() != wanted)
            .invalid(&format!("may only be '{wanted}' if `deletionTimestamp` is {condition}"));
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        row.with_age(vec![("Status", row.text_or_none("status.phase"))])
    }

    fn mark_deleted(&self, namespace: &mut Value, _: i64) {
        namespace.set("status.phase", "Terminating");
    }
}

fn label_namespace(namespace: &mut Value, config: &Config) {
    if config.is_on("NamespaceDefaultLabelName") {
        namespace.set_entry("metadata.labels", NAMESPACE_LABEL, namespace.at("metadata.name").clone());
    }
}
