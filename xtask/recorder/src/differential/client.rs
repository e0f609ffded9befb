//! Sends a case to a real server or to the engine, in the same way.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use kubecompat_document::{Json, JsonMut, emit, patch};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::server::trace::{Cause, Trace};
use kubecompat_engine::server::{APPLY_PATCH, Body, JSON, Request};
use serde_json::{Value, json};

use super::compare::Answer;
use super::generate::{Case, Form};
use crate::record::server::{Reply, Server};

pub struct Client {
    target: Target,
    /// The engine said that it could not decide the last case.
    pub is_undecided: bool,
    /// By URL, what it has stored; `None` if that was refused.
    stored: BTreeMap<String, Option<Value>>,
}

enum Target {
    Real(Server),
    Engine(Cluster),
}

impl Client {
    pub fn of_server(server: Server) -> Self {
        Self { target: Target::Real(server), stored: BTreeMap::new(), is_undecided: false }
    }

    pub fn of_engine(config: &Arc<Config>) -> Self {
        Self {
            target: Target::Engine(Cluster::new(Arc::clone(config))),
            stored: BTreeMap::new(),
            is_undecided: false,
        }
    }

    /// As a dry run. `None` if there is nothing to update.
    pub fn ask(&mut self, case: &Case) -> Result<Option<Answer>> {
        let mut object = case.object.clone();
        let (mut method, mut url) = ("POST", case.collection.clone());
        if let Some(stored) = &case.stored {
            (method, url) = ("PUT", format!("{url}/{}", stored.text("metadata.name")));
            if !self.stored.contains_key(&url) {
                let reply = self.send(
                    "POST",
                    &format!("{}?fieldManager=tester-before", case.collection),
                    JSON,
                    &stored.to_string(),
                )?;
                self.stored.insert(url.clone(), (reply.status == 201).then_some(reply.body));
            }
            let Some(stored) = &self.stored[&url] else { return Ok(None) };
            carry_over(&mut object, stored);
        }
        let changes =
            case.stored.as_ref().and_then(|stored| patch::between(stored, &case.object)).unwrap_or(json!({}));
        let (method, content_type, body) = match case.form {
            Form::Json => (method, JSON, object.to_string()),
            Form::Yaml => (method, "application/yaml", emit::yaml(&object)),
            Form::Apply => ("PATCH", APPLY_PATCH, emit::yaml(&case.object)),
            Form::MergePatch => ("PATCH", "application/merge-patch+json", changes.to_string()),
            Form::StrategicMergePatch => {
                ("PATCH", "application/strategic-merge-patch+json", changes.to_string())
            }
            Form::JsonPatch => {
                ("PATCH", "application/json-patch+json", Value::from(operations("", &changes)).to_string())
            }
        };
        let force = if matches!(case.form, Form::Apply) { "&force=true" } else { "" };
        match self.send(method, &format!("{url}?dryRun=All&fieldManager=tester{force}"), content_type, &body)
        {
            Ok(reply) => Ok(Some(Answer::of(&reply))),
            // A server that panics at an object drops the connection and goes on. That is no answer to compare.
            Err(error) => self.send("GET", "/version", JSON, "").map(|_| None).map_err(|_| error),
        }
    }

    pub fn send(&mut self, method: &str, url: &str, content_type: &str, text: &str) -> Result<Reply> {
        match &mut self.target {
            Target::Real(server) => server.send_text(method, url, content_type, text),
            Target::Engine(cluster) => {
                let body = Body::Text { content_type, text };
                let trace = Trace::without_snapshots();
                let response = cluster.send_traced(&Request { method, url, body, accept: JSON }, &trace);
                self.is_undecided =
                    trace.into_log().findings.iter().any(|finding| finding.cause == Cause::Undecided);
                Ok(Reply { status: response.status, warnings: response.warnings, body: response.body })
            }
        }
    }
}

/// What a client that had read the object would send back unchanged.
fn carry_over(object: &mut Value, stored: &Value) {
    let generated: &[&str] =
        if stored.text("kind") == "Job" { &["spec.selector", "spec.template.metadata.labels"] } else { &[] };
    // A controller inside the server changes a FlowSchema at once.
    let version = (stored.text("kind") != "FlowSchema").then_some(&"metadata.resourceVersion");
    for path in generated.iter().chain(version) {
        object.set_default(path, stored.at(path).clone());
    }
}

/// A merge patch as a careless author would write it in JSON patch: a `replace` for each value, there or not.
fn operations(path: &str, changes: &Value) -> Vec<Value> {
    match changes {
        Value::Null => vec![json!({"op": "remove", "path": path})],
        Value::Object(members) if path.matches('/').count() < 2 => members
            .iter()
            .flat_map(|(key, change)| operations(&format!("{path}/{}", key.replace('/', "~1")), change))
            .collect(),
        value => vec![json!({"op": "replace", "path": path, "value": value})],
    }
}
