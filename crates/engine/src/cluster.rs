//! Storage, and the server that runs on it. A restart replaces only the server.

use std::sync::Arc;

use kubecompat_document::Node;
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::custom::Crd;
use crate::custom::lifecycle::Operator;
use crate::server::{self, Footprint, Mode, Request, Response, Running, Server, Store, Trace, Transaction};

#[derive(Clone)]
pub struct Cluster {
    running: Running,
    store: Store,
    surroundings: Option<Arc<Store>>,
    mode: Mode,
    tracks_owners: bool,
}

impl Cluster {
    /// With empty storage.
    pub fn new(config: Arc<Config>) -> Self {
        Self::with_components(config, Vec::new())
    }

    /// Each operator takes effect once the CRD that its lifecycle names is stored.
    pub fn with_components(config: Arc<Config>, operators: Vec<Arc<Operator>>) -> Self {
        Self {
            running: Running::new(config, operators),
            store: Store::default(),
            surroundings: None,
            mode: Mode::Real,
            tracks_owners: true,
        }
    }

    pub fn restart(&mut self, config: Arc<Config>) {
        self.restart_as(&Self::new(config));
    }

    /// Runs the server of another cluster on this one's storage.
    pub fn restart_as(&mut self, other: &Self) {
        self.running = other.running.clone();
        self.catch_up();
    }

    /// What runs now, custom resources included. Writing a CRD replaces it.
    pub fn config(&self) -> &Arc<Config> {
        self.running.config()
    }

    /// As its flags made it, without custom resources.
    pub fn base(&self) -> &Arc<Config> {
        &self.running.base
    }

    /// As much of it as bears on one object. A CRD is judged without the others.
    pub fn config_for(&self, root: &Node) -> &Arc<Config> {
        let is_crd = root.text_at(&["kind"]) == "CustomResourceDefinition"
            && root.text_at(&["apiVersion"]) == "apiextensions.k8s.io/v1";
        if is_crd { &self.running.base } else { self.config() }
    }

    pub fn crds(&self) -> &[Arc<Crd>] {
        &self.running.crds
    }

    /// `None` for a built-in kind.
    pub fn crd_of(&self, gvk: &Gvk) -> Option<&Arc<Crd>> {
        self.crds().iter().find(|crd| crd.group == gvk.group() && crd.kind == gvk.kind)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Stands in for a request that an earlier cluster with the same server has answered. Returns false, and changes
    /// nothing, if the request would read anything else here. Not for one that writes a CRD.
    pub fn redo(&mut self, footprint: &Footprint) -> bool {
        footprint.redo(&mut self.store)
    }

    /// Takes back the last request. Not for one that writes a CRD.
    pub fn undo(&mut self, footprint: &Footprint) {
        footprint.undo(&mut self.store);
    }

    /// Where the object at a URL is stored.
    pub fn storage_key(&self, url: &str) -> Option<String> {
        server::storage_key(&self.running, url)
    }

    pub fn send(&mut self, request: &Request) -> Response {
        self.send_traced(request, &Trace::default())
    }

    pub fn send_traced(&mut self, request: &Request, trace: &Trace) -> Response {
        let revision = self.store.revision();
        let response = self.respond(request, trace);
        if self.store.revision() != revision && request.path().contains("/customresourcedefinitions") {
            self.catch_up();
        }
        response
    }

    /// A CRD that this writes takes effect only at `catch_up`, which costs as much for one as for many.
    pub fn respond(&mut self, request: &Request, trace: &Trace) -> Response {
        self.server(request, trace).respond(request)
    }

    /// A dry run for a caller that needs only the verdict. Where storage can neither refuse the object nor change
    /// it, the object does not go there and back, and the reply holds it as validated, in no particular form.
    pub fn validate(&mut self, dry_run: &Request, trace: &Trace) -> Response {
        Server { mode: Mode::Validating, ..self.server(dry_run, trace) }.respond(dry_run)
    }

    /// Takes a create, and stores its object as it is: unvalidated, with its status and its managers, in place of
    /// any other of its name. A CRD takes effect at `catch_up`.
    pub fn restore(&mut self, create: &Request, trace: &Trace) -> Response {
        Server { mode: Mode::Restoring, ..self.server(create, trace) }.respond(create)
    }

    /// Makes admission useful without a real cluster's state. It sees these objects as if they were stored already,
    /// assumes that a namespace, a service account or a class that it cannot find exists, and tries a workload's Pod.
    pub fn surround(&mut self, objects: Arc<Store>) {
        self.surroundings = Some(objects);
    }

    /// Saves a quarter of each write, for a caller that shows no `managedFields` and makes no server-side apply.
    pub fn ignore_owners(&mut self) {
        self.tracks_owners = false;
    }

    pub fn surroundings(&self) -> Option<&Arc<Store>> {
        self.surroundings.as_ref()
    }

    /// The same server with nothing stored, where an object is prepared for another cluster. Admission does not run
    /// there, and a CRD takes no effect.
    pub fn workbench(&self) -> Self {
        Self {
            running: self.running.clone(),
            store: Store::default(),
            surroundings: None,
            mode: Mode::Preparing,
            tracks_owners: self.tracks_owners,
        }
    }

    /// Makes the writes of a request to a workbench. A CRD takes effect at `catch_up`.
    pub fn adopt(&mut self, footprint: &Footprint) {
        footprint.write_to(&mut self.store);
    }

    fn server<'a>(&'a mut self, request: &Request, trace: &'a Trace) -> Server<'a> {
        Server {
            config: self.running.config_at(request.url),
            crds: &self.running.crds,
            store: Transaction::new(&mut self.store, trace),
            trace,
            warnings: Vec::new(),
            mode: self.mode,
            tracks_owners: self.tracks_owners,
            surroundings: self.surroundings.as_deref(),
        }
    }

    pub fn catch_up(&mut self) {
        if self.mode != Mode::Preparing {
            self.running.refresh(&mut self.store, false);
        }
    }

    /// As `catch_up`, in half the memory, for a cluster that never reads a CRD back and is never restarted.
    pub fn catch_up_for_good(&mut self) {
        self.running.refresh(&mut self.store, true);
    }
}
