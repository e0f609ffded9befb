//! Storage, and the server that runs on it. A restart replaces only the server.

use std::rc::Rc;

use super::config::Config;
use super::server::{Request, Response, Server, Store, Trace};

#[derive(Clone)]
pub struct Cluster {
    config: Rc<Config>,
    store: Store,
}

impl Cluster {
    /// With empty storage.
    pub fn new(config: Rc<Config>) -> Self {
        Self { config, store: Store::default() }
    }

    pub fn restart(&mut self, config: Rc<Config>) {
        self.config = config;
    }

    /// What runs now, custom resources included. Writing a definition replaces it.
    pub fn config(&self) -> &Rc<Config> {
        &self.config
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn send(&mut self, request: &Request) -> Response {
        self.send_traced(request, &Trace::default())
    }

    pub fn send_traced(&mut self, request: &Request, trace: &Trace) -> Response {
        Server { config: &self.config, store: &mut self.store, trace, warnings: Vec::new() }.respond(request)
    }
}
