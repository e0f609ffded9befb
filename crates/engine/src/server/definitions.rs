//! The server's own controllers for definitions: each stored one is served if its names are free.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Gather, Order};
use serde_json::{Value, json};

use super::convert;
use super::store::{Record, Store};
use crate::config::Config;
use crate::custom::lifecycle::Deployment;
use crate::custom::{self, Definition};

pub const FOLDER: &str = "/registry/apiextensions.k8s.io/customresourcedefinitions/";

/// A server with the custom resources that it serves.
#[derive(Clone)]
pub struct Running {
    /// As its flags made it.
    pub base: Rc<Config>,
    /// With the custom resources. Each is a copy of the release, so a run of definitions makes only the last.
    extended: Rc<OnceCell<Rc<Config>>>,
    deployments: Vec<Rc<Deployment>>,
    pub definitions: Vec<Rc<Definition>>,
    /// What each of them was made from.
    sources: Vec<Rc<Record>>,
}

impl Running {
    /// It serves no custom resources until it is refreshed.
    pub fn new(base: Rc<Config>, deployments: Vec<Rc<Deployment>>) -> Self {
        let extended = Rc::new(Rc::clone(&base).into());
        Self { base, extended, deployments, definitions: Vec::new(), sources: Vec::new() }
    }

    pub fn config(&self) -> &Rc<Config> {
        self.extended.get_or_init(|| Rc::new(custom::extend(&self.base, &self.definitions)))
    }

    /// As much of it as a request for this path needs.
    pub fn config_at(&self, path: &str) -> &Rc<Config> {
        if path.starts_with("/apis/apiextensions.k8s.io/v1/customresourcedefinitions") {
            &self.base
        } else {
            self.config()
        }
    }

    /// Catches up with storage. A definition that has not changed is not read again.
    pub fn refresh(&mut self, store: &mut Store) {
        accept_names(store);
        let stored =
            || store.below(FOLDER).map(|(_, record)| record).filter(|record| is_established(&record.object));
        let is_same =
            |a: &Rc<Record>, b: &Rc<Record>| Rc::ptr_eq(a, b) || a.object.at("spec") == b.object.at("spec");
        let known = self.sources.iter().zip(&self.definitions);
        let known: BTreeMap<_, _> = known.map(|pair| (pair.1.name.as_str(), pair)).gather();
        let kept = |record: &Rc<Record>| {
            let (source, definition) = known.get(record.object.text("metadata.name"))?;
            is_same(source, record).then(|| Rc::clone(definition))
        };
        let kept: Vec<Option<Rc<Definition>>> = stored().map(kept).collect();
        if kept.len() == self.definitions.len() && kept.iter().all(Option::is_some) {
            return;
        }
        let used_layers: BTreeSet<_> = kept.iter().flatten().map(|definition| definition.layer).gather();
        let mut free_layers = (1..).filter(|layer| !used_layers.contains(layer));
        let mut compile = |record: &Record| {
            let name = record.object.text("metadata.name");
            let deployment =
                self.deployments.iter().find(|deployment| deployment.lifecycle.definition == name);
            let hub = convert::read(&self.base, record.object.clone()).ok()?;
            Some(Rc::new(Definition::new(&self.base, hub, deployment.cloned(), free_layers.next()?)))
        };
        let served = stored().zip(&kept).filter_map(|(record, kept)| {
            Some((Rc::clone(record), kept.clone().or_else(|| compile(record))?))
        });
        (self.sources, self.definitions) = served.unzip();
        self.extended = Rc::default();
    }
}

fn is_established(definition: &Value) -> bool {
    !definition.lacks("status.acceptedNames.kind") && !definition.lacks("status.acceptedNames.plural")
}

/// Each name with its reason for a conflict. A group's resources and its kinds are two spaces of names.
fn claims<'a>(group: &'a str, names: &'a Value) -> impl Iterator<Item = (Claim<'a>, &'static str)> {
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
type Claim<'a> = (&'a str, bool, &'a str);

/// A definition whose names are taken is stored, and not served, until the one that has them goes.
fn accept_names(store: &mut Store) {
    let all: Vec<_> = store.below(FOLDER).map(|(key, record)| (key.clone(), Rc::clone(record))).collect();
    let is_waiting =
        |record: &Record| record.object.at("spec.names") != record.object.at("status.acceptedNames");
    let mut waiting: Vec<_> = all.iter().filter(|(_, record)| is_waiting(record)).collect();
    if waiting.is_empty() {
        return;
    }
    // Identifiers count up, so the older definition gets a name that two ask for.
    waiting.order_by_key(|(_, record)| record.object.text("metadata.uid"));
    let mut holders = BTreeMap::new();
    for (key, record) in &all {
        let accepted = claims(record.object.text("spec.group"), record.object.at("status.acceptedNames"));
        holders.extend(accepted.map(|(claim, _)| (claim, Some(key))));
    }
    for (key, record) in waiting {
        let own = |names| claims(record.object.text("spec.group"), record.object.at(names));
        let is_taken =
            |claim: &Claim| holders.get(claim).copied().flatten().is_some_and(|holder| holder != key);
        let conflict = own("spec.names").filter(|(claim, _)| is_taken(claim)).last();
        let since = record.object.at("metadata.creationTimestamp");
        let condition = |kind: &str, holds: bool, reason: &str, message: &str| json!({"type": kind, "status": if holds { "True" } else { "False" }, "lastTransitionTime": since, "reason": reason, "message": message});
        let mut object = record.object.clone();
        let names = match conflict {
            Some(((.., name), reason)) => {
                condition("NamesAccepted", false, reason, &format!("{} is already in use", quote(name)))
            }
            None => {
                holders.extend(own("status.acceptedNames").map(|(claim, _)| (claim, None)));
                holders.extend(own("spec.names").map(|(claim, _)| (claim, Some(key))));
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
        store.put(key, object, record.managers.clone());
    }
}
