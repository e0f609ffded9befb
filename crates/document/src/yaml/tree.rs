//! The nodes of a document while its aliases are still shared, and how they become JSON.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use kubecompat_meta::Order;
use kubecompat_meta::text::quote;

use crate::scalar::Scalar;
use crate::{Content, Duplicate, Entry, Node, Span, SyntaxError};

pub const STANDARD_TAGS: &str = "tag:yaml.org,2002:";

/// A node before it is known to be a key or a value.
#[derive(Clone)]
pub struct Parsed {
    pub shape: Parts,
    pub span: Span,
    pub line: usize,
}

/// An anchor and its aliases share a collection, so nothing is copied until the document has passed every limit.
#[derive(Clone)]
pub enum Parts {
    Scalar(Scalar),
    MergeKey,
    List(Rc<Vec<Parsed>>),
    Map(Rc<BTreeMap<Key, Box<Pair>>>),
}

/// `1` and `"1"` are two keys in YAML, and become one in JSON.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    name: String,
    is_typed: bool,
}

#[derive(Clone)]
pub struct Pair {
    key_span: Span,
    value: Parsed,
    is_merged: bool,
}

#[derive(Default)]
pub struct Pairs {
    pairs: BTreeMap<Key, Box<Pair>>,
}

impl Pairs {
    pub fn insert(
        &mut self,
        key: Parsed,
        mut value: Parsed,
        duplicates: &mut Vec<Duplicate>,
    ) -> Result<(), SyntaxError> {
        value.line = value.line.max(key.line);
        let (name, is_typed) = match key.shape {
            Parts::MergeKey => {
                for (key, pair) in merged(value)? {
                    self.add(key, Box::new(Pair { is_merged: true, ..*pair }), duplicates);
                }
                return Ok(());
            }
            Parts::Scalar(Scalar::String(name)) => (name, false),
            Parts::Scalar(typed) => {
                (typed.as_key().ok_or_else(|| SyntaxError::new("a key cannot be null", key.span))?, true)
            }
            Parts::List(_) | Parts::Map(_) => {
                return Err(SyntaxError::new("a key cannot be a list or a map", key.span));
            }
        };
        self.add(
            Key { name, is_typed },
            Box::new(Pair { key_span: key.span, value, is_merged: false }),
            duplicates,
        );
        Ok(())
    }

    pub fn into_parts(self) -> Parts {
        Parts::Map(self.pairs.into())
    }

    fn add(&mut self, key: Key, pair: Box<Pair>, duplicates: &mut Vec<Duplicate>) {
        match self.pairs.entry(key) {
            Slot::Vacant(slot) => {
                slot.insert(pair);
            }
            Slot::Occupied(mut slot) => {
                let Key { name, is_typed } = slot.key();
                let key = if *is_typed { name.clone() } else { quote(name) };
                let is_merged = pair.is_merged || slot.get().is_merged;
                duplicates.push(Duplicate { key, span: pair.key_span, line: pair.value.line, is_merged });
                slot.insert(pair);
            }
        }
    }
}

/// The pairs that `<<` brings in, weakest first.
fn merged(source: Parsed) -> Result<Vec<(Key, Box<Pair>)>, SyntaxError> {
    let maps = if let Parts::List(maps) = source.shape { Rc::unwrap_or_clone(maps) } else { vec![source] };
    let mut pairs = Vec::new();
    for map in maps.into_iter().rev() {
        let Parts::Map(own) = map.shape else {
            return Err(SyntaxError::new(
                "map merge requires map or sequence of maps as the value",
                map.span,
            ));
        };
        let mut own: Vec<_> = Rc::unwrap_or_clone(own).into_iter().collect();
        own.order_by_key(|(_, pair)| pair.key_span.start);
        pairs.append(&mut own);
    }
    Ok(pairs)
}

pub fn scalar(text: &str, plain: bool, tag: Option<&str>) -> Result<Parts, String> {
    if tag.is_none() && text != "<<" {
        return Ok(Parts::Scalar(if plain { Scalar::resolve(text) } else { Scalar::String(text.into()) }));
    }
    let wanted = tag.map(|tag| tag.strip_prefix(STANDARD_TAGS).unwrap_or_default());
    Ok(Parts::Scalar(match (wanted, Scalar::resolve(text)) {
        (None | Some("merge"), _) if plain && text == "<<" => return Ok(Parts::MergeKey),
        (Some("null"), resolved @ Scalar::Null)
        | (Some("bool"), resolved @ Scalar::Bool(_))
        | (Some("int" | "float"), resolved @ Scalar::Int(_))
        | (Some("float"), resolved @ Scalar::Float(_)) => resolved,
        (Some(wanted @ ("null" | "bool" | "int" | "float")), _) => {
            return Err(format!("cannot decode `{text}` as a !!{wanted}"));
        }
        (Some("binary"), _) => {
            let bytes = BASE64_STANDARD
                .decode(text.replace(['\n', '\r'], ""))
                .map_err(|_| "!!binary value contains invalid base64 data")?;
            Scalar::String(String::from_utf8_lossy(&bytes).into())
        }
        _ => Scalar::String(text.into()),
    }))
}

impl Parsed {
    pub fn into_node(self) -> Result<Node, SyntaxError> {
        let content = match self.shape {
            Parts::Scalar(scalar) => scalar
                .into_content()
                .ok_or_else(|| SyntaxError::new("JSON has no infinity and no NaN", self.span))?,
            Parts::MergeKey => Content::String("<<".into()),
            Parts::List(items) => Content::List(
                Rc::unwrap_or_clone(items).into_iter().map(Self::into_node).collect::<Result<_, _>>()?,
            ),
            Parts::Map(pairs) => {
                let mut entries = Vec::with_capacity(pairs.len());
                for (key, pair) in Rc::unwrap_or_clone(pairs) {
                    entries.push(Entry::new(key.name, pair.key_span, pair.value.into_node()?));
                }
                entries.dedup_by(|a, b| a.key == b.key);
                Content::Map(entries)
            }
        };
        Ok(Node { content, span: self.span })
    }
}
