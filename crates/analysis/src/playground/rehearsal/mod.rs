//! Runs a scenario's steps on one storage.

mod actions;
mod by_kubectl;
pub mod storage;
mod summary;

use std::rc::Rc;

use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kubectl;
use kubecompat_meta::{Gvk, Path, Version};
use kubecompat_scenario::report::Grade;
use kubecompat_scenario::steps::{Step, StepSummary, StoredObject};
use kubecompat_scenario::{Scenario, Setup, Validation};
use serde_json::Value;

use super::bulk::{Batch, Memory, make_room};
use super::submission::{self, Submission};
use super::terminal::client;
use crate::Servers;

/// The state after one step.
pub struct Moment<'a> {
    /// Or the server's refusal to start.
    pub cluster: Result<Cluster, String>,
    /// One for each object, if the server runs.
    pub submissions: Vec<Submission<'a>>,
    pub storage: Vec<StoredObject>,
}

/// A summary of each step, and the state after the chosen one. `None` if a release is not loaded.
pub fn run<'a>(
    servers: &mut Servers,
    scenario: &'a Scenario,
    documents: &'a [Document],
    chosen: usize,
) -> Option<(Vec<StepSummary>, Moment<'a>)> {
    let mut rehearsal = Rehearsal::start(servers, scenario, documents)?;
    let (mut summaries, mut moment) = (Vec::new(), None);
    for (index, step) in scenario.steps().iter().enumerate() {
        let outcome = rehearsal.perform(servers, step)?;
        let mut summary = summary::of(step, &outcome, rehearsal.refusal.as_deref());
        if let Some(problem) = rehearsal.readiness_problem().filter(|_| matches!(step, Step::Restart(_))) {
            summary.grade = summary.grade.max(Grade::Warned);
            summary.notes.push(problem);
        }
        summaries.push(summary);
        if index == chosen {
            moment = Some(Moment {
                cluster: rehearsal.running().cloned(),
                submissions: outcome.into_iter().map(|(submission, _)| submission).collect(),
                storage: if scenario.steps.is_empty() { Vec::new() } else { rehearsal.stored_objects() },
            });
        }
    }
    Some((summaries, moment?))
}

/// The same for a scenario that lists no steps, where only the object that is `shown` need be stored.
pub fn run_in_bulk<'a>(
    started: Result<Cluster, String>,
    batch: &Batch<'a>,
    memory: &mut Memory,
    shown: usize,
) -> (Vec<StepSummary>, Moment<'a>) {
    let mut moment = Moment { cluster: started, submissions: Vec::new(), storage: Vec::new() };
    let created =
        moment.cluster.as_mut().map(|cluster| batch.create(memory, cluster, Some(shown))).unwrap_or_default();
    let with_effect = |submission: Submission<'a>| {
        let effect = if submission.accepted().is_some() { Effect::Created } else { Effect::Failed };
        (submission, effect)
    };
    let outcome: Vec<_> = created.into_iter().map(with_effect).collect();
    let refusal = moment.cluster.as_ref().err().map(String::as_str);
    let summary = summary::of(&Step::Apply { only: String::new() }, &outcome, refusal);
    moment.submissions = outcome.into_iter().map(|(submission, _)| submission).collect();
    (vec![summary], moment)
}

#[derive(Clone)]
pub struct Rehearsal<'a> {
    /// `None` until a server has started.
    cluster: Option<Cluster>,
    /// Why no server runs now.
    refusal: Option<String>,
    /// How the first server that created FlowSchemas stored them. They are not among the modelled objects.
    flow_control: Option<Gvk>,
    objects: Vec<Tracked<'a>>,
    sender: Sender<'a>,
    /// The number of the step, from 1.
    number: usize,
}

#[derive(Clone, Copy)]
struct Sender<'a> {
    validation: Validation,
    /// The kubectl that applies the manifest, and the manifest's text.
    kubectl: Option<(Version, &'a str)>,
}

/// An object of the manifest, through the steps.
#[derive(Clone)]
struct Tracked<'a> {
    document: &'a Document,
    /// The server's choice, if the manifest leaves it one.
    name: String,
    /// In etcd, once a server has had a place for it.
    key: Option<String>,
    /// The step that last applied it, if nothing has been applied in its place since.
    applied_at: Option<usize>,
    /// What the last get read, and at which step.
    copy: Option<Rc<(Value, usize)>>,
    /// The text of the patches so far.
    patches: String,
    /// The user's fields that a write has erased, and at which step.
    erased: Vec<(Path, usize)>,
}

/// What a step did to an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Created,
    Rewritten,
    Unchanged,
    Read,
    /// The step is about other objects.
    PassedOver,
    Failed,
}

