//! One run of kubectl: what it has asked, learnt and printed.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubecompat_document::{Json, Span};
use kubecompat_meta::{Status, Version};
use serde_json::{Value, json};

use super::catalog::Catalog;
use super::failure::{Attempt, Failure};
use super::{Exchange, Output, Transport, since};
use crate::server::{Body, JSON, Request};

/// What kubectl keeps of a server from one run to the next.
#[derive(Default)]
pub struct Cache {
    pub(super) catalog: Option<Arc<Catalog>>,
    /// Excerpts of OpenAPI by their URL; null where the server has none.
    pub(super) excerpts: BTreeMap<String, Arc<Value>>,
}

pub struct Session<'a, 't> {
    pub transport: &'a mut Transport<'t>,
    pub client: Version,
    pub stdin: &'a str,
    pub outcome: Output,
    /// The object that requests are now about.
    pub source: Option<Span>,
    pub warnings_are_errors: bool,
    pub shows_managed_fields: bool,
    pub cache: &'a mut Cache,
    warnings: Vec<String>,
}

impl<'a, 't> Session<'a, 't> {
    pub fn new(
        transport: &'a mut Transport<'t>,
        cache: &'a mut Cache,
        client: Version,
        stdin: &'a str,
    ) -> Self {
        Self {
            transport,
            client,
            stdin,
            outcome: Output::default(),
            source: None,
            warnings_are_errors: false,
            shows_managed_fields: false,
            cache,
            warnings: Vec::new(),
        }
    }

    pub fn has(&self, behavior: Version) -> bool {
        self.client >= behavior
    }

    /// Of the errors that the flag parser prints, and not a command.
    pub fn error_label(&self) -> &'static str {
        if self.has(since::LOWERCASE_FLAG_ERRORS) { "error" } else { "Error" }
    }

    pub fn say(&mut self, line: &str) {
        self.outcome.stdout.extend([line, "\n"]);
    }

    pub fn complain(&mut self, line: &str) {
        self.outcome.stderr.extend([line, "\n"]);
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.outcome.notes.contains(&note) {
            self.outcome.notes.push(note);
        }
    }

    pub fn get(&mut self, url: &str, accept: &str, why: &str) -> Attempt<Value> {
        self.send(&Request { accept, ..Request::get(url) }, why)
    }

    pub fn write(
        &mut self,
        method: &str,
        url: &str,
        content_type: &str,
        body: &Value,
        why: &str,
    ) -> Attempt<Value> {
        let body = Body::Text { content_type, text: &body.to_string() };
        self.send(&Request { method, url, body, accept: JSON }, why)
    }

    pub fn list_request(&mut self, method: &str, url: &str, status: u16, why: &str) {
        let (method, url, why) = (method.into(), url.into(), why.into());
        self.outcome.requests.push(Exchange { method, url, status, why, source: self.source });
    }

    fn send(&mut self, request: &Request, why: &str) -> Attempt<Value> {
        // A server names the manager after the client's program if the request does not, and ours gets no headers.
        let is_nameless =
            !matches!(request.method, "GET" | "DELETE") && request.parameter("fieldManager").is_none();
        let separator = if request.url.contains('?') { "&" } else { "?" };
        let named = is_nameless.then(|| [request.url, separator, "fieldManager=kubectl"].concat());
        let response =
            (self.transport)(&Request { url: named.as_deref().unwrap_or(request.url), ..*request });
        self.list_request(request.method, request.url, response.status, why);
        response.warnings.into_iter().for_each(|warning| self.warn(warning));
        let status = match response.status {
            ..300 => return Ok(response.body),
            Status::NOT_MODELLED => return Err(Failure::NotModelled(response.body.text("message").into())),
            _ if response.body.is_object() => response.body,
            404 => Status::no_such_resource().to_json(),
            _ => json!({"message": response.body}),
        };
        let message = status.text("message").into();
        Err(Failure::Server(status, message))
    }

    fn warn(&mut self, warning: String) {
        if !self.has(since::WARNINGS) {
            self.note(format!(
                "The server sent a warning that kubectl {} does not show: {warning}",
                self.client
            ));
        } else if !self.warnings.contains(&warning) {
            self.complain(&format!("Warning: {warning}"));
            self.warnings.push(warning);
        }
    }

    pub fn fail(&mut self, failure: &Failure) {
        self.outcome.exit = if failure.is_not_modelled() { 2 } else { 1 };
        self.outcome.stderr += &failure.print();
    }

    pub fn finish(mut self, result: Attempt) -> Output {
        let result = result.and_then(|()| match self.warnings.len() {
            count @ 1.. if self.warnings_are_errors => {
                let (label, plural) = (self.error_label(), if count == 1 { "" } else { "s" });
                Err(Failure::Verbatim(format!("{label}: {count} warning{plural} received")))
            }
            _ => Ok(()),
        });
        result.err().iter().for_each(|failure| self.fail(failure));
        self.outcome
    }
}
