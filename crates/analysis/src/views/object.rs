//! The Object panel.

use kubecompat_document::JsonMut;
use kubecompat_document::{Json, shell};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::release::Resource;
use kubecompat_engine::server::MANAGED_FIELDS;
use kubecompat_engine::server::{Request, validates_fields};
use kubecompat_meta::{GroupVersion, Path};
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::question::ObjectQuery;
use kubecompat_scenario::report::{Mark, ObjectPanel, Reading};

use super::stages::{self, Note};
use super::{discovery, histories, history, owners, policies};
use crate::diagnose::wording;
use crate::run::address::collection;
use crate::run::submission::{Exchange, Submission};
use crate::timeline;

/// The checks that run on no object.
pub fn never_modelled(config: &Config) -> [&'static str; 2] {
    [
        if config.has_admission() { "quota and webhooks" } else { "admission plugins and webhooks" },
        "authorization",
    ]
}

pub fn panel(
    submission: &Submission,
    index: usize,
    query: &ObjectQuery,
    cluster: &mut Cluster,
    positions: &Positions,
) -> ObjectPanel {
    let timeline = timeline::get();
    let panel = ObjectPanel {
        object: index,
        command: command(submission),
        sender: match &submission.client {
            Some((version, _)) => format!("Sent by kubectl {version}."),
            None if submission.is_restored => "Put into storage as it is.".into(),
            None if submission.result.is_ok() => "Sent as raw HTTP.".into(),
            None => String::new(),
        },
        notes: submission
            .remarks
            .iter()
            .filter(|remark| !remark.is_conflict())
            .map(|remark| remark.message().into())
            .collect(),
        stages: history::views(submission, positions),
        histories: timeline
            .and_then(|timeline| histories::of(timeline, submission, query.followed.as_deref()))
            .unwrap_or_default(),
        awaits_histories: timeline.is_none() && !submission.lost().is_empty(),
        owners: owners::of(submission, query.wants_owners, cluster).map(Box::new),
        conflicts: owners::conflicts(submission, positions),
        ..ObjectPanel::default()
    };
    let exchange = match &submission.result {
        Ok(exchange) => exchange,
        Err(unsent) => return ObjectPanel { refusal: Some(unsent.message.clone()), ..panel },
    };
    let config = &*submission.config;
    let versions = if exchange.log.refusal.is_none() {
        wording::served_versions(config, &exchange.gvk)
    } else {
        Vec::new()
    };
    let find = |wanted: &String| versions.iter().find(|(version, _)| version.to_string() == *wanted);
    let mut chosen: Vec<_> = query.read_as.iter().filter_map(find).collect();
    if chosen.is_empty() {
        chosen.extend(find(&exchange.gvk.group_version.to_string()));
    }
    ObjectPanel {
        request: format!("{} {}", exchange.method, exchange.url),
        refusal: exchange.log.refusal.as_ref().map(|refusal| refusal.message.clone()),
        reply: format!("{:#}", exchange.whole_response().body),
        versions: versions.iter().map(|(version, _)| version.to_string()).collect(),
        stored_as: versions
            .iter()
            .find_map(|(_, resource)| config.storage_version(resource))
            .map(ToString::to_string),
        readings: chosen
            .into_iter()
            .map(|(version, resource)| reading(exchange, version, resource, cluster))
            .collect(),
        not_modelled: not_modelled(config, exchange),
        policies: exchange.log.policies.iter().map(policies::view).collect(),
        ..panel
    }
}

/// Empty if nothing was sent.
#[derive(Default)]
pub struct Reply {
    /// JSON.
    pub body: String,
    pub not_modelled: Vec<String>,
}

pub fn reply(submission: &Submission) -> Reply {
    let of = |exchange: &Exchange| Reply {
        body: exchange.whole_response().body.to_string(),
        not_modelled: not_modelled(&submission.config, exchange),
    };
    submission.result.as_ref().map(of).unwrap_or_default()
}

