//! Whether a later render of a chart can be applied over an earlier one.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::{Content, Document, Json, Node};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::server::{Body, JSON, MERGE_PATCH, Request, Trace};
use kubecompat_meta::{Gather, Order, Path};
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};
use serde_json::Value;

use crate::check::{Checked, holds_crd, judge, placeholders, surround};
use crate::diagnose::{self, immutable};
use crate::run::address::{Address, declared_kind};
use crate::run::submission::{self, Post, Submission};
use crate::run::{Applier, Effect};

const HOOKS: [&str; 2] = ["helm.sh/hook", "argocd.argoproj.io/hook"];

/// A document, with the text that it was read from.
pub type Object<'a> = (&'a Document, &'a str);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Added,
    Changed,
    Unchanged,
    /// A hook, which is deleted and created again.
    Recreated,
    Removed,
}

impl Change {
    pub fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
            Self::Recreated => "recreated",
            Self::Removed => "removed",
        }
    }
}

pub struct Upgrade {
    /// One for each new object.
    pub applied: Vec<(Change, Checked)>,
    /// The indices of the old objects that the new render lacks.
    pub removed: Vec<usize>,
}

/// What stays the same across API versions.
fn identity(document: &Document) -> [String; 4] {
    let (root, gvk) = (&document.root, declared_kind(&document.root).ok());
    let namespace = Some(root.text_at(&["metadata", "namespace"])).filter(|name| *name != "default");
    let group = gvk.as_ref().map_or("", |gvk| gvk.home_group());
    [group, root.text_at(&["kind"]), namespace.unwrap_or_default(), submission::name(document)]
        .map(String::from)
}

fn is_hook(document: &Document) -> bool {
    HOOKS.iter().any(|key| !document.root.text_at(&["metadata", "annotations", key]).is_empty())
}

/// CRDs come first, as Helm and GitOps tools have them.
fn in_order<'o, 'a>(objects: &'o [Object<'a>]) -> impl Iterator<Item = (usize, &'o Object<'a>)> {
    let (crds, others): (Vec<_>, Vec<_>) =
        objects.iter().enumerate().partition(|(_, (document, _))| holds_crd(document));
    crds.into_iter().chain(others)
}

pub fn compare(cluster: Cluster, old: &[Object], new: &[Object], server_side: bool) -> Upgrade {
    let mut applier = Applier::new(cluster, server_side);
    let show_admission = |objects: &[Object<'_>], cluster: &mut Cluster| {
        surround(cluster, &objects.iter().map(|(document, _)| *document).collect::<Vec<_>>());
    };
    let kept: BTreeMap<_, &Document> =
        new.iter().map(|(document, _)| (identity(document), *document)).gather();
    // By identity: the old object, and why it could not be stored, if it could not.
    let mut earlier = BTreeMap::new();
    show_admission(old, &mut applier.cluster);
    for (_, (document, text)) in in_order(old) {
        let identity = identity(document);
        let is_updated = kept.get(&identity).is_some_and(|later| !is_hook(later)) || holds_crd(document);
        earlier.insert(
            identity,
            (*document, is_updated.then(|| install(&mut applier, document, text)).and_then(Result::err)),
        );
    }
    show_admission(new, &mut applier.cluster);
    let mut applied = Vec::new();
    for (index, (document, text)) in in_order(new) {
        let mut effect = Effect::Failed;
        let mut checked = placeholders::excuse(document, |document| {
            let submission;
            (submission, effect) = applier.apply(document, text);
            mistyped(&applier.cluster, &submission, text).unwrap_or_else(|| judge_update(&submission, text))
        });
        let predecessor = earlier.get(&identity(document));
        if let Some(why) =
            predecessor.and_then(|(_, failure)| failure.as_ref()).filter(|_| checked.outcome.is_accepted())
        {
            let message = format!(
                "the update is not checked, since the old object cannot be stored on this server: {why}"
            );
            let (span, _) = document.root.locate(&Path::parse("kind"));
            checked.add(Diagnostic::new(Code::NotModelled, Severity::Warning, String::new(), span, message));
        }
        let change = match (predecessor, effect) {
            (None, _) => Change::Added,
            _ if is_hook(document) => Change::Recreated,
            (_, Effect::Unchanged | Effect::Read) => Change::Unchanged,
            (Some((before, _)), _) if before.root.to_value() == document.root.to_value() => Change::Unchanged,
            _ => Change::Changed,
        };
        applied.push((index, (change, checked)));
    }
    applied.order_by_key(|(index, _)| *index);
    let removed = old.iter().enumerate().filter(|(_, (document, _))| !kept.contains_key(&identity(document)));
    Upgrade {
        applied: applied.into_iter().map(|(_, result)| result).collect(),
        removed: removed.map(|(index, _)| index).collect(),
    }
}

