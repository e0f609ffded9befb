//! One request's way to the store. All that it reads and writes there goes into the trace.

use std::sync::Arc;

use super::store::Record;
use super::{Store, Trace};

pub struct Transaction<'a> {
    store: &'a mut Store,
    trace: &'a Trace,
}

/// What a request read from the store, and what it wrote.
///
/// The clock and the identifiers are not counted as reads. A write that is done again keeps those of its first time.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    reads: Vec<Read>,
    writes: Vec<Change>,
}

#[derive(Clone, Debug)]
enum Read {
    Key(String, Option<Arc<Record>>),
    Prefix(String, Vec<Arc<Record>>),
    /// Whether anything holds it.
    Allocation(String, bool),
}

#[derive(Clone, Debug)]
struct Change {
    key: String,
    before: Option<Arc<Record>>,
    after: Option<Arc<Record>>,
}

impl Footprint {
    /// Makes the same writes, if every read would find what it found. Otherwise returns false and changes nothing.
    pub(crate) fn redo(&self, store: &mut Store) -> bool {
        let holds = |read: &Read| match read {
            Read::Key(key, found) => store.shared(key).map(Arc::as_ptr) == found.as_ref().map(Arc::as_ptr),
            Read::Prefix(prefix, found) => {
                store.below(prefix).map(|(_, record)| Arc::as_ptr(record)).eq(found.iter().map(Arc::as_ptr))
            }
            Read::Allocation(name, was_held) => store.holder(name).is_some() == *was_held,
        };
        let is_current = self.reads.iter().all(holds);
        if is_current {
            self.write_to(store);
        }
        is_current
    }

    pub(crate) fn write_to(&self, store: &mut Store) {
        self.writes.iter().for_each(|change| store.write(&change.key, change.after.clone()));
    }

    pub(super) fn add_reads(&mut self, other: Self) {
        self.reads.extend(other.reads);
    }

    /// For the last request that the store has seen.
    pub(crate) fn undo(&self, store: &mut Store) {
        self.writes.iter().rev().for_each(|change| store.take_back(&change.key, change.before.clone()));
    }
}

impl<'a> Transaction<'a> {
    pub fn new(store: &'a mut Store, trace: &'a Trace) -> Self {
        Self { store, trace }
    }

    /// For a request that the server makes of itself.
    pub(super) fn traced_by<'b>(&'b mut self, trace: &'b Trace) -> Transaction<'b> {
        Transaction { store: self.store, trace }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Record> {
        let found = self.store.shared(key);
        self.trace.record(|log| {
            // What the request has written itself does not depend on the store.
            if log.footprint.writes.iter().all(|change| change.key != key) {
                log.footprint.reads.push(Read::Key(key.into(), found.cloned()));
            }
        });
        found.map(Arc::as_ref)
    }

    pub(super) fn below(&self, prefix: &str) -> Vec<(&String, &Arc<Record>)> {
        let found: Vec<_> = self.store.below(prefix).collect();
        let records = || found.iter().map(|(_, record)| Arc::clone(record)).collect();
        self.trace.record(|log| log.footprint.reads.push(Read::Prefix(prefix.into(), records())));
        found
    }

    /// Whether an address or a node port is held, and not by the object at `own_key`.
    pub(super) fn is_allocated(&self, name: &str, own_key: &str) -> bool {
        let holder = self.store.holder(name);
        self.trace.record(|log| log.footprint.reads.push(Read::Allocation(name.into(), holder.is_some())));
        holder.is_some_and(|holder| self.get(own_key).is_none_or(|own| !std::ptr::eq(own, &**holder)))
    }

    pub(super) fn put(&mut self, key: &str, record: Record) -> u64 {
        self.change(key, |store| store.put(key, record))
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.change(key, |store| store.write(key, None));
    }

    fn change<T>(&mut self, key: &str, write: impl FnOnce(&mut Store) -> T) -> T {
        let (before, revision) = (self.store.shared(key).cloned(), self.store.revision());
        let result = write(self.store);
        if self.store.revision() != revision {
            let after = self.store.shared(key).cloned();
            self.trace.record(|log| log.footprint.writes.push(Change { key: key.into(), before, after }));
        }
        result
    }

    pub(super) fn revision(&self) -> u64 {
        self.store.revision()
    }

    pub(super) fn time_in(&self, seconds: i64) -> String {
        self.store.time_in(seconds)
    }

    pub(super) fn next_uid(&self) -> String {
        self.store.next_uid()
    }

    pub(super) fn next_suffix(&self) -> String {
        self.store.next_suffix()
    }
}
