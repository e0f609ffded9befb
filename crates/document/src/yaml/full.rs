//! Reads any YAML that the server does, and says what to write in place of the rest.

use std::collections::BTreeMap;

use super::tokens::{Kind, QUOTE_IT, Token, Tokens};
use super::tree::{self, Pairs, Parsed, Parts, STANDARD_TAGS};
use crate::limits::ValueCount;
use crate::scalar::Scalar;
use crate::{Document, Duplicate, MAX_DEPTH, Span, SyntaxError};

/// The server limits the number of nodes that aliases add, but not their size.
const MAX_ALIASED_BYTES: usize = 32 << 20;
/// Nor does it see more than one document of a file.
const MAX_ALIASED_NODES: usize = 500_000;

type Read<T> = Result<T, SyntaxError>;

/// Not to be read past an error.
pub fn documents(text: &str) -> impl Iterator<Item = Read<Document>> {
    let mut reader = Reader::new(text);
    std::iter::from_fn(move || reader.document().transpose())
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
    tokens: Tokens<'a>,
    /// The first character that YAML forbids.
    unprintable: Option<(usize, char)>,
    is_first: bool,
    /// What `%TAG` says that each handle stands for.
    handles: BTreeMap<&'a str, &'a str>,
    /// `None` while the anchor's own value is read.
    anchors: BTreeMap<&'a str, Option<Anchor>>,
    duplicates: Vec<Duplicate>,
    total: Size,
    aliased: Size,
    aliased_nodes_in_file: usize,
    count: ValueCount,
    /// The greatest depth reached within the node being read.
    deepest: usize,
}

/// Where a node may start.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Brackets,
    Block,
    /// A list may have its dashes in the column of the keys.
    BlockMap,
}

const UNCLOSED: &str = "a bracket above is never closed";

/// The end of the text shows that a bracket is open, but the bracket is the place to look.
fn at_bracket(error: SyntaxError, opening: Span) -> SyntaxError {
    if error.message == UNCLOSED { SyntaxError::new("this bracket is never closed", opening) } else { error }
}

fn unexpected(token: &Token, in_brackets: bool) -> SyntaxError {
    let message = match &token.kind {
        Kind::End | Kind::DocumentStart | Kind::DocumentEnd if in_brackets => UNCLOSED.into(),
        Kind::Key | Kind::Colon if in_brackets => {
            format!(
                "between brackets, the server takes ? and a leading : for signs; {QUOTE_IT}, or add the missing comma"
            )
        }
        _ if in_brackets => "a comma or a closing bracket is missing before this".into(),
        Kind::Sign(sign) => format!("{sign} cannot stand here; {QUOTE_IT} if it is text"),
        Kind::Plain(_) | Kind::Text(_) => {
            format!("this text belongs to no key; {QUOTE_IT} as a whole, or check the indentation")
        }
        _ => "this is not indented as the keys or dashes above it are".into(),
    };
    SyntaxError::new(message, token.span)
}