/// What makes the same request on a real cluster.
fn command(submission: &Submission) -> String {
    // Where the server ignores the mode, kubectl would check the object itself.
    let mode = if validates_fields(&submission.config) {
        submission.validation.as_str().to_ascii_lowercase()
    } else {
        "false".into()
    };
    let repeats_a_key = |exchange: &Exchange| {
        !submission.document.duplicates.is_empty()
            || exchange.log.strict_errors.iter().any(|strict_error| strict_error.unknown_in.is_none())
    };
    let (request, mut options) =
        (Request::get(submission.result.as_ref().map_or("", |exchange| &exchange.url)), String::new());
    options.extend(
        request.parameter("fieldManager").map(|name| format!(" --field-manager={}", shell::quote(&name))),
    );
    options.extend(request.parameter("force").filter(|force| force == "true").map(|_| " --force-conflicts"));
    options.extend(
        ["scale", "status"]
            .into_iter()
            .filter(|name| request.path().ends_with(&format!("/{name}")))
            .map(|name| format!(" --subresource={name}")),
    );
    match (&submission.client, &submission.result) {
        (Some((_, command)), _) => command.clone(),
        (_, Ok(exchange)) if exchange.is_server_side_apply() => {
            format!("kubectl apply --server-side{options} -o yaml -f -")
        }
        (_, Ok(exchange)) if exchange.method != "POST" => {
            let url = shell::quote(exchange.url.split('?').next().unwrap_or_default());
            match exchange.method.as_str() {
                "GET" => format!("kubectl get --raw {url}"),
                "PUT" => format!("kubectl replace --validate={mode}{options} -o yaml -f object.yaml"),
                _ => format!("kubectl patch{options} -f manifest.yaml --patch-file patch.yaml -o yaml"),
            }
        }
        // kubectl would send each key once.
        (_, Ok(exchange)) if repeats_a_key(exchange) => {
            let format = if submission.document.duplicates.is_empty() { "json" } else { "yaml" };
            discovery::curl(
                &format!("-H 'Content-Type: application/{format}' --data-binary @object.{format}"),
                &exchange.url,
            )
        }
        _ => format!("kubectl create --validate={mode}{options} -o yaml -f -"),
    }
}

fn not_modelled(config: &Config, exchange: &Exchange) -> Vec<String> {
    let decoded = exchange.log.steps.first().map(|step| &step.object);
    let unverified =
        decoded.into_iter().flat_map(|object| gated::unverified_in(config, &exchange.gvk, object));
    let own = exchange
        .log
        .not_modelled
        .iter()
        .cloned()
        .chain(unverified.map(|path| format!("whether {path} is gated")));
    own.chain(never_modelled(config).map(String::from)).collect()
}

fn reading(
    exchange: &Exchange,
    version: &GroupVersion,
    resource: &Resource,
    cluster: &mut Cluster,
) -> Reading {
    // The reply to a patch of the scale subresource is a Scale.
    let created = exchange.log.steps.last().map_or(&exchange.response.body, |returned| &returned.object);
    let (name, namespace) = (created.text("metadata.name"), created.text("metadata.namespace"));
    let mut response =
        cluster.send(&Request::get(&format!("{}/{name}", collection(version, resource, namespace))));
    response.body.remove(MANAGED_FIELDS);
    let note = |path: &Path, mark, is_replaced: bool| {
        let reason = match (path.fields().nth(1), mark) {
            _ if is_replaced => format!("as {version} has it"),
            (Some("annotations"), Mark::Added) => {
                format!("{version} has no field for this, so an annotation carries it")
            }
            (Some("annotations"), _) => format!("{version} has a field for this"),
            (_, Mark::Added) => format!("where {version} has it"),
            _ => format!("not here in {version}"),
        };
        Note { reason, ..Note::default() }
    };
    // Such as a conversion that needs a webhook.
    let failure = (response.status != 200).then(|| response.body.text("message").to_string());
    let lines =
        if failure.is_some() { Vec::new() } else { stages::diff_lines(created, &response.body, note) };
    let scope = if namespace.is_empty() { String::new() } else { format!(" -n {}", shell::quote(namespace)) };
    let qualified = format!("{}.{}.{}", resource.plural(), version.version, version.group);
    Reading {
        api_version: version.to_string(),
        command: format!("kubectl get {qualified} {}{scope} -o yaml", shell::quote(name)),
        lines,
        warnings: response.warnings.into_iter().chain(failure).collect(),
    }
}
