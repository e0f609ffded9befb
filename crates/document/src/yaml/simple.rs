//! A fast reader for the YAML that most manifests keep to: blocks, brackets, scalars on one line, and `|`.
//!
//! Its only error is that of too many values. At anything else it gives up, and the full reader takes the whole text.
//! Where it does answer, its nodes and spans are those of the full reader.

use crate::limits::ValueCount;
use crate::scalar::Scalar;
use crate::{Content, Document, Entry, Node, Span, SyntaxError};

/// Both well within the limits that the full reader enforces.
const MOST_DEPTH: usize = 100;
const MOST_KEY_BYTES: usize = 1000;
/// Keys are sorted by insertion, which must stay linear for a huge map.
const MOST_DISPLACED_KEYS: usize = 500;

pub fn parse_all(text: &str) -> Option<Result<Vec<Document>, SyntaxError>> {
    if !has_only_ordinary_characters(text) {
        return None;
    }
    let mut reader = Reader { text, ..Reader::default() };
    reader.documents().map(Ok).or(reader.surplus.map(|span| Err(SyntaxError::too_many_values(span))))
}

fn has_only_ordinary_characters(text: &str) -> bool {
    let is_ordinary_ascii = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let is_ordinary = |character: char| match character {
        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => false,
        _ => character >= '\u{a0}' || is_ordinary_ascii(character as u8),
    };
    // Without an early exit, the first test compiles to vector instructions.
    text.bytes().fold(true, |all, byte| all & is_ordinary_ascii(byte)) || text.chars().all(is_ordinary)
}

fn null_at(at: usize) -> Node {
    Node { content: Content::Null, span: Span { start: at, end: at } }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\n'
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    /// Of the token that `next_token` found, from 1. It is 0 at `---` and at the end, which close every block.
    column: usize,
    /// Those of all open collections, so that each is allocated once, at its final size.
    entries: Vec<Entry>,
    items: Vec<Node>,
    count: ValueCount,
    /// The value that was one too many.
    surplus: Option<Span>,
}

/// Moving between tokens.
impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The end of the text reads as the end of a line.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    fn is_at(&self, indicator: u8) -> bool {
        self.peek(0) == indicator && is_blank(self.peek(1))
    }

    fn skip_spaces(&mut self) {
        self.at += self.rest().iter().take_while(|byte| **byte == b' ').count();
    }

    fn skip_to_line_end(&mut self) {
        let rest = self.text.get(self.at..).unwrap_or_default();
        self.at += rest.find('\n').unwrap_or(rest.len());
    }

    /// Passes spaces, comments and line breaks.
    fn next_token(&mut self) {
        loop {
            let before = self.at;
            self.skip_spaces();
            match self.rest().first() {
                Some(b'\n') => {
                    self.at += 1;
                    self.line_start = self.at;
                }
                Some(b'#') if self.at > before || self.at == self.line_start => self.skip_to_line_end(),
                Some(b'-') if self.at == self.line_start && self.rest().starts_with(b"---") => {
                    return self.column = usize::from(!is_blank(self.peek(3)));
                }
                Some(_) => return self.column = self.at - self.line_start + 1,
                None => return self.column = 0,
            }
        }
    }

    /// Goes to the next token, and says whether the line had no more.
    fn leaves_line(&mut self) -> bool {
        let line = self.line_start;
        self.next_token();
        self.line_start != line || self.column == 0
    }

    fn next_line(&mut self) -> Option<()> {
        self.leaves_line().then_some(())
    }
}

