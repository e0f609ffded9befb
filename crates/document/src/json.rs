//! A JSON reader that keeps positions, repeated keys and the spelling of numbers, which serde does not.

use crate::limits::ValueCount;
use crate::{Content, Document, Entry, MAX_DEPTH, Node, Span, SyntaxError};

/// A request's body: exactly one value.
pub fn parse(text: &str) -> Result<Document, SyntaxError> {
    let mut reader = Reader { text, at: 0, count: ValueCount::default() };
    let root = reader.value(0)?;
    match reader.peek() {
        None => Ok(Document { root, duplicates: Vec::new() }),
        Some(_) => Err(reader.unexpected("the end of the text")),
    }
}

/// A file: any number of values, one after another, after an optional byte order mark.
pub fn parse_all(text: &str) -> Result<Vec<Document>, SyntaxError> {
    let mut reader = Reader {
        text,
        at: text.len() - text.trim_start_matches('\u{feff}').len(),
        count: ValueCount::default(),
    };
    let mut documents = Vec::new();
    while reader.peek().is_some() {
        reader.count = ValueCount::default();
        documents.push(Document { root: reader.value(0)?, duplicates: Vec::new() });
    }
    Ok(documents)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    count: ValueCount,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// The next byte after white space.
    fn peek(&mut self) -> Option<u8> {
        while let Some(byte) = self.text.as_bytes().get(self.at) {
            if !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') {
                return Some(*byte);
            }
            self.at += 1;
        }
        None
    }

    fn take(&mut self, token: u8) -> bool {
        let found = self.peek() == Some(token);
        self.at += usize::from(found);
        found
    }

    fn take_word(&mut self, word: &str) -> bool {
        let found = self.rest().starts_with(word);
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn unexpected(&self, expected: &str) -> SyntaxError {
        let next = self.rest().chars().next();
        let found = next.map_or("the end of the text".into(), |c| format!("{c:?}"));
        SyntaxError::new(
            format!("expected {expected}, found {found}"),
            Span { start: self.at, end: self.at + next.map_or(0, char::len_utf8) },
        )
    }

    fn value(&mut self, depth: usize) -> Result<Node, SyntaxError> {
        let first = self.peek();
        let start = self.at;
        let content = match first {
            _ if depth > MAX_DEPTH => return Err(SyntaxError::too_deep(Span { start, end: start })),
            Some(b'{') => Content::unsorted_map(self.sequence(b'}', depth, |reader| reader.entry(depth))?),
            Some(b'[') => Content::List(self.sequence(b']', depth, |reader| reader.value(depth + 1))?),
            Some(b'"') => Content::String(self.string()?),
            Some(b'-' | b'0'..=b'9') => Content::Number(self.number()?),
            _ if self.take_word("true") => Content::Bool(true),
            _ if self.take_word("false") => Content::Bool(false),
            _ if self.take_word("null") => Content::Null,
            _ => return Err(self.unexpected("a value")),
        };
        Ok(Node { content, span: Span { start, end: self.at } })
    }

    fn sequence<T>(
        &mut self,
        close: u8,
        depth: usize,
        item: impl Fn(&mut Self) -> Result<T, SyntaxError>,
    ) -> Result<Vec<T>, SyntaxError> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.take(close) {
            if !items.is_empty() && !self.take(b',') {
                return Err(self.unexpected(&format!("',' or '{}'", char::from(close))));
            }
            items.push(item(self)?);
            self.count
                .add(depth)
                .ok_or_else(|| SyntaxError::too_many_values(Span { start: self.at, end: self.at }))?;
        }
        Ok(items)
    }

    fn entry(&mut self, depth: usize) -> Result<Entry, SyntaxError> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("a key in double quotes"));
        }
        let start = self.at;
        let key = self.string()?;
        let key_span = Span { start, end: self.at };
        if !self.take(b':') {
            return Err(self.unexpected("':'"));
        }
        self.count.note_key(depth, Some(&key));
        Ok(Entry::new(key, key_span, self.value(depth + 1)?))
    }

    fn string(&mut self) -> Result<String, SyntaxError> {
        self.at += 1;
        let mut text = String::new();
        loop {
            let rest = self.rest();
            let special = rest.bytes().position(|byte| byte == b'"' || byte == b'\\' || byte < b' ');
            let (plain, rest) = rest.split_at(special.unwrap_or(rest.len()));
            if text.is_empty() {
                text = plain.into();
            } else {
                text.push_str(plain);
            }
            self.at += plain.len();
            if rest.starts_with('"') {
                self.at += 1;
                return Ok(text);
            } else if rest.starts_with("\\u") {
                let units: Vec<u16> = std::iter::from_fn(|| self.code_unit()).collect();
                if units.is_empty() {
                    return Err(self.unexpected("four hexadecimal digits after \\u"));
                }
                text.push_str(&String::from_utf16_lossy(&units));
            } else if let Some(escape) = rest.strip_prefix('\\') {
                self.at += 1;
                let meaning = "\"\\/bfnrt"
                    .chars()
                    .zip("\"\\/\u{8}\u{c}\n\r\t".chars())
                    .find(|(letter, _)| escape.starts_with(*letter));
                text.push(meaning.ok_or_else(|| self.unexpected("an escape such as \\n"))?.1);
                self.at += 1;
            } else {
                return Err(self.unexpected("a closing quote"));
            }
        }
    }

    fn code_unit(&mut self) -> Option<u16> {
        let digits = self
            .rest()
            .strip_prefix("\\u")?
            .get(..4)
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        self.at += 6;
        u16::from_str_radix(digits, 16).ok()
    }

    fn number(&mut self) -> Result<String, SyntaxError> {
        let rest = self.rest();
        let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
        let (literal, _) = rest.split_at(rest.bytes().take_while(is_part).count());
        let is_whole =
            matches!(literal.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit));
        if !is_whole && serde_json::from_str::<serde::de::IgnoredAny>(literal).is_err() {
            return Err(SyntaxError::new(
                format!("{literal} is not a JSON number"),
                Span { start: self.at, end: self.at + literal.len() },
            ));
        }
        self.at += literal.len();
        Ok(literal.into())
    }
}
