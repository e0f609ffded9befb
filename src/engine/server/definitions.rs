//! The server's own controllers for definitions: each stored one is served if its names are free.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::convert;
use super::store::{Record, Store};
use crate::engine::config::Config;
use crate::engine::custom::lifecycle::Deployment;
use crate::engine::custom::{self, Definition};
use crate::engine::document::{Json, JsonMut};
use crate::engine::meta::Gather;
use crate::engine::meta::text::quote;

pub const FOLDER: &str = "/registry/apiextensions.k8s.io/customresourcedefinitions/";

/// A server with the custom resources that it serves.
#[derive(Clone)]
pub struct Running {
    /// As its flags made it.
    base: Rc<Config>,
    pub config: Rc<Config>,
    deployments: Vec<Rc<Deployment>>,
    pub definitions: Vec<Rc<Definition>>,
    /// What each of them was made from.
    sources: Vec<Rc<Record>>,
}

impl Running {
    /// It serves no custom resources until it is refreshed.
    pub fn new(base: Rc<Config>, deployments: Vec<Rc<Deployment>>) -> Self {
        Self { config: Rc::clone(&base), base, deployments, definitions: Vec::new(), sources: Vec::new() }
    }

    /// Catches up with storage. A definition that has not changed is not read again.
    pub fn refresh(&mut self, store: &mut Store) {
        accept_names(store);
        let stored =
            || store.below(FOLDER).map(|(_, record)| record).filter(|record| is_established(&record.object));
        let is_same =
            |a: &Rc<Record>, b: &Rc<Record>| Rc::ptr_eq(a, b) || a.object.at("spec") == b.object.at("spec");
        let kept: Vec<Option<Rc<Definition>>> = stored()
            .map(|record| {
                self.sources.iter().zip(&self.definitions).find(|(source, _)| is_same(source, record))
            })
            .map(|found| found.map(|(_, definition)| Rc::clone(definition)))
            .collect();
        if kept.len() == self.definitions.len() && kept.iter().all(Option::is_some) {
            return;
        }
        let mut free_layers = (1..).filter(|layer| kept.iter().flatten().all(|other| other.layer != *layer));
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
        self.config = Rc::new(custom::extend(&self.base, &self.definitions));
    }
}

fn is_established(definition: &Value) -> bool {
    !definition.lacks("status.acceptedNames.kind") && !definition.lacks("status.acceptedNames.plural")
}

/// Each name with its reason for a conflict. Resources and kinds are two spaces of names.
fn claims(names: &Value) -> impl Iterator<Item = ((bool, &str), &'static str)> {
    let single = [
        ("plural", "PluralConflict"),
        ("singular", "SingularConflict"),
        ("kind", "KindConflict"),
        ("listKind", "ListKindConflict"),
    ];
    let short = names.texts("shortNames").map(|name| ((false, name), "ShortNamesConflict"));
    short.chain(single.map(|(field, reason)| ((field.ends_with("ind"), names.text(field)), reason)))
}

/// A definition whose names are taken is stored, and not served, until the one that has them goes.
fn accept_names(store: &mut Store) {
    let waiting = store
        .below(FOLDER)
        .filter(|(_, record)| record.object.at("spec.names") != record.object.at("status.acceptedNames"));
    let waiting: Vec<(String, Rc<Record>)> =
        waiting.map(|(key, record)| (key.clone(), Rc::clone(record))).collect();
    for (key, record) in waiting {
        let rivals = store.below(FOLDER).filter(|(other, rival)| {
            **other != key && rival.object.at("spec.group") == record.object.at("spec.group")
        });
        let taken: BTreeMap<_, _> =
            rivals.flat_map(|(_, rival)| claims(rival.object.at("status.acceptedNames"))).gather();
        let conflict =
            claims(record.object.at("spec.names")).filter(|(name, _)| taken.contains_key(name)).last();
        let since = record.object.at("metadata.creationTimestamp");
        let condition = |kind: &str, holds: bool, reason: &str, message: &str| json!({"type": kind, "status": if holds { "True" } else { "False" }, "lastTransitionTime": since, "reason": reason, "message": message});
        let mut object = record.object.clone();
        let names = match conflict {
            Some(((_, name), reason)) => {
                condition("NamesAccepted", false, reason, &format!("{} is already in use", quote(name)))
            }
            None => {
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
        store.put(&key, object, record.managers.clone());
    }
}