/// Documents.
impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let is_forbidden = |c: char| {
            c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')
                || matches!(c, '\u{fffe}' | '\u{ffff}')
        };
        Self {
            tokens: Tokens::new(text),
            unprintable: text.char_indices().find(|(_, c)| is_forbidden(*c)),
            is_first: true,
            handles: BTreeMap::new(),
            anchors: BTreeMap::new(),
            duplicates: Vec::new(),
            total: Size::default(),
            aliased: Size::default(),
            aliased_nodes_in_file: 0,
            count: ValueCount::default(),
            deepest: 0,
        }
    }

    fn document(&mut self) -> Read<Option<Document>> {
        let needs_marker = !std::mem::take(&mut self.is_first);
        while needs_marker && self.tokens.take_if(&Kind::DocumentEnd)?.is_some() {}
        let has_directives = self.directives()?;
        let marker = self.tokens.take_if(&Kind::DocumentStart)?;
        let next = self.tokens.peek()?;
        // Bytes add up over a whole file, and nodes over a document.
        (self.total.nodes, self.aliased.nodes, self.count) = (0, 0, ValueCount::default());
        let root = match (marker, &next.kind) {
            (None, _) if has_directives => {
                return Err(SyntaxError::new("--- must follow the lines that start with %", next.span));
            }
            (None, Kind::End) => return self.refuse_unprintable().map(|()| None),
            (None, _) if needs_marker => return Err(unexpected(next, false)),
            (Some(marker), Kind::End | Kind::Directive(_) | Kind::DocumentStart | Kind::DocumentEnd) => {
                self.empty(marker.end)
            }
            _ => self.node(Context::Block, 0)?,
        };
        self.refuse_unprintable()?;
        self.anchors.clear();
        self.aliased_nodes_in_file += self.aliased.nodes;
        if self.aliased_nodes_in_file > MAX_ALIASED_NODES {
            let message = format!("aliases that expand to more than {MAX_ALIASED_NODES} nodes");
            return Err(SyntaxError::beyond_limit(message, root.span));
        }
        Ok(Some(Document { root: root.into_node()?, duplicates: std::mem::take(&mut self.duplicates) }))
    }

    fn refuse_unprintable(&mut self) -> Read<()> {
        let reached = self.tokens.peek()?.span.start;
        let Some((at, found)) = self.unprintable.filter(|(at, _)| *at < reached) else { return Ok(()) };
        let message =
            format!("a control character is not allowed; write \\u{:04x} in double quotes", u32::from(found));
        Err(SyntaxError::new(message, Span { start: at, end: at + found.len_utf8() }))
    }

    fn directives(&mut self) -> Read<bool> {
        self.handles.clear();
        let mut has_version = false;
        while let Kind::Directive(line) = self.tokens.peek()?.kind {
            let span = self.tokens.take()?.span;
            let words: Vec<&str> = line
                .split([' ', '\t'])
                .filter(|word| !word.is_empty())
                .take_while(|word| !word.starts_with('#'))
                .collect();
            match words.as_slice() {
                ["%YAML", "1.1"] if !has_version => has_version = true,
                ["%YAML", _] => return Err(SyntaxError::new("the server reads only YAML 1.1", span)),
                ["%TAG", handle, prefix] if self.handles.insert(handle, prefix).is_none() => {}
                _ => return Err(SyntaxError::new("this directive is malformed, or repeats another", span)),
            }
        }
        Ok(has_version || !self.handles.is_empty())
    }

    fn resolve(&self, tag: &str, span: Span) -> Read<String> {
        if let Some(verbatim) = tag.strip_prefix("!<") {
            return Ok(verbatim.trim_end_matches('>').into());
        }
        let name = tag
            .trim_start_matches('!')
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let length = if tag.starts_with("!!") {
            2
        } else if name.starts_with('!') {
            tag.len() - name.len() + 1
        } else {
            1
        };
        let (handle, suffix) = tag.split_at_checked(length).unwrap_or_default();
        let standard = [("!", "!"), ("!!", STANDARD_TAGS)]
            .into_iter()
            .find(|(own, _)| *own == handle)
            .map(|(_, prefix)| prefix);
        let prefix =
            self.handles.get(handle).copied().or(standard).filter(|_| handle == "!" || !suffix.is_empty());
        prefix
            .map(|prefix| format!("{prefix}{suffix}"))
            .ok_or_else(|| SyntaxError::new(format!("{tag} is no tag; {QUOTE_IT}"), span))
    }
}

/// Nodes.
impl<'a> Reader<'a> {
    fn empty(&mut self, at: usize) -> Parsed {
        self.total.nodes += 1;
        Parsed { shape: Parts::Scalar(Scalar::Null), span: Span { start: at, end: at }, line: 0 }
    }

    /// The node after a dash, a colon or the like, or an empty one at `otherwise`.
    fn optional_node(&mut self, context: Context, depth: usize, otherwise: usize) -> Read<Parsed> {
        let is_absent = match self.tokens.peek()?.kind {
            Kind::Dash => context == Context::Block,
            Kind::Sign(',' | ']' | '}') => context == Context::Brackets,
            Kind::Key => context == Context::BlockMap,
            Kind::Colon | Kind::BlockEnd => true,
            _ => false,
        };
        if is_absent { Ok(self.empty(otherwise)) } else { self.node(context, depth) }
    }