/// Leaves an old object in storage as a cluster would have it by now. The error says why it cannot.
fn install(applier: &mut Applier, document: &Document, text: &str) -> Result<(), String> {
    let mut is_stored = false;
    placeholders::excuse(document, |document| {
        let (submission, _) = applier.apply(document, text);
        is_stored = submission.accepted().is_some();
        judge(&submission, text)
    });
    let cluster = &mut applier.cluster;
    // An earlier server, or another tool, has taken it.
    if !is_stored {
        let restored = Submission::restore(cluster, document, Trace::without_snapshots());
        restored.accepted().ok_or_else(|| restored.outcome().1)?;
    }
    let root = &document.root;
    let is_bound = root.text_at(&["kind"]) == "PersistentVolumeClaim"
        && (!root.text_at(&["spec", "volumeName"]).is_empty()
            || root.text_at(&["status", "phase"]) == "Bound");
    if let Some(address) = is_bound.then(|| Address::on(cluster, root).ok()).flatten() {
        let url = format!("{}/status", address.url(submission::name(document)));
        let body = Body::Text { content_type: MERGE_PATCH, text: r#"{"status": {"phase": "Bound"}}"# };
        cluster.send(&Request { method: "PATCH", url: &url, body, accept: JSON });
    }
    Ok(())
}

/// For a value of the wrong type the server quotes the whole patch, with a Secret's data too. A create names the field.
fn mistyped(cluster: &Cluster, patch: &Submission, text: &str) -> Option<Checked> {
    let refusal = patch.result.as_ref().ok()?.log.refusal.as_ref()?;
    refusal.causes.iter().find(|cause| cause.field == "patch")?;
    let create = Submission::post(&mut cluster.workbench(), patch.manifest, patch.validation, Post::Validate);
    Some(judge(&create, text)).filter(|checked| checked.outcome == Outcome::Refused)
}

fn judge_update(submission: &Submission, text: &str) -> Checked {
    let (mut checked, root) = (judge(submission, text), &submission.manifest.root);
    let Ok(exchange) = &submission.result else { return checked };
    let at = |code, severity, path: &Path, message| {
        Diagnostic::new(code, severity, path.to_string(), root.locate(path).0, message)
    };
    let mut named = BTreeSet::new();
    for cause in exchange.log.refusal.iter().flat_map(|refusal| &refusal.causes) {
        let changes = immutable::changes(exchange, cause, &diagnose::path_of(&exchange.gvk, cause, root));
        // The server quotes a whole struct, in which nobody finds the change.
        checked.findings.retain(|found| changes.is_empty() || !found.message.starts_with(&cause.to_string()));
        let rule = cause.detail.lines().next().unwrap_or_default();
        for immutable::Changed { path, old, new } in
            changes.into_iter().filter(|own| named.insert(own.path.clone()))
        {
            let message = format!("{path} cannot change from {old} to {new} ({}: {rule})", cause.field);
            checked.add(at(Code::ImmutableField, Severity::Error, &path, message));
        }
    }
    let mut rewritten = Vec::new();
    if exchange.is_accepted() {
        find_rewritten(root, &exchange.response.body, &Path::default(), &mut rewritten);
    }
    for (path, written, stored) in rewritten {
        let message = format!(
            "{path} is stored as {stored} and written as {written}, so a GitOps tool may show it out of sync for ever"
        );
        checked.add(at(Code::RewrittenValue, Severity::Warning, &path, message));
    }
    checked
}

fn find_rewritten(written: &Node, stored: &Value, path: &Path, found: &mut Vec<(Path, String, String)>) {
    match (&written.content, stored) {
        (Content::Map(entries), _) => {
            // The server writes these, and a Secret's values are nobody's to print.
            let is_passed_over =
                |key: &str| path.0.is_empty() && ["metadata", "status", "data"].contains(&key);
            for entry in entries.iter().filter(|entry| !is_passed_over(&entry.key)) {
                find_rewritten(
                    &entry.value,
                    stored.get(&entry.key).unwrap_or(&Value::Null),
                    &path.field(&entry.key),
                    found,
                );
            }
        }
        (Content::List(items), Value::Array(others)) if items.len() == others.len() => {
            // A merge may have kept the old order, so items with a name are paired by it.
            for (index, (item, beside)) in items.iter().zip(others).enumerate() {
                let name = item.text_at(&["name"]);
                let twin = Some(beside).into_iter().chain(others).find(|other| other.text("name") == name);
                let is_paired = !name.is_empty() || !item.entries().is_empty();
                twin.filter(|_| is_paired)
                    .into_iter()
                    .for_each(|twin| find_rewritten(item, twin, &path.index(index), found));
            }
        }
        (Content::String(text) | Content::Number(text), Value::String(other))
            if text != other && !text.is_empty() =>
        {
            found.push((path.clone(), text.clone(), other.clone()));
        }
        _ => {}
    }
}
