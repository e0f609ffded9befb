//! Values as Go prints and reads them in the server's messages.

use std::fmt::Write;

use serde_json::Value;

use crate::ParseError;

/// Go's `%q`.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let code = u32::from(c);
        // Writing to a String cannot fail.
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\n' => write!(quoted, "\\n"),
            '\r' => write!(quoted, "\\r"),
            '\t' => write!(quoted, "\\t"),
            _ if c.is_ascii_control() => write!(quoted, "\\x{code:02x}"),
            _ if is_invisible(c) => write!(quoted, "\\u{code:04x}"),
            _ => write!(quoted, "{c}"),
        };
    }
    quoted + "\""
}

fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}')
}

/// The candidate that a misspelt word most likely meant.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word.to_ascii_lowercase()).filter(|word| word.len() < 100)?;
    let distances = candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate));
    distances
        .min()
        .filter(|(distance, _)| *distance <= (word.len() / 3).min(3))
        .map(|(_, candidate)| candidate)
}

/// Whether two names differ in case, or by one letter that is wrong, missing or swapped with its neighbour.
pub fn is_same_but_for_a_slip(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 1
        && strsim::osa_distance(&a.to_ascii_lowercase(), &b.to_ascii_lowercase()) <= 1
}

/// It reorders the text around it, which can make one line look like another.
pub fn is_bidirectional_control(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With each such character written as its escape.
pub fn in_reading_order(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
    let show =
        |c: char| if is_bidirectional_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    text.chars().map(show).collect()
}

/// Several errors as one message, each once.
pub fn aggregate(messages: impl IntoIterator<Item = String>) -> String {
    let mut seen = std::collections::BTreeSet::new();
    let distinct: Vec<String> = messages.into_iter().filter(|message| seen.insert(message.clone())).collect();
    match distinct.as_slice() {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    }
}

/// Go's `strconv.ParseBool`, with its error.
pub fn parse_bool(text: &str) -> Result<bool, ParseError> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        _ => Err(ParseError::new(format!("strconv.ParseBool: parsing {}: invalid syntax", quote(text)))),
    }
}

/// Go's `%v` of a float64.
pub fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse().ok()?))) {
        Some((digits, exponent @ (..-4 | 6_i32..))) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

/// As Go's `%#v` prints decoded JSON.
pub fn go_syntax(value: &Value) -> String {
    match value {
        Value::Null => "interface {}(nil)".into(),
        Value::String(text) => quote(text),
        Value::Array(items) => {
            format!("[]interface {{}}{{{}}}", items.iter().map(go_syntax).collect::<Vec<_>>().join(", "))
        }
        Value::Object(members) => {
            let members: Vec<String> =
                members.iter().map(|(key, member)| format!("{}:{}", quote(key), go_syntax(member))).collect();
            format!("map[string]interface {{}}{{{}}}", members.join(", "))
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