impl<'a> Rehearsal<'a> {
    /// With the scenario's first server, before any step.
    pub fn start(servers: &mut Servers, scenario: &'a Scenario, documents: &'a [Document]) -> Option<Self> {
        let track = |document: &'a Document| Tracked {
            document,
            name: document.root.text_at(&["metadata", "name"]).into(),
            key: None,
            applied_at: None,
            copy: None,
            patches: String::new(),
            erased: Vec::new(),
        };
        let kubectl = scenario.kubectl.sends.then(|| (client(&scenario.kubectl), scenario.manifest.as_str()));
        let mut rehearsal = Self {
            cluster: None,
            refusal: None,
            flow_control: None,
            objects: documents.iter().map(track).collect(),
            sender: Sender { validation: scenario.validation, kubectl },
            number: 0,
        };
        rehearsal.restart(servers, &scenario.setup())?;
        Some(rehearsal)
    }

    pub fn running(&self) -> Result<&Cluster, String> {
        self.cluster
            .as_ref()
            .filter(|_| self.refusal.is_none())
            .ok_or_else(|| self.refusal.clone().unwrap_or_default())
    }

    fn restart(&mut self, servers: &mut Servers, setup: &Setup) -> Option<()> {
        self.refusal = match &mut self.cluster {
            Some(cluster) => servers.restart(cluster, setup)?.err(),
            None => servers.start(setup)?.map(|cluster| self.cluster = Some(cluster)).err(),
        };
        let created = self.running().ok().and_then(|cluster| storage::flow_control_version(cluster.config()));
        self.flow_control = self.flow_control.take().or(created);
        Some(())
    }

    /// Why a real server would start on this storage and never become ready.
    pub fn readiness_problem(&self) -> Option<String> {
        let (config, stored) = (self.running().ok()?.config(), self.flow_control.as_ref()?);
        storage::flow_control_version(config).filter(|_| config.release.type_of(stored).is_none())?;
        Some(format!(
            "A real {} server does not become ready here unless the flowcontrol API is off: it cannot decode \
             the cluster's own FlowSchemas, which are stored as {}. The steps go on as if it did.",
            config.release.version, stored.group_version
        ))
    }

    /// What the step did to each object; nothing if no server runs. `None` if a release is not loaded.
    pub fn perform(&mut self, servers: &mut Servers, step: &Step) -> Option<Vec<(Submission<'a>, Effect)>> {
        self.number += 1;
        if let Step::Restart(setup) = step {
            self.restart(servers, setup)?;
        }
        let Some(cluster) = self.cluster.as_mut().filter(|_| self.refusal.is_none()) else {
            return Some(Vec::new());
        };
        let mut outcomes: Vec<Option<(Submission, Effect)>> = Vec::new();
        let (first_revision, kubectl_cache) = (cluster.store().revision(), &mut kubectl::Cache::default());
        for index in 0..self.objects.len() {
            let (before, rest) = self.objects.split_at_mut(index);
            let (object, after) = rest.split_first_mut()?;
            if !is_picked(cluster, step, index, object) {
                outcomes.push(None);
                continue;
            }
            let mut action =
                actions::Action { cluster, sender: self.sender, kubectl_cache, object, number: self.number };
            outcomes.push(Some(match step {
                Step::Apply { .. } => action.apply(before.iter_mut().chain(after), first_revision),
                Step::Get { api_version, .. } => action.get(api_version.trim()),
                Step::Put { .. } => action.put(),
                Step::Patch { patch, .. } => action.patch(patch),
                Step::Migrate { .. } => action.migrate(),
                Step::Restart(_) => action.look(""),
            }));
        }
        // The others are shown as the step leaves them.
        let complete = |(outcome, object): (Option<_>, &mut Tracked<'a>)| {
            outcome.unwrap_or_else(|| {
                let mut action = actions::Action {
                    cluster,
                    sender: self.sender,
                    kubectl_cache,
                    object,
                    number: self.number,
                };
                (action.look("").0, Effect::PassedOver)
            })
        };
        Some(outcomes.into_iter().zip(&mut self.objects).map(complete).collect())
    }

    /// Creates the objects on another cluster.
    pub fn create_all(&self, cluster: &mut Cluster) -> Vec<Submission<'a>> {
        let first_revision = cluster.store().revision();
        let create = |object: &Tracked<'a>| {
            make_room(cluster, object.document, first_revision);
            Submission::create(cluster, object.document, self.sender.validation)
        };
        self.objects.iter().map(create).collect()
    }

    pub fn stored_objects(&self) -> Vec<StoredObject> {
        let Some(cluster) = &self.cluster else { return Vec::new() };
        let applied = self.objects.iter().enumerate().filter(|(_, object)| object.applied_at.is_some());
        applied
            .filter_map(|(index, object)| storage::describe(cluster, self.refusal.is_none(), index, object))
            .collect()
    }
}

/// A document that has not been applied, or that another has replaced, stands for nothing that is stored.
fn is_picked(cluster: &Cluster, step: &Step, index: usize, object: &Tracked) -> bool {
    let name = submission::name(object.document);
    let names = |word: &str| {
        word == name
            || word.split_once('/').is_some_and(|(resource, own)| {
                own.eq_ignore_ascii_case(name) && names_resource(cluster.config(), resource, object.document)
            })
            || word.strip_prefix('#').and_then(|number| number.parse().ok()) == Some(index + 1)
    };
    let mut words = step.only().split(',').map(str::trim).filter(|word| !word.is_empty()).peekable();
    (words.peek().is_none() || words.any(names))
        && (matches!(step, Step::Apply { .. }) || object.applied_at.is_some())
}

/// As kubectl takes it: a kind, a plural or a short name, with or without the group.
fn names_resource(config: &Config, word: &str, document: &Document) -> bool {
    let (kind, api_version) = (document.root.text_at(&["kind"]), document.root.text_at(&["apiVersion"]));
    let (word, group) = word.split_once('.').unwrap_or((word, ""));
    let listings =
        config.release.apis.iter().flat_map(|api| &api.resources).map(|resource| &resource.listing);
    let own = listings.filter(|listing| listing.kind == kind);
    let aliases = own.flat_map(|listing| listing.short_names.iter().chain([&listing.name]));
    api_version.starts_with(group)
        && aliases.map(String::as_str).chain([kind]).any(|alias| alias.eq_ignore_ascii_case(word))
}
