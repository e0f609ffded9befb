//! The other objects that admission reads.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_meta::{Gather, Order, Status};
use serde_json::Value;

use crate::config::Config;
use crate::custom::Crd;
use crate::server::{Record, Server, Store, Trace, Transaction};

/// With the parameters of policies, these are all the kinds whose objects bear on the admission of others.
pub const READ_KINDS: [&str; 13] = [
    "Namespace",
    "LimitRange",
    "ServiceAccount",
    "PriorityClass",
    "RuntimeClass",
    "StorageClass",
    "IngressClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "MutatingWebhookConfiguration",
];
const OWN_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

pub struct World<'a> {
    pub config: &'a Config,
    pub crds: &'a [Arc<Crd>],
    pub trace: &'a Trace,
    store: &'a Transaction<'a>,
    surroundings: Option<&'a Store>,
}

impl<'a> World<'a> {
    pub fn of(server: &'a Server<'a>) -> Self {
        let Server { config, crds, trace, store, surroundings, .. } = server;
        Self { config, crds, trace, store, surroundings: *surroundings }
    }

    /// Whether it holds all that the cluster does, as a server that started empty has seen every write.
    pub fn is_complete(&self) -> bool {
        self.surroundings.is_none()
    }

    /// For an object that was not found. False if it is known not to exist.
    pub fn assumes(&self, what: &str, name: &str) -> bool {
        if !self.is_complete() {
            self.trace.not_modelled(&format!("the {what} {name}, which is assumed to exist"));
        }
        !self.is_complete()
    }

    pub fn next_suffix(&self) -> String {
        self.store.next_suffix()
    }

    pub fn record(&self, key: &str) -> Option<&'a Record> {
        self.surroundings.and_then(|objects| objects.get(key)).or_else(|| self.store.get(key))
    }

    /// In the order of their keys.
    pub fn records(&self, prefix: &str) -> Vec<&'a Record> {
        let around = self.surroundings.into_iter().flat_map(|objects| objects.below(prefix));
        let by_key: BTreeMap<_, _> = self.store.below(prefix).into_iter().chain(around).gather();
        by_key.into_values().map(Arc::as_ref).collect()
    }

    /// In its storage version. `folder` is a plural, and for a namespaced resource a slash and the namespace.
    pub fn get(&self, folder: &str, name: &str) -> Option<&'a Value> {
        self.record(&format!("/registry/{folder}/{name}")).map(|record| &record.object)
    }

    pub fn list(&self, folder: &str) -> Vec<&'a Value> {
        self.records(&format!("/registry/{folder}/")).into_iter().map(|record| &record.object).collect()
    }

    /// One that the server makes for itself, or that is assumed, has only the label of its name.
    pub fn namespace(&self, name: &str) -> Result<Value, Status> {
        if let Some(stored) = self.get("namespaces", name) {
            return Ok(stored.clone());
        } else if !OWN_NAMESPACES.contains(&name) && !self.assumes("namespace", name) {
            return Err(Status::not_found("", "namespaces", name));
        }
        Ok(serde_json::json!({
            "metadata": {"name": name, "labels": {"kubernetes.io/metadata.name": name}},
            "spec": {"finalizers": ["kubernetes"]},
            "status": {"phase": "Active"},
        }))
    }

    /// The classes that an annotation marks as the default, the newest first.
    pub fn default_classes(&self, plural: &str, annotations: &[&str]) -> Vec<&'a str> {
        let is_default = |class: &&Value| {
            annotations.iter().any(|key| class.entry_of("metadata.annotations", key) == Some("true"))
        };
        let mut classes: Vec<&Value> = self.list(plural).into_iter().filter(is_default).collect();
        classes.order_by_key(|class| std::cmp::Reverse(class.text("metadata.creationTimestamp")));
        classes.into_iter().map(|class| class.text("metadata.name")).collect()
    }
}
