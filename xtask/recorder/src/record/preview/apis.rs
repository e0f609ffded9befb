//! What a preview serves: the kinds that its schemas have, with their published lifecycles.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use kubecompat_document::Json;
use kubecompat_engine::release::format::{Api, Deprecation, ReleaseFile, Resource};
use kubecompat_meta::{GroupVersion, Gvk, Level, Version};
use serde::Deserialize;

use super::{Facts, Schemas};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Kind {
    resource: String,
    namespaced: bool,
    #[serde(default)]
    status: bool,
    #[serde(default)]
    gates: Vec<String>,
    stored_as: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lifecycle {
    deprecated: Version,
    removed: Version,
    replacement: Option<String>,
}

/// By a kind's title, that of the older version of which it is a copy.
pub type Promoted = BTreeMap<String, String>;

pub fn follow(release: &mut ReleaseFile, facts: &Facts, schemas: &Schemas) -> Result<Promoted> {
    let mut published = BTreeSet::new();
    for (name, schema) in schemas {
        // The options that every group version registers list them all.
        if let [tag] = schema.items("x-kubernetes-group-version-kind") {
            let gvk = GroupVersion::new(tag.text("group"), tag.text("version")).with_kind(tag.text("kind"));
            if !name.starts_with("io.k8s.apimachinery.") {
                release
                    .kinds
                    .entry(gvk.group_version.clone())
                    .or_default()
                    .insert(gvk.kind.clone(), name.clone());
            }
            published.insert(gvk);
        }
    }
    let mut promoted = Promoted::new();
    for (title, kind) in &facts.kinds {
        let (group_version, name) =
            title.split_once(' ').with_context(|| format!("{title:?} names no kind"))?;
        let gvk = GroupVersion::parse(group_version).map_err(anyhow::Error::msg)?.with_kind(name);
        promoted.extend(add(release, &gvk, kind)?.map(|older| (title.clone(), older.title())));
    }
    retire(release, &published);
    let oldest = release.emulates.first().copied().unwrap_or(release.version);
    for api in &mut release.apis {
        let kinds = kinds_by_plural(api);
        for resource in &mut api.resources {
            resource.gates.retain(|gate| !facts.removed_gates.contains(gate));
            resource.introduced = resource.introduced.filter(|introduced| *introduced > oldest);
            let title = kinds.get(resource.plural()).map(Gvk::title).unwrap_or_default();
            if let Some(Lifecycle { deprecated, removed, replacement }) = facts.lifecycles.get(&title) {
                let advice = replacement.as_ref().map(|kind| format!("; use {kind}")).unwrap_or_default();
                let warning =
                    format!("{title} is deprecated in v{deprecated}+, unavailable in v{removed}+{advice}");
                resource.deprecation.get_or_insert(Deprecation { since: oldest, warning });
            }
        }
    }
    Ok(promoted)
}

fn kinds_by_plural(api: &Api) -> BTreeMap<String, Gvk> {
    let whole = api.resources.iter().filter(|resource| resource.subresource().is_none());
    whole.map(|resource| (resource.name().into(), api.kind_of(resource))).collect()
}

/// A beta kind that is gone from the schemas stays for emulation. An alpha one is deleted from the binary.
fn retire(release: &mut ReleaseFile, published: &BTreeSet<Gvk>) {
    let oldest = release.emulates.first().copied().unwrap_or(release.version);
    for api in &mut release.apis {
        let (kinds, is_alpha) = (kinds_by_plural(api), api.group_version.level() == Some(Level::Alpha));
        api.resources.retain_mut(|resource| {
            let gone = kinds.get(resource.plural()).filter(|kind| !published.contains(kind));
            if let Some(kind) = gone.filter(|_| resource.removed.is_none()) {
                resource.removed = Some(if is_alpha { oldest } else { release.version });
                release
                    .kinds
                    .get_mut(&kind.group_version)
                    .filter(|_| is_alpha)
                    .map(|kinds| kinds.remove(&kind.kind));
            }
            resource.removed.is_none_or(|removed| removed > oldest)
        });
    }
    release.apis.retain(|api| !api.resources.is_empty());
}

/// Returns the most stable older version of the kind, if it has one.
fn add(release: &mut ReleaseFile, gvk: &Gvk, kind: &Kind) -> Result<Option<Gvk>> {
    let is_namesake = |api: &Api, resource: &Resource| {
        api.group_version.group == gvk.group() && resource.name() == kind.resource
    };
    let older = release.apis.iter().filter(|api| api.group_version != gvk.group_version).find_map(|api| {
        let is_recorded = |own: &&Resource| is_namesake(api, own) && own.introduced != Some(release.version);
        api.resources.iter().find(is_recorded).map(|own| (api.kind_of(own), own.listing.clone()))
    });
    let mut added = stock_resources(release, kind)?;
    for resource in &mut added {
        let listing = &mut resource.listing;
        listing.kind = gvk.kind.clone();
        if !listing.name.contains('/') {
            listing.singular_name = gvk.kind.to_lowercase();
            (listing.short_names, listing.categories) = older
                .as_ref()
                .map(|(_, older)| (older.short_names.clone(), older.categories.clone()))
                .unwrap_or_default();
        }
        resource.on_by_default = !matches!(gvk.group_version.level(), Some(Level::Alpha | Level::Beta));
        (resource.introduced, resource.gates) = (Some(release.version), kind.gates.clone());
    }
    let resources = &mut api_for(&mut release.apis, &gvk.group_version).resources;
    added.retain(|new| resources.iter().all(|known| known.name() != new.name()));
    resources.extend(added);
    resources.sort_by(|a, b| a.name().cmp(b.name()));

    let storage = BTreeMap::from([(release.version, GroupVersion::new(gvk.group(), &kind.stored_as))]);
    for api in release.apis.iter_mut().filter(|api| api.group_version.group == gvk.group()) {
        let stored = api.resources.iter_mut().filter(|resource| resource.name() == kind.resource);
        stored.for_each(|resource| resource.storage = storage.clone());
    }
    Ok(older.map(|(older, _)| older))
}

/// The verbs and OpenAPI paths that the generic registry gives to any kind of that scope.
fn stock_resources(release: &ReleaseFile, kind: &Kind) -> Result<Vec<Resource>> {
    let model = if kind.namespaced { "replicasets" } else { "validatingadmissionpolicies" };
    let find = |suffix: &str| {
        let mut all = release.apis.iter().flat_map(|api| &api.resources);
        let found = all.find(|resource| resource.name() == format!("{model}{suffix}"));
        let mut resource = found.with_context(|| format!("the earlier release has no {model}"))?.clone();
        resource.listing.name = format!("{}{suffix}", kind.resource);
        Ok(resource)
    };
    [""].into_iter().chain(kind.status.then_some("/status")).map(find).collect()
}

/// Adds it if need be: among its group's versions by priority, and a new group last.
fn api_for<'a>(apis: &'a mut Vec<Api>, group_version: &GroupVersion) -> &'a mut Api {
    let in_group = |api: &Api| api.group_version.group == group_version.group;
    let not_above =
        apis.iter().position(|api| in_group(api) && api.group_version.priority() <= group_version.priority());
    let at = not_above.or_else(|| apis.iter().rposition(in_group).map(|last| last + 1)).unwrap_or(apis.len());
    if apis.get(at).is_none_or(|api| api.group_version != *group_version) {
        let (group_version, schema_variants, resources) =
            (group_version.clone(), BTreeMap::new(), Vec::new());
        apis.insert(
            at,
            Api { group_version, list_has_api_version: true, published: true, schema_variants, resources },
        );
    }
    &mut apis[at]
}
