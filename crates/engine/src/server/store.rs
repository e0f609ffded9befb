//! What etcd would hold, with a clock and identifiers that depend only on the requests so far.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::rc::Rc;

use kubecompat_meta::time;
use serde_json::Value;

use super::managers::Managers;
use crate::kinds;

const EPOCH: (i64, i64, i64) = (2025, 1, 1);
/// A new cluster has already written its own objects.
const FIRST_REVISION: u64 = 200;

#[derive(Clone, Debug, Default)]
pub struct Store {
    /// Shared, so that a copy of a store with large definitions is cheap.
    records: BTreeMap<String, Rc<Record>>,
    /// The holder of each address and node port.
    claims: BTreeMap<String, Rc<Record>>,
    writes: u64,
}

#[derive(Clone, Debug)]
pub struct Record {
    /// In its storage version, without a resource version.
    pub object: Value,
    pub revision: u64,
    pub(super) managers: Managers,
}

impl Store {
    pub fn get(&self, key: &str) -> Option<&Record> {
        self.records.get(key).map(Rc::as_ref)
    }

    pub fn below<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a String, &'a Rc<Record>)> {
        self.records
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(move |(key, _)| key.starts_with(prefix))
    }

    pub fn revision(&self) -> u64 {
        FIRST_REVISION + self.writes
    }

    /// Returns the object's revision, which stays as it is if nothing changed.
    pub(super) fn put(&mut self, key: &str, object: Value, managers: Managers) -> u64 {
        if let Some(same) =
            self.get(key).filter(|record| record.object == object && record.managers == managers)
        {
            return same.revision;
        }
        self.remove(key);
        let record = Rc::new(Record { object, revision: self.revision(), managers });
        for claim in kinds::claims(&record.object) {
            self.claims.insert(claim, Rc::clone(&record));
        }
        self.records.insert(key.into(), record);
        self.revision()
    }

    pub fn pass_write(&mut self) {
        self.writes += 1;
    }

    pub(super) fn remove(&mut self, key: &str) {
        self.writes += 1;
        for claim in self.records.remove(key).map(|old| kinds::claims(&old.object)).unwrap_or_default() {
            self.claims.remove(&claim);
        }
    }

    pub(super) fn is_claimed(&self, claim: &str, except_by: &str) -> bool {
        let is_own = |holder| self.records.get(except_by).is_some_and(|own| Rc::ptr_eq(own, holder));
        self.claims.get(claim).is_some_and(|holder| !is_own(holder))
    }

    /// The clock moves one second with each write.
    pub(super) fn time_in(&self, seconds: i64) -> String {
        time::print(EPOCH, (self.writes as i64).saturating_add(seconds.clamp(0, i32::MAX.into())), "")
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
