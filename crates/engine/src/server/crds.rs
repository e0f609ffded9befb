//! The server's own controllers for CRDs: each stored one is served if its names are free.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Gather, Order};
use serde_json::{Value, json};

use super::convert;
use super::store::{Record, Store};
use crate::config::Config;
use crate::custom::lifecycle::Operator;
use crate::custom::{self, Crd};

pub const FOLDER: &str = "/registry/apiextensions.k8s.io/customresourcedefinitions/";

/// A server with the custom resources that it serves.
#[derive(Clone)]
pub struct Running {
    /// As its flags made it.
    pub base: Arc<Config>,
    /// With the custom resources. Each is a copy of the release, so a run of CRDs makes only the last.
    extended: Arc<OnceLock<Arc<Config>>>,
    operators: Vec<Arc<Operator>>,
    pub crds: Arc<[Arc<Crd>]>,
    /// What each of them was made from.
    sources: Arc<[Arc<Record>]>,
}

impl Running {
    /// It serves no custom resources until it is refreshed.
    pub fn new(base: Arc<Config>, operators: Vec<Arc<Operator>>) -> Self {
        let extended = Arc::new(Arc::clone(&base).into());
        Self { base, extended, operators, crds: Arc::default(), sources: Arc::default() }
    }

    pub fn config(&self) -> &Arc<Config> {
        self.extended.get_or_init(|| Arc::new(custom::extend(&self.base, &self.crds)))
    }

    /// As much of it as a request for this path needs.
    pub fn config_at(&self, path: &str) -> &Arc<Config> {
        if path.starts_with("/apis/apiextensions.k8s.io/v1/customresourcedefinitions") {
            &self.base
        } else {
            self.config()
        }
    }

    /// Catches up with storage. A CRD that has not changed is not read again.
    /// With `sheds`, the versions of each leave storage as it is read.
    pub fn refresh(&mut self, store: &mut Store, sheds: bool) {
        accept_names(store);
        let established = store.below(FOLDER).filter(|(_, record)| is_established(&record.object));
        let stored: Vec<_> = established.map(|(key, record)| (key.clone(), Arc::clone(record))).collect();
        let is_same = |a: &Arc<Record>, b: &Arc<Record>| {
            Arc::ptr_eq(a, b) || a.object.at("spec") == b.object.at("spec")
        };
        let known = self.sources.iter().zip(&*self.crds);
        let known: BTreeMap<_, _> = known.map(|pair| (pair.1.name.as_str(), pair)).gather();
        let kept = |record: &Arc<Record>| {
            let (source, crd) = known.get(record.object.text("metadata.name"))?;
            is_same(source, record).then(|| Arc::clone(crd))
        };
        let kept: Vec<Option<Arc<Crd>>> = stored.iter().map(|(_, record)| kept(record)).collect();
        if kept.len() == self.crds.len() && kept.iter().all(Option::is_some) {
            return;
        }
        let used_layers: BTreeSet<_> = kept.iter().flatten().map(|crd| crd.layer).gather();
        let mut free_layers = (1..).filter(|layer| !used_layers.contains(layer));
        let mut compile = |record: &Record| {
            let name = record.object.text("metadata.name");
            let operator = self.operators.iter().find(|operator| operator.lifecycle.crd == name);
            let hub = convert::read(&self.base, record.object.clone()).ok()?;
            Some(Arc::new(Crd::new(&self.base, hub, operator.cloned(), free_layers.next()?)))
        };
        let served = stored.into_iter().zip(kept).filter_map(|((key, mut record), kept)| {
            let crd = kept.or_else(|| compile(&record))?;
            if sheds && record.object.has("spec.versions") {
                store.put(&key, without_versions(&record));
                record = Arc::clone(store.shared(&key)?);
            }
            Some((record, crd))
        });
        let (sources, crds): (Vec<_>, Vec<_>) = served.unzip();
        (self.sources, self.crds) = (sources.into(), crds.into());
        self.extended = Arc::default();
    }
}