/// Collections. One in block style is read up to the token after it.
impl Reader<'_> {
    fn documents(&mut self) -> Option<Vec<Document>> {
        let mut documents = Vec::new();
        self.next_token();
        while self.at < self.text.len() {
            self.count = ValueCount::default();
            let after_marker = self.at + "---".len();
            if self.column == 0 {
                self.at = after_marker;
                self.next_line()?;
            }
            let root = if self.column == 0 { null_at(after_marker) } else { self.block(0, 0)? };
            if self.column != 0 {
                return None;
            }
            documents.push(Document { root, duplicates: Vec::new() });
        }
        Some(documents)
    }

    fn count(&mut self, value: &Node, depth: usize) -> Option<()> {
        let counted = self.count.add(depth);
        self.surplus = counted.is_none().then_some(value.span);
        counted
    }

    /// A node at the start of a line, or after a dash. `outer` is the column of the block that holds it.
    fn block(&mut self, outer: usize, depth: usize) -> Option<Node> {
        if depth > MOST_DEPTH {
            return None;
        } else if self.is_at(b'-') {
            return self.block_list(depth);
        } else if self.peek(0) == b'|' {
            return self.literal(outer);
        }
        let (column, first) = (self.column, self.inline(outer, depth, false)?);
        if self.is_at(b':') {
            return self.block_map(column, first, depth);
        }
        self.next_line().map(|()| first)
    }

    fn block_list(&mut self, depth: usize) -> Option<Node> {
        let (column, first, mut span) = (self.column, self.items.len(), null_at(self.at).span);
        while self.column == column && self.is_at(b'-') {
            self.at += 1;
            self.next_token();
            if self.column <= column {
                return None;
            }
            let item = self.block(column, depth + 1)?;
            span.end = item.span.end;
            self.count(&item, depth)?;
            self.items.push(item);
        }
        Some(Node { content: Content::List(self.items.drain(first..).collect()), span })
    }

    fn block_map(&mut self, column: usize, mut key: Node, depth: usize) -> Option<Node> {
        let (first, start) = (self.entries.len(), key.span.start);
        loop {
            self.count.note_key(depth, key.as_str());
            let colon = self.at;
            self.at += 1;
            let value = if !self.leaves_line() {
                self.value_beside_key(column, depth + 1)?
            } else if self.column > column || (self.column == column && self.is_at(b'-')) {
                self.block(column, depth + 1)?
            } else {
                null_at(colon)
            };
            let span = Span { start, end: value.span.end };
            self.count(&value, depth)?;
            self.add_entry(first, key, value)?;
            if self.column < column {
                return Some(Node { content: Content::Map(self.entries.drain(first..).collect()), span });
            } else if self.column > column {
                return None;
            }
            key = self.scalar(false).filter(|_| self.is_at(b':'))?;
        }
    }

    fn value_beside_key(&mut self, outer: usize, depth: usize) -> Option<Node> {
        if self.peek(0) == b'|' {
            return self.literal(outer);
        }
        let value = self.inline(outer, depth, false)?;
        self.next_line().map(|()| value)
    }

    /// Keeps the entries from `first` on sorted.
    fn add_entry(&mut self, first: usize, key: Node, value: Node) -> Option<()> {
        let Node { content: Content::String(key), span: key_span } = key else { return None };
        let own = self.entries.get(first..)?;
        let earlier = own.iter().rposition(|entry| !comes_before(&key, &entry.key));
        let displaced = own.len() - earlier.map_or(0, |earlier| earlier + 1);
        let is_repeated = earlier.and_then(|earlier| own.get(earlier)).is_some_and(|entry| entry.key == key);
        let is_long = key_span.end - key_span.start > MOST_KEY_BYTES;
        if is_repeated || is_long || key == "<<" || displaced > MOST_DISPLACED_KEYS {
            return None;
        }
        self.entries.insert(self.entries.len() - displaced, Entry::new(key, key_span, value));
        Some(())
    }

    fn inline(&mut self, outer: usize, depth: usize, in_brackets: bool) -> Option<Node> {
        match self.peek(0) {
            b'[' => self.bracketed(b']', outer, depth),
            b'{' => self.bracketed(b'}', outer, depth),
            _ => self.scalar(in_brackets),
        }
    }

    fn bracketed(&mut self, close: u8, outer: usize, depth: usize) -> Option<Node> {
        let (start, first_entry, first_item) = (self.at, self.entries.len(), self.items.len());
        self.at += 1;
        while self.token_in_brackets(outer)? != close {
            let node = (depth < MOST_DEPTH).then(|| self.inline(outer, depth + 1, true))??;
            if close == b']' {
                self.count(&node, depth)?;
                self.items.push(node);
            } else {
                self.count.note_key(depth, node.as_str());
                // As in JSON, no space need follow the colon of a quoted key.
                let is_quoted = self.text.as_bytes().get(node.span.start) == Some(&b'"');
                self.at += (self.is_at(b':') || (is_quoted && self.peek(0) == b':')).then_some(1)?;
                self.token_in_brackets(outer)?;
                let value = self.inline(outer, depth + 1, true)?;
                self.count(&value, depth)?;
                self.add_entry(first_entry, node, value)?;
            }
            if self.token_in_brackets(outer)? != close {
                self.at += (self.peek(0) == b',').then_some(1)?;
            }
        }
        self.at += 1;
        let content = match close {
            b']' => Content::List(self.items.drain(first_item..).collect()),
            _ => Content::Map(self.entries.drain(first_entry..).collect()),
        };
        Some(Node { content, span: Span { start, end: self.at } })
    }

    fn token_in_brackets(&mut self, outer: usize) -> Option<u8> {
        self.next_token();
        (self.column > outer).then(|| self.peek(0))
    }
}

