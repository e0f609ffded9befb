//! The Discovery panel, and the raw form of a GET.

use super::wording;
use crate::engine::cluster::Cluster;
use crate::engine::config::{Config, Unserved};
use crate::engine::meta::shell;
use crate::engine::release::{Api, Resource};
use crate::engine::server::{JSON, Request, aggregated_media_type, openapi};
use crate::scenario::question::RawQuery;
use crate::scenario::report::{DiscoveryPanel, GroupRow, RawPanel, ResourceRow, VersionRow};
use crate::scenario::strip::Strip;
use crate::scenario::timeline;

pub fn panel(config: &Config) -> DiscoveryPanel {
    let mut groups: Vec<GroupRow> = Vec::new();
    for (api, resources) in config.apis() {
        let history = timeline::get().and_then(|timeline| timeline.api_strip(config, &api.group_version));
        let main = resources.filter(|(resource, _)| resource.subresource().is_none());
        let resources: Vec<ResourceRow> = main
            .map(|(resource, unserved)| resource_row(config, api, resource, unserved, history.as_ref()))
            .collect();
        let served = resources.iter().any(|row| row.not_served.is_none());
        let name = &api.group_version.group;
        let mut group = groups.pop_if(|group| group.name == *name).unwrap_or_else(|| GroupRow {
            name: name.clone(),
            served: false,
            versions: Vec::new(),
        });
        let (api_version, path) = (api.group_version.to_string(), api.group_version.path());
        group.versions.push(VersionRow {
            api_version,
            path,
            served,
            preferred: served && !group.served,
            resources,
            history: history.as_ref().map(Strip::pack),
        });
        group.served |= served;
        groups.push(group);
    }
    DiscoveryPanel { groups, aggregated: aggregated_media_type(config).is_some() }
}

fn resource_row(
    config: &Config,
    api: &Api,
    resource: &Resource,
    unserved: Option<&Unserved>,
    of_version: Option<&Strip>,
) -> ResourceRow {
    let (not_served, remedy) =
        unserved.map(|why| wording::unserved(config, &api.group_version, resource, why)).unzip();
    let own = config.served(&api.group_version).filter(|other| other.plural() == resource.name());
    let history =
        timeline::get().and_then(|timeline| timeline.field_strip(config, &api.kind_of(resource), ""));
    ResourceRow {
        name: resource.name().into(),
        kind: resource.listing.kind.clone(),
        namespaced: resource.listing.namespaced,
        short_names: resource.listing.short_names.clone(),
        subresources: own.filter_map(Resource::subresource).map(String::from).collect(),
        stored_as: config.storage_version(resource).filter(|_| unserved.is_none()).map(ToString::to_string),
        deprecation: config.deprecation(resource).map(String::from),
        not_served,
        remedy: remedy.flatten(),
        history: history
            .filter(|own| of_version.is_none_or(|all| all.runs != own.runs))
            .as_ref()
            .map(Strip::pack),
    }
}

pub fn raw(config: &Config, cluster: &mut Cluster, query: &RawQuery) -> RawPanel {
    let aggregated = aggregated_media_type(config).filter(|_| query.aggregated);
    let command = match &aggregated {
        Some(accept) => format!(
            "kubectl proxy & curl -H 'Accept: {accept}' {}",
            shell::quote(&format!("http://127.0.0.1:8001{}", query.path))
        ),
        None => format!("kubectl get --raw {}", shell::quote(&query.path)),
    };
    // The document is built even for a server that does not publish it, since the schemas are still its own.
    let described = query
        .path
        .strip_prefix("/openapi/v3")
        .and_then(|path| config.served_apis().find(|api| api.group_version.path() == path));
    if let Some(api) = described {
        let command = if openapi::is_published(config) && api.published {
            command
        } else {
            "kubectl get --raw /openapi/v2".into()
        };
        return RawPanel {
            status: 200,
            body: format!("{:#}", openapi::document(config, api, query.with_marks)),
            command,
        };
    }
    let response =
        cluster.send(&Request { accept: aggregated.as_deref().unwrap_or(JSON), ..Request::get(&query.path) });
    RawPanel { status: response.status, body: format!("{:#}", response.body), command }
}
