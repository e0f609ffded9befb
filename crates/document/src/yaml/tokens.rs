//! Cuts YAML into tokens where the server's parser does, which follows neither 1.1 nor 1.2 to the letter.
//!
//! Indentation becomes tokens that open and close blocks. A key is known only by the colon after it, so the tokens
//! from a possible key onward wait in a queue.

use std::collections::VecDeque;

use super::cursor::{Cursor, is_blank};
use super::text::{self, TAB};
use crate::{Span, SyntaxError};

/// From the start of a key to its colon.
const MOST_KEY_CHARACTERS: usize = 1024;
pub const QUOTE_IT: &str = "put the value in quotes";

type Read<T> = Result<T, SyntaxError>;

#[derive(Clone, PartialEq)]
pub enum Kind<'a> {
    End,
    Directive(&'a str),
    DocumentStart,
    DocumentEnd,
    BlockList,
    BlockMap,
    BlockEnd,
    Dash,
    Key,
    Colon,
    /// A bracket or a comma.
    Sign(char),
    Anchor(&'a str),
    Alias(&'a str),
    Tag(&'a str),
    Plain(String),
    /// Quoted, or a block.
    Text(String),
}

pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Span,
    pub line: usize,
}

struct PossibleKey<'a> {
    /// How many tokens come before it.
    number: usize,
    start: Cursor<'a>,
    /// It stands where its map has its keys, so it can be nothing else.
    is_certain: bool,
}

pub struct Tokens<'a> {
    cursor: Cursor<'a>,
    queue: VecDeque<Token<'a>>,
    taken: usize,
    /// Of each open block, the column of its keys or dashes.
    blocks: Vec<usize>,
    /// The one at this level, and those outside each open bracket.
    key: Option<PossibleKey<'a>>,
    outer_keys: Vec<Option<PossibleKey<'a>>>,
    may_start_key: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            queue: VecDeque::new(),
            taken: 0,
            blocks: Vec::new(),
            key: None,
            outer_keys: Vec::new(),
            may_start_key: true,
        }
    }

    pub fn peek(&mut self) -> Read<&Token<'a>> {
        while self.queue.is_empty() || self.first_may_be_a_key()? {
            self.scan()?;
        }
        self.queue.front().ok_or_else(|| self.cursor.error("the text ends here"))
    }

    pub fn take(&mut self) -> Read<Token<'a>> {
        self.peek()?;
        self.taken += 1;
        self.queue.pop_front().ok_or_else(|| self.cursor.error("the text ends here"))
    }

    pub fn take_if(&mut self, kind: &Kind) -> Read<Option<Span>> {
        if self.peek()?.kind == *kind { self.take().map(|token| Some(token.span)) } else { Ok(None) }
    }

    fn first_may_be_a_key(&self) -> Read<bool> {
        let mut keys = self.outer_keys.iter().chain([&self.key]).flatten();
        keys.find(|key| key.number == self.taken).map_or(Ok(false), |key| self.is_in_reach(key))
    }

    fn is_in_reach(&self, key: &PossibleKey) -> Read<bool> {
        let is_near = key.start.line == self.cursor.line
            && self.cursor.column <= key.start.column + MOST_KEY_CHARACTERS;
        if is_near { Ok(true) } else { key.give_up().map(|()| false) }
    }

    fn forget_key(&mut self) -> Read<()> {
        self.key.take().map_or(Ok(()), |key| key.give_up())
    }

    fn note_key(&mut self) -> Read<()> {
        if std::mem::take(&mut self.may_start_key) {
            self.forget_key()?;
            let is_certain = !self.in_brackets() && self.blocks.last() == Some(&self.cursor.column);
            self.key =
                Some(PossibleKey { number: self.taken + self.queue.len(), start: self.cursor, is_certain });
        }
        Ok(())
    }

    fn in_brackets(&self) -> bool {
        !self.outer_keys.is_empty()
    }

    fn insert(&mut self, index: usize, kind: Kind<'a>, at: Cursor) {
        self.queue.insert(index.min(self.queue.len()), Token { kind, span: at.point(), line: at.line });
    }

    fn open_block(&mut self, index: usize, kind: Kind<'a>, at: Cursor) {
        if !self.in_brackets() && self.blocks.last().is_none_or(|column| *column < at.column) {
            self.blocks.push(at.column);
            self.insert(index, kind, at);
        }
    }

    fn close_blocks(&mut self, is_closed: impl Fn(usize) -> bool) {
        while !self.in_brackets() && self.blocks.pop_if(|column| is_closed(*column)).is_some() {
            self.insert(usize::MAX, Kind::BlockEnd, self.cursor);
        }
    }

    fn skip_to_token(&mut self) {
        loop {
            let takes_tabs = self.in_brackets() || !self.may_start_key;
            self.cursor.take_while(|c| c == ' ' || takes_tabs && c == '\t');
            if self.cursor.peek() == Some('#') {
                self.cursor.take_while(|_| true);
            }
            if self.cursor.take_break().is_none() {
                return;
            }
            self.may_start_key |= !self.in_brackets();
        }
    }

    fn scan(&mut self) -> Read<()> {
        self.skip_to_token();
        let start = self.cursor;
        self.close_blocks(|column| column > start.column);
        let is_indicator = self.in_brackets() || start.has_gap_after(1);
        let kind = match start.peek() {
            None => self.boundary()?,
            Some('%') if start.column == 0 => self.boundary()?,
            _ if start.is_at_document_marker() => self.boundary()?,
            Some(sign @ ('[' | ']' | '{' | '}' | ',')) => self.sign(sign)?,
            Some('-') if start.has_gap_after(1) => self.indicator(Kind::Dash, Kind::BlockList)?,
            Some('?') if is_indicator => self.indicator(Kind::Key, Kind::BlockMap)?,
            Some(':') if is_indicator => self.colon()?,
            Some(sign @ ('&' | '*' | '!')) => {
                self.note_key().and_then(|()| property(&mut self.cursor, sign))?
            }
            Some(first) => return self.scalar(first),
        };
        self.queue.push_back(Token {
            kind,
            span: Span { start: start.at, end: self.cursor.at },
            line: start.line,
        });
        Ok(())
    }

    /// What ends the document before it.
    fn boundary(&mut self) -> Read<Kind<'a>> {
        self.close_blocks(|_| true);
        self.forget_key()?;
        self.may_start_key = false;
        Ok(match self.cursor.peek() {
            None => {
                // A key outside an open bracket can no longer get its colon.
                self.cursor.line += 1;
                Kind::End
            }
            Some('%') if matches!(self.cursor.rest().split([' ', '\t']).next(), Some("%YAML" | "%TAG")) => {
                Kind::Directive(self.cursor.take_while(|_| true))
            }
            Some('%') => {
                return Err(self
                    .cursor
                    .error("the server knows no line that starts with % but %YAML and %TAG"));
            }
            Some(first) => {
                self.cursor.take_while(|c| c == first);
                if first == '-' { Kind::DocumentStart } else { Kind::DocumentEnd }
            }
        })
    }

    fn sign(&mut self, sign: char) -> Read<Kind<'a>> {
        let (opens, closes) = (matches!(sign, '[' | '{'), matches!(sign, ']' | '}'));
        if opens {
            self.note_key()?;
            self.outer_keys.push(self.key.take());
        } else {
            self.forget_key()?;
        }
        if closes {
            self.key = self.outer_keys.pop().flatten();
        }
        self.may_start_key = !closes;
        self.cursor.take();
        Ok(Kind::Sign(sign))
    }

    /// A dash, a question mark, or a colon with no key before it on its line.
    fn indicator(&mut self, kind: Kind<'a>, block: Kind<'a>) -> Read<Kind<'a>> {
        if !self.in_brackets() && !self.may_start_key {
            return Err(self.cursor.error(match kind {
                Kind::Colon => format!(
                    "a key cannot start here; check the indentation, or {QUOTE_IT} if it holds \": \""
                ),
                _ => format!("this sign must start a line, or else {QUOTE_IT}"),
            }));
        }
        self.open_block(usize::MAX, block, self.cursor);
        self.forget_key()?;
        self.may_start_key = kind == Kind::Dash || !self.in_brackets();
        self.cursor.take();
        Ok(kind)
    }

    fn colon(&mut self) -> Read<Kind<'a>> {
        match self.key.take() {
            Some(key) if self.is_in_reach(&key)? => {
                let index = key.number.saturating_sub(self.taken);
                self.insert(index, Kind::Key, key.start);
                self.open_block(index, Kind::BlockMap, key.start);
                self.may_start_key = false;
                self.cursor.take();
                Ok(Kind::Colon)
            }
            _ => self.indicator(Kind::Colon, Kind::BlockMap),
        }
    }

    fn scalar(&mut self, first: char) -> Read<()> {
        let (start, in_brackets) = (self.cursor, self.in_brackets());
        let indent = self.blocks.last().map_or(0, |column| column + 1);
        let (kind, span) = match first {
            '|' | '>' if !in_brackets => {
                self.forget_key()?;
                self.may_start_key = true;
                text::block(&mut self.cursor, indent).map(|(text, span)| (Kind::Text(text), span))?
            }
            '"' | '\'' => {
                self.note_key()?;
                (Kind::Text(text::quoted(&mut self.cursor)?), Span { start: start.at, end: self.cursor.at })
            }
            '\t' => return Err(start.error(TAB)),
            '|' | '>' | '%' | '@' | '`' => {
                return Err(start.error(format!("a value cannot start with {first}; {QUOTE_IT}")));
            }
            _ => {
                self.note_key()?;
                let (text, end) = text::plain(&mut self.cursor, indent, in_brackets)?;
                self.may_start_key = !self.cursor.since(end).chars().all(is_blank);
                (Kind::Plain(text), Span { start: start.at, end })
            }
        };
        self.queue.push_back(Token { kind, span, line: start.line });
        Ok(())
    }
}

