//! Runs a scenario of raw steps from empty storage, and gives each step's reply. `docs/replay.md` has the format.

use std::fmt;
use std::sync::Arc;

use kubecompat_document::{Node, json};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, StartError};
use kubecompat_engine::kubectl;
use kubecompat_engine::release::Release;
use kubecompat_engine::server::Record;
use kubecompat_engine::server::{Body, JSON, Request};
use kubecompat_meta::Version;
use kubecompat_scenario::offered;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
pub struct Script {
    #[serde(flatten)]
    server: ServerSetup,
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct ServerSetup {
    release: String,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    rename_all_fields = "camelCase",
    expecting = "a step with a method and a path, or with stored, restart or kubectl"
)]
enum Step {
    Request {
        method: String,
        path: String,
        body: Option<Value>,
        body_from: Option<usize>,
        content_type: Option<String>,
        accept: Option<String>,
    },
    Stored {
        stored: String,
    },
    Restart {
        restart: ServerSetup,
    },
    Kubectl {
        kubectl: Vec<String>,
        stdin: Option<String>,
        client: Option<Version>,
    },
}

impl Script {
    /// A body goes as it is written, since the order of its keys shows in errors.
    pub fn parse(line: &str) -> serde_json::Result<Self> {
        let mut script: Self = serde_json::from_str(line)?;
        let Ok(document) = json::parse(line) else { return Ok(script) };
        let written = document.root.get("steps").map_or(&[][..], Node::items);
        for (step, node) in script.steps.iter_mut().zip(written) {
            let text = node.get("body").and_then(|body| line.get(body.span.start..body.span.end));
            if let (Step::Request { body: Some(body @ Value::Object(_)), .. }, Some(text)) = (step, text) {
                *body = text.into();
            }
        }
        Ok(script)
    }
}

/// Finds a release by its minor version.
pub type Releases<'a> = dyn FnMut(&str) -> Option<Arc<Release>> + 'a;

/// Why a script has no replies at all.
#[derive(Debug)]
pub enum ReplayError {
    UnknownRelease(String),
    /// Of the first server. A later one's refusal is a reply.
    Start(StartError),
    /// `bodyFrom` names this step.
    NoBody(usize),
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownRelease(version) => f.write_str(&offered::not_recorded(version)),
            Self::Start(refusal) => write!(f, "the server does not start: {refusal}"),
            Self::NoBody(index) => write!(f, "bodyFrom: step {index} has no body"),
        }
    }
}

pub fn run(script: &Script, releases: &mut Releases) -> Result<Vec<Value>, ReplayError> {
    let mut releases =
        |version: &str| releases(version).ok_or_else(|| ReplayError::UnknownRelease(version.into()));
    let config = Config::start(releases(&script.server.release)?, &script.server.flags);
    let mut cluster = Cluster::new(Arc::new(config.map_err(ReplayError::Start)?));
    let mut replies: Vec<Value> = Vec::new();
    for step in &script.steps {
        let reply = match step {
            Step::Request { method, path, body, body_from, content_type, accept } => {
                let earlier = |index: usize| {
                    replies.get(index).and_then(|reply| reply.get("body")).ok_or(ReplayError::NoBody(index))
                };
                let text = match body_from.map(earlier).transpose()?.or(body.as_ref()) {
                    Some(Value::String(text)) => text.clone(),
                    other => other.map(Value::to_string).unwrap_or_default(),
                };
                let body = Body::Text { content_type: content_type.as_deref().unwrap_or(JSON), text: &text };
                let response = cluster.send(&Request {
                    method,
                    url: path,
                    body,
                    accept: accept.as_deref().unwrap_or(JSON),
                });
                json!({"status": response.status, "warnings": response.warnings, "body": response.body})
            }
            Step::Stored { stored } => {
                json!({"stored": cluster.store().get(stored).map(Record::to_json)})
            }
            Step::Restart { restart } => match Config::start(releases(&restart.release)?, &restart.flags) {
                Ok(config) => {
                    cluster.restart(Arc::new(config));
                    json!({"started": true})
                }
                Err(refusal) => json!({"refused": refusal.message}),
            },
            Step::Kubectl { kubectl, stdin, client } => {
                let (client, stdin) = (
                    client.unwrap_or(cluster.config().release.version),
                    stdin.as_deref().unwrap_or_default(),
                );
                let outcome = kubectl::run(&mut |request| cluster.send(request), client, kubectl, stdin);
                let requests = outcome
                    .requests
                    .iter()
                    .map(|sent| format!("{} {} {}", sent.method, sent.url, sent.status));
                json!({
                    "exit": outcome.exit, "stdout": outcome.stdout, "stderr": outcome.stderr,
                    "requests": requests.collect::<Value>(), "notes": outcome.notes,
                })
            }
        };
        replies.push(reply);
    }
    Ok(replies)
}
