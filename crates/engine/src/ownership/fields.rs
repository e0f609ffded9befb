//! A set of an object's fields, in the form of `fieldsV1`.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use kubecompat_meta::{Gather, Path};
use serde_json::{Value, json};

/// A tree of steps: `f:name` for a field, `k:{"name":"app"}` for the item with those keys, `v:"a"` for that item of a set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields {
    /// The value here is in the set, and not only some within it.
    pub(super) is_member: bool,
    /// None of them is empty.
    pub(super) below: BTreeMap<String, Fields>,
}

pub(super) fn field_step(name: &str) -> String {
    ["f:", name].concat()
}

impl Fields {
    pub(super) const LEAF: Self = Self { is_member: true, below: BTreeMap::new() };

    pub fn only(path: &[&str]) -> Self {
        path.iter().rfold(Self::LEAF, |inner, name| Self {
            is_member: false,
            below: [(field_step(name), inner)].into(),
        })
    }

    pub fn is_empty(&self) -> bool {
        !self.is_member && self.below.is_empty()
    }

    pub(super) fn put(&mut self, step: impl FnOnce() -> String, inner: Self) {
        if !inner.is_empty() {
            self.below.insert(step(), inner);
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.is_member |= other.is_member;
        for (step, inner) in &other.below {
            self.below.entry(step.clone()).or_default().add(inner);
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        self.is_member &= !other.is_member;
        self.below.retain(|step, own| {
            other.below.get(step).into_iter().for_each(|inner| own.subtract(inner));
            !own.is_empty()
        });
    }

    pub fn shared_with(&self, other: &Self) -> Self {
        let mut shared = Self { is_member: self.is_member && other.is_member, ..Self::default() };
        for (step, own) in &self.below {
            shared.put(
                || step.clone(),
                other.below.get(step).map(|inner| own.shared_with(inner)).unwrap_or_default(),
            );
        }
        shared
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.shared_with(other).is_empty()
    }

    /// Removes a field such as `metadata.labels`, with all that is within it.
    pub(super) fn cut(&mut self, path: &str) {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        if let Some((step, mut inner)) =
            self.below.remove_entry(&field_step(first)).filter(|_| !rest.is_empty())
        {
            inner.cut(rest);
            self.put(|| step, inner);
        }
    }

    /// In the server's order: at each level the members, and then those further down.
    pub fn members(&self) -> Vec<Member> {
        let own = self
            .below
            .iter()
            .filter(|(_, inner)| inner.is_member)
            .map(|(step, _)| Member(vec![step.clone()]));
        let deeper = self.below.iter().flat_map(|(step, inner)| {
            inner.members().into_iter().map(|Member(rest)| Member([vec![step.clone()], rest].concat()))
        });
        own.chain(deeper).collect()
    }

    pub fn to_json(&self) -> Value {
        let own = (self.is_member && !self.below.is_empty()).then(|| (".", json!({})));
        self.below.iter().map(|(step, inner)| (step.as_str(), inner.to_json())).chain(own).gather_object()
    }

    pub fn from_json(tree: &Value) -> Self {
        Self { is_member: false, ..Self::node_from_json(tree) }
    }

    fn node_from_json(tree: &Value) -> Self {
        let steps = tree.entries("").filter(|(step, _)| *step != ".");
        let below: BTreeMap<_, _> =
            steps.map(|(step, inner)| (step.clone(), Self::node_from_json(inner))).gather();
        Self { is_member: below.is_empty() || tree.get(".").is_some(), below }
    }
}

/// The steps to one field of a set.
#[derive(Clone, Debug, PartialEq)]
pub struct Member(Vec<String>);

impl Member {
    /// Where an object has it. A key that an item leaves out stands for any value, as it may have a default.
    pub fn find_in(&self, object: &Value) -> Option<Path> {
        let (mut path, mut value) = (Path::default(), object);
        for step in &self.0 {
            (path, value) = match step.split_once(':')? {
                ("f", name) => (path.field(name), value.get(name)?),
                (sort, text) => {
                    let wanted: Value = serde_json::from_str(text).ok()?;
                    let is_it = |item: &Value| match sort {
                        "k" => wanted
                            .entries("")
                            .all(|(key, own)| item.get(key).is_none_or(|given| given == own)),
                        _ => *item == wanted,
                    };
                    let index = value.items("").iter().position(is_it)?;
                    (path.index(index), value.get(index)?)
                }
            };
        }
        Some(path)
    }
}

/// As the server's messages have it, such as `.spec.containers[name="app"].image`.
impl std::fmt::Display for Member {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|step| f.write_str(&print_step(step)))
    }
}

pub(super) fn print_step(step: &str) -> String {
    let (sort, text) = step.split_once(':').unwrap_or_default();
    let parsed = || serde_json::from_str::<Value>(text).unwrap_or_default();
    match sort {
        "f" => format!(".{text}"),
        "k" => {
            let pairs: Vec<_> = parsed().entries("").map(|(key, value)| format!("{key}={value}")).collect();
            format!("[{}]", pairs.join(","))
        }
        _ => format!("[={}]", parsed()),
    }
}
