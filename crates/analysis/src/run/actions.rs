//! The requests that each sort of step makes for one object.

use std::sync::Arc;

use kubecompat_document::{Document, Json, JsonMut, patch, yaml};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::kubectl;
use kubecompat_engine::server::{Body, JSON, Request, Trace};
use kubecompat_engine::server::{JSON_PATCH, MANAGED_FIELDS, MERGE_PATCH, STRATEGIC_MERGE_PATCH};
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Outcome, Severity};
use kubecompat_scenario::steps::Step;
use serde_json::Value;

use super::address::{Address, Unsent};
use super::ownership::{Writes, manager_option};
use super::submission::Post;
use super::submission::{Exchange, Remark, Submission};
use super::{Effect, Sender, Tracked};

pub struct Action<'a, 'b> {
    pub cluster: &'b mut Cluster,
    pub sender: Sender<'a>,
    pub kubectl_cache: &'b mut kubectl::Cache,
    pub object: &'b mut Tracked<'a>,
    pub step: &'b Step,
    pub number: usize,
    pub writes: &'b mut Writes,
}

pub type Done<'a> = (Submission<'a>, Effect);

impl<'a: 'b, 'b> Action<'a, 'b> {
    /// `others` are the manifest's other objects, and `first_revision` is the storage's before the step.
    pub fn apply(
        &mut self,
        others: impl Iterator<Item = &'b mut Tracked<'a>>,
        first_revision: u64,
        create: &mut dyn FnMut(&mut Cluster, &Address) -> Submission<'a>,
    ) -> Done<'a> {
        let address = match Address::on(self.cluster, &self.object.document.root) {
            Ok(address) => address,
            Err(unsent) => return self.unsent(unsent),
        };
        let applied_as = self.object.applied_at.and(self.object.key.clone());
        self.settle(&address);
        let (before, is_holder) = (self.stored(), applied_as == self.object.key);
        // Several documents may describe one object, to be applied in turn. One of them holds it.
        let key = self.object.key.clone().filter(|_| before.is_some() && !is_holder);
        let twin = key.and_then(|key| {
            others.into_iter().find(|other| other.key.as_ref() == Some(&key) && other.applied_at.is_some())
        });
        let submission = match &before {
            None if self.sender.is_stored => {
                Submission::restore(self.cluster, self.object.document, Trace::recording())
            }
            _ if let Step::Apply { server_side: true, force, .. } = self.step => {
                self.apply_on_server(&address, *force)
            }
            _ if self.sender.kubectl.is_some() => self.apply_by_kubectl(&address),
            // An object that stands twice in what one step sends is a mistake, and the server says so.
            Some((_, revision)) if *revision <= first_revision => {
                self.update(&address, twin.as_ref().map(|twin| twin.document))
            }
            _ if self.step.manager().is_empty() => create(self.cluster, &address),
            _ => {
                let options = manager_option(self.step.manager());
                Submission::post_with(
                    self.cluster,
                    self.object.document,
                    self.sender.validation,
                    Post::Create,
                    &options,
                )
            }
        };
        if let Some(exchange) = submission.accepted() {
            if self.object.name.is_empty() || exchange.response.body.has("metadata.name") {
                self.object.name = exchange.response.body.text("metadata.name").into();
                self.settle(&address);
            }
            self.object.applied_at = Some(self.number);
            self.object.erased.clear();
            twin.into_iter().for_each(|twin| twin.applied_at = None);
        }
        self.conclude(submission, before)
    }

    /// Remembers where the server keeps the object.
    fn settle(&mut self, address: &Address) {
        self.object.key = address.key(self.cluster, &self.object.name);
    }

    /// Reads the object, lays the manifest over it, and puts it back. What only `earlier` set is removed.
    fn update(&mut self, address: &Address, earlier: Option<&Document>) -> Submission<'a> {
        let read = self.read(address);
        if !read.is_accepted() {
            return self.submission(Ok(read));
        }
        let (mut object, mut wanted) = (read.response.body, self.object.document.root.to_value());
        for field in ["metadata.resourceVersion", "metadata.uid", MANAGED_FIELDS] {
            wanted.remove(field);
        }
        if let Some(changes) = earlier.and_then(|earlier| patch::between(&earlier.root.to_value(), &wanted)) {
            patch::merge(&mut object, &changes);
        }
        patch::merge(&mut object, &wanted);
        let mut submission = self.replace(address, &object);
        submission
            .note("It is already stored, so it is read, the manifest is laid over it, and it is put back.");
        self.mention_duplicates(&mut submission);
        submission
    }

    /// A body that is made from the manifest has each key once.
    pub(super) fn mention_duplicates(&self, submission: &mut Submission) {
        submission.remarks.extend(
            self.object.document.duplicates.iter().filter(|duplicate| !duplicate.is_merged).map(
                |duplicate| {
                    let message = format!(
                        "the key {} is repeated, and its earlier value never reaches the server",
                        duplicate.key
                    );
                    Remark::Problem(Diagnostic::new(
                        Code::DuplicateField,
                        Severity::Dropped,
                        String::new(),
                        duplicate.span,
                        message,
                    ))
                },
            ),
        );
    }

    pub fn get(&mut self, api_version: &str) -> Done<'a> {
        let done = self.look(api_version);
        if let Some(exchange) = done.0.accepted() {
            self.object.copy = Some(Arc::new((exchange.response.body.clone(), self.number)));
        }
        done
    }

    /// A read that no later step depends on.
    pub fn look(&mut self, api_version: &str) -> Done<'a> {
        self.with_stored(api_version, |action, address| {
            let exchange = action.read(address);
            action.submission(Ok(exchange))
        })
    }

    #[inline(never)]
    pub fn put(&mut self) -> Done<'a> {
        let Some(copy) = self.object.copy.clone() else {
            return self.unsent(Unsent::new(
                Code::StepNotRun,
                "kind",
                "A put writes back what a get has read, and no step before has read this object.",
            ));
        };
        let (object, read_at) = &*copy;
        self.with_stored(object.text("apiVersion"), |action, address| {
            let now = action.stored().map(|(_, revision)| revision).unwrap_or_default();
            let mut submission = action.write_back(address, object);
            if submission.result.as_ref().is_ok_and(|exchange| exchange.response.status == 409) {
                submission.note(format!(
                    "The copy from step {read_at} has resourceVersion {}, and the stored object has {now} by now. \
                     Get it again, and put that.",
                    object.text("metadata.resourceVersion")
                ));
            }
            submission
        })
    }

    #[inline(never)]
    pub fn migrate(&mut self) -> Done<'a> {
        let root = &self.object.document.root;
        // A migrator knows no manifest, and asks for the version that the server prefers.
        let preferred = super::storage::preferred_version(self.cluster.config(), root).unwrap_or_default();
        self.with_stored(&preferred, |action, address| match action.read(address) {
            read if read.is_accepted() => action.write_back(address, &read.response.body),
            failed => action.submission(Ok(failed)),
        })
    }

    #[inline(never)]
    pub fn patch(&mut self, text: &str, subresource: &str) -> Done<'a> {
        let patch = match read_patch(text) {
            Ok(patch) => patch,
            Err(why) => return self.unsent(Unsent::new(Code::StepNotRun, "kind", why)),
        };
        self.object.patches.push_str(text);
        self.with_stored("", |action, address| {
            let (current, text) = (action.read(address).response.body, patch.to_string());
            let url = address.url(&action.object.name);
            let mut send = |content_type| {
                action.write(
                    "PATCH",
                    &[&url, subresource].join("/"),
                    address,
                    Body::Text { content_type, text: &text },
                )
            };
            let mut exchange = send(if patch.is_array() { JSON_PATCH } else { STRATEGIC_MERGE_PATCH });
            // Custom resources have no merge strategies.
            if exchange.response.status == 415 {
                exchange = send(MERGE_PATCH);
            }
            action.patched(exchange, current)
        })
    }

    pub(super) fn patched(&self, mut exchange: Exchange, current: Value) -> Submission<'a> {
        let result = exchange.log.steps.first().map_or(&current, |step| &step.object).clone();
        exchange.patched = Some(current);
        self.submission(Ok(exchange)).with_body(&result)
    }

    /// Makes a request about the stored object, if there is one and the server has a URL for it.
    fn with_stored(
        &mut self,
        api_version: &str,
        request: impl FnOnce(&mut Self, &Address) -> Submission<'a>,
    ) -> Done<'a> {
        let Some(before) = self.stored().filter(|_| self.object.applied_at.is_some()) else {
            let why = "No step so far has stored this document, or another has taken its place.";
            return self.unsent(Unsent {
                outcome: Outcome::NotChecked,
                key: None,
                verdict: "Not stored",
                ..Unsent::new(Code::StepNotRun, "", why)
            });
        };
        let root = &self.object.document.root;
        let address = match Address::for_reading(self.cluster.config(), root, api_version) {
            Ok(address) => address,
            Err(unsent) => {
                let (mut submission, effect) = self.unsent(unsent);
                submission.note(format!("It stays in etcd as {}.", before.0.text("apiVersion")));
                return (submission, effect);
            }
        };
        let mut submission = request(self, &address);
        let (own, used) = (root.text_at(&["apiVersion"]), address.gvk.group_version.to_string());
        if api_version.is_empty() && own != used {
            let message = format!(
                "{own} is not served, so the manifest would be refused. The stored object is reached as {used}."
            );
            submission.complain(Code::NotServed, Severity::Warning, &Path::parse("apiVersion"), message);
        }
        self.conclude(submission, Some(before))
    }

    /// A put that is meant to change nothing.
    fn write_back(&mut self, address: &Address, copy: &Value) -> Submission<'a> {
        if !self.sender.gives_reasons {
            return self.replace(address, copy);
        }
        let before = self.as_written();
        let mut submission = self.replace(address, copy);
        if let (Some(before), Some(after)) = (before, self.as_written()) {
            self.explain_difference(&mut submission, &before, &after);
        }
        submission
    }

    /// The stored object in the manifest's version, or the nearest to it.
    fn as_written(&mut self) -> Option<Value> {
        let address = Address::for_reading(self.cluster.config(), &self.object.document.root, "").ok()?;
        let mut response = self.cluster.send(&Request::get(&address.url(&self.object.name)));
        response.body.remove(MANAGED_FIELDS);
        (response.status == 200).then_some(response.body)
    }

    fn replace(&mut self, address: &Address, object: &Value) -> Submission<'a> {
        let exchange = self.write(
            "PUT",
            &address.url(&self.object.name),
            address,
            Body::Text { content_type: JSON, text: &object.to_string() },
        );
        self.submission(Ok(exchange)).with_body(object)
    }

    fn write(&mut self, method: &str, path: &str, address: &Address, body: Body) -> Exchange {
        let (mode, manager) = (self.sender.validation.as_str(), manager_option(self.step.manager()));
        let url = format!("{}?fieldValidation={mode}{manager}", path.trim_end_matches('/'));
        let trace = if self.sender.gives_reasons { Trace::recording() } else { Trace::without_snapshots() };
        Exchange::send(
            self.cluster,
            address.gvk.clone(),
            &Request { method, url: &url, body, accept: JSON },
            trace,
        )
    }

    pub(super) fn read(&mut self, address: &Address) -> Exchange {
        let url = address.url(&self.object.name);
        Exchange::send(self.cluster, address.gvk.clone(), &Request::get(&url), Trace::recording())
    }

    /// The object in etcd, and its revision.
    pub(super) fn stored(&self) -> Option<(Value, u64)> {
        let record = self.cluster.store().get(self.object.key.as_ref()?)?;
        Some((record.object.clone(), record.revision))
    }

    pub(super) fn submission(&self, result: Result<Exchange, Unsent>) -> Submission<'a> {
        Submission::new(
            Arc::clone(self.cluster.config()),
            self.object.document,
            self.sender.validation,
            result,
        )
    }

    fn unsent(&self, unsent: Unsent) -> Done<'a> {
        (self.submission(Err(unsent)), Effect::Failed)
    }
}

fn read_patch(text: &str) -> Result<Value, String> {
    let documents = yaml::parse_all(text).map_err(|error| {
        let line = text.get(..error.span.start).unwrap_or(text).matches('\n').count() + 1;
        format!("The patch cannot be read, on its line {line}: {}", error.message)
    })?;
    match documents.as_slice() {
        [patch] => Some(patch.root.to_value()).filter(|patch| patch.is_object() || patch.is_array()),
        _ => None,
    }
    .ok_or_else(|| "A patch is one map of the fields to change, or one list of JSON patch operations.".into())
}
