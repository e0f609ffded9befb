//! The nesting of YAML or JSON that is still being typed, from indentation, dashes and brackets alone.
//! It never fails, and it does not resolve aliases or escapes.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Document,
    Key,
    Item,
    /// What follows a key's colon on the same line.
    Value,
    /// A word without a colon: a key to be, or a value.
    Word,
}

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub role: Role,
    /// An index into the outline's parts; `None` for a document.
    pub parent: Option<usize>,
    /// Without quotes.
    pub span: Span,
    pub column: usize,
    pub quote: Option<char>,
    /// Whether it stands within brackets.
    pub in_flow: bool,
}

pub struct Outline<'a> {
    text: &'a str,
    parts: Vec<Part>,
}

impl<'a> Outline<'a> {
    pub fn scan(text: &'a str) -> Self {
        let mut scanner =
            Scanner { text, at: 0, line_start: 0, parts: Vec::new(), open: Vec::new(), brackets: Vec::new() };
        scanner.start_document();
        for line in text.split_inclusive('\n') {
            scanner.at = scanner.line_start + line.len() - line.trim_start_matches('\u{feff}').len();
            scanner.line();
            scanner.line_start += line.len();
        }
        Self { text, parts: scanner.parts }
    }

    pub fn text_of(&self, part: &Part) -> &'a str {
        self.text.get(part.span.start..part.span.end).unwrap_or_default()
    }

    /// The parts from a document down to the word with the character at `offset`, each with its index.
    pub fn trail_to(&self, offset: usize) -> Vec<(usize, Part)> {
        let word = self.parts.iter().position(|part| (part.span.start..part.span.end).contains(&offset));
        let indices = std::iter::successors(word, |index| self.parts.get(*index)?.parent);
        let mut trail: Vec<_> = indices.filter_map(|index| Some((index, *self.parts.get(index)?))).collect();
        trail.reverse();
        trail
    }

    fn children(&self, parent: usize) -> impl Iterator<Item = (usize, &Part)> {
        let later = self.parts.iter().enumerate().skip(parent + 1);
        let below = later.take_while(move |(_, part)| part.parent.is_some_and(|own| own >= parent));
        below.filter(move |(_, part)| part.parent == Some(parent))
    }

    pub fn keys(&self, parent: usize) -> impl Iterator<Item = &'a str> {
        self.children(parent).filter(|(_, part)| part.role == Role::Key).map(|(_, part)| self.text_of(part))
    }

    /// The scalar that a key of `parent` holds.
    pub fn value(&self, parent: usize, key: &str) -> Option<&'a str> {
        let (entry, _) =
            self.children(parent).find(|(_, part)| part.role == Role::Key && self.text_of(part) == key)?;
        let (_, value) =
            self.children(entry).find(|(_, part)| matches!(part.role, Role::Value | Role::Word))?;
        Some(self.text_of(value))
    }
}

struct Bracket {
    is_list: bool,
    /// How many parts were open before it.
    depth: usize,
}

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    parts: Vec<Part>,
    /// The document, and the parts within it that may still get children.
    open: Vec<usize>,
    brackets: Vec<Bracket>,
}

impl<'a> Scanner<'a> {
    fn innermost(&self) -> Option<&Part> {
        self.parts.get(*self.open.last()?)
    }

    fn add(&mut self, role: Role, column: usize, span: Span, quote: Option<char>) {
        let (parent, in_flow) = (self.open.last().copied(), !self.brackets.is_empty());
        self.open.push(self.parts.len());
        self.parts.push(Part { role, parent, span, column, quote, in_flow });
    }

