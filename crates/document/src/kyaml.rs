//! KYAML, as `kubectl -o kyaml` prints it: YAML in flow style, with every string value in double quotes.

use serde_json::Value;

use crate::scalar::Scalar;

pub fn document(value: &Value) -> String {
    format!("---\n{}\n", render(value, 0))
}

fn render(value: &Value, depth: usize) -> String {
    let is_bracketed = |item: &Value| item.is_object() || item.is_array();
    let in_lines = |open: char, lines: Vec<String>, close: char| {
        let margin = "  ".repeat(depth);
        let body: String = lines.iter().map(|line| format!("{margin}  {line},\n")).collect();
        format!("{open}\n{body}{margin}{close}")
    };
    match value {
        Value::Object(members) if !members.is_empty() => {
            let line = |(name, member): (&String, _)| format!("{}: {}", key(name), render(member, depth + 1));
            in_lines('{', members.iter().map(line).collect(), '}')
        }
        // Brackets are cuddled, as in `[{`.
        Value::Array(items) if items.iter().all(is_bracketed) => {
            format!("[{}]", items.iter().map(|item| render(item, depth)).collect::<Vec<_>>().join(", "))
        }
        Value::Array(items) => in_lines('[', items.iter().map(|item| render(item, depth + 1)).collect(), ']'),
        Value::String(text) if text.contains('\n') => folded(text, depth + 1),
        Value::String(text) => format!("\"{}\"", escaped(text)),
        other => other.to_string(),
    }
}

/// A line of output for each line of the text. A backslash at the end joins them, and one in front keeps a space.
fn folded(text: &str, depth: usize) -> String {
    let margin = "  ".repeat(depth);
    let line = |line: &str| {
        let keeps_space = line.starts_with(|c: char| c.is_whitespace() && c != '\n');
        format!("{margin}{}{}\\\n", if keeps_space { '\\' } else { ' ' }, escaped(line))
    };
    format!("\"\\\n{}{margin}\"", text.split_inclusive('\n').map(line).collect::<String>())
}

fn escaped(text: &str) -> String {
    const NAMED: &str = "\"\\\0\x07\x08\n\x0b\x0c\r\x1b\u{85}\u{a0}\u{2028}\u{2029}";
    const NAMES: &str = "\"\\0abnvfreN_LP";
    let escape = |c: char| match NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == c) {
        Some((_, name)) => format!("\\{name}"),
        None if c == '\t' || c == ' ' => c.into(),
        None if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        None if c.is_control()
            || c.is_whitespace()
            || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}') =>
        {
            format!("\\u{:04x}", u32::from(c))
        }
        None => c.into(),
    };
    text.chars().map(escape).collect()
}

/// Unquoted if it is a plain word that no reader takes for another type.
fn key(name: &str) -> String {
    const JOINERS: [char; 3] = ['-', '.', '/'];
    let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_' || JOINERS.contains(&c))
        && name.trim_matches(JOINERS) == name;
    let lowered = name.to_ascii_lowercase();
    let is_date = matches!(
        name.split('-')
            .map(|part| part.parse::<u16>().map(|_| part.len()))
            .collect::<Result<Vec<_>, _>>()
            .as_deref(),
        Ok([4, 1..=2, 1..=2])
    );
    let is_ambiguous = Scalar::non_string(&lowered).is_some()
        || is_date
        || ["", "t", "f", "inf", "infinity", "nan"].contains(&lowered.as_str());
    if is_word && !is_ambiguous { name.into() } else { format!("\"{}\"", escaped(name).replace('\t', "\\t")) }
}