/// Most keys differ in their first byte, which saves a call.
fn comes_before(key: &str, other: &str) -> bool {
    let (initial, other_initial) = (key.bytes().next(), other.bytes().next());
    if initial == other_initial { key < other } else { initial < other_initial }
}

/// Scalars.
impl Reader<'_> {
    fn scalar(&mut self, in_brackets: bool) -> Option<Node> {
        let start = self.at;
        let content = match self.peek(0) {
            quote @ (b'"' | b'\'') => Content::String(self.quoted(quote)?),
            b'-' if matches!(self.peek(1), b' ' | b'\n' | b',' | b'[' | b']' | b'{' | b'}') => return None,
            b'.' if self.rest().starts_with(b"...") => return None,
            b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>'
            | b'%' | b'@' | b'`' | b'\t' | b'\n' => return None,
            _ => self.plain(in_brackets)?,
        };
        Some(Node { content, span: Span { start, end: self.at } })
    }

    fn plain(&mut self, in_brackets: bool) -> Option<Content> {
        let start = self.at;
        loop {
            let may_end = |byte: &u8| {
                matches!(byte, 0..=b' ' | b':')
                    || (in_brackets && matches!(byte, b',' | b'?' | b'[' | b']' | b'{' | b'}'))
            };
            self.at += self.rest().iter().position(may_end).unwrap_or(self.rest().len());
            let spaces = self.rest().iter().take_while(|byte| **byte == b' ').count();
            match self.peek(spaces) {
                b'\n' | b'#' => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_brackets => break,
                b':' if is_blank(self.peek(spaces + 1)) => break,
                b':' if in_brackets && !self.peek(spaces + 1).is_ascii_alphanumeric() => return None,
                b'-' | b'?' if in_brackets => return None,
                b'\t' => return None,
                _ => self.at += spaces + 1,
            }
        }
        let text = self.text.get(start..self.at)?;
        Scalar::non_string(text).map_or_else(|| Some(Content::String(text.into())), Scalar::into_content)
    }

    fn quoted(&mut self, quote: u8) -> Option<String> {
        let mut text = String::new();
        self.at += 1;
        loop {
            let is_special =
                |byte: &u8| *byte == quote || *byte == b'\n' || (*byte == b'\\' && quote == b'"');
            let length = self.rest().iter().position(is_special)?;
            text.push_str(self.text.get(self.at..self.at + length)?);
            self.at += length;
            text.push(match (self.peek(0), self.peek(1)) {
                (b'\'', b'\'') => '\'',
                (b'\\', b'n') => '\n',
                (b'\\', b't') => '\t',
                (b'\\', escaped @ (b'"' | b'\\')) => escaped.into(),
                (b'\\' | b'\n', _) => return None,
                _ => break,
            });
            self.at += 2;
        }
        self.at += 1;
        Some(text)
    }

    /// After `|` or `|-`, if its first line has text and its last has a line break.
    fn literal(&mut self, outer: usize) -> Option<Node> {
        let strips = self.peek(1) == b'-';
        let header = if strips { "|-\n" } else { "|\n" };
        self.at += self.rest().starts_with(header.as_bytes()).then_some(header.len())?;
        let indent = self.rest().iter().take_while(|byte| **byte == b' ').count();
        if outer == 0 || indent < outer || matches!(self.peek(indent), b'\n' | b'\t') {
            return None;
        }
        let (start, mut text) = (self.at + indent, String::new());
        loop {
            self.line_start = self.at;
            let spaces = self.rest().iter().take(indent).take_while(|byte| **byte == b' ').count();
            self.at += spaces;
            if self.rest().is_empty() || (spaces < indent && self.peek(0) != b'\n') {
                break;
            }
            let from = self.at;
            self.skip_to_line_end();
            self.at += 1;
            text.push_str(self.text.get(from..self.at)?);
        }
        text.truncate(text.trim_end_matches('\n').len() + usize::from(!strips));
        let span = Span { start, end: self.at };
        self.at = self.line_start;
        self.next_token();
        Some(Node { content: Content::String(text), span })
    }
}
