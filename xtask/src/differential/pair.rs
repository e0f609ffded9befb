//! A real server and the engine, asked the same things.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use kubecompat::engine::cluster::Cluster;
use kubecompat::engine::config::Config;
use kubecompat::engine::document::{Json, JsonMut};
use kubecompat::engine::server::{Body, JSON, Request};
use serde_json::Value;

use super::compare::{Disagreement, compare};
use super::generate::Case;
use crate::record::server::{Reply, Server};

pub struct Pair {
    server: Server,
    engine: Cluster,
    /// By URL, what each has stored; `None` if either refused it.
    stored: BTreeMap<String, Option<[Value; 2]>>,
}

impl Pair {
    pub fn new(server: Server, config: Rc<Config>) -> Self {
        Self { server, engine: Cluster::new(config), stored: BTreeMap::new() }
    }

    fn ask_engine(&mut self, method: &str, url: &str, object: &Value) -> Reply {
        let body = Body::Text { content_type: JSON, text: &object.to_string() };
        let response = self.engine.send(&Request { method, url, body, accept: JSON });
        Reply { status: response.status, warnings: response.warnings, body: response.body }
    }

    /// Whether the server accepts the case, and how the engine differs. `None` if there is nothing to update.
    pub fn judge(&mut self, case: &Case) -> Result<Option<(bool, Option<Disagreement>)>> {
        let mut objects = [case.object.clone(), case.object.clone()];
        let (method, url) = match &case.stored {
            None => ("POST", case.collection.clone()),
            Some(stored) => {
                let url = format!("{}/{}", case.collection, stored.text("metadata.name"));
                let Some(replies) = self.store(&url, &case.collection, stored)? else { return Ok(None) };
                for (object, reply) in objects.iter_mut().zip(&replies) {
                    carry_over(object, reply);
                }
                ("PUT", url)
            }
        };
        let url = format!("{url}?dryRun=All");
        let (real, modelled) =
            (self.server.send(method, &url, &objects[0])?, self.ask_engine(method, &url, &objects[1]));
        Ok(Some((real.status < 300, compare(&real, &modelled))))
    }

    fn store(&mut self, url: &str, collection: &str, object: &Value) -> Result<Option<[Value; 2]>> {
        if !self.stored.contains_key(url) {
            let replies =
                [self.server.send("POST", collection, object)?, self.ask_engine("POST", collection, object)];
            let is_stored = replies.iter().all(|reply| reply.status == 201);
            self.stored.insert(url.into(), is_stored.then(|| replies.map(|reply| reply.body)));
        }
        Ok(self.stored[url].clone())
    }

    /// Removes whatever the disagreement does not need.
    pub fn shrink(&mut self, mut case: Case, signature: &str) -> Result<(Case, String)> {
        let details_of = |pair: &mut Self, case: &Case| -> Result<Option<String>> {
            let disagreement = pair.judge(case)?.and_then(|(_, disagreement)| disagreement);
            Ok(disagreement.filter(|it| it.signature == signature).map(|it| it.details))
        };
        let mut details = details_of(self, &case)?.unwrap_or_else(|| format!("(did not repeat) {signature}"));
        let mut skipped = 0;
        while let Some(smaller) = without_part(&case.object, &mut skipped.clone()) {
            let candidate = Case { object: smaller, ..case.clone() };
            match details_of(self, &candidate)?
                .filter(|_| candidate.object.has("kind") && candidate.object.has("apiVersion"))
            {
                Some(same) => (case, details) = (candidate, same),
                None => skipped += 1,
            }
        }
        Ok((case, details))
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

/// The value without its `position`th member or item, counted depth first.
fn without_part(value: &Value, position: &mut usize) -> Option<Value> {
    let parts: Vec<&Value> = value.entries("").map(|(_, member)| member).chain(value.items("")).collect();
    for (index, part) in parts.into_iter().enumerate() {
        let replacement = match position.checked_sub(1) {
            None => None,
            Some(remaining) => {
                *position = remaining;
                let Some(smaller) = without_part(part, position) else { continue };
                Some(smaller)
            }
        };
        let pick = |at: usize, own: &Value| if at == index { replacement.clone() } else { Some(own.clone()) };
        return Some(match value {
            Value::Object(members) => members
                .iter()
                .enumerate()
                .filter_map(|(at, (key, own))| Some((key.clone(), pick(at, own)?)))
                .collect(),
            _ => value.items("").iter().enumerate().filter_map(|(at, own)| pick(at, own)).collect(),
        });
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_part_is_tried_once() {
        let value = json!({"a": [1, 2], "b": 3});
        let smaller: Vec<Value> =
            (0..).map_while(|mut position| without_part(&value, &mut position)).collect();
        assert_eq!(
            smaller,
            [json!({"b": 3}), json!({"a": [2], "b": 3}), json!({"a": [1], "b": 3}), json!({"a": [1, 2]})]
        );
    }
}
