//! Many objects on every keystroke: those that stand alone are tried once, and their findings are remembered.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use kubecompat_document::{Document, Span};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::acceptance::is_definition;
use kubecompat_engine::server::trace::Log;
use kubecompat_engine::server::{Request, Response, Trace};
use kubecompat_meta::Path;
use kubecompat_scenario::Validation;
use serde_json::Value;

use super::address::Address;
use super::findings::Found;
use super::screening::{claims_address, is_service, screen};
use super::submission::{Exchange, Recalled, Submission};

/// In a manifest of up to this many objects, a Service is shown with the very address that it would get.
const FEW: usize = 20;

/// What came of each text on each server, in this answer and the one before.
#[derive(Default)]
pub struct Memory {
    current: BTreeMap<u64, Rc<Recollection>>,
    previous: BTreeMap<u64, Rc<Recollection>>,
}

struct Recollection {
    /// Its address is part of the key, and must not be used again.
    _server: Rc<Config>,
    /// Without its body.
    response: Response,
    /// Where the document started when these were found.
    start: usize,
    found: Vec<Found>,
    lost: Vec<Path>,
    not_modelled: Vec<String>,
}

/// The manifest, and which of its objects have no bearing on the others.
pub struct Batch<'a> {
    text: &'a str,
    documents: &'a [Document],
    validation: Validation,
    stands_alone: Vec<bool>,
}

impl<'a> Batch<'a> {
    pub fn new(text: &'a str, documents: &'a [Document], validation: Validation) -> Self {
        // Not by namespace, which some kinds ignore.
        let identity = |document: &Document| {
            let root = &document.root;
            hash_of((root.text_at(&["kind"]), root.text_at(&["metadata", "name"])))
        };
        let mut counts: BTreeMap<u64, usize> = BTreeMap::new();
        documents.iter().for_each(|document| *counts.entry(identity(document)).or_default() += 1);
        let services_compete = documents.iter().any(claims_address);
        let stands_alone = |document: &Document| {
            counts.get(&identity(document)) == Some(&1) && !(services_compete && is_service(document))
        };
        Self { text, documents, validation, stands_alone: documents.iter().map(stands_alone).collect() }
    }

    /// Creates the objects. One that stands alone gets a dry run and keeps no trace, unless it is `shown`.
    pub fn create(
        &self,
        memory: &mut Memory,
        cluster: &mut Cluster,
        shown: Option<usize>,
    ) -> Vec<Submission<'a>> {
        let (server, first_revision) = (Rc::clone(cluster.config()), cluster.store().revision());
        let shows_address = self.documents.len() <= FEW
            && shown.and_then(|shown| self.documents.get(shown)).is_some_and(is_service);
        let create = |(index, (document, stands_alone)): (usize, (&'a Document, &bool))| {
            let is_needed =
                shown == Some(index) || (shows_address && is_service(document) && Some(index) < shown);
            let address = Address::on(cluster, &document.root).ok();
            match address.filter(|address| *stands_alone && !is_needed && !is_definition(&address.gvk)) {
                Some(address) => {
                    let submission = self.recall(memory, cluster, &server, document, address);
                    if submission.accepted().is_some() {
                        cluster.pass_write();
                    }
                    submission
                }
                None => {
                    make_room(cluster, document, first_revision);
                    Submission::create(cluster, document, self.validation)
                }
            }
        };
        self.documents.iter().zip(&self.stands_alone).enumerate().map(create).collect()
    }

    fn recall(
        &self,
        memory: &mut Memory,
        cluster: &mut Cluster,
        server: &Rc<Config>,
        document: &'a Document,
        address: Address,
    ) -> Submission<'a> {
        // A custom resource's findings depend on more than the server that was started.
        let text = self.own_text(document).filter(|_| cluster.definition_of(&address.gvk).is_none());
        let Some(text) = text else { return Submission::try_out(cluster, document, self.validation) };
        let is_json = self.text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
        let (key, start) = (
            hash_of((Rc::as_ptr(server), self.validation.as_str(), is_json, text)),
            document.root.span.start,
        );
        let known = memory.current.get(&key).or(memory.previous.get(&key)).cloned().unwrap_or_else(|| {
            let submission = screen(cluster, document, self.validation, Trace::without_snapshots())
                .unwrap_or_else(|| Submission::try_out(cluster, document, self.validation));
            let (found, lost) = (submission.found(), submission.lost());
            let kept =
                |Exchange { response, log, .. }| (response.status, response.warnings, log.not_modelled);
            let (status, warnings, not_modelled) = submission.result.map(kept).unwrap_or_default();
            let response = Response { status, warnings, body: Value::Null };
            Rc::new(Recollection { _server: Rc::clone(server), response, start, found, lost, not_modelled })
        });
        let moved = |offset: usize| (offset + start).saturating_sub(known.start);
        let found = known.found.iter().cloned().map(|(severity, message, span, remedy)| {
            (severity, message, Span { start: moved(span.start), end: moved(span.end) }, remedy)
        });
        let log = Log { not_modelled: known.not_modelled.clone(), ..Log::default() };
        let exchange = Exchange::new(address.gvk, "POST", &address.collection, known.response.clone(), log);
        let submission =
            Submission::new(Rc::clone(cluster.config()), document, self.validation, Ok(exchange));
        let recalled = Some(Recalled { found: found.collect(), lost: known.lost.clone() });
        memory.current.insert(key, known);
        Submission { recalled, ..submission }
    }

    /// `None` if the same text elsewhere could fare otherwise: by an alias to another item of a list,
    /// or by a message with a line's number.
    fn own_text(&self, document: &Document) -> Option<&'a str> {
        let Span { start, end } = document.root.span;
        let (text, opens_a_line) =
            (self.text.get(start..end)?, start == 0 || self.text.get(..start)?.ends_with('\n'));
        (document.duplicates.is_empty() && (opens_a_line || !text.contains('*'))).then_some(text)
    }
}

impl Memory {
    /// Forgets what the last answer did not use.
    pub fn turn(&mut self) {
        self.previous = std::mem::take(&mut self.current);
    }
}

/// A definition in the manifest takes the place of one from the schemas, which are stored by `first_revision`.
pub fn make_room(cluster: &mut Cluster, document: &Document, first_revision: u64) -> Option<()> {
    let name = document.root.text_at(&["metadata", "name"]);
    let address = Address::on(cluster, &document.root).ok().filter(|address| is_definition(&address.gvk))?;
    cluster.store().get(&address.key(cluster, name)?).filter(|record| record.revision <= first_revision)?;
    cluster.send(&Request { method: "DELETE", ..Request::get(&address.url(name)) });
    Some(())
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
