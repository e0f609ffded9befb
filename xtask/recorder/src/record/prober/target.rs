//! The requests through which a kind's fields can be written.

use anyhow::Result;
use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::release::{Api, Release, Resource};
use kubecompat_engine::schema::{Field, TypeId};
use kubecompat_meta::{Gvk, Version};
use serde_json::Value;

use super::client::Client;
use super::samples::Samples;
use crate::record::server::may_store;

#[derive(Clone)]
pub struct Target {
    pub gvk: Gvk,
    pub type_id: TypeId,
    pub url: String,
    /// A valid body.
    pub seed: Value,
    /// The gates without which it is not served.
    pub gates: Vec<String>,
    pub part: Part,
}

/// Which of a kind's fields a request writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    AllButStatus,
    Status,
}

impl Target {
    /// `apps/v1 Deployment`.
    pub fn kind(&self) -> String {
        format!("{} {}", self.gvk.group_version, self.gvk.kind)
    }

    pub fn method(&self) -> &'static str {
        if self.part == Part::Status { "PUT" } else { "POST" }
    }

    pub fn writes(&self, top_level: &Field) -> bool {
        match top_level.name.as_str() {
            "apiVersion" | "kind" | "metadata" => false,
            "status" => self.part != Part::AllButStatus,
            _ => self.part != Part::Status,
        }
    }

    /// The request for its status, once its seed is stored. `None` if it cannot be stored.
    pub fn stored(&self, client: &Client) -> Result<Option<Self>> {
        if !may_store(&self.url) {
            return Ok(None);
        }
        // The versions and groups of a kind share their storage.
        let name = format!("stored-{}-{}", self.gvk.group().replace('.', ""), self.gvk.version());
        let name = self.seed.text("metadata.name").replace("probe", &name);
        let mut seed = self.seed.clone();
        seed.set("metadata.name", name.as_str());
        client.send("POST", &self.url, &seed)?;
        let mut stored = client.send("GET", &format!("{}/{name}", self.url), &Value::Null)?;
        stored.body.remove("metadata.managedFields");
        let url = format!("{}/{name}/status", self.url);
        // Where it may be left out, a controller's write cannot put the seed out of date.
        let mut unconditional = stored.body.clone();
        unconditional.remove("metadata.resourceVersion");
        if stored.status == 200
            && client.send("PUT", &format!("{url}?dryRun=All"), &unconditional)?.status == 200
        {
            stored.body = unconditional;
        }
        Ok((stored.status == 200).then(|| Self {
            url,
            seed: stored.body,
            part: Part::Status,
            ..self.clone()
        }))
    }
}

/// Every kind that can be created at an emulated version, with Pod first.
pub fn creatable(release: &Release, samples: &Samples, version: Version) -> Vec<Target> {
    let target = |api: &Api, resource: &Resource| {
        let exists = resource.introduced.is_none_or(|first| first <= version)
            && resource.removed.is_none_or(|gone| version < gone);
        if !exists || resource.subresource().is_some() || !resource.allows("create") {
            return None;
        }
        let gvk = api.kind_of(resource);
        let type_id = release.type_of(&gvk)?;
        let mut seed = samples.of_struct(type_id).into_iter().next()?;
        seed.set("apiVersion", gvk.group_version.to_string());
        seed.set("kind", gvk.kind.as_str());
        // Reviews are not stored, and refuse a name.
        if resource.allows("get") {
            seed.set_default("metadata.name", "probe");
        }
        let namespace = if resource.listing.namespaced { "/namespaces/default" } else { "" };
        let status = format!("{}/status", resource.name());
        let has_status = api.resources.iter().any(|other| other.name() == status);
        Some(Target {
            url: format!("{}{namespace}/{}", api.group_version.path(), resource.name()),
            gvk,
            type_id,
            seed,
            gates: resource.gates.clone(),
            part: if has_status { Part::AllButStatus } else { Part::Whole },
        })
    };
    let mut targets: Vec<Target> = (release.apis.iter())
        .flat_map(|api| api.resources.iter().filter_map(move |resource| target(api, resource)))
        .collect();
    targets.sort_by_key(|target| target.gvk.kind != "Pod");
    targets
}

#[cfg(test)]
impl Target {
    pub fn of_kind(kind: &str) -> Self {
        use kubecompat_engine::schema::{TypeGraph, TypeRecord};
        use kubecompat_meta::GroupVersion;

        let types = TypeGraph::new([(kind.to_string(), TypeRecord::default())].into()).unwrap();
        Self {
            gvk: GroupVersion::new("", "v1").with_kind(kind),
            type_id: types.find(kind).unwrap(),
            url: String::new(),
            seed: Value::Null,
            gates: Vec::new(),
            part: Part::Whole,
        }
    }
}
