//! Storage, and the server that runs on it. A restart replaces only the server.

use std::rc::Rc;

use kubecompat_document::Node;
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::custom::Definition;
use crate::custom::lifecycle::Deployment;
use crate::server::{self, Request, Response, Running, Server, Store, Trace};

#[derive(Clone)]
pub struct Cluster {
    running: Running,
    store: Store,
}

impl Cluster {
    /// With empty storage.
    pub fn new(config: Rc<Config>) -> Self {
        Self::with_components(config, Vec::new())
    }

    /// Each deployment takes effect once the definition that its lifecycle names is stored.
    pub fn with_components(config: Rc<Config>, deployments: Vec<Rc<Deployment>>) -> Self {
        Self { running: Running::new(config, deployments), store: Store::default() }
    }

    pub fn restart(&mut self, config: Rc<Config>) {
        self.restart_as(&Self::new(config));
    }

    /// Runs the server of another cluster on this one's storage.
    pub fn restart_as(&mut self, other: &Self) {
        self.running = other.running.clone();
        self.catch_up();
    }

    /// What runs now, custom resources included. Writing a definition replaces it.
    pub fn config(&self) -> &Rc<Config> {
        self.running.config()
    }

    /// As much of it as bears on one object. A definition is judged without the others.
    pub fn config_for(&self, root: &Node) -> &Rc<Config> {
        let is_definition = root.text_at(&["kind"]) == "CustomResourceDefinition"
            && root.text_at(&["apiVersion"]) == "apiextensions.k8s.io/v1";
        if is_definition { &self.running.base } else { self.config() }
    }

    pub fn definitions(&self) -> &[Rc<Definition>] {
        &self.running.definitions
    }

    /// `None` for a built-in kind.
    pub fn definition_of(&self, gvk: &Gvk) -> Option<&Rc<Definition>> {
        self.definitions()
            .iter()
            .find(|definition| definition.group == gvk.group() && definition.kind == gvk.kind)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Moves the clock and the identifiers on, as a write would have.
    pub fn pass_write(&mut self) {
        self.store.pass_write();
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

    /// A definition that this writes takes effect only at `catch_up`, which costs as much for one as for many.
    pub fn respond(&mut self, request: &Request, trace: &Trace) -> Response {
        let (config, definitions) = (self.running.config_at(request.url), &self.running.definitions);
        Server { config, definitions, store: &mut self.store, trace, warnings: Vec::new() }.respond(request)
    }

    pub fn catch_up(&mut self) {
        self.running.refresh(&mut self.store);
    }
}