    fn node(&mut self, context: Context, depth: usize) -> Read<Parsed> {
        let Token { span: first, line, .. } = *self.tokens.peek()?;
        if depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(first));
        }
        let (mut anchor, mut tag, mut end) = (None, None, first.start);
        loop {
            match self.tokens.peek()?.kind {
                Kind::Anchor(name) if anchor.is_none() => anchor = Some(name),
                Kind::Tag(written) if tag.is_none() => tag = Some(self.resolve(written, first)?),
                _ => break,
            }
            end = self.tokens.take()?.span.end;
        }
        self.anchors.extend(anchor.map(|name| (name, None)));
        let (before, outer_deepest) = (self.total, std::mem::replace(&mut self.deepest, depth));
        let has_properties = anchor.is_some() || tag.is_some();
        let (shape, span) = match self.content(context, depth, tag.as_deref(), has_properties)? {
            Some(content) => content,
            None if has_properties => {
                let shape = tree::scalar("", true, tag.as_deref())
                    .map_err(|message| SyntaxError::new(message, first))?;
                (shape, Span { start: end, end })
            }
            None => return Err(unexpected(self.tokens.peek()?, context == Context::Brackets)),
        };
        let height = self.deepest - depth;
        self.deepest = self.deepest.max(outer_deepest);
        self.total.nodes += 1;
        let node = Parsed { shape, span, line };
        // An anchor of the same name inside it came later, and stays.
        if let Some(slot) = anchor.and_then(|name| self.anchors.get_mut(name)).filter(|slot| slot.is_none()) {
            let size =
                Size { nodes: self.total.nodes - before.nodes, bytes: self.total.bytes - before.bytes };
            *slot = Some(Anchor { node: node.clone(), size, height });
        }
        Ok(node)
    }

    fn content(
        &mut self,
        context: Context,
        depth: usize,
        tag: Option<&str>,
        has_properties: bool,
    ) -> Read<Option<(Parts, Span)>> {
        let next = self.tokens.peek()?;
        let mut span = next.span;
        match next.kind {
            Kind::Dash if context == Context::BlockMap => {
                return Ok(Some((self.block_list(&mut span, depth)?, span)));
            }
            Kind::Alias(_) if !has_properties => {}
            Kind::Plain(_) | Kind::Text(_) | Kind::Sign('[' | '{') | Kind::BlockList | Kind::BlockMap => {}
            _ => return Ok(None),
        }
        let kind = self.tokens.take()?.kind;
        let shape = match &kind {
            Kind::Alias(name) => self.expand(name, span, depth)?,
            Kind::Plain(text) | Kind::Text(text) => {
                self.total.bytes += text.len();
                tree::scalar(text, matches!(kind, Kind::Plain(_)), tag)
                    .map_err(|message| SyntaxError::new(message, span))?
            }
            Kind::Sign('[') => {
                self.bracketed_list(&mut span, depth).map_err(|error| at_bracket(error, span))?
            }
            Kind::Sign(_) => self.bracketed_map(&mut span, depth).map_err(|error| at_bracket(error, span))?,
            Kind::BlockList => self.block_list(&mut span, depth)?,
            _ => self.block_map(&mut span, depth)?,
        };
        if matches!(kind, Kind::BlockList | Kind::BlockMap) && self.tokens.take_if(&Kind::BlockEnd)?.is_none()
        {
            return Err(unexpected(self.tokens.peek()?, false));
        }
        Ok(Some((shape, span)))
    }

    fn expand(&mut self, name: &str, span: Span, depth: usize) -> Read<Parts> {
        let unknown = || {
            SyntaxError::new(format!("no anchor &{name} comes before this; {QUOTE_IT} if it is text"), span)
        };
        let anchor = self.anchors.get(name).ok_or_else(unknown)?.as_ref();
        let anchor = anchor.ok_or_else(|| SyntaxError::new("an anchor's value contains itself", span))?;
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
}

