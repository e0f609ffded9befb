//! Many objects on every keystroke: one that is off screen is sent once, and what came of it is remembered.
//!
//! An entry stands for the same text on the same server, for as long as the store holds what the request read.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use kubecompat_document::{Document, Span};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::kinds::apiextensions::is_crd;
use kubecompat_engine::server::trace::Log;
use kubecompat_engine::server::{Footprint, Response};
use kubecompat_scenario::Validation;
use serde_json::Value;

use super::address::Address;
use super::screening;
use super::submission::{Exchange, Recalled, Remark, Submission};

/// The entries of this answer and of the one before.
#[derive(Default)]
pub struct Cache {
    current: BTreeMap<u64, Arc<Entry>>,
    previous: BTreeMap<u64, Arc<Entry>>,
}

struct Entry {
    /// Its address is part of the key, and must not be used again.
    _server: Arc<Config>,
    footprint: Footprint,
    /// Without its body.
    response: Response,
    /// Where the document started when its findings were made.
    start: usize,
    recalled: Recalled,
    remarks: Vec<Remark>,
    not_modelled: Vec<String>,
}

impl Cache {
    /// Forgets what the last answer did not use.
    pub fn turn(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

/// The cache, for one manifest. A recalled object has no reply and no trace, and is stored with the UID and the
/// timestamps of its first time. So this is only for a run of which nothing shows those.
pub struct Recall<'a> {
    pub cache: &'a mut Cache,
    pub text: &'a str,
    /// The object on screen, which is always sent.
    pub shown: Option<usize>,
    /// The fingerprint of what admission sees beside the store.
    pub(super) surroundings: u64,
}

impl<'c> Recall<'c> {
    pub fn new(cache: &'c mut Cache, text: &'c str, shown: Option<usize>) -> Self {
        Self { cache, text, shown, surroundings: 0 }
    }

    pub fn create<'a>(
        &mut self,
        cluster: &mut Cluster,
        address: &Address,
        document: &'a Document,
        validation: Validation,
    ) -> Submission<'a> {
        let Some(text) = self.own_text(address, document) else {
            return Submission::create(cluster, document, validation);
        };
        // A built-in kind fares the same whatever CRDs are served, unless a policy has parameters of theirs.
        let server =
            Arc::clone(if cluster.crd_of(&address.gvk).is_some() || cluster.base().has_admission() {
                cluster.config()
            } else {
                cluster.base()
            });
        let is_json = self.text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
        let mut hasher = DefaultHasher::new();
        (Arc::as_ptr(&server), validation.as_str(), is_json, text, self.surroundings).hash(&mut hasher);
        let key = hasher.finish();
        let entry = match self.cache.current.get(&key).or(self.cache.previous.get(&key)) {
            Some(known) if cluster.redo(&known.footprint) => Arc::clone(known),
            _ => Arc::new(Entry::new(server, screening::create(cluster, document, validation))),
        };
        let submission = entry.recall(cluster, address, document, validation);
        self.cache.current.insert(key, entry);
        submission
    }

    /// `None` if the same text elsewhere could fare otherwise: by an alias to another item of a list, by a message
    /// with a line's number, or by a name that the server chooses. A CRD changes more than the store.
    fn own_text(&self, address: &Address, document: &Document) -> Option<&str> {
        let Span { start, end } = document.root.span;
        let (text, opens_a_line) =
            (self.text.get(start..end)?, start == 0 || self.text.get(..start)?.ends_with('\n'));
        let is_self_contained =
            document.duplicates.is_empty() && text.contains("kind") && (opens_a_line || !text.contains('*'));
        let is_named = !document.root.text_at(&["metadata", "name"]).is_empty();
        (is_self_contained && is_named && !is_crd(&address.gvk)).then_some(text)
    }
}

impl Entry {
    fn new(server: Arc<Config>, submission: Submission) -> Self {
        let recalled = Recalled { found: submission.found(), lost: submission.lost() };
        let kept = |Exchange { response, log, .. }| (response.status, response.warnings, log);
        let (status, warnings, log) = submission.result.map(kept).unwrap_or_default();
        Self {
            _server: server,
            footprint: log.footprint,
            response: Response { status, warnings, body: Value::Null },
            start: submission.manifest.root.span.start,
            recalled,
            remarks: submission.remarks,
            not_modelled: log.not_modelled,
        }
    }

    fn recall<'a>(
        &self,
        cluster: &Cluster,
        address: &Address,
        document: &'a Document,
        validation: Validation,
    ) -> Submission<'a> {
        let mut recalled = self.recalled.clone();
        let moved = |offset: usize| (offset + document.root.span.start).saturating_sub(self.start);
        for Span { start, end } in recalled.found.iter_mut().map(|found| &mut found.location) {
            (*start, *end) = (moved(*start), moved(*end));
        }
        let log = Log { not_modelled: self.not_modelled.clone(), ..Log::default() };
        let exchange =
            Exchange::new(address.gvk.clone(), "POST", &address.collection, self.response.clone(), log);
        let submission = Submission::new(Arc::clone(cluster.config()), document, validation, Ok(exchange));
        Submission { recalled: Some(recalled), remarks: self.remarks.clone(), ..submission }
    }
}
