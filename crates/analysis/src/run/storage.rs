//! What is in etcd against what the running server makes of it: hidden, erased, kept and unreadable.

use kubecompat_document::{Json, Node, diff};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::release::gated::Inert;
use kubecompat_engine::schema::decode::decode;
use kubecompat_meta::{GroupVersion, Gvk, Path};
use kubecompat_scenario::diagnostic::{Code, Outcome, Severity};
use kubecompat_scenario::steps::StoredObject;
use serde_json::Value;

use super::actions::{Action, Done};
use super::address::{self, declared_kind};
use super::submission::{self, Submission};
use super::{Effect, Tracked};
use crate::diagnose::wording;

fn kind_of(stored: &Value) -> Option<Gvk> {
    Some(GroupVersion::parse(stored.text("apiVersion")).ok()?.with_kind(stored.text("kind")))
}

/// The stored fields that the running server has no place for. `None` if it cannot decode the version at all.
fn hidden_fields(cluster: &Cluster, stored: &Value) -> Option<Vec<Path>> {
    let (config, gvk, root) = (cluster.config(), kind_of(stored)?, Node::from(stored));
    let decoded = match cluster.crd_of(&gvk) {
        Some(crd) => crd.decode(config, crd.version(gvk.version())?, &root),
        None => decode(config.types(), config.release.type_of(&gvk)?, &root),
    };
    Some(
        decoded
            .map(|read| read.strict_errors)
            .unwrap_or_default()
            .into_iter()
            .map(|strict_error| strict_error.path)
            .collect(),
    )
}

/// Who has no place for a hidden field: "this 1.25 server", or "its CRD".
fn reader(cluster: &Cluster, stored: &Value) -> String {
    let is_custom = kind_of(stored).is_some_and(|gvk| cluster.crd_of(&gvk).is_some());
    if is_custom { "its CRD".into() } else { format!("this {} server", cluster.config().release.version) }
}

pub fn preferred_version(config: &Config, root: &Node) -> Option<String> {
    Some(address::replacement(config, &declared_kind(root).ok()?)?.group_version.to_string())
}

/// The version that the next write of a kind stores. `None` if no API serves the kind.
pub fn storage_version(config: &Config, gvk: &Gvk) -> Option<String> {
    let (_, resource) = wording::served_versions(config, gvk).into_iter().next()?;
    config.storage_version(resource).map(ToString::to_string)
}

/// The version in which a server stores its own FlowSchemas, if it serves that API.
pub(super) fn flow_control_version(config: &Config) -> Option<Gvk> {
    let any = GroupVersion::new("flowcontrol.apiserver.k8s.io", "v1").with_kind("FlowSchema");
    let version = storage_version(config, &any)?;
    Some(GroupVersion::parse(&version).ok()?.with_kind(&any.kind))
}

/// What the loss of a field means for the workload, where that is not plain from its name.
fn consequence(path: &Path) -> &'static str {
    let mut names = path.fields().rev();
    match (names.next(), names.next()) {
        (Some("restartPolicy"), Some("initContainers")) => {
            " Without it the sidecar is a plain init container, and the pod waits for it to exit."
        }
        _ => "",
    }
}

fn has_key(node: &Node, name: &str) -> bool {
    node.entries().iter().any(|entry| entry.key == name || has_key(&entry.value, name))
        || node.items().iter().any(|item| has_key(item, name))
}

fn listed(paths: &[Path]) -> String {
    paths.iter().map(Path::to_string).collect::<Vec<_>>().join(", ")
}

impl Tracked<'_> {
    /// Whether the user wrote a field of `object`, and not a server. In another version it may stand elsewhere.
    fn wrote(&self, object: &Value, path: &Path) -> bool {
        let (root, name) = (&self.document.root, path.fields().next_back().unwrap_or_default());
        let is_converted = object.text("apiVersion") != root.text_at(&["apiVersion"]);
        path.fields().next() != Some("status")
            && (root.locate(path).1 || self.patches.contains(name) || (is_converted && has_key(root, name)))
    }
}

