//! What a server lists in discovery, and what it warns about.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use kubecompat_document::Json;
use kubecompat_engine::release::format::{Api, Deprecation, Resource};
use kubecompat_meta::{GroupVersion, Version};
use serde_json::json;

use super::server::Server;

/// A group version, and a resource's name in it.
pub type Key = (GroupVersion, String);

/// Everything served, in order, and each storage version hash.
pub fn read(server: &Server) -> Result<(Vec<Api>, BTreeMap<Key, String>)> {
    let mut group_versions = vec![GroupVersion::new("", "v1")];
    for group in server.get("/apis")?.body.items("groups") {
        group_versions.extend(
            group
                .items("versions")
                .iter()
                .map(|version| GroupVersion::new(group.text("name"), version.text("version"))),
        );
    }
    let (mut apis, mut hashes) = (Vec::new(), BTreeMap::new());
    for group_version in group_versions {
        let list = server.get(&group_version.path())?.body;
        let mut resources = Vec::new();
        for entry in list.items("resources") {
            resources
                .push(serde_json::from_value(json!({"listing": entry, "onByDefault": false, "paths": {}}))?);
            if let Some(hash) = entry.at("storageVersionHash").as_str() {
                hashes.insert((group_version.clone(), entry.text("name").into()), hash.into());
            }
        }
        let list_has_api_version = list.has("apiVersion");
        apis.push(Api {
            group_version,
            list_has_api_version,
            published: false,
            schema_variants: BTreeMap::new(),
            resources,
        });
    }
    Ok((apis, hashes))
}

/// What is served of some group versions. Unlike `/apis`, their lists are right before the server is ready.
pub fn served<'a>(
    server: &Server,
    group_versions: impl IntoIterator<Item = &'a GroupVersion>,
) -> Result<BTreeSet<Key>> {
    let mut keys = BTreeSet::new();
    for group_version in group_versions {
        let list = server.get(&group_version.path())?.body;
        keys.extend(
            list.items("resources").iter().map(|entry| (group_version.clone(), entry.text("name").into())),
        );
    }
    Ok(keys)
}

pub fn resources_mut(apis: &mut [Api]) -> impl Iterator<Item = (Key, &mut Resource)> {
    apis.iter_mut().flat_map(|Api { group_version, resources, .. }| {
        resources.iter_mut().map(|resource| ((group_version.clone(), resource.name().into()), resource))
    })
}

/// Any request to a deprecated resource draws its warning, even one that fails.
pub fn read_deprecations(server: &Server, apis: &mut [Api], since: Version) -> Result<()> {
    for ((group_version, _), resource) in resources_mut(apis) {
        let namespace = if resource.listing.namespaced { "/namespaces/default" } else { "" };
        let collection = format!("{}{namespace}/{}", group_version.path(), resource.plural());
        let path = match resource.subresource() {
            Some(subresource) => format!("{collection}/absent/{subresource}"),
            None if resource.allows("get") => format!("{collection}/absent"),
            None => collection,
        };
        let reply = if resource.allows("get") {
            server.get(&path)?
        } else {
            server.send("POST", &format!("{path}?dryRun=All"), &json!([]))?
        };
        resource.deprecation =
            reply.warnings.into_iter().next().map(|warning| Deprecation { since, warning });
    }
    Ok(())
}

/// Adds what another run served, each newcomer after the entry that it followed there.
pub fn merge(known: &mut Vec<Api>, seen: Vec<Api>) {
    let mut next = 0;
    for api in seen {
        let Some(at) = known.iter().position(|other| other.group_version == api.group_version) else {
            let group = &api.group_version.group;
            let group_at = |at: usize| known.get(at).map(|other| &other.group_version.group);
            if next == 0 || group_at(next - 1) != Some(group) {
                let between_groups =
                    (next..=known.len()).find(|at| *at == 0 || group_at(*at) != group_at(at - 1));
                next = (0..known.len())
                    .find(|at| group_at(*at) == Some(group))
                    .or(between_groups)
                    .unwrap_or(next);
            }
            known.insert(next, api);
            next += 1;
            continue;
        };
        next = at + 1;
        let resources = &mut known[at].resources;
        for resource in api.resources {
            match resources.binary_search_by(|other| other.name().cmp(resource.name())) {
                Ok(found) if resources[found].deprecation.is_none() => {
                    resources[found].deprecation = resource.deprecation
                }
                Ok(_) => {}
                Err(place) => resources.insert(place, resource),
            }
        }
    }
}
