//! Dry runs against one server, each sent at most once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use super::target::Target;
use crate::record::server::{Reply, Server};

/// How long after its start a server may still be unable to write.
const WARM_UP: Duration = Duration::from_secs(20);

pub enum Answer {
    Accepted(Value),
    Invalid(Vec<Cause>),
    NotServed,
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub field: String,
    pub reason: String,
    pub message: String,
}

impl Cause {
    /// Messages are left out, since those that list what is allowed change with the gates.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.field == self.field && other.reason == self.reason)
    }

    pub fn is_forbidden(&self) -> bool {
        self.reason == "FieldValueForbidden"
    }

    /// The field names in its path. Servers are careless about indexes and about the path's start.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.field.split('.').filter_map(|step| step.split('[').next())
    }

    pub fn supported_values(&self) -> impl Iterator<Item = &str> {
        let listed = self.message.split_once("supported values: ").map_or("", |(_, listed)| listed);
        listed.split('"').skip(1).step_by(2).filter(|value| !value.is_empty())
    }
}

/// What a probe needs of a server.
pub trait Ask {
    fn ask(&self, target: &Target, body: &Value) -> Result<Arc<Answer>>;
}

pub struct Client {
    server: Server,
    started: Instant,
    answers: RefCell<HashMap<String, Arc<Answer>>>,
}

impl Client {
    pub fn new(server: Server) -> Self {
        Self { server, started: Instant::now(), answers: RefCell::default() }
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Reply> {
        loop {
            let reply = self.server.send(method, path, body)?;
            let message = reply.body.text("message");
            let warming_up = matches!(reply.status, 429 | 503)
                || reply.status == 500 && ["allocat", "not ready"].iter().any(|word| message.contains(word));
            if !warming_up || self.started.elapsed() > WARM_UP {
                return Ok(reply);
            }
            sleep(Duration::from_millis(100));
        }
    }

    pub fn serves(&self, target: &Target) -> Result<bool> {
        Ok(!matches!(*self.ask(target, &target.seed)?, Answer::NotServed))
    }
}

impl Ask for Client {
    fn ask(&self, target: &Target, body: &Value) -> Result<Arc<Answer>> {
        let key = format!("{} {body}", target.url);
        if let Some(answer) = self.answers.borrow().get(&key) {
            return Ok(answer.clone());
        }
        let mut reply = self.send(target.method(), &format!("{}?dryRun=All", target.url), body)?;
        let cause = |cause: &Value| Cause {
            field: cause.text("field").into(),
            reason: cause.text("reason").into(),
            message: cause.text("message").into(),
        };
        let answer = Arc::new(match reply.status {
            200 | 201 if reply.body.text("kind") != "Status" => {
                reply.body.remove("metadata");
                Answer::Accepted(reply.body)
            }
            422 => Answer::Invalid(reply.body.items("details.causes").iter().map(cause).collect()),
            404 => Answer::NotServed,
            _ => Answer::Failed,
        });
        self.answers.borrow_mut().insert(key, answer.clone());
        Ok(answer)
    }
}
