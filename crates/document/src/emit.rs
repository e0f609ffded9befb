//! YAML as kubectl prints it: keys sorted, and list items level with their key.

use std::borrow::Cow;

use kubecompat_meta::{Path, Segment};
use serde_json::Value;

use crate::scalar::Scalar;

/// YAML looks no further than 1,024 characters for the colon of a key that has no `?` before it.
const LONGEST_PLAIN_KEY: usize = 1000;

/// A line of YAML, and the value that it opens or continues.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub text: String,
    pub path: Path,
}

pub fn yaml(value: &Value) -> String {
    lines(value).into_iter().map(|line| line.text + "\n").collect()
}

pub fn lines(value: &Value) -> Vec<Line> {
    let mut printer = Printer { lines: Vec::new(), path: Path::default() };
    printer.block(value, 0);
    printer.lines
}

struct Printer {
    lines: Vec<Line>,
    path: Path,
}

impl Printer {
    fn push(&mut self, indent: usize, pieces: &[&str]) {
        let length: usize = pieces.iter().map(|piece| piece.len()).sum();
        let mut text = String::with_capacity(indent + length);
        (0..if length == 0 { 0 } else { indent }).for_each(|_| text.push(' '));
        pieces.iter().for_each(|piece| text.push_str(piece));
        self.lines.push(Line { text, path: self.path.clone() });
    }

    fn block(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(members) if !members.is_empty() => {
                for (key, member) in members {
                    self.path.0.push(Segment::Field(key.clone()));
                    self.member(&string(key), member, indent);
                    self.path.0.pop();
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    self.path.0.push(Segment::Index(index));
                    let first = self.lines.len();
                    self.block(item, indent + 2);
                    if let Some(line) = self.lines.get_mut(first) {
                        line.text.replace_range(indent..=indent, "-");
                    }
                    self.path.0.pop();
                }
            }
            _ => self.push(indent, &[&inline(value)]),
        }
    }

    fn member(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > LONGEST_PLAIN_KEY {
            self.push(indent, &["? ", key]);
            return self.member("", value, indent);
        }
        let nested = match value {
            Value::Object(members) if !members.is_empty() => indent + 2,
            Value::Array(items) if !items.is_empty() => indent,
            Value::String(text) if fits_a_literal_block(text) => {
                self.push(indent, &[key, if text.ends_with('\n') { ": |" } else { ": |-" }]);
                return text.lines().for_each(|line| self.push(indent + 2, &[line]));
            }
            _ => return self.push(indent, &[key, ": ", &inline(value)]),
        };
        self.push(indent, &[key, ":"]);
        self.block(value, nested);
    }
}

fn is_printable(c: char) -> bool {
    !c.is_control()
        && !kubecompat_meta::text::is_bidirectional_control(c)
        && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_a_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && text.lines().all(|line| !line.ends_with(' '))
        && text.chars().all(|c| c == '\n' || is_printable(c))
}

fn inline(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), string)
}

/// Unquoted where that reads back as the same string, also to a reader that knows dates.
fn string(text: &str) -> Cow<'_, str> {
    // Most keys are such, and are longer than any word that YAML reads as something else.
    if text.len() > "false".len() && text.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return text.into();
    }
    let looks_like_a_date =
        text.as_bytes().get(4) == Some(&b'-') && text.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let opens_well = !text.starts_with(|c| " !\"#%&'*,>?@[]`{|}:".contains(c))
        && !text.starts_with("- ")
        && !text.starts_with("---")
        && !text.starts_with("...");
    let is_plain = opens_well
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !["-", "<<"].contains(&text)
        && !looks_like_a_date
        && Scalar::non_string(text).is_none();
    if !text.chars().all(is_printable) {
        let escaped =
            |c: char| if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) };
        Value::from(text).to_string().chars().map(escaped).collect()
    } else if is_plain {
        text.into()
    } else if !opens_well && text.contains('"') {
        format!("'{}'", text.replace('\'', "''")).into()
    } else {
        Value::from(text).to_string().into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::yaml::parse_first;

    #[test]
    fn a_key_of_any_length_reads_back() {
        for length in [1000, 1001, 1024, 1025, 5000] {
            let key = &"k".repeat(length);
            for value in [json!(1), json!("a\nb"), json!([1]), json!({"a": 1})] {
                let object = json!({key: value, "z": [{key: value, "z": 1}]});
                assert_eq!(parse_first(&super::yaml(&object)).unwrap().root.to_value(), object);
            }
        }
    }
}
