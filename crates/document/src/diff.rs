//! What differs between two objects: as paths, and as marked lines of YAML.

use std::collections::BTreeSet;

use kubecompat_meta::{Path, Segment};
use serde_json::Value;

use crate::emit::{self, Line};

/// The topmost paths at which two objects differ.
#[derive(Debug, Default)]
pub struct Difference {
    /// In the old object.
    pub removed: BTreeSet<Path>,
    /// In the new object. A changed value is in both.
    pub added: BTreeSet<Path>,
}

pub fn between(old: &Value, new: &Value) -> Difference {
    let mut difference = Difference::default();
    difference.compare((old, &Path::default()), (new, &Path::default()));
    difference
}

type Side<'a> = (&'a Value, &'a Path);

impl Difference {
    fn compare(&mut self, (old, old_path): Side, (new, new_path): Side) {
        match (old, new) {
            _ if old == new => {}
            (Value::Object(before), Value::Object(after)) => {
                for (key, value) in before {
                    match after.get(key) {
                        Some(other) if other == value => {}
                        Some(other) => {
                            self.compare((value, &old_path.field(key)), (other, &new_path.field(key)))
                        }
                        None => drop(self.removed.insert(old_path.field(key))),
                    }
                }
                self.added.extend(
                    after.keys().filter(|key| !before.contains_key(*key)).map(|key| new_path.field(key)),
                );
            }
            (Value::Array(before), Value::Array(after)) => {
                // Lists of different lengths have lost or gained items; the others keep their order.
                let (mut from, mut to) = (0, 0);
                while from < before.len() || to < after.len() {
                    let surplus = (before.len() - from).cmp(&(after.len() - to));
                    match (before.get(from), after.get(to)) {
                        (Some(a), Some(b))
                            if surplus.is_eq()
                                || a == b
                                || a.get("name").is_some_and(|name| b.get("name") == Some(name)) =>
                        {
                            self.compare((a, &old_path.index(from)), (b, &new_path.index(to)));
                            (from, to) = (from + 1, to + 1);
                        }
                        _ if surplus.is_gt() => {
                            self.removed.insert(old_path.index(from));
                            from += 1;
                        }
                        _ => {
                            self.added.insert(new_path.index(to));
                            to += 1;
                        }
                    }
                }
            }
            _ => {
                self.removed.insert(old_path.clone());
                self.added.insert(new_path.clone());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }
}

/// A line, and the change that it is part of.
#[derive(Debug, PartialEq)]
pub enum Marked {
    Same(Line),
    Removed(Line, Path),
    Added(Line, Path),
}

/// The new object's lines, with the removed ones of the old in their places.
pub fn marked_lines(old: &Value, new: &Value, difference: &Difference) -> Vec<Marked> {
    let change_of = |line: &Line, changes: &BTreeSet<Path>| {
        changes.range(..=&line.path).next_back().filter(|path| line.path.starts_with(path)).cloned()
    };
    let old_lines = if difference.removed.is_empty() { Vec::new() } else { emit::lines(old) };
    let mut before =
        old_lines.into_iter().map(|line| (change_of(&line, &difference.removed), line)).peekable();
    let mut marked = Vec::new();
    for line in emit::lines(new) {
        let added = change_of(&line, &difference.added);
        let comes_first = |(removed, _): &(Option<Path>, Line)| {
            removed.as_ref().is_some_and(|removed| added.as_ref().is_none_or(|added| removed <= added))
        };
        while let Some((Some(path), gone)) = before.next_if(comes_first) {
            marked.push(Marked::Removed(gone, path));
        }
        marked.push(match added {
            Some(path) => Marked::Added(line, path),
            None => {
                // An item that loses its last field, or gains its first, has a line on one side only.
                while before
                    .next_if(|(removed, old)| removed.is_none() && is_bare_item(old) && !is_bare_item(&line))
                    .is_some()
                {}
                before
                    .next_if(|(removed, old)| removed.is_none() && is_bare_item(old) == is_bare_item(&line));
                Marked::Same(line)
            }
        });
    }
    marked.extend(before.filter_map(|(removed, line)| Some(Marked::Removed(line, removed?))));
    marked
}

fn is_bare_item(line: &Line) -> bool {
    matches!(line.path.0.last(), Some(Segment::Index(_))) && line.text.ends_with("{}")
}
