//! What discovery tells the client.

use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_meta::{GroupVersion, Gvk};
use serde_json::Value;

use super::failure::Attempt;
use super::session::Session;
use super::since;
use crate::server::JSON;

const WHY: &str = "discovery: which resources there are, and in which versions";
const AGGREGATED_V2: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,";
const AGGREGATED_BETA: &str = "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,";

/// In discovery's order, which is the order of preference.
#[derive(Default)]
pub struct Catalog {
    pub versions: Vec<GroupVersion>,
    pub resources: Vec<Arc<Resource>>,
}

#[derive(Clone)]
pub struct Resource {
    pub gvk: Gvk,
    pub plural: String,
    pub singular: String,
    pub namespaced: bool,
    /// Its entry in either form of discovery: both have `verbs`, `shortNames` and `categories`.
    pub entry: Value,
}

impl Resource {
    /// `deployments.apps`, from `deployments`.
    pub fn with_group(&self, name: &str) -> String {
        if self.gvk.group().is_empty() { name.into() } else { format!("{name}.{}", self.gvk.group()) }
    }

    /// `deployment.apps`.
    pub fn label(&self) -> String {
        self.with_group(&self.gvk.kind.to_ascii_lowercase())
    }

    /// An empty namespace is every namespace.
    pub fn collection(&self, namespace: &str) -> String {
        let scope = if self.namespaced && !namespace.is_empty() {
            format!("/namespaces/{namespace}")
        } else {
            String::new()
        };
        format!("{}{scope}/{}", self.gvk.group_version.path(), self.plural)
    }
}

impl Catalog {
    /// Each resource once, in the best version that has it.
    pub fn preferred(&self) -> impl Iterator<Item = &Arc<Resource>> {
        self.resources.iter().filter(|resource| {
            let is_same = |other: &&Arc<Resource>| {
                other.plural == resource.plural && other.gvk.group() == resource.gvk.group()
            };
            self.resources.iter().find(is_same).is_some_and(|first| Arc::ptr_eq(first, resource))
        })
    }

    fn add(&mut self, api: &GroupVersion, entries: &[Value]) {
        for entry in entries {
            let either = |legacy, aggregated| {
                if entry.has(legacy) { entry.text(legacy) } else { entry.text(aggregated) }
            };
            let (plural, kind) = (either("name", "resource"), either("kind", "responseKind.kind"));
            let singular = Some(either("singularName", "singularResource")).filter(|name| !name.is_empty());
            if !plural.contains('/') {
                self.resources.push(Arc::new(Resource {
                    gvk: api.with_kind(kind),
                    plural: plural.into(),
                    singular: singular.map_or_else(|| kind.to_ascii_lowercase(), String::from),
                    namespaced: entry.is_true("namespaced") || entry.text("scope") == "Namespaced",
                    entry: ["verbs", "shortNames", "categories"]
                        .into_iter()
                        .map(|key| (key, entry.at(key).clone()))
                        .collect(),
                }));
            }
        }
    }
}

impl Session<'_, '_> {
    pub fn catalog(&mut self) -> Attempt<Arc<Catalog>> {
        if let Some(catalog) = &self.cache.catalog {
            return Ok(Arc::clone(catalog));
        }
        let source = self.source.take();
        let (mut catalog, unlisted) = self.discover_groups()?;
        for api in unlisted {
            let list = self.get(&api.path(), JSON, WHY)?;
            catalog.add(&api, list.items("resources"));
        }
        self.source = source;
        Ok(Arc::clone(self.cache.catalog.insert(Arc::new(catalog))))
    }

    /// With the versions whose resources take a request of their own.
    pub fn discover_groups(&mut self) -> Attempt<(Catalog, Vec<GroupVersion>)> {
        let forms =
            [(since::AGGREGATED_DISCOVERY_V2, AGGREGATED_V2), (since::AGGREGATED_DISCOVERY, AGGREGATED_BETA)];
        let accept: String =
            forms.iter().filter(|(first, _)| self.has(*first)).map(|(_, form)| *form).chain([JSON]).collect();
        let (mut catalog, mut unlisted) = (Catalog::default(), Vec::new());
        for root in ["/api", "/apis"] {
            let reply = self.get(root, &accept, WHY)?;
            for group in reply.items("items") {
                for version in group.items("versions") {
                    let api = GroupVersion::new(group.text("metadata.name"), version.text("version"));
                    catalog.add(&api, version.items("resources"));
                    catalog.versions.push(api);
                }
            }
            let named = reply.items("groups").iter().flat_map(|group| group.items("versions"));
            let names = reply.texts("versions").chain(named.map(|version| version.text("groupVersion")));
            unlisted.extend(names.filter_map(|name| GroupVersion::parse(name).ok()));
        }
        catalog.versions.extend(unlisted.iter().cloned());
        Ok((catalog, unlisted))
    }
}
