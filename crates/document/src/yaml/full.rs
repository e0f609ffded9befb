//! Reads any YAML, from the events of a complete parser.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use granit_parser::{Event, Parser, ScalarStyle, StrInput, Tag};
use kubecompat_meta::Order;
use kubecompat_meta::text::quote;

use crate::limits::ValueCount;
use crate::scalar::Scalar;
use crate::{Content, Document, Duplicate, Entry, MAX_DEPTH, Node, Span, SyntaxError};

/// The server limits the number of nodes that aliases add, but not their size.
const MAX_ALIASED_BYTES: usize = 32 << 20;
/// Nor does it see more than one document of a file.
const MAX_ALIASED_NODES: usize = 500_000;

/// Not to be read past an error.
pub fn documents(text: &str) -> impl Iterator<Item = Result<Document, SyntaxError>> {
    let mut reader = Reader::new(text);
    std::iter::from_fn(move || reader.document().transpose())
}

/// A node before it is known to be a key or a value.
#[derive(Clone)]
struct Parsed {
    shape: Parts,
    span: Span,
    line: usize,
}

/// An anchor and its aliases share a collection, so nothing is copied until the document has passed every limit.
#[derive(Clone)]
enum Parts {
    Scalar(Scalar),
    MergeKey,
    List(Rc<Vec<Parsed>>),
    Map(Rc<BTreeMap<Key, Box<Pair>>>),
}

/// `1` and `"1"` are two keys in YAML, and become one in JSON.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    name: String,
    is_typed: bool,
}

#[derive(Clone)]
struct Pair {
    key_span: Span,
    value: Parsed,
}

/// How much a part of the document holds, with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    bytes: usize,
}

struct Anchor {
    node: Parsed,
    size: Size,
    height: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: BTreeMap<usize, Anchor>,
    duplicates: Vec<Duplicate>,
    total: Size,
    aliased: Size,
    aliased_nodes_in_file: usize,
    count: ValueCount,
    /// The greatest depth reached within the node being read.
    deepest: usize,
}

