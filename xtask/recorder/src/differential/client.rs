//! Sends a case to a real server or to the engine, in the same way.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use kubecompat_document::{Json, JsonMut};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::server::{Body, JSON, Request};
use serde_json::Value;

use super::compare::Answer;
use super::generate::Case;
use crate::record::server::{Reply, Server};

pub struct Client {
    target: Target,
    /// By URL, what it has stored; `None` if that was refused.
    stored: BTreeMap<String, Option<Value>>,
}

enum Target {
    Real(Server),
    Engine(Cluster),
}

impl Client {
    pub fn of_server(server: Server) -> Self {
        Self { target: Target::Real(server), stored: BTreeMap::new() }
    }

    pub fn of_engine(config: &Arc<Config>) -> Self {
        Self { target: Target::Engine(Cluster::new(Arc::clone(config))), stored: BTreeMap::new() }
    }

    /// As a dry run. `None` if there is nothing to update.
    pub fn ask(&mut self, case: &Case) -> Result<Option<Answer>> {
        let mut object = case.object.clone();
        let (method, url) = match &case.stored {
            None => ("POST", case.collection.clone()),
            Some(stored) => {
                let url = format!("{}/{}", case.collection, stored.text("metadata.name"));
                if !self.stored.contains_key(&url) {
                    let reply = self.send("POST", &case.collection, stored)?;
                    self.stored.insert(url.clone(), (reply.status == 201).then_some(reply.body));
                }
                let Some(stored) = &self.stored[&url] else { return Ok(None) };
                carry_over(&mut object, stored);
                ("PUT", url)
            }
        };
        Ok(Some(Answer::of(&self.send(method, &format!("{url}?dryRun=All"), &object)?)))
    }

    fn send(&mut self, method: &str, url: &str, object: &Value) -> Result<Reply> {
        match &mut self.target {
            Target::Real(server) => server.send(method, url, object),
            Target::Engine(cluster) => {
                let body = Body::Text { content_type: JSON, text: &object.to_string() };
                let response = cluster.send(&Request { method, url, body, accept: JSON });
                Ok(Reply { status: response.status, warnings: response.warnings, body: response.body })
            }
        }
    }
}

/// What a client that had read the object would send back unchanged.
fn carry_over(object: &mut Value, stored: &Value) {
    let generated: &[&str] =
        if stored.text("kind") == "Job" { &["spec.selector", "spec.template.metadata.labels"] } else { &[] };
    for path in generated.iter().chain(&["metadata.resourceVersion"]) {
        object.set_default(path, stored.at(path).clone());
    }
}