impl PossibleKey<'_> {
    fn give_up(&self) -> Read<()> {
        if self.is_certain {
            Err(self.start.error("this line needs a key, with a colon and a space after it"))
        } else {
            Ok(())
        }
    }
}

/// An anchor, an alias or a tag.
fn property<'a>(cursor: &mut Cursor<'a>, sign: char) -> Read<Kind<'a>> {
    let start = *cursor;
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    cursor.take();
    if sign == '!' {
        let is_verbatim = cursor.take_if(|c| c == '<').is_some();
        let name = cursor.take_while(|c| in_name(c) || ";/?:@&=+$,.!~*'()[]%".contains(c));
        let is_whole = !is_verbatim || !name.is_empty() && cursor.take() == Some('>');
        let tag = Some(Kind::Tag(cursor.since(start.at))).filter(|_| is_whole && cursor.has_gap_after(0));
        return tag.ok_or_else(|| {
            start.error(format!("! starts a tag, which must end at a space; {QUOTE_IT} if it is text"))
        });
    }
    let name = cursor.take_while(in_name);
    if name.is_empty()
        || !(cursor.has_gap_after(0) || cursor.rest().starts_with(['?', ':', ',', ']', '}', '%', '@', '`']))
    {
        return Err(start
            .error(format!("{sign} starts a name of letters, digits, - and _; {QUOTE_IT} if it is text")));
    }
    Ok(if sign == '&' { Kind::Anchor(name) } else { Kind::Alias(name) })
}
