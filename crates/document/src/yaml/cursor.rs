//! A place in YAML text, with its line and column.

use crate::{Span, SyntaxError};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
    /// From 1.
    pub line: usize,
    /// In characters, from 0.
    pub column: usize,
}

/// YAML 1.1 ends a line at more than a line feed.
pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_blank(c: char) -> bool {
    c == ' ' || c == '\t'
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: text.len() - text.trim_start_matches('\u{feff}').len(), line: 1, column: 0 }
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Whether white space or the end comes after so many characters.
    pub fn has_gap_after(&self, count: usize) -> bool {
        self.rest().chars().nth(count).is_none_or(|c| is_blank(c) || is_break(c))
    }

    pub fn is_at_line_end(&self) -> bool {
        self.peek().is_none_or(is_break)
    }

    pub fn is_at_document_marker(&self) -> bool {
        self.column == 0
            && (self.rest().starts_with("---") || self.rest().starts_with("..."))
            && self.has_gap_after(3)
    }

    /// Takes one character of the line, if it passes the test.
    pub fn take_if(&mut self, test: impl Fn(char) -> bool) -> Option<char> {
        let taken = self.peek().filter(|c| !is_break(*c) && test(*c))?;
        self.at += taken.len_utf8();
        self.column += 1;
        Some(taken)
    }

    pub fn take(&mut self) -> Option<char> {
        self.take_if(|_| true)
    }

    pub fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        while self.take_if(&test).is_some() {}
        self.since(start)
    }

    /// Goes to the next line, and gives the break as a value would hold it.
    pub fn take_break(&mut self) -> Option<char> {
        let found = self.peek().filter(|c| is_break(*c))?;
        self.at += if self.rest().starts_with("\r\n") { 2 } else { found.len_utf8() };
        (self.line, self.column) = (self.line + 1, 0);
        Some(if found < '\u{2028}' { '\n' } else { found })
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn point(&self) -> Span {
        Span { start: self.at, end: self.at }
    }

    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(message, self.point())
    }
}
