//! Runs a scenario's steps on one storage.

mod actions;
pub mod address;
mod by_kubectl;
pub mod cache;
mod ownership;
pub mod screening;
pub mod servers;
pub mod storage;
mod stored;
pub mod submission;
mod summary;
pub mod surroundings;

use std::sync::Arc;

use actions::{Action, Done};
use address::Address;
use cache::Recall;
use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, StartError};
use kubecompat_engine::kinds::apiextensions::is_crd;
use kubecompat_engine::kubectl;
use kubecompat_engine::server::Request;
use kubecompat_meta::{Gvk, Path, Version};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::steps::{Step, StepSummary, StoredObject};
use kubecompat_scenario::terminal::Kubectl;
use kubecompat_scenario::{Scenario, Setup, Validation};
use serde_json::Value;
use submission::Submission;

use crate::Servers;

/// The state after one step.
pub struct StepState<'a> {
    /// Or the server's refusal to start.
    pub cluster: Result<Cluster, StartError>,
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
    mut recall: Option<Recall>,
) -> Option<(Vec<StepSummary>, StepState<'a>)> {
    let mut run = Run::start(servers, scenario, documents)?;
    let (mut summaries, mut state) = (Vec::new(), None);
    for (index, step) in scenario.steps().iter().enumerate() {
        let done = run.perform(servers, step, recall.take())?;
        let mut summary =
            summary::of(step, &done, run.refusal.as_ref().map(|refusal| refusal.message.as_str()));
        if let Some(problem) = run.readiness_problem().filter(|_| matches!(step, Step::Restart(_))) {
            summary.outcome = summary.outcome.max(Outcome::Warned);
            summary.notes.push(problem);
        }
        summaries.push(summary);
        if index == chosen {
            state = Some(StepState {
                cluster: run.running().cloned(),
                submissions: done.into_iter().map(|(submission, _)| submission).collect(),
                storage: if scenario.steps.is_empty() { Vec::new() } else { run.stored_objects() },
            });
        }
    }
    Some((summaries, state?))
}

/// Creates the objects on a server that has just started, or with `is_stored` restores them.
pub fn create_all<'a>(
    cluster: Cluster,
    documents: &'a [Document],
    (validation, is_stored): (Validation, bool),
    recall: Option<Recall>,
) -> Vec<Submission<'a>> {
    let sender = Sender { validation, kubectl: None, replaces_crds: true, is_stored, gives_reasons: false };
    let mut run = Run { cluster: Some(cluster), ..Run::new(documents, sender) };
    let done = run.send(&Step::apply(String::new()), recall).unwrap_or_default();
    done.into_iter().map(|(submission, _)| submission).collect()
}

/// Applies objects one at a time, as `kubectl apply` does.
pub struct Applier {
    pub cluster: Cluster,
    step: Step,
    kubectl_cache: kubectl::Cache,
}

impl Applier {
    pub fn new(cluster: Cluster, server_side: bool) -> Self {
        let step = Step::Apply { only: String::new(), manager: String::new(), server_side, force: false };
        Self { cluster, step, kubectl_cache: kubectl::Cache::default() }
    }

    /// `text` is what the document was read from.
    pub fn apply<'a>(&mut self, document: &'a Document, text: &'a str) -> Done<'a> {
        let Self { cluster, step, kubectl_cache } = self;
        let kubectl = Some((kubectl::newest_client(), text));
        let sender = Sender {
            validation: Validation::Warn,
            kubectl,
            replaces_crds: false,
            is_stored: false,
            gives_reasons: true,
        };
        let (object, writes, revision) =
            (&mut Tracked::new(document), &mut Default::default(), cluster.store().revision());
        let create = &mut |cluster: &mut Cluster, _: &Address| {
            Submission::create(cluster, document, sender.validation)
        };
        let mut action = Action { cluster, sender, kubectl_cache, object, step, number: 1, writes };
        action.apply(std::iter::empty(), revision, create)
    }
}

/// One storage and the manifest's objects, between two steps.
#[derive(Clone)]
pub struct Run<'a> {
    /// `None` until a server has started.
    cluster: Option<Cluster>,
    /// Why no server runs now.
    refusal: Option<StartError>,
    /// How the first server that created FlowSchemas stored them. They are not among the modelled objects.
    flow_control: Option<Gvk>,
    objects: Vec<Tracked<'a>>,
    sender: Sender<'a>,
    writes: ownership::Writes,
    /// The number of the step, from 1.
    number: usize,
}

#[derive(Clone, Copy)]
struct Sender<'a> {
    validation: Validation,
    /// The kubectl that applies the manifest, and the manifest's text.
    kubectl: Option<(Version, &'a str)>,
    /// A CRD in the manifest takes the place of one from the schemas, and is no update of it.
    replaces_crds: bool,
    /// See `Scenario::stored`.
    is_stored: bool,
    /// Whether each write says what changed the object and who owns it, which takes a snapshot after every rule.
    gives_reasons: bool,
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
    copy: Option<Arc<(Value, usize)>>,
    /// The text of the patches so far.
    patches: String,
    /// The user's fields that a write has erased, and at which step.
    erased: Vec<(Path, usize)>,
}

