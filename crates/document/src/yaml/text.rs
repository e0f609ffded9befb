//! The text of plain, quoted and block scalars.
//!
//! `indent` is the least column at which a line still belongs to the scalar.

use super::cursor::{Cursor, is_blank};
use crate::{Span, SyntaxError};

type Read<T> = Result<T, SyntaxError>;

pub const TAB: &str = "found a tab where the server allows only spaces";
const ESCAPES: &str = "0abt\tnvfre \"'\\N_LP";
const ESCAPED: &str = "\0\x07\x08\t\t\n\x0b\x0c\r\x1b \"'\\\u{85}\u{a0}\u{2028}\u{2029}";

/// One line feed between two lines becomes a space, and more lose the first.
fn folded(breaks: &str) -> &str {
    if breaks == "\n" { " " } else { breaks.strip_prefix('\n').unwrap_or(breaks) }
}

/// Passes white space, and gives the line breaks in it.
fn line_breaks(cursor: &mut Cursor, indent: usize) -> Read<String> {
    let mut breaks = String::new();
    loop {
        cursor.take_while(|c| c == ' ');
        if cursor.peek() == Some('\t') && !breaks.is_empty() && cursor.column < indent {
            return Err(cursor.error(TAB));
        }
        cursor.take_while(is_blank);
        let Some(found) = cursor.take_break() else { return Ok(breaks) };
        breaks.push(found);
    }
}

/// Gives the text and its end. The cursor stops at the next token.
pub fn plain(cursor: &mut Cursor, indent: usize, in_brackets: bool) -> Read<(String, usize)> {
    let (mut text, mut gap, mut end) = (String::new(), String::new(), cursor.at);
    while !cursor.is_at_document_marker() && cursor.peek() != Some('#') {
        let start = cursor.at;
        let is_ordinary =
            |c| !is_blank(c) && c != ':' && !(in_brackets && matches!(c, ',' | '?' | '[' | ']' | '{' | '}'));
        cursor.take_while(is_ordinary);
        while cursor.peek() == Some(':') && !cursor.has_gap_after(1) {
            cursor.take();
            cursor.take_while(is_ordinary);
        }
        if cursor.at == start {
            break;
        }
        text.extend([&gap, cursor.since(start)]);
        end = cursor.at;
        let breaks = line_breaks(cursor, indent)?;
        gap = if breaks.is_empty() { cursor.since(end) } else { folded(&breaks) }.into();
        if gap.is_empty() || !in_brackets && cursor.column < indent {
            break;
        }
    }
    Ok((text, end))
}

pub fn quoted(cursor: &mut Cursor) -> Read<String> {
    let (opening, mut text) = (*cursor, String::new());
    let quote = cursor.take();
    loop {
        let start = cursor.at;
        let breaks = line_breaks(cursor, 0)?;
        text.push_str(if breaks.is_empty() { cursor.since(start) } else { folded(&breaks) });
        let is_cut_off = cursor.is_at_document_marker();
        match cursor.take().filter(|_| !is_cut_off) {
            None => return Err(opening.error("this quote is never closed")),
            Some('\'') if quote == Some('\'') && cursor.take_if(|c| c == '\'').is_some() => text.push('\''),
            closing if closing == quote => return Ok(text),
            Some('\\') if quote == Some('"') => match cursor.take_break() {
                Some(_) => text += &line_breaks(cursor, 0)?,
                None => text.push(escape(cursor)?),
            },
            Some(other) => text.push(other),
        }
        text.push_str(cursor.take_while(|c| !matches!(c, ' ' | '\t' | '\'' | '"' | '\\')));
    }
}

fn escape(cursor: &mut Cursor) -> Read<char> {
    let before = *cursor;
    let digits = match cursor.take().unwrap_or_default() {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        '/' => return Err(before.error("the server does not know the escape \\/; write / alone")),
        letter => {
            let known = ESCAPES.chars().zip(ESCAPED.chars()).find(|(own, _)| *own == letter);
            let advice = "write \\\\ for a backslash, or use single quotes";
            return known
                .map(|(_, meant)| meant)
                .ok_or_else(|| before.error(format!("unknown escape \\{letter}; {advice}")));
        }
    };
    let code = (0..digits).try_fold(0, |code: u32, _| Some(code << 4 | cursor.take()?.to_digit(16)?));
    let code = code.ok_or_else(|| before.error(format!("this escape needs {digits} hexadecimal digits")))?;
    let advice = "write the character itself, or \\U and eight digits in place of a surrogate pair";
    char::from_u32(code).ok_or_else(|| before.error(format!("this escape is no character; {advice}")))
}

/// After `|` or `>`. The span is that of the lines below.
pub fn block(cursor: &mut Cursor, least_indent: usize) -> Read<(String, Span)> {
    let folds = cursor.take() == Some('>');
    let is_chomping = |c| c == '+' || c == '-';
    let chomping = cursor.take_if(is_chomping);
    let extra = cursor.take_if(|c| ('1'..='9').contains(&c)).and_then(|digit| digit.to_digit(10));
    let chomping = chomping.or_else(|| cursor.take_if(is_chomping));
    cursor.take_while(is_blank);
    if cursor.peek() != Some('#') && !cursor.is_at_line_end() {
        return Err(cursor.error(
            "the text after | or > starts on the next line; put it in quotes to keep it on this one",
        ));
    }
    cursor.take_while(|_| true);
    cursor.take_break();

    let stated = extra.map(|extra| least_indent.saturating_sub(1) + extra as usize);
    let (mut breaks, widest) = empty_lines(cursor, stated.unwrap_or(usize::MAX))?;
    let indent = stated.unwrap_or(widest.max(least_indent).max(1));
    let (start, mut text, mut may_fold) = (cursor.at, String::new(), false);
    while cursor.column == indent && cursor.peek().is_some() {
        let is_prose = folds && !cursor.peek().is_some_and(is_blank);
        text.push_str(if may_fold && is_prose { folded(&breaks) } else { &breaks });
        text.push_str(cursor.take_while(|_| true));
        may_fold = is_prose;
        breaks = cursor.take_break().into_iter().chain(empty_lines(cursor, indent)?.0.chars()).collect();
    }
    let kept = match chomping {
        Some('+') => usize::MAX,
        Some(_) => 0,
        None => usize::from(cursor.at > start),
    };
    text.extend(breaks.chars().take(kept));
    Ok((text, Span { start, end: cursor.at }))
}

/// Passes empty lines and the indentation of the next. Gives their breaks, and the widest indentation.
fn empty_lines(cursor: &mut Cursor, indent: usize) -> Read<(String, usize)> {
    let (mut breaks, mut widest) = (String::new(), 0);
    loop {
        while cursor.column < indent && cursor.take_if(|c| c == ' ').is_some() {}
        widest = widest.max(cursor.column);
        if cursor.column < indent && cursor.peek() == Some('\t') {
            return Err(cursor.error(TAB));
        }
        let Some(found) = cursor.take_break() else { return Ok((breaks, widest)) };
        breaks.push(found);
    }
}
