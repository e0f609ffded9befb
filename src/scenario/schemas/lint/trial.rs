//! A server with one revision of a definition, to try objects on.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::Value;

use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::custom::Definition;
use crate::engine::custom::lifecycle::Deployment;
use crate::engine::document::{Json, emit};
use crate::engine::meta::{Path, Status, Version};
use crate::engine::server::trace::Stage;
use crate::engine::server::{Body, JSON, Request, Trace};
use crate::scenario::report::Severity;
use crate::scenario::schemas::library::Source;
use crate::scenario::schemas::{Proof, install};

const LONGEST_VALUE: usize = 60;

pub struct Trial {
    cluster: RefCell<Cluster>,
    config: Rc<Config>,
    pub definition: Rc<Definition>,
}

impl Trial {
    /// With its component's newest release, if it has a lifecycle.
    pub fn newest(base: &Rc<Config>, source: &Source) -> Result<Self, String> {
        let newest =
            source.lifecycle.as_ref().and_then(|(lifecycle, _)| lifecycle.versions_released().next_back());
        Self::at(base, source, newest.unwrap_or(base.emulated), None)
    }

    /// Fails with the server's refusal.
    pub fn at(
        base: &Rc<Config>,
        source: &Source,
        release: Version,
        gate_on: Option<&str>,
    ) -> Result<Self, String> {
        let deployment = source.lifecycle.iter().map(|(lifecycle, _)| {
            let settings = gate_on.map(|gate| (gate.to_string(), true)).into_iter().collect();
            Rc::new(Deployment {
                lifecycle: Rc::clone(lifecycle),
                version: release,
                emulated: release,
                settings,
            })
        });
        let mut cluster = Cluster::with_components(Rc::clone(base), deployment.collect());
        let mut problems = install::send(&mut cluster, source).problems.into_iter();
        let refusal = || {
            problems
                .find(|(severity, ..)| *severity == Severity::Error)
                .map(|(_, why, _)| why)
                .unwrap_or_default()
        };
        let definition = cluster.definitions().first().cloned().ok_or_else(refusal)?;
        Ok(Self { config: Rc::clone(cluster.config()), cluster: cluster.into(), definition })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The object as it comes back, or as far as it is known where a webhook would convert it.
    fn send(&self, url: &str, object: &Value) -> Result<Value, String> {
        let (text, trace) = (object.to_string(), Trace::recording());
        let request = Request {
            method: "POST",
            url,
            body: Body::Text { content_type: JSON, text: &text },
            accept: JSON,
        };
        let response =
            self.cluster.try_borrow_mut().map_err(|error| error.to_string())?.send_traced(&request, &trace);
        let mut log = trace.into_log();
        match (response.status, log.refusal) {
            (201, _) => Ok(response.body),
            (Status::NOT_MODELLED, _)
                if let Some(step) = log.steps.pop_if(|step| step.stage == Stage::Prepared) =>
            {
                Ok(step.object)
            }
            (404 | 405, _) | (_, None) => Err("It is not served.".into()),
            (_, Some(refusal)) => Err(format!(
                "It is refused: {}",
                refusal.causes.first().map_or(refusal.message.clone(), ToString::to_string)
            )),
        }
    }

    /// A proof if this server takes the object, and the other refuses it or returns something else at a path.
    /// A refusal counts only if it is about that path, or about none.
    pub fn prove_against(&self, other: &Self, object: &Value, watched: &Path) -> Option<Proof> {
        let scope = if self.definition.namespaced { "/namespaces/default" } else { "" };
        let url =
            format!("/apis/{}{scope}/{}?dryRun=All", object.text("apiVersion"), self.definition.plural());
        let before = self.send(&url, object).ok()?;
        let after = match other.send(&url, object) {
            Err(why) => Some(why).filter(|why| {
                watched.fields().rfind(|name| !name.is_empty()).is_none_or(|name| why.contains(name))
            })?,
            Ok(after) => (!watched.0.is_empty() && first_at(&after, watched) != first_at(&before, watched))
                .then(|| created(&after, watched))?,
        };
        Some(Proof { manifest: emit::yaml(object), before: created(&before, watched), after })
    }
}

/// Samples have one item in a list, and one entry in a map.
fn first_at<'a>(object: &'a Value, path: &Path) -> Option<&'a Value> {
    path.fields().try_fold(object, |value, name| match value {
        Value::Array(items) => items.first(),
        Value::Object(entries) if name.is_empty() => entries.values().next(),
        _ => value.get(name),
    })
}

fn created(object: &Value, watched: &Path) -> String {
    let field = super::schema::dotted(watched);
    match first_at(object, watched).map(Value::to_string) {
        _ if field.is_empty() => "It is created.".into(),
        Some(value) if value.len() <= LONGEST_VALUE => format!("It is created with {field}: {value}."),
        Some(_) => format!("It is created with {field}."),
        None => format!("It is created without {field}."),
    }
}
