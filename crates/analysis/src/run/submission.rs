//! One object of the manifest at one step: the request that was made for it, and what came back.

use std::borrow::Cow;
use std::sync::Arc;

use kubecompat_document::JsonMut;
use kubecompat_document::{Content, Document, Node, Span};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::server::MANAGED_FIELDS;
use kubecompat_engine::server::trace::Log;
use kubecompat_engine::server::{Body, JSON, Request, Response, Trace};
use kubecompat_meta::text::in_reading_order;
use kubecompat_meta::{Gvk, Path};
use kubecompat_scenario::Validation;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};
use serde_json::Value;

use super::address::{Address, Unsent};
use crate::diagnose::changes::{self, Change};

pub struct Submission<'a> {
    /// The server as it was when the request was made.
    pub config: Arc<Config>,
    pub manifest: &'a Document,
    /// What the server was given, with the positions of the manifest.
    pub document: Cow<'a, Document>,
    pub validation: Validation,
    pub result: Result<Exchange, Unsent>,
    pub remarks: Vec<Remark>,
    /// The kubectl that made the request, and its command.
    pub client: Option<(String, String)>,
    /// The findings of an earlier request for the same text. The exchange then has no body and no trace.
    pub recalled: Option<Recalled>,
    /// It was put into storage as it is.
    pub is_restored: bool,
}

#[derive(Clone)]
pub struct Recalled {
    pub found: Vec<Diagnostic<Span>>,
    pub lost: Vec<Path>,
}

pub struct Exchange {
    pub gvk: Gvk,
    pub method: String,
    pub url: String,
    /// Without the object's `managedFields`, which every view but Owners leaves folded.
    pub response: Response,
    managed_fields: Value,
    pub log: Log,
    pub changes: Vec<Change>,
    /// What etcd held before a request about a stored object.
    pub stored: Option<Value>,
    /// The fields of `stored` that this server has no place for.
    pub hidden: Vec<Path>,
    /// For a patch: the object that it was applied to.
    pub patched: Option<Value>,
}

/// What a step did to an object that the server does not mention.
#[derive(Clone)]
pub enum Remark {
    Note(String),
    /// It is also listed as a problem.
    Problem(Diagnostic<Span>),
}

impl Remark {
    pub fn message(&self) -> &str {
        match self {
            Self::Note(message) | Self::Problem(Diagnostic { message, .. }) => message,
        }
    }

    pub fn is_conflict(&self) -> bool {
        self.problem().is_some_and(|problem| problem.code == Code::FieldConflict)
    }

    pub fn problem(&self) -> Option<&Diagnostic<Span>> {
        if let Self::Problem(problem) = self { Some(problem) } else { None }
    }
}

/// How a manifest's object is posted.
#[derive(Clone, Copy, PartialEq)]
pub enum Post {
    Create,
    DryRun,
    /// A create whose trace has no snapshots.
    QuickCreate,
    /// A dry run whose trace has none, and that may end before storage.
    Validate,
}

impl Exchange {
    pub fn new(gvk: Gvk, method: &str, url: &str, mut response: Response, log: Log) -> Self {
        let (method, url, changes) = (method.into(), url.into(), changes::changes(&log.steps));
        let managed_fields = response.body.remove(MANAGED_FIELDS);
        Self {
            gvk,
            method,
            url,
            response,
            managed_fields,
            log,
            changes,
            stored: None,
            hidden: Vec::new(),
            patched: None,
        }
    }

    pub fn send(cluster: &mut Cluster, gvk: Gvk, request: &Request, trace: Trace) -> Self {
        let response = cluster.send_traced(request, &trace);
        Self::new(gvk, request.method, request.url, response, trace.into_log())
    }

    /// As the server sent it.
    pub fn whole_response(&self) -> Response {
        let mut response = self.response.clone();
        if !self.managed_fields.is_null() {
            response.body.set(MANAGED_FIELDS, self.managed_fields.clone());
        }
        response
    }

    pub fn is_server_side_apply(&self) -> bool {
        self.method == "PATCH" && self.patched.is_none()
    }

    pub fn is_accepted(&self) -> bool {
        self.response.status < 300
    }

    /// The body was not the manifest's own text, so the trace's positions are replaced by way of paths.
    fn relocate(&mut self, manifest: &Node, sent: &Node) {
        let locate = |path: &Path| {
            Some(manifest.locate(path))
                .filter(|(_, is_there)| *is_there)
                .unwrap_or_else(|| sent.locate(path))
                .0
        };
        for finding in &mut self.log.findings {
            finding.span = finding.span.map(|_| locate(&finding.path));
        }
        self.log
            .strict_errors
            .iter_mut()
            .for_each(|strict_error| strict_error.span = locate(&strict_error.path));
    }
}

impl<'a> Submission<'a> {
    pub fn new(
        config: Arc<Config>,
        manifest: &'a Document,
        validation: Validation,
        result: Result<Exchange, Unsent>,
    ) -> Self {
        let document = Cow::Borrowed(manifest);
        Self {
            config,
            manifest,
            document,
            validation,
            result,
            remarks: Vec::new(),
            client: None,
            recalled: None,
            is_restored: false,
        }
    }

    /// Posts the document as it stands in the manifest.
    pub fn create(cluster: &mut Cluster, manifest: &'a Document, validation: Validation) -> Self {
        Self::post(cluster, manifest, validation, Post::Create)
    }

    pub fn post(cluster: &mut Cluster, manifest: &'a Document, validation: Validation, how: Post) -> Self {
        let options = if matches!(how, Post::DryRun | Post::Validate) { "&dryRun=All" } else { "" };
        Self::post_with(cluster, manifest, validation, how, options)
    }