/// Collections. Each stretches `span` to its end.
impl Reader<'_> {
    fn counted(&mut self, value: Parsed, depth: usize) -> Read<Parsed> {
        self.count.add(depth).ok_or_else(|| SyntaxError::too_many_values(value.span))?;
        Ok(value)
    }

    fn block_list(&mut self, span: &mut Span, depth: usize) -> Read<Parts> {
        let mut items = Vec::new();
        while let Some(dash) = self.tokens.take_if(&Kind::Dash)? {
            let is_last = self.tokens.peek()?.kind == Kind::Key;
            let item = if is_last {
                self.empty(dash.end)
            } else {
                self.optional_node(Context::Block, depth + 1, dash.end)?
            };
            span.end = item.span.end;
            items.push(self.counted(item, depth)?);
        }
        Ok(Parts::List(items.into()))
    }

    fn block_map(&mut self, span: &mut Span, depth: usize) -> Read<Parts> {
        let mut pairs = Pairs::default();
        while let Some(sign) = self.tokens.take_if(&Kind::Key)? {
            let key = self.optional_node(Context::BlockMap, depth + 1, sign.end)?;
            span.end = self.pair(&mut pairs, key, Some(Context::BlockMap), depth)?;
        }
        Ok(pairs.into_parts())
    }

    /// Reads the value of a key, if it can have one, and gives its end.
    fn pair(
        &mut self,
        pairs: &mut Pairs,
        key: Parsed,
        context: Option<Context>,
        depth: usize,
    ) -> Read<usize> {
        self.count.note_key(
            depth,
            if let Parts::Scalar(Scalar::String(text)) = &key.shape { Some(text) } else { None },
        );
        let colon = if context.is_some() { self.tokens.take_if(&Kind::Colon)? } else { None };
        let value = match context.zip(colon) {
            Some((context, colon)) => self.optional_node(context, depth + 1, colon.start)?,
            None => self.empty(key.span.end),
        };
        let (end, value) = (value.span.end, self.counted(value, depth)?);
        pairs.insert(key, value, &mut self.duplicates).map(|()| end)
    }

    /// Passes the comma before an item. False at the closing bracket.
    fn has_item(&mut self, closing: char, span: &mut Span, is_first: bool) -> Read<bool> {
        let is_separated = is_first || self.tokens.take_if(&Kind::Sign(','))?.is_some();
        match self.tokens.take_if(&Kind::Sign(closing))? {
            Some(bracket) => span.end = bracket.end,
            None if is_separated => return Ok(true),
            None => return Err(unexpected(self.tokens.peek()?, true)),
        }
        Ok(false)
    }

    fn bracketed_list(&mut self, span: &mut Span, depth: usize) -> Read<Parts> {
        let mut items = Vec::new();
        while self.has_item(']', span, items.is_empty())? {
            let item = match self.tokens.take_if(&Kind::Key)? {
                None => self.node(Context::Brackets, depth + 1)?,
                Some(sign) => {
                    let (mut pairs, key) =
                        (Pairs::default(), self.optional_node(Context::Brackets, depth + 2, sign.end)?);
                    let (line, end) =
                        (key.line, self.pair(&mut pairs, key, Some(Context::Brackets), depth + 1)?);
                    Parsed { shape: pairs.into_parts(), span: Span { start: sign.start, end }, line }
                }
            };
            items.push(self.counted(item, depth)?);
        }
        Ok(Parts::List(items.into()))
    }

    fn bracketed_map(&mut self, span: &mut Span, depth: usize) -> Read<Parts> {
        let (mut pairs, mut is_first) = (Pairs::default(), true);
        while self.has_item('}', span, std::mem::take(&mut is_first))? {
            let (key, context) = match self.tokens.take_if(&Kind::Key)? {
                Some(sign) => {
                    (self.optional_node(Context::Brackets, depth + 1, sign.end)?, Some(Context::Brackets))
                }
                None => (self.node(Context::Brackets, depth + 1)?, None),
            };
            self.pair(&mut pairs, key, context, depth)?;
        }
        Ok(pairs.into_parts())
    }
}