    fn start_document(&mut self) {
        self.open.clear();
        self.brackets.clear();
        self.add(Role::Document, 0, Span::default(), None);
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    /// Consumes `length` bytes of `rest` and the blanks after them.
    fn advance(&mut self, rest: &'a str, length: usize) -> &'a str {
        let after = rest.get(length..).unwrap_or_default().trim_start_matches([' ', '\t']);
        self.at += rest.len() - after.len();
        after
    }

    fn line(&mut self) {
        let line = self.text.get(self.at..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        let mut rest = self.advance(line, 0);
        if starts_with_token(line, "---") || starts_with_token(line, "...") {
            self.start_document();
            rest = self.advance(rest, 3);
        }
        if rest.is_empty() || rest.starts_with('#') || self.continues_a_value() {
            return;
        }
        self.give_up_brackets(rest);
        let mut follows_key = false;
        while !rest.is_empty() && !rest.starts_with('#') {
            let length = self.token(rest, &mut follows_key);
            rest = self.advance(rest, length);
        }
    }

    /// Whether the line lies within a block scalar, or within another value that began on an earlier line.
    fn continues_a_value(&self) -> bool {
        let Some(value) = self.innermost().filter(|part| !part.in_flow) else { return false };
        let is_block = self.text.get(value.span.start..).is_some_and(|text| text.starts_with(['|', '>']));
        let owner = value.parent.and_then(|index| self.parts.get(index));
        (value.role == Role::Value || (value.role == Role::Word && is_block))
            && owner.is_some_and(|owner| owner.column < self.column())
    }

    /// A bracket that was never closed ends where the indentation returns to that of its key.
    fn give_up_brackets(&mut self, rest: &str) {
        let Some(depth) = self.brackets.first().map(|bracket| bracket.depth) else { return };
        let owner = self.open.get(depth.saturating_sub(1)).and_then(|index| self.parts.get(*index));
        if owner.is_some_and(|owner| owner.role != Role::Document && self.column() <= owner.column)
            && !rest.starts_with(['}', ']'])
        {
            self.brackets.clear();
            self.open.truncate(depth);
        }
    }

    /// Reads what `rest` begins with, and returns its length.
    fn token(&mut self, rest: &str, follows_key: &mut bool) -> usize {
        let in_flow = !self.brackets.is_empty();
        match rest.chars().next() {
            Some(bracket @ ('{' | '[')) => {
                if !in_flow && self.open.len() == 1 {
                    // JSON values may follow one another without a separator.
                    self.start_document();
                }
                self.brackets.push(Bracket { is_list: bracket == '[', depth: self.open.len() });
                self.next_in_flow();
            }
            Some(',') if in_flow => self.next_in_flow(),
            Some('}' | ']') if in_flow => {
                let depth = self.brackets.pop().map_or(1, |bracket| bracket.depth);
                self.open.truncate(depth);
            }
            Some('-') if !in_flow && !*follows_key && starts_with_token(rest, "-") => {
                self.close_to_column(true);
                self.add(Role::Item, self.column(), Span::default(), None);
            }
            Some('&' | '!') => return rest.find([' ', '\t']).unwrap_or(rest.len()),
            _ => return self.word(rest, follows_key),
        }
        *follows_key = false;
        1
    }

    fn next_in_flow(&mut self) {
        let Some(&Bracket { is_list, depth }) = self.brackets.last() else { return };
        self.open.truncate(depth);
        if is_list {
            self.add(Role::Item, self.column(), Span::default(), None);
        }
    }

    /// A list may stand level with its key.
    fn close_to_column(&mut self, is_dash: bool) {
        let column = self.column();
        let is_closed = |part: &Part| match part.role {
            Role::Document => false,
            Role::Key if is_dash => part.column > column,
            Role::Value => true,
            _ => part.column >= column,
        };
        while self.innermost().is_some_and(is_closed) {
            self.open.pop();
        }
    }

    fn word(&mut self, rest: &str, follows_key: &mut bool) -> usize {
        let in_flow = !self.brackets.is_empty();
        let quote = rest.chars().next().filter(|first| matches!(first, '"' | '\''));
        let (inside, length) = match quote {
            Some(quote) => quoted(rest, quote),
            None => plain(rest, in_flow, !*follows_key),
        };
        let after = rest.get(length..).unwrap_or_default();
        let colon = after.trim_start().strip_prefix(':').filter(|_| !*follows_key);
        let role = match colon {
            Some(_) => Role::Key,
            None if *follows_key => Role::Value,
            None => Role::Word,
        };
        match self.brackets.last() {
            _ if role == Role::Value => {}
            None => self.close_to_column(false),
            // A comma that is yet to be typed must not make this a child of the entry before.
            Some(bracket) => self.open.truncate(bracket.depth + usize::from(bracket.is_list)),
        }
        let span = Span { start: self.at + inside.start, end: self.at + inside.end };
        self.add(role, self.column(), span, quote);
        *follows_key |= role == Role::Key;
        let first = rest.chars().next().map_or(1, char::len_utf8);
        colon.map_or(length.max(first), |after| rest.len() - after.len())
    }
}

fn starts_with_token(text: &str, token: &str) -> bool {
    text.strip_prefix(token).is_some_and(|after| after.is_empty() || after.starts_with([' ', '\t']))
}

/// What is between the quotes, and the length with them. An open quote ends with the line.
fn quoted(text: &str, quote: char) -> (Span, usize) {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return (Span { start: 1, end: at }, at + 1);
        } else if character == '\\' && quote == '"' {
            characters.next();
        }
    }
    (Span { start: 1, end: text.len() }, text.len())
}

fn plain(text: &str, in_flow: bool, may_be_key: bool) -> (Span, usize) {
    let ends_at = |at: &usize| {
        let rest = text.get(*at..).unwrap_or_default();
        rest.starts_with(" #")
            || (may_be_key && starts_with_token(rest, ":"))
            || (in_flow && rest.starts_with([',', '{', '}', '[', ']']))
    };
    let end = text.char_indices().map(|(at, _)| at).find(ends_at).unwrap_or(text.len());
    let length = text.get(..end).unwrap_or_default().trim_end().len();
    (Span { start: 0, end: length }, length)
}