type Located<'a> = (Event<'a>, Span, usize);

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let options = granit_parser::options! {
            bom_inside_document_as_content: true,
            block_scalar_eof_without_line_feed: true,
            block_scalar_indent_at_least_one: true,
        };
        let parser = Parser::new_from_str_with_options(text, options);
        Self {
            parser,
            anchors: BTreeMap::new(),
            duplicates: Vec::new(),
            total: Size::default(),
            aliased: Size::default(),
            aliased_nodes_in_file: 0,
            count: ValueCount::default(),
            deepest: 0,
        }
    }

    fn next(&mut self) -> Result<Option<Located<'a>>, SyntaxError> {
        match self.parser.next_event() {
            None => Ok(None),
            Some(Ok((event, span))) => {
                let range = span.byte_range().unwrap_or_default();
                Ok(Some((event, Span { start: range.start, end: range.end }, span.start.line())))
            }
            Some(Err(error)) => {
                let at = error.marker().byte_offset().unwrap_or_default();
                Err(SyntaxError::new(error.info(), Span { start: at, end: at }))
            }
        }
    }

    fn document(&mut self) -> Result<Option<Document>, SyntaxError> {
        while let Some(event) = self.next()? {
            if let (Event::DocumentStart { version: Some(version), .. }, span, _) = &event
                && (version.major, version.minor) != (1, 1)
            {
                return Err(SyntaxError::new("the server reads only YAML 1.1", *span));
            }
            // Bytes add up over a whole file, and nodes over a document.
            (self.total.nodes, self.aliased.nodes, self.count) = (0, 0, ValueCount::default());
            if let Some(root) = self.node(event, 0)? {
                self.anchors.clear();
                self.aliased_nodes_in_file += self.aliased.nodes;
                if self.aliased_nodes_in_file > MAX_ALIASED_NODES {
                    let message = format!("aliases that expand to more than {MAX_ALIASED_NODES} nodes");
                    return Err(SyntaxError::beyond_limit(message, root.span));
                }
                return Ok(Some(Document {
                    root: root.into_node()?,
                    duplicates: std::mem::take(&mut self.duplicates),
                }));
            }
        }
        Ok(None)
    }

    /// The next node of a collection, or `None` at its end, which `span` is stretched to.
    fn child(&mut self, span: &mut Span, depth: usize) -> Result<Option<Parsed>, SyntaxError> {
        let Some(event) = self.next()? else { return Ok(None) };
        let bracket = event.1;
        let child = self.node(event, depth + 1)?;
        span.end = span.end.max(
            child
                .as_ref()
                .map_or(if bracket.start < bracket.end { bracket.end } else { 0 }, |child| child.span.end),
        );
        Ok(child)
    }

    fn node(
        &mut self,
        (event, mut span, mut line): Located<'a>,
        depth: usize,
    ) -> Result<Option<Parsed>, SyntaxError> {
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(span));
        }
        let (anchor, before) = (event.anchor_id(), self.total);
        let outer_deepest = std::mem::replace(&mut self.deepest, depth);
        let shape = match event {
            Event::Scalar { value, style, tag, .. } => {
                self.total.bytes += value.len();
                let starts_with_key =
                    matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. })
                        || span.start == span.end;
                line = if starts_with_key { 0 } else { line };
                Some(
                    scalar(&value, style, tag.as_deref())
                        .map_err(|message| SyntaxError::new(message, span))?,
                )
            }
            Event::Alias { anchor_id, .. } => Some(self.expand(anchor_id, span, depth)?),
            Event::SequenceStart { .. } => Some(Parts::List(self.sequence(&mut span, depth)?.into())),
            Event::MappingStart { .. } => Some(Parts::Map(self.mapping(&mut span, depth)?.into())),
            _ => None,
        };
        let height = self.deepest - depth;
        self.deepest = self.deepest.max(outer_deepest);
        let Some(shape) = shape else { return Ok(None) };
        self.total.nodes += 1;
        let node = Parsed { shape, span, line };
        if let Some(anchor) = anchor {
            let size =
                Size { nodes: self.total.nodes - before.nodes, bytes: self.total.bytes - before.bytes };
            self.anchors.insert(anchor, Anchor { node: node.clone(), size, height });
        }
        Ok(Some(node))
    }

    fn expand(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Parts, SyntaxError> {
        let anchor = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| SyntaxError::new("an anchor's value contains itself", span))?;
        for size in [&mut self.total, &mut self.aliased] {
            size.nodes += anchor.size.nodes;
            size.bytes += anchor.size.bytes;
        }
        self.deepest = depth + anchor.height;
        // The share of nodes that may come from aliases falls from 99% at 400,000 nodes to 10% at 4,000,000.
        let progress = ((self.total.nodes as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        let allowed = (0.99 - 0.89 * progress) * self.total.nodes as f64;
        if self.total.nodes > 1000 && self.aliased.nodes as f64 > allowed {
            Err(SyntaxError::new("document contains excessive aliasing", span))
        } else if self.aliased.bytes > MAX_ALIASED_BYTES {
            Err(SyntaxError::beyond_limit("aliases that expand to more than 32 MiB", span))
        } else if self.deepest > MAX_DEPTH {
            Err(SyntaxError::too_deep(span))
        } else {
            Ok(anchor.node.shape.clone())
        }
    }

    fn sequence(&mut self, span: &mut Span, depth: usize) -> Result<Vec<Parsed>, SyntaxError> {
        let mut items = Vec::new();
        while let Some(item) = self.child(span, depth)? {
            self.count.add(depth).ok_or_else(|| SyntaxError::too_many_values(item.span))?;
            items.push(item);
        }
        Ok(items)
    }

    fn mapping(&mut self, span: &mut Span, depth: usize) -> Result<BTreeMap<Key, Box<Pair>>, SyntaxError> {
        let mut pairs = BTreeMap::new();
        while let Some(key) = self.child(span, depth)? {
            let text =
                if let Parts::Scalar(Scalar::String(text)) = &key.shape { Some(&**text) } else { None };
            self.count.note_key(depth, text);
            let Some(mut value) = self.child(span, depth)? else { break };
            self.count.add(depth).ok_or_else(|| SyntaxError::too_many_values(value.span))?;
            value.line = value.line.max(key.line);
            let (name, is_typed) = match key.shape {
                Parts::MergeKey => {
                    merged(value)?.into_iter().for_each(|(key, pair)| self.add(&mut pairs, key, pair));
                    continue;
                }
                Parts::Scalar(Scalar::String(name)) => (name, false),
                Parts::Scalar(typed) => {
                    (typed.as_key().ok_or_else(|| SyntaxError::new("a key cannot be null", key.span))?, true)
                }
                Parts::List(_) | Parts::Map(_) => {
                    return Err(SyntaxError::new("a key cannot be a list or a map", key.span));
                }
            };
            self.add(&mut pairs, Key { name, is_typed }, Box::new(Pair { key_span: key.span, value }));
        }
        Ok(pairs)
    }

    fn add(&mut self, pairs: &mut BTreeMap<Key, Box<Pair>>, key: Key, pair: Box<Pair>) {
        match pairs.entry(key) {
            Slot::Vacant(slot) => {
                slot.insert(pair);
            }
            Slot::Occupied(mut slot) => {
                let Key { name, is_typed } = slot.key();
                let key = if *is_typed { name.clone() } else { quote(name) };
                self.duplicates.push(Duplicate { key, span: pair.key_span, line: pair.value.line });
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

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Parts, String> {
    let plain = matches!(style, ScalarStyle::Plain { .. });
    if tag.is_none() && text != "<<" {
        return Ok(Parts::Scalar(if plain { Scalar::resolve(text) } else { Scalar::String(text.into()) }));
    }
    let wanted = tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default());
    Ok(Parts::Scalar(match (wanted.as_deref(), Scalar::resolve(text)) {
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
    fn into_node(self) -> Result<Node, SyntaxError> {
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
