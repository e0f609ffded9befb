//! An apply step that goes through kubectl.

use std::sync::Arc;

use kubecompat_document::{Document, json};
use kubecompat_document::{JsonMut, shell};
use kubecompat_engine::kubectl;
use kubecompat_engine::server::{Body, MANAGED_FIELDS, Request, Trace};
use kubecompat_meta::Version;
use kubecompat_scenario::diagnostic::Code;
use kubecompat_scenario::{Validation, manifest};
use serde_json::Value;

use super::actions::Action;
use super::address::{Address, Unsent};
use super::submission::{Exchange, Submission};
use crate::run::submission::Post;

/// Before it, `--validate` is true or false.
const FIRST_WITH_MODES: Version = Version::kube(25);
const NOT_MODELLED: u8 = 2;

impl<'a> Action<'a, '_> {
    #[inline(never)]
    pub(super) fn apply_by_kubectl(&mut self, address: &Address) -> Submission<'a> {
        let (client, text) = self.sender.kubectl.unwrap_or((kubectl::newest_client(), ""));
        let mode = match (self.sender.validation, client >= FIRST_WITH_MODES) {
            (mode, true) => mode.as_str().to_ascii_lowercase(),
            (mode, false) => (mode != Validation::Ignore).to_string(),
        };
        let verb = if self.object.name.is_empty() { "create" } else { "apply" };
        let mut arguments = [verb, &format!("--validate={mode}"), "-f", "-"].map(String::from).to_vec();
        let manager = Some(self.step.manager()).filter(|name| !name.is_empty());
        arguments.extend(manager.map(|name| format!("--field-manager={name}")));
        let (config, mut write, mut read) = (Arc::clone(self.cluster.config()), None, Value::Null);
        let own_url = address.url(&self.object.name);
        let mut transport = |request: &Request| {
            if request.method == "GET" {
                let response = self.cluster.send(request);
                if request.path() == own_url {
                    read = response.body.clone();
                    read.remove(MANAGED_FIELDS);
                }
                return response;
            }
            let exchange = Exchange::send(self.cluster, address.gvk.clone(), request, Trace::recording());
            let response = exchange.whole_response();
            write = Some((exchange, body_of(request)));
            response
        };
        let stdin = own_text(text, self.object.document);
        let output = kubectl::run_with(self.kubectl_cache, &mut transport, client, &arguments, &stdin);
        // A CRD has changed what is served.
        if !Arc::ptr_eq(&config, self.cluster.config()) {
            *self.kubectl_cache = kubectl::Cache::default();
        }

        let mut submission = match write {
            Some((exchange, _)) if exchange.method == "PATCH" => self.patched(exchange, read),
            Some((exchange, body)) => self.submission(Ok(exchange)).with_body(&body),
            None if output.exit == 0 => {
                let exchange = self.read(address);
                let mut submission = self.submission(Ok(exchange));
                submission.note("kubectl finds nothing to change, and writes nothing.");
                submission
            }
            None if output.exit == NOT_MODELLED => {
                self.submission(Err(Unsent::new(Code::NotModelled, "kind", output.stderr.trim())))
            }
            None => {
                let place = self.first_unknown_field().unwrap_or_else(|| "kind".into());
                self.submission(Err(Unsent::new(Code::KubectlRefused, &place, output.stderr.trim())))
            }
        };
        submission.config = config;
        if submission.accepted().is_some() {
            self.mention_duplicates(&mut submission);
        }
        output.notes.into_iter().for_each(|note| submission.note(note));
        submission.client = Some((
            client.to_string(),
            arguments.iter().fold("kubectl".into(), |line: String, word| line + " " + &shell::quote(word)),
        ));
        submission
    }

    /// kubectl's own check names a field by its types, so a dry run finds the place.
    fn first_unknown_field(&mut self) -> Option<String> {
        let strict_errors =
            Submission::post(self.cluster, self.object.document, Validation::Ignore, Post::DryRun)
                .result
                .ok()?
                .log
                .strict_errors;
        Some(strict_errors.into_iter().min_by_key(|strict_error| strict_error.span.start)?.path.to_string())
    }
}

fn body_of(request: &Request) -> Value {
    match request.body {
        Body::Text { text, .. } => json::parse(text).map(|body| body.root.to_value()).unwrap_or_default(),
        Body::Parsed(document) => document.root.to_value(),
    }
}

/// The object as a file of its own: its text, or JSON if the text leans on anchors outside it.
fn own_text(text: &str, document: &Document) -> String {
    manifest::excerpt(text, &document.root)
        .map_or_else(|| document.root.to_value().to_string(), |(text, _)| text)
}
