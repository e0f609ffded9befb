//! Finds where a list can be cut between two items, without parsing it.

/// The least that a run of items holds.
pub const RUN_BYTES: usize = 128 << 10;

pub struct Cut {
    /// The end of the text that leads up to the first item.
    pub heading: usize,
    /// The end of the run, and the start of the next item.
    pub end: usize,
    pub next: usize,
    /// What makes the heading and the run a list of their own. kubectl prints a list's kind after its items.
    pub closing: &'static str,
}

/// `None` unless the text is the start of a document with `items`, of which it holds more than a run.
pub fn first_cut(text: &[u8]) -> Option<Cut> {
    if text.trim_ascii_start().starts_with(b"{") { in_json(text) } else { in_yaml(text) }
}

fn in_yaml(text: &[u8]) -> Option<Cut> {
    let mut lines = text.split_inclusive(|byte| *byte == b'\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let mut has_kind = false;
    let (start, line) = lines.find(|(_, line)| {
        has_kind |= line.starts_with(b"kind:");
        line.trim_ascii_end() == b"items:"
    })?;
    let (heading, mut margin) = (start + line.len(), None);
    for (start, line) in lines {
        let content = line.trim_ascii_start();
        let (indent, is_item) =
            (line.len() - content.len(), matches!(content, [b'-', b' ' | b'\r' | b'\n', ..]));
        if content.is_empty() || content.starts_with(b"#") || indent > *margin.get_or_insert(indent) {
            continue;
        } else if !is_item {
            return None;
        } else if start > heading + RUN_BYTES {
            return Some(Cut {
                heading,
                end: start,
                next: start,
                closing: if has_kind { "" } else { "kind: List\n" },
            });
        }
    }
    None
}

fn in_json(text: &[u8]) -> Option<Cut> {
    let (mut depth, mut heading, mut has_kind) = (0, None, false);
    let (mut bytes, mut last_string): (_, &[u8]) = (text.iter().enumerate(), &[]);
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth, heading) {
            (b'"', ..) => {
                let mut is_escaped = false;
                let (end, _) = bytes.find(|(_, byte)| {
                    let ends = **byte == b'"' && !is_escaped;
                    is_escaped = **byte == b'\\' && !is_escaped;
                    ends
                })?;
                last_string = &text[at + 1..end];
                has_kind |= depth == 1 && last_string == b"kind";
            }
            (b'[', 1, None) if last_string == b"items" => (heading, depth) = (Some(at + 1), 2),
            (b'[' | b'{', ..) => depth += 1,
            (b']', 2, Some(_)) => return None,
            (b']' | b'}', ..) => depth -= 1,
            (b',', 2, Some(heading)) if at > heading + RUN_BYTES => {
                return Some(Cut {
                    heading,
                    end: at,
                    next: at + 1,
                    closing: if has_kind { "]}" } else { "],\"kind\":\"List\"}" },
                });
            }
            _ => {}
        }
    }
    None
}
