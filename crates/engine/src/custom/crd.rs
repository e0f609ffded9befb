//! A stored CustomResourceDefinition, ready to serve.

use std::sync::Arc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{GroupVersion, Gvk, Order};
use kubecompat_structural::Schema;
use serde_json::Value;

use super::lifecycle::Operator;
use super::rules::Rules;
use super::types;
use super::values::Patterns;
use crate::config::Config;
use crate::schema::{Type, TypeId};

#[derive(Debug)]
pub struct Crd {
    /// Such as `widgets.example.com`.
    pub name: String,
    pub group: String,
    pub kind: String,
    plural: String,
    /// `spec.names`.
    pub names: Value,
    pub namespaced: bool,
    /// Those that the running component knows, the preferred one first.
    pub versions: Vec<CrdVersion>,
    /// The name of a version.
    pub storage: String,
    pub conversion: Conversion,
    /// The component that serves it, if it has a lifecycle.
    pub operator: Option<Arc<Operator>>,
    /// Its place in the graph of types.
    pub layer: usize,
    pub(super) types: Arc<[Type]>,
    /// Only `apiextensions.k8s.io/v1beta1` can turn this off.
    pub(super) prunes: bool,
    pub(super) patterns: Patterns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Only `apiVersion` changes.
    None,
    Webhook,
    /// A lifecycle's moves stand in for the webhook.
    Moves,
}

#[derive(Debug)]
pub struct CrdVersion {
    pub name: String,
    pub api_version: String,
    /// Its entry in `spec.versions`, without the schema.
    pub source: Value,
    /// The types and the rules share it.
    schema: Arc<Value>,
    /// Why it is not served.
    pub unserved: Option<String>,
    /// The warning of a deprecated version.
    pub deprecation: Option<String>,
    pub type_id: TypeId,
    pub(super) rules: Option<Rules>,
}

impl CrdVersion {
    pub fn schema(&self) -> Schema<'_> {
        Schema(&self.schema)
    }

    pub fn has_status(&self) -> bool {
        self.source.has("subresources.status")
    }
}

/// The key by which versions sort as discovery lists them.
pub fn rank(version: &str) -> impl Ord + use<> {
    (std::cmp::Reverse(GroupVersion::new("", version).priority()), version.to_string())
}

impl Crd {
    /// `stored` is in the shape of `apiextensions.k8s.io/v1`.
    pub fn new(config: &Config, mut stored: Value, operator: Option<Arc<Operator>>, layer: usize) -> Self {
        let mut entries =
            if let Value::Array(entries) = stored.remove("spec.versions") { entries } else { Vec::new() };
        entries.order_by_key(|entry| rank(entry.text("name")));
        operator.iter().for_each(|operator| operator.shape(&mut entries));
        let (group, kind) = (stored.text("spec.group"), stored.text("spec.names.kind"));
        let warnings: Vec<_> =
            entries.iter().map(|entry| deprecation(group, kind, entry, &entries)).collect();

        let mut types = types::Builder::new(config, layer);
        let version = |(mut source, deprecation): (Value, Option<String>)| {
            let (schema, name) = (Arc::new(source.remove("schema.openAPIV3Schema")), source.text("name"));
            let gvk = GroupVersion::new(group, name).with_kind(kind);
            let by_lifecycle = operator.as_ref().and_then(|operator| operator.unserved(name));
            let by_crd = || (!source.is_true("served")).then(|| "its CRD has served: false".into());
            CrdVersion {
                name: name.into(),
                api_version: gvk.group_version.to_string(),
                unserved: by_lifecycle.or_else(by_crd),
                deprecation,
                type_id: types.add_kind(&gvk, stored.text("spec.names.listKind"), &source, &schema),
                rules: Rules::sharing(&schema),
                schema,
                source,
            }
        };
        let versions: Vec<CrdVersion> = entries.into_iter().zip(warnings).map(version).collect();
        let storage = versions.iter().find(|version| version.source.is_true("storage"));
        Self {
            name: stored.text("metadata.name").into(),
            group: group.into(),
            kind: kind.into(),
            plural: stored.text("spec.names.plural").into(),
            names: stored.at("spec.names").clone(),
            namespaced: stored.text("spec.scope") == "Namespaced",
            storage: storage.map(|version| version.name.clone()).unwrap_or_default(),
            conversion: match &operator {
                Some(operator) if operator.lifecycle.moves.is_some() => Conversion::Moves,
                _ if stored.text("spec.conversion.strategy") == "Webhook" => Conversion::Webhook,
                _ => Conversion::None,
            },
            versions,
            operator,
            layer,
            types: types.finish(),
            prunes: !stored.is_true("spec.preserveUnknownFields"),
            patterns: Patterns::default(),
        }
    }

    pub fn plural(&self) -> &str {
        &self.plural
    }

    pub fn version(&self, name: &str) -> Option<&CrdVersion> {
        self.versions.iter().find(|version| version.name == name)
    }

    pub fn gvk(&self, version: &CrdVersion) -> Gvk {
        GroupVersion::new(&self.group, &version.name).with_kind(&self.kind)
    }
}

/// `all` has the preferred version first.
fn deprecation(group: &str, kind: &str, entry: &Value, all: &[Value]) -> Option<String> {
    if !entry.is_true("deprecated") {
        return None;
    }
    let mut better = all.iter().take_while(|other| other.at("name") != entry.at("name"));
    let successor = better.find(|other| other.is_true("served") && !other.is_true("deprecated"));
    let advice =
        successor.map(|other| format!("; use {group}/{} {kind}", other.text("name"))).unwrap_or_default();
    let standard = || format!("{group}/{} {kind} is deprecated{advice}", entry.text("name"));
    Some(entry.at("deprecationWarning").as_str().map_or_else(standard, String::from))
}
