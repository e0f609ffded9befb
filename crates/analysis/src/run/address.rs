//! Where an object of the manifest lives on a server, or why it has no place there.

use kubecompat_document::{Content, Node};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::release::{Api, Resource};
use kubecompat_meta::{GroupVersion, Gvk};
use kubecompat_scenario::diagnostic::{Code, Outcome, Remedy};

use crate::diagnose::wording;

#[derive(Clone)]
pub struct Address {
    pub gvk: Gvk,
    /// The URL of the objects of its resource in its namespace.
    pub collection: String,
}

impl Address {
    /// In the version that the object declares.
    pub fn of(config: &Config, root: &Node) -> Result<Self, Unsent> {
        Self::at(config, declared_kind(root)?, root)
    }

    pub fn on(cluster: &Cluster, root: &Node) -> Result<Self, Unsent> {
        Self::of(cluster.config_for(root), root)
    }

    /// In `api_version`. If that is empty, in the object's own version or else the one that the server prefers.
    pub fn for_reading(config: &Config, root: &Node, api_version: &str) -> Result<Self, Unsent> {
        let own = declared_kind(root)?;
        if !api_version.is_empty() {
            let wanted = GroupVersion::parse(api_version)
                .map_err(|why| Unsent::new(Code::StepNotRun, "apiVersion", why))?;
            return Self::at(config, wanted.with_kind(&own.kind), root);
        }
        Self::at(config, own.clone(), root)
            .or_else(|unsent| Self::at(config, replacement(config, &own).ok_or(unsent)?, root))
    }

    fn at(config: &Config, gvk: Gvk, root: &Node) -> Result<Self, Unsent> {
        let resource = find_resource(config, &gvk)?;
        let collection = collection(&gvk.group_version, resource, root.text_at(&["metadata", "namespace"]));
        Ok(Self { gvk, collection })
    }

    pub fn url(&self, name: &str) -> String {
        format!("{}/{name}", self.collection)
    }

    /// In etcd.
    pub fn key(&self, cluster: &Cluster, name: &str) -> Option<String> {
        cluster.storage_key(&self.url(name))
    }
}

/// The served version that stands in for a kind's own: the preferred one, in the same group if that has any.
pub fn replacement(config: &Config, gvk: &Gvk) -> Option<Gvk> {
    let served = wording::served_versions(config, gvk);
    let (version, _) = served.iter().find(|(version, _)| version.group == gvk.group()).or(served.first())?;
    Some(version.with_kind(&gvk.kind))
}

/// Why no request was made for an object.
pub struct Unsent {
    pub code: Code,
    pub verdict: &'static str,
    pub outcome: Outcome,
    pub message: String,
    /// The key to underline; `None` if nothing is wrong.
    pub key: Option<String>,
    pub remedy: Option<Box<Remedy>>,
}

impl Unsent {
    pub fn new(code: Code, key: &str, message: impl Into<String>) -> Self {
        let (verdict, outcome) = match code {
            Code::NotAnObject => ("Not an object", Outcome::Refused),
            Code::NotServed => ("Not served", Outcome::NotServed),
            Code::CrdNotLoaded | Code::NotModelled => ("Not checked", Outcome::NotChecked),
            Code::KubectlRefused => ("Refused by kubectl", Outcome::Refused),
            _ => ("Not sent", Outcome::Refused),
        };
        Self { code, verdict, outcome, message: message.into(), key: Some(key.into()), remedy: None }
    }
}

/// The URL of a resource's objects in a namespace.
pub fn collection(api: &GroupVersion, resource: &Resource, namespace: &str) -> String {
    let namespace = if namespace.is_empty() {
        "default".into()
    } else {
        form_urlencoded::byte_serialize(namespace.as_bytes()).collect::<String>()
    };
    let scope = if resource.listing.namespaced { format!("/namespaces/{namespace}") } else { String::new() };
    format!("{}{scope}/{}", api.path(), resource.plural())
}

pub fn declared_kind(root: &Node) -> Result<Gvk, Unsent> {
    if !matches!(root.content, Content::Map(_)) {
        return Err(Unsent::new(
            Code::NotAnObject,
            "",
            "A Kubernetes object is a map with an apiVersion and a kind.",
        ));
    }
    let required = |key: &'static str| {
        Some(root.text_at(&[key])).filter(|text| !text.is_empty()).ok_or_else(|| {
            let is_meant = |written: &&String| {
                *written != key && written.trim_matches('\u{a0}').eq_ignore_ascii_case(key)
            };
            match root.entries().iter().map(|entry| &entry.key).find(is_meant) {
                Some(written) => {
                    let message = format!(
                        "The object has no {key}: keys are spelled exactly, and this one is {written:?}."
                    );
                    Unsent::new(Code::NotAnObject, written, message)
                }
                None => Unsent::new(Code::NotAnObject, key, format!("The object has no {key}.")),
            }
        })
    };
    Ok(GroupVersion::parse(required("apiVersion")?)
        .map_err(|why| Unsent::new(Code::NotAnObject, "apiVersion", why))?
        .with_kind(required("kind")?))
}

fn find_resource<'a>(config: &'a Config, gvk: &Gvk) -> Result<&'a Resource, Unsent> {
    let found = config
        .resources(&gvk.group_version)
        .find(|(resource, _)| resource.subresource().is_none() && resource.listing.kind == gvk.kind);
    let (why, remedy) = match found {
        Some((resource, None)) => return Ok(resource),
        Some((resource, Some(why))) => wording::unserved(config, &gvk.group_version, resource, why),
        None => (wording::absent(config, gvk).ok_or_else(|| unknown_kind(gvk))?, None),
    };
    let same_name = |api: &&Api| {
        config
            .served(&api.group_version)
            .any(|resource| resource.subresource().is_none() && resource.listing.kind == gvk.kind)
    };
    let others: Vec<String> =
        config.served_apis().filter(same_name).map(|api| api.group_version.to_string()).collect();
    let instead = if others.is_empty() {
        String::new()
    } else {
        format!(" This server has {} in {}.", gvk.kind, others.join(", "))
    };
    let (stop, key) = if why.ends_with('?') { ("", "kind") } else { (".", "apiVersion") };
    Err(Unsent {
        remedy: remedy.map(Box::new),
        ..Unsent::new(Code::NotServed, key, format!("{gvk} is not served: {why}{stop}{instead}"))
    })
}

fn unknown_kind(gvk: &Gvk) -> Unsent {
    let message = format!(
        "{gvk} is not built in. To check it, load its CustomResourceDefinition (under Schemas, or with --crd), or put that above it in the manifest."
    );
    Unsent::new(Code::CrdNotLoaded, "kind", message)
}