/// Enough to hold its names.
fn without_versions(record: &Record) -> Record {
    let mut object = json!({});
    for path in [
        "apiVersion",
        "kind",
        "metadata.name",
        "metadata.uid",
        "metadata.creationTimestamp",
        "spec.group",
        "spec.names",
        "status",
    ] {
        object.set(path, record.object.at(path).clone());
    }
    Record { object, revision: 0, managers: Default::default(), allocations: Vec::new() }
}

fn is_established(crd: &Value) -> bool {
    !crd.lacks("status.acceptedNames.kind") && !crd.lacks("status.acceptedNames.plural")
}

/// Each name with its reason for a conflict. A group's resources and its kinds are two spaces of names.
fn reserved_names<'a>(
    group: &'a str,
    names: &'a Value,
) -> impl Iterator<Item = (ReservedName<'a>, &'static str)> {
    let single = [
        ("plural", "PluralConflict"),
        ("singular", "SingularConflict"),
        ("kind", "KindConflict"),
        ("listKind", "ListKindConflict"),
    ];
    let short = names.texts("shortNames").map(move |name| ((group, false, name), "ShortNamesConflict"));
    short.chain(single.map(|(field, reason)| ((group, field.ends_with("ind"), names.text(field)), reason)))
}

/// A group, whether the name is a kind's, and the name.
type ReservedName<'a> = (&'a str, bool, &'a str);

/// A CRD whose names are taken is stored, and not served, until the one that has them goes.
fn accept_names(store: &mut Store) {
    // Not the records themselves, or each would be held twice until the end.
    let outline = |(key, record): (&String, &Arc<Record>)| (key.clone(), without_versions(record));
    let is_waiting =
        |record: &Record| record.object.at("spec.names") != record.object.at("status.acceptedNames");
    if !store.below(FOLDER).any(|(_, record)| is_waiting(record)) {
        return;
    }
    let all: Vec<_> = store.below(FOLDER).map(outline).collect();
    let mut waiting: Vec<_> = all.iter().filter(|(_, record)| is_waiting(record)).collect();
    // Identifiers count up, so the older CRD gets a name that two ask for.
    waiting.order_by_key(|(_, record)| record.object.text("metadata.uid"));
    let mut holders = BTreeMap::new();
    for (key, record) in &all {
        let accepted =
            reserved_names(record.object.text("spec.group"), record.object.at("status.acceptedNames"));
        holders.extend(accepted.map(|(reserved, _)| (reserved, Some(key))));
    }
    for (key, record) in waiting {
        let own = |names| reserved_names(record.object.text("spec.group"), record.object.at(names));
        let is_taken = |reserved: &ReservedName| {
            holders.get(reserved).copied().flatten().is_some_and(|holder| holder != key)
        };
        let conflict = own("spec.names").filter(|(reserved, _)| is_taken(reserved)).last();
        let since = record.object.at("metadata.creationTimestamp");
        let condition = |kind: &str, holds: bool, reason: &str, message: &str| json!({"type": kind, "status": if holds { "True" } else { "False" }, "lastTransitionTime": since, "reason": reason, "message": message});
        let Some(whole) = store.get(key) else { continue };
        let (mut object, managers) = (whole.object.clone(), whole.managers.clone());
        let names = match conflict {
            Some(((.., name), reason)) => {
                condition("NamesAccepted", false, reason, &format!("{} is already in use", quote(name)))
            }
            None => {
                holders.extend(own("status.acceptedNames").map(|(reserved, _)| (reserved, None)));
                holders.extend(own("spec.names").map(|(reserved, _)| (reserved, Some(key))));
                object.set("status.acceptedNames", record.object.at("spec.names").clone());
                condition("NamesAccepted", true, "NoConflicts", "no conflicts found")
            }
        };
        let established = if is_established(&object) {
            condition("Established", true, "InitialNamesAccepted", "the initial names have been accepted")
        } else {
            condition("Established", false, "NotAccepted", "not all names are accepted")
        };
        object.set("status.conditions", vec![names, established]);
        store.put(key, Record { object, revision: 0, managers, allocations: Vec::new() });
    }
}