impl<'a> Action<'a, '_> {
    /// Says what the request did to the stored object, which was `before`.
    pub(super) fn conclude(
        &mut self,
        mut submission: Submission<'a>,
        before: Option<(Value, u64)>,
    ) -> Done<'a> {
        let method = submission.accepted().map(|exchange| exchange.method.clone());
        if let Some(write) = submission.accepted().filter(|exchange| exchange.method != "GET") {
            if !self.sender.gives_reasons {
                return (submission, if before.is_some() { Effect::Rewritten } else { Effect::Created });
            }
            self.note_write(write);
        }
        let Some((stored, revision)) = before else {
            return (submission, if method.is_some() { Effect::Created } else { Effect::Failed });
        };
        let hidden = hidden_fields(self.cluster, &stored);
        let (version, reader) = (stored.text("apiVersion"), reader(self.cluster, &stored));
        if hidden.is_none() {
            submission.note(format!(
                "It is stored as {version}, which {reader} cannot decode. The bytes are intact, \
                 and a server that has {version} reads them again."
            ));
        }
        let effect = match (method.as_deref(), self.stored()) {
            (None, _) => Effect::Failed,
            (Some("GET"), _) => Effect::Read,
            (_, Some((_, now))) if now == revision => {
                submission.note(format!(
                    "Nothing changes in etcd: it is already stored as {version}, and keeps resourceVersion {revision}."
                ));
                Effect::Unchanged
            }
            (_, Some((now, _))) if now == stored => {
                submission.note(
                    "Only managedFields changes, so it gets a new resourceVersion. Owners shows who has what now.",
                );
                Effect::Rewritten
            }
            (_, after) => {
                let now =
                    after.as_ref().map(|(object, _)| object.text("apiVersion")).filter(|now| *now != version);
                now.into_iter().for_each(|now| {
                    submission.note(format!("It was stored as {version}, and is now stored as {now}."))
                });
                Effect::Rewritten
            }
        };
        if effect != Effect::Failed {
            self.explain_earlier_losses(&mut submission);
            self.explain_hidden(&mut submission, &stored, hidden.clone().unwrap_or_default(), effect);
        }
        if effect != Effect::Failed && self.sender.gives_reasons {
            self.explain_kept(&mut submission);
        }
        if let Ok(exchange) = &mut submission.result {
            (exchange.stored, exchange.hidden) = (Some(stored), hidden.unwrap_or_default());
        }
        (submission, effect)
    }

    fn explain_hidden(
        &mut self,
        submission: &mut Submission,
        stored: &Value,
        hidden: Vec<Path>,
        effect: Effect,
    ) {
        let (own, others): (Vec<Path>, _) =
            hidden.into_iter().partition(|path| self.object.wrote(stored, path));
        let server = reader(self.cluster, stored);
        for path in own {
            let message = if effect == Effect::Read {
                format!(
                    "{path} is hidden: it is still in etcd, but {server} does not know it, and the next write erases it."
                )
            } else {
                self.object.erased.push((path.clone(), self.number));
                format!("{path} is erased from etcd by this write, since {server} does not know it.")
            };
            let code = if effect == Effect::Read { Code::HiddenField } else { Code::ErasedField };
            submission.complain(code, Severity::Dropped, &path, message + consequence(&path));
        }
        if !others.is_empty() {
            let fate = if effect == Effect::Read { "Hidden" } else { "Erased" };
            submission.note(format!("{fate}, though only another server had set them: {}.", listed(&others)));
        }
    }

    fn explain_earlier_losses(&mut self, submission: &mut Submission) {
        if self.object.erased.is_empty() {
            return;
        }
        let Some(now) = self.stored().map(|(object, _)| Node::from(&object)) else { return };
        self.object.erased.retain(|(path, _)| !now.locate(path).1);
        for (path, number) in self.object.erased.iter().filter(|(_, number)| *number < self.number) {
            let message = format!("{path} is gone: step {number} erased it, and no restart brings it back.");
            submission.complain(Code::ErasedField, Severity::Dropped, path, message + consequence(path));
        }
    }

    /// A put of an unchanged copy should change nothing. What is missing after it was lost in a conversion.
    pub(super) fn explain_difference(&mut self, submission: &mut Submission, before: &Value, after: &Value) {
        let Some(exchange) = submission.accepted() else { return };
        let (version, difference) = (exchange.gvk.group_version.to_string(), diff::between(before, after));
        let losses = exchange.changes.iter().flat_map(|change| change.losses(&submission.document.root));
        let reported: Vec<Path> = losses.map(|(path, _)| path.clone()).collect();
        for path in difference.removed.difference(&difference.added) {
            if self.object.wrote(before, path) {
                self.object.erased.push((path.clone(), self.number));
                if !reported.contains(path) {
                    let message = format!(
                        "{path} is erased by this write: the copy was read as {version}, which has no place for it."
                    );
                    submission.complain(Code::ErasedField, Severity::Dropped, path, message);
                }
            }
        }
    }

    /// Gated fields that a new object would not get.
    fn explain_kept(&self, submission: &mut Submission) {
        let (Some(exchange), config) = (submission.accepted(), &submission.config) else { return };
        let mut notes: Vec<String> = Vec::new();
        for field in gated::inert_fields_and_values(config, &exchange.gvk) {
            let name = field.rule.field.rsplit('.').next().unwrap_or_default();
            let is_written = has_key(&self.object.document.root, name) || self.object.patches.contains(name);
            if is_written && field.is_used_in(&exchange.response.body) {
                let whom =
                    if matches!(field.rule.outcome, Inert::Rejected(_)) { "is allowed" } else { "is kept" };
                notes.push(format!(
                    "{} {whom}, because the stored object already uses it. In a new object it is {}.",
                    field.rule.field,
                    wording::inert(config, field.rule)
                ));
            }
        }
        notes.dedup();
        notes.into_iter().for_each(|note| submission.note(note));
    }
}

pub(super) fn describe(
    cluster: &Cluster,
    is_running: bool,
    index: usize,
    object: &Tracked,
) -> Option<StoredObject> {
    let (record, config) = (cluster.store().get(object.key.as_ref()?)?, cluster.config());
    let (stored, stored_as) = (&record.object, record.object.text("apiVersion"));
    let own_hidden = hidden_fields(cluster, stored)
        .map(|hidden| hidden.into_iter().filter(|path| object.wrote(stored, path)).collect::<Vec<_>>());
    let (outcome, note) = match (storage_version(config, &kind_of(stored)?), own_hidden) {
        _ if !is_running => (Outcome::NotChecked, Some("No server runs.".into())),
        (None, _) => (Outcome::NotServed, Some("No API of this server leads to it.".into())),
        (_, None) => (Outcome::Refused, Some("This server cannot decode that version.".into())),
        (_, Some(hidden)) if !hidden.is_empty() => {
            (Outcome::Dropped, Some(format!("The next write erases {}.", listed(&hidden))))
        }
        (Some(next), _) if next != stored_as => {
            (Outcome::Warned, Some(format!("The next write stores it as {next}.")))
        }
        _ => (Outcome::Accepted, None),
    };
    Some(StoredObject {
        object: index,
        name: submission::label(object.document),
        stored_as: stored_as.into(),
        resource_version: record.revision.to_string(),
        note,
        outcome,
    })
}