    /// `options` are further parameters, each after an `&`.
    pub(super) fn post_with(
        cluster: &mut Cluster,
        manifest: &'a Document,
        validation: Validation,
        how: Post,
        options: &str,
    ) -> Self {
        let trace = if matches!(how, Post::Create | Post::DryRun) {
            Trace::recording()
        } else {
            Trace::without_snapshots()
        };
        let (config, document) =
            (Arc::clone(cluster.config_for(&manifest.root)), without_resource_version(manifest));
        let result = Address::of(&config, &manifest.root).map(|address| {
            let url = [&address.collection, "?fieldValidation=", validation.as_str(), options].concat();
            let request = Request { method: "POST", url: &url, body: Body::Parsed(&document), accept: JSON };
            let send = if how == Post::Validate { Cluster::validate } else { Cluster::send_traced };
            let response = send(cluster, &request, &trace);
            Exchange::new(address.gvk, "POST", &url, response, trace.into_log())
        });
        let mut submission = Self { document, ..Self::new(config, manifest, validation, result) };
        if let Cow::Owned(_) = submission.document {
            submission.note("metadata.resourceVersion is left out, as kubectl leaves it out. The server refuses it in a new object.");
        }
        submission
    }

    /// Says that the request's body was `sent`, which somebody made from the manifest.
    pub fn with_body(mut self, sent: &Value) -> Self {
        let mut root = Node::from(sent);
        borrow_positions(&mut root, Some(&self.manifest.root), self.span_of("kind"));
        if let Ok(exchange) = &mut self.result {
            exchange.relocate(&self.manifest.root, &root);
        }
        Self { document: Cow::Owned(Document { root, duplicates: Vec::new() }), ..self }
    }

    /// Asks a question about the manifest's own text, if the request was in its version.
    pub fn with_manifest<T: Default>(&mut self, ask: impl FnOnce(&Self) -> T) -> T {
        let own = self.manifest.root.text_at(&["apiVersion"]);
        if self.result.as_ref().is_ok_and(|exchange| exchange.gvk.group_version.to_string() != own) {
            return T::default();
        }
        let sent = std::mem::replace(&mut self.document, Cow::Borrowed(self.manifest));
        let answer = ask(self);
        self.document = sent;
        answer
    }

    pub fn accepted(&self) -> Option<&Exchange> {
        self.result.as_ref().ok().filter(|exchange| exchange.is_accepted())
    }

    /// The fields of the manifest that the server does not know, or takes away.
    pub fn lost(&self) -> Vec<Path> {
        match (&self.recalled, &self.result) {
            (Some(recalled), _) => recalled.lost.clone(),
            (None, Ok(exchange)) => {
                let unknown = exchange
                    .log
                    .strict_errors
                    .iter()
                    .filter(|strict_error| strict_error.unknown_in.is_some());
                let taken = exchange.changes.iter().flat_map(|change| change.losses(&self.document.root));
                let on_the_way =
                    unknown.map(|strict_error| &strict_error.path).chain(taken.map(|(path, _)| path));
                on_the_way.cloned().chain(self.lost_in_storage(exchange)).collect()
            }
            (None, Err(_)) => Vec::new(),
        }
    }

    /// Whether the server warns of the API version that it was sent in.
    pub fn is_deprecated(&self) -> bool {
        self.result.as_ref().is_ok_and(|Exchange { gvk, .. }| {
            let mut served = self.config.served(&gvk.group_version);
            served.any(|resource| {
                resource.listing.kind == gvk.kind && self.config.deprecation(resource).is_some()
            })
        })
    }

    pub fn note(&mut self, message: impl Into<String>) {
        self.remarks.push(Remark::Note(message.into()));
    }

    pub fn complain(&mut self, code: Code, severity: Severity, path: &Path, message: String) {
        let (span, _) = self.manifest.root.locate(path);
        self.remarks.push(Remark::Problem(Diagnostic::new(code, severity, path.to_string(), span, message)));
    }

    pub fn span_of(&self, path: &str) -> Span {
        self.document.root.locate(&Path::parse(path)).0
    }
}

/// Such as `Operator/web`.
pub fn label(document: &Document) -> String {
    in_reading_order(format!("{}/{}", document.root.text_at(&["kind"]), name(document)))
}

pub fn name(document: &Document) -> &str {
    let names = ["name", "generateName"].map(|key| document.root.text_at(&["metadata", key]));
    names.into_iter().find(|name| !name.is_empty()).unwrap_or_default()
}

/// The output of `kubectl get` is a manifest to most people.
pub(super) fn without_resource_version(document: &Document) -> Cow<'_, Document> {
    const KEY: &str = "resourceVersion";
    if document.root.text_at(&["metadata", KEY]).is_empty() {
        return Cow::Borrowed(document);
    }
    let mut copy = document.clone();
    if let Content::Map(entries) = &mut copy.root.content {
        for entry in entries.iter_mut().filter(|entry| entry.key == "metadata") {
            if let Content::Map(metadata) = &mut entry.value.content {
                metadata.retain(|entry| entry.key != KEY);
            }
        }
    }
    Cow::Owned(copy)
}

/// What the manifest lacks is placed at its nearest ancestor there.
fn borrow_positions(node: &mut Node, twin: Option<&Node>, ancestor: Span) {
    node.span = twin.map_or(ancestor, |twin| twin.span);
    match &mut node.content {
        Content::Map(entries) => {
            for entry in entries {
                let twin = twin.and_then(|twin| twin.entry(&entry.key));
                entry.key_span = twin.map_or(ancestor, |twin| twin.key_span);
                borrow_positions(&mut entry.value, twin.map(|twin| &twin.value), entry.key_span);
            }
        }
        Content::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                borrow_positions(item, twin.and_then(|twin| twin.items().get(index)), ancestor);
            }
        }
        _ => {}
    }
}