impl<'a> Tracked<'a> {
    fn new(document: &'a Document) -> Self {
        let name = document.root.text_at(&["metadata", "name"]).into();
        Self {
            document,
            name,
            key: None,
            applied_at: None,
            copy: None,
            patches: String::new(),
            erased: Vec::new(),
        }
    }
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

impl<'a> Run<'a> {
    /// With the scenario's first server, before any step.
    pub fn start(servers: &mut Servers, scenario: &'a Scenario, documents: &'a [Document]) -> Option<Self> {
        let kubectl =
            scenario.kubectl.sends.then(|| (kubectl_client(&scenario.kubectl), scenario.manifest.as_str()));
        let replaces_crds = scenario.steps.is_empty() && kubectl.is_none();
        let mut run = Self::new(
            documents,
            Sender {
                validation: scenario.validation,
                kubectl,
                replaces_crds,
                is_stored: scenario.stored,
                gives_reasons: true,
            },
        );
        run.restart(servers, &scenario.setup())?;
        Some(run)
    }

    /// With no server yet.
    fn new(documents: &'a [Document], sender: Sender<'a>) -> Self {
        let objects = documents.iter().map(Tracked::new).collect();
        Self {
            cluster: None,
            refusal: None,
            flow_control: None,
            objects,
            sender,
            writes: Default::default(),
            number: 0,
        }
    }

    /// For a caller that needs only the verdict of each write.
    pub fn without_reasons(self) -> Self {
        Self { sender: Sender { gives_reasons: false, ..self.sender }, ..self }
    }

    pub fn is_stored(&self) -> bool {
        self.sender.is_stored
    }

    pub fn running(&self) -> Result<&Cluster, StartError> {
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
    pub fn perform(
        &mut self,
        servers: &mut Servers,
        step: &Step,
        recall: Option<Recall>,
    ) -> Option<Vec<Done<'a>>> {
        if let Step::Restart(setup) = step {
            self.restart(servers, setup)?;
        }
        self.send(step, recall)
    }

    fn send(&mut self, step: &Step, mut recall: Option<Recall>) -> Option<Vec<Done<'a>>> {
        self.number += 1;
        let (sender, number, writes) = (self.sender, self.number, &mut self.writes);
        let Sender { validation, replaces_crds, .. } = sender;
        let Some(cluster) = self.cluster.as_mut().filter(|_| self.refusal.is_none()) else {
            return Some(Vec::new());
        };
        if !sender.gives_reasons {
            cluster.ignore_owners();
        }
        if cluster.base().has_admission() {
            let is_applied = |(index, object): &(usize, &Tracked)| {
                matches!(step, Step::Apply { .. }) && is_picked(cluster, step, *index, object)
            };
            let applied: Vec<_> = self
                .objects
                .iter()
                .enumerate()
                .filter(is_applied)
                .map(|(_, object)| object.document)
                .collect();
            surroundings::surround(cluster, &applied);
            recall.iter_mut().for_each(|recall| recall.surroundings = surroundings::fingerprint(cluster));
        }
        let mut results: Vec<Option<(Submission, Effect)>> = Vec::new();
        let (first_revision, kubectl_cache) = (cluster.store().revision(), &mut kubectl::Cache::default());
        for index in 0..self.objects.len() {
            crate::progress::go_on();
            let (before, rest) = self.objects.split_at_mut(index);
            let (object, after) = rest.split_first_mut()?;
            if !is_picked(cluster, step, index, object) {
                results.push(None);
                continue;
            }
            let (document, mut recall) =
                (object.document, recall.as_mut().filter(|recall| recall.shown != Some(index)));
            if replaces_crds && document.root.text_at(&["kind"]) == "CustomResourceDefinition" {
                make_room(cluster, document, first_revision);
            }
            let mut create = |cluster: &mut Cluster, address: &Address| match &mut recall {
                Some(recall) => recall.create(cluster, address, document, validation),
                None if sender.gives_reasons => Submission::create(cluster, document, validation),
                None => screening::create(cluster, document, validation),
            };
            let mut action = Action { cluster, sender, kubectl_cache, object, step, number, writes };
            results.push(Some(match step {
                Step::Apply { .. } => {
                    action.apply(before.iter_mut().chain(after), first_revision, &mut create)
                }
                Step::Get { api_version, .. } => action.get(api_version.trim()),
                Step::Put { .. } => action.put(),
                Step::Patch { patch, subresource, .. } => action.patch(patch, subresource.trim()),
                Step::Migrate { .. } => action.migrate(),
                Step::Restart(_) => action.look(""),
            }));
        }
        // The others are shown as the step leaves them.
        let complete = |(done, object): (Option<_>, &mut Tracked<'a>)| {
            done.unwrap_or_else(|| {
                let mut action = Action { cluster, sender, kubectl_cache, object, step, number, writes };
                (action.look("").0, Effect::PassedOver)
            })
        };
        Some(results.into_iter().zip(&mut self.objects).map(complete).collect())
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

pub fn kubectl_client(kubectl: &Kubectl) -> Version {
    let named = kubectl.client().parse().unwrap_or(kubectl::newest_client());
    named.clamp(kubectl::OLDEST_CLIENT, kubectl::newest_client())
}

/// Deletes the CRD that a document would create, if the schemas brought one of its name. They are stored by `first_revision`.
fn make_room(cluster: &mut Cluster, document: &Document, first_revision: u64) -> Option<()> {
    let name = document.root.text_at(&["metadata", "name"]);
    let address = Address::on(cluster, &document.root).ok().filter(|address| is_crd(&address.gvk))?;
    cluster.store().get(&address.key(cluster, name)?).filter(|record| record.revision <= first_revision)?;
    cluster.send(&Request { method: "DELETE", ..Request::get(&address.url(name)) });
    Some(())
}
