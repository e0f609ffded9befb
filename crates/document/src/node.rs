use kubecompat_meta::{Gather, Order, Path, Segment};
use serde_json::Value;

use crate::limits::{MAX_DEPTH, MAX_VALUES};

const LARGE_MAP: usize = 64;

/// A range of the source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// One document, as the JSON that the server's decoder sees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub root: Node,
    /// Repeated YAML keys, of which the last has won. Repeated JSON keys stay in the tree.
    pub duplicates: Vec<Duplicate>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Duplicate {
    /// The key as Go prints it.
    pub key: String,
    pub span: Span,
    /// The line of its value, from 1.
    pub line: usize,
    /// One of the two came through `<<`, so the author meant to override it.
    pub is_merged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Span,
    /// The text is beyond a limit of ours, and a real server might read it.
    pub own_limit: bool,
}

impl SyntaxError {
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { message: message.into(), span, own_limit: false }
    }

    pub fn beyond_limit(message: impl Into<String>, span: Span) -> Self {
        Self { own_limit: true, ..Self::new(message, span) }
    }

    pub fn too_deep(span: Span) -> Self {
        Self::beyond_limit(format!("nesting deeper than {MAX_DEPTH} levels"), span)
    }

    pub fn too_many_values(span: Span) -> Self {
        Self::beyond_limit(format!("an object with more than {MAX_VALUES} values"), span)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub content: Content,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    #[default]
    Null,
    Bool(bool),
    /// As JSON spells it, since `1.0` is not an integer to the server.
    Number(String),
    String(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
    /// In a large map: how far from here is the entry that would stand here if the keys were sorted.
    to_sorted: i32,
}

impl Node {
    pub fn entries(&self) -> &[Entry] {
        if let Content::Map(entries) = &self.content { entries } else { &[] }
    }

    pub fn items(&self) -> &[Node] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Content::String(text) = &self.content { Some(text) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    /// The last of that key.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let entries = self.entries();
        let searched = (entries.len() > LARGE_MAP).then(|| search(entries, key)).flatten();
        searched.or_else(|| entries.iter().rfind(|entry| entry.key == key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// Empty unless the keys lead to a string.
    pub fn text_at(&self, keys: &[&str]) -> &str {
        keys.iter().try_fold(self, |node, key| node.get(key)).and_then(Node::as_str).unwrap_or_default()
    }

    /// The word for it in Go's errors.
    pub fn json_type(&self) -> &'static str {
        match self.content {
            Content::Null => "null",
            Content::Bool(_) => "bool",
            Content::Number(_) => "number",
            Content::String(_) => "string",
            Content::List(_) => "array",
            Content::Map(_) => "object",
        }
    }

    /// What to underline for a path, and whether the path is there. If not, it is the nearest ancestor that is.
    pub fn locate(&self, path: &Path) -> (Span, bool) {
        let (mut node, mut entry) = (self, None);
        let is_there = path.0.iter().all(|segment| {
            let found = match segment {
                Segment::Field(name) => node.entry(name).map(|entry| (&entry.value, Some(entry))),
                Segment::Index(index) => node.items().get(*index).map(|item| (item, None)),
            };
            found.map(|found| (node, entry) = found).is_some()
        });
        (entry.map_or_else(|| node.head(), Entry::head), is_there)
    }

    /// The first key of a map, or else the whole node.
    fn head(&self) -> Span {
        self.entries()
            .iter()
            .min_by_key(|entry| entry.key_span.start)
            .map_or(self.span, |entry| entry.key_span)
    }

    pub fn to_value(&self) -> Value {
        match &self.content {
            Content::Null => Value::Null,
            Content::Bool(truth) => Value::Bool(*truth),
            Content::Number(digits) => digits.parse().map_or(Value::Null, Value::Number),
            Content::String(text) => Value::String(text.clone()),
            Content::List(items) => items.iter().map(Self::to_value).collect(),
            Content::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.to_value())).gather_object()
            }
        }
    }
}

/// Finds what is there without reading every key.
fn search<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    let nth = |rank: usize| entries.get(rank.checked_add_signed(entries.get(rank)?.to_sorted as isize)?);
    let (mut low, mut high) = (0, entries.len());
    while high - low > 1 {
        let middle = low.midpoint(high);
        (low, high) = if nth(middle)?.key.as_str() <= key { (middle, high) } else { (low, middle) };
    }
    nth(low).filter(|entry| entry.key == key)
}

impl Content {
    /// For entries that must keep their order, as those of JSON must. The keys of any other map are sorted.
    pub(super) fn unsorted_map(mut entries: Vec<Entry>) -> Self {
        if entries.len() > LARGE_MAP {
            let mut sorted: Vec<usize> = (0..entries.len()).collect();
            sorted.order_by_key(|index| entries.get(*index).map(|entry| &entry.key));
            for (rank, (entry, index)) in entries.iter_mut().zip(sorted).enumerate() {
                entry.to_sorted = index as i32 - rank as i32;
            }
        }
        Self::Map(entries)
    }
}

impl Entry {
    pub fn new(key: String, key_span: Span, value: Node) -> Self {
        Self { key, key_span, value, to_sorted: 0 }
    }

    /// The key, with its value if that is a scalar.
    pub fn head(&self) -> Span {
        let is_scalar = !matches!(self.value.content, Content::List(_) | Content::Map(_));
        Span { end: self.key_span.end.max(if is_scalar { self.value.span.end } else { 0 }), ..self.key_span }
    }
}

impl From<&Value> for Node {
    fn from(value: &Value) -> Self {
        let entry = |(key, value): (&String, &Value)| Entry::new(key.clone(), Span::default(), value.into());
        let content = match value {
            Value::Null => Content::Null,
            Value::Bool(truth) => Content::Bool(*truth),
            Value::Number(number) => Content::Number(number.to_string()),
            Value::String(text) => Content::String(text.clone()),
            Value::Array(items) => Content::List(items.iter().map(Self::from).collect()),
            Value::Object(members) => Content::Map(members.iter().map(entry).collect()),
        };
        Self { content, span: Span::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json;

    #[test]
    fn a_search_of_a_large_map_in_any_order_finds_the_last_of_a_key() {
        let mut random = fastrand::Rng::with_seed(1);
        let members: Vec<String> = (0..500).map(|at| format!(r#""k{}":{at}"#, random.u8(..))).collect();
        let root = json::parse(&format!("{{{}}}", members.join(","))).unwrap().root;
        for key in (0..300).map(|number| format!("k{number}")) {
            assert_eq!(search(root.entries(), &key), root.entries().iter().rfind(|entry| entry.key == key));
        }
    }
}
