//! The Discovery panel, and the raw form of a GET.

mod api_notes;
mod forward;

use kubecompat_document::shell;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, Unserved};
use kubecompat_engine::release::{Api, Resource};
use kubecompat_engine::server::{JSON, Request, aggregated_media_type, openapi};
use kubecompat_scenario::Setup;
use kubecompat_scenario::question::RawQuery;
use kubecompat_scenario::report::{DiscoveryPanel, GroupRow, RawPanel, ResourceRow, VersionRow};
use kubecompat_scenario::strip::Strip;

use crate::diagnose::wording;
use crate::timeline;

/// `setup` is what `config` was started with.
pub fn panel(config: &Config, setup: &Setup, plain: &Config) -> DiscoveryPanel {
    let mut groups = groups(config);
    forward::offer(config, setup, &mut groups);
    let changes = api_notes::changes(&self::groups(plain), &groups);
    let rows = || groups.iter().flat_map(|group| &group.versions).flat_map(|version| &version.resources);
    let served = rows().filter(|row| row.not_served.is_none()).count();
    let binary = config.release.version;
    let effect = match changes.iter().map(|change| change.kinds.len()).sum::<usize>() {
        0 if setup.flags.0.is_empty() => String::new(),
        0 => format!(" These flags change none of that: it is as on plain {binary}."),
        count => format!(" Against plain {binary}, these flags change {count}:"),
    };
    let summary = format!("{served} of {} resources are served.{effect}", rows().count());
    DiscoveryPanel { groups, summary, changes, removed: api_notes::removed(config) }
}

pub fn groups(config: &Config) -> Vec<GroupRow> {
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
        group.versions.push(VersionRow {
            api_version: api.group_version.to_string(),
            served,
            preferred: served && !group.served,
            resources,
            history: history.as_ref().map(Strip::pack),
        });
        group.served |= served;
        groups.push(group);
    }
    groups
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
    let not_served = not_served.map(|why| match unserved {
        Some(Unserved::RemovedIn(_)) => {
            format!("{why}; {}", api_notes::instead(config, &api.kind_of(resource)))
        }
        _ => why,
    });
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

/// A request that kubectl cannot make as it is.
pub fn curl(options: &str, url: &str) -> String {
    format!("kubectl proxy & curl {options} {}", shell::quote(&format!("http://127.0.0.1:8001{url}")))
}

pub fn raw(config: &Config, cluster: &mut Cluster, query: &RawQuery) -> RawPanel {
    let aggregated = aggregated_media_type(config).filter(|_| query.aggregated);
    let command = match &aggregated {
        Some(accept) => curl(&format!("-H 'Accept: {accept}'"), &query.path),
        None => format!("kubectl get --raw {}", shell::quote(&query.path)),
    };
    let lists = config.served_apis().map(|api| api.group_version.path());
    let documents = ["/apis", "/api", "/version"].map(String::from).into_iter().chain(lists).collect();
    let described = query
        .path
        .strip_prefix("/openapi/v3")
        .and_then(|path| config.served_apis().find(|api| api.group_version.path() == path));
    let schemas = described.map(|api| format!("{:#}", openapi::document(config, api, query.with_marks)));
    match schemas {
        Some(body) if openapi::is_published(config) && described.is_some_and(|api| api.published) => {
            RawPanel { status: 200, body, command, stand_in: None, documents }
        }
        stand_in => {
            let request =
                Request { accept: aggregated.as_deref().unwrap_or(JSON), ..Request::get(&query.path) };
            let response = cluster.send(&request);
            RawPanel {
                status: response.status,
                body: format!("{:#}", response.body),
                command,
                stand_in,
                documents,
            }
        }
    }
}
