//! What etcd would hold, with a clock and identifiers that depend only on the requests so far.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use kubecompat_document::JsonMut;
use kubecompat_meta::time;
use serde_json::Value;

use super::managers::MANAGED_FIELDS;
use crate::ownership::Managers;

/// The start of 2025.
const EPOCH: i64 = 1_735_689_600;
/// A new cluster has already written its own objects.
const FIRST_REVISION: u64 = 200;

#[derive(Clone, Debug, Default)]
pub struct Store {
    /// Shared, so that a copy of a store with large CRDs is cheap.
    records: BTreeMap<String, Arc<Record>>,
    /// The holder of each address and node port.
    holders: BTreeMap<String, Arc<Record>>,
    writes: u64,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// In its storage version, without a resource version and `managedFields`.
    pub object: Value,
    pub revision: u64,
    pub managers: Managers,
    /// The addresses and node ports that it holds.
    pub(super) allocations: Vec<String>,
}

impl Record {
    /// As etcd holds it.
    pub fn to_json(&self) -> Value {
        let mut object = self.object.clone();
        object.set(MANAGED_FIELDS, self.managers.to_json());
        object
    }
}

impl Store {
    pub fn get(&self, key: &str) -> Option<&Record> {
        self.records.get(key).map(Arc::as_ref)
    }

    pub fn below<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a String, &'a Arc<Record>)> {
        self.records
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(move |(key, _)| key.starts_with(prefix))
    }

    pub fn revision(&self) -> u64 {
        FIRST_REVISION + self.writes
    }

    pub(super) fn shared(&self, key: &str) -> Option<&Arc<Record>> {
        self.records.get(key)
    }

    /// The object that holds an address or a node port.
    pub(super) fn holder(&self, allocation: &str) -> Option<&Arc<Record>> {
        self.holders.get(allocation)
    }

    /// Gives the record its revision and returns that. It stays as it is if only the managers' times would change,
    /// as on a server that gets both writes within a second.
    pub(super) fn put(&mut self, key: &str, record: Record) -> u64 {
        let is_same = |stored: &&Record| {
            stored.object == record.object && stored.managers.equal_but_for_times(&record.managers)
        };
        if let Some(same) = self.get(key).filter(is_same) {
            return same.revision;
        }
        self.write(key, Some(Arc::new(Record { revision: self.revision() + 1, ..record })));
        self.revision()
    }

    /// `None` removes the key.
    pub(super) fn write(&mut self, key: &str, record: Option<Arc<Record>>) {
        self.writes += 1;
        self.replace(key, record);
    }

    /// Takes back the last write, which replaced `earlier`.
    pub(super) fn take_back(&mut self, key: &str, earlier: Option<Arc<Record>>) {
        self.writes = self.writes.saturating_sub(1);
        self.replace(key, earlier);
    }

    fn replace(&mut self, key: &str, record: Option<Arc<Record>>) {
        for allocation in self.records.remove(key).iter().flat_map(|old| &old.allocations) {
            self.holders.remove(allocation);
        }
        if let Some(record) = record {
            self.holders.extend(record.allocations.iter().map(|name| (name.clone(), Arc::clone(&record))));
            self.records.insert(key.into(), record);
        }
    }

    /// The clock moves one second with each write.
    pub(super) fn time_in(&self, seconds: i64) -> String {
        time::print(EPOCH + self.writes as i64 + seconds.clamp(0, i32::MAX.into()), "")
    }

    pub(super) fn next_uid(&self) -> String {
        format!("00000000-0000-4000-8000-{:012x}", self.writes + 1)
    }

    /// Five characters from the server's alphabet for generated names.
    pub(super) fn next_suffix(&self) -> String {
        const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        let scrambled = (self.writes + 1).wrapping_mul(7_654_321);
        (0..5)
            .filter_map(|place| ALPHABET.get((scrambled / 27_u64.pow(place) % 27) as usize))
            .map(|byte| char::from(*byte))
            .collect()
    }
}
