//! `/version`, and discovery in its legacy and aggregated forms.

use kubecompat_document::JsonMut;
use kubecompat_meta::Status;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::release::{Api, Resource, storage_version_hash};

pub fn version(config: &Config) -> Value {
    let mut info = config.release.binary.version_info.clone();
    if config.has(behavior::VERSION_SHOWS_EMULATION) {
        for (name, version) in
            [("emulation", config.emulated), ("minCompatibility", config.min_compatibility)]
        {
            info.set(&format!("{name}Major"), version.major.to_string());
            info.set(&format!("{name}Minor"), version.minor.to_string());
        }
    }
    info
}

/// The versions of `apidiscovery.k8s.io` that the server speaks, best first.
fn aggregated_versions(config: &Config) -> impl Iterator<Item = &'static str> {
    let is_on = config.is_on("AggregatedDiscoveryEndpoint");
    let versions = [
        ("v2", config.has(behavior::AGGREGATED_DISCOVERY_V2)),
        ("v2beta1", !config.is_on("AggregatedDiscoveryRemoveBetaType")),
    ];
    versions.into_iter().filter(move |(_, spoken)| is_on && *spoken).map(|(version, _)| version)
}

/// The `Accept` header that asks for aggregated discovery, if the server has it.
pub fn aggregated_media_type(config: &Config) -> Option<String> {
    aggregated_versions(config)
        .next()
        .map(|version| format!("application/json;g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList"))
}

/// The served versions of each group, in order.
fn by_group(config: &Config) -> Vec<Vec<&Api>> {
    let served: Vec<&Api> = config.served_apis().collect();
    served.chunk_by(|a, b| a.group_version.group == b.group_version.group).map(<[_]>::to_vec).collect()
}

fn group_name<'a>(versions: &[&'a Api]) -> &'a str {
    versions.first().map_or("", |api| &api.group_version.group)
}

/// `/api` or `/apis`.
pub fn groups(config: &Config, core: bool, accept: &str) -> Result<Value, Status> {
    let groups = by_group(config).into_iter().filter(|versions| group_name(versions).is_empty() == core);
    for media_type in accept.split(',') {
        let parameter = |name: &str| media_type.split(';').find_map(|part| part.trim().strip_prefix(name));
        match (parameter("as="), aggregated_versions(config).find(|version| parameter("v=") == Some(version)))
        {
            (Some("APIGroupDiscoveryList"), Some(version)) => {
                let items: Value = groups.map(|versions| aggregated_group(config, &versions)).collect();
                return Ok(
                    json!({"kind": "APIGroupDiscoveryList", "apiVersion": format!("apidiscovery.k8s.io/{version}"), "metadata": {}, "items": items}),
                );
            }
            (Some(_), _) => {}
            (None, _) if core => {
                let addresses = json!([{"clientCIDR": "0.0.0.0/0", "serverAddress": "127.0.0.1:6443"}]);
                return Ok(
                    json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": addresses}),
                );
            }
            (None, _) => {
                return Ok(
                    json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups.map(|versions| legacy_group(&versions)).collect::<Value>()}),
                );
            }
        }
    }
    let accepted = "application/json, application/yaml, application/vnd.kubernetes.protobuf";
    Err(Status::new(406, "NotAcceptable", format!("only the following media types are accepted: {accepted}")))
}

pub fn group(config: &Config, name: &str) -> Value {
    let versions: Vec<&Api> = config.served_apis().filter(|api| api.group_version.group == name).collect();
    let mut group = legacy_group(&versions);
    group.set("kind", "APIGroup");
    group.set("apiVersion", "v1");
    group
}

fn legacy_group(apis: &[&Api]) -> Value {
    let versions: Vec<Value> = apis
        .iter()
        .map(|api| json!({"groupVersion": api.group_version, "version": api.group_version.version}))
        .collect();
    json!({"name": group_name(apis), "preferredVersion": versions.first(), "versions": versions})
}

pub fn resources(config: &Config, api: &Api) -> Value {
    let entry = |resource: &Resource| {
        let mut entry = json!(resource.listing);
        let stored_as = config.storage_version(resource).filter(|_| config.is_on("StorageVersionHash"));
        entry.set(
            "storageVersionHash",
            stored_as.map(|version| storage_version_hash(&version.with_kind(&resource.listing.kind))),
        );
        entry
    };
    let entries: Value = config.served(&api.group_version).map(entry).collect();
    let mut list =
        json!({"kind": "APIResourceList", "groupVersion": api.group_version, "resources": entries});
    list.set("apiVersion", api.list_has_api_version.then_some("v1"));
    list
}

fn aggregated_group(config: &Config, apis: &[&Api]) -> Value {
    let version = |api: &&Api| {
        let main = config.served(&api.group_version).filter(|resource| resource.subresource().is_none());
        let resources: Value = main.map(|resource| aggregated_resource(config, api, resource)).collect();
        json!({"version": api.group_version.version, "resources": resources, "freshness": "Current"})
    };
    let mut metadata = if config.has(behavior::OMITS_UNSET_TIMESTAMP) {
        json!({})
    } else {
        json!({"creationTimestamp": null})
    };
    metadata.set("name", Some(group_name(apis)).filter(|name| !name.is_empty()));
    json!({"metadata": metadata, "versions": apis.iter().map(version).collect::<Value>()})
}

fn aggregated_resource(config: &Config, api: &Api, resource: &Resource) -> Value {
    let response_kind = |resource: &Resource| {
        let (listing, gvk) = (&resource.listing, api.kind_of(resource));
        if config.release.is_custom(&api.group_version) {
            return json!({"group": gvk.group(), "version": gvk.version(), "kind": gvk.kind});
        }
        json!({"group": listing.group.as_deref().unwrap_or_default(), "version": listing.version.as_deref().unwrap_or_default(), "kind": listing.kind})
    };
    let own = config.served(&api.group_version).filter(|other| other.plural() == resource.name());
    let subresource = |other: &Resource| {
        Some(
            json!({"subresource": other.subresource()?, "responseKind": response_kind(other), "verbs": other.listing.verbs}),
        )
    };
    let listing = &resource.listing;
    let mut entry = json!({
        "resource": listing.name, "responseKind": response_kind(resource), "scope": if listing.namespaced { "Namespaced" } else { "Cluster" },
        "singularResource": listing.singular_name, "verbs": listing.verbs, "shortNames": listing.short_names,
        "categories": listing.categories, "subresources": own.filter_map(subresource).collect::<Value>(),
    });
    if let Some(members) = entry.as_object_mut() {
        members.retain(|_, member| member.as_array().is_none_or(|items| !items.is_empty()));
    }
    entry
}
