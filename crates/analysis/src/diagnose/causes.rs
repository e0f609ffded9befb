//! What the text of a manifest says about a finding, where it parses and does not mean what its author meant.

use kubecompat_document::{Content, Entry, Node, Span};
use kubecompat_meta::Order;
use kubecompat_scenario::diagnostic::{Code, Diagnostic, Severity};

const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
/// Of one object. A page pasted from the web has the same fault on every line.
const MOST_OWN_FINDINGS: usize = 5;

/// Adds the likely cause to each finding that has one, and warns of slips that the server takes without a word.
pub fn explain(found: &mut Vec<Diagnostic<Span>>, root: &Node, text: &str) {
    advise(found, root, text);
    let mut slips = Vec::new();
    collect(root, text, &mut slips);
    if slips.is_empty() {
        return;
    }
    // An unknown key or a refusal is explained; a warning about something else on that line is not.
    let is_caused = |finding: &Diagnostic<Span>| {
        finding.severity == Severity::Error || finding.code == Code::UnknownField
    };
    let caused = found.iter().enumerate().filter(|(_, finding)| is_caused(finding));
    let mut starts: Vec<(usize, usize)> =
        caused.map(|(index, finding)| (finding.location.start, index)).collect();
    starts.order_by_key(|start| *start);
    let mut unexplained = 0;
    for Slip { span, cause, is_harmless_if_accepted, is_in_key } in slips {
        let onward = starts.iter().skip(starts.partition_point(|(start, _)| *start < span.start));
        let here = onward.take_while(|(start, _)| *start < span.end.max(span.start + 1));
        let fits = |index: &usize| {
            is_in_key || found.get(*index).is_some_and(|found| found.code != Code::UnknownField)
        };
        match here.map(|(_, index)| *index).filter(fits).min().and_then(|index| found.get_mut(index)) {
            Some(Diagnostic { message, .. }) => *message = format!("{cause}: {message}"),
            None if is_harmless_if_accepted || unexplained == MOST_OWN_FINDINGS => {}
            None => {
                unexplained += 1;
                found.push(Diagnostic::new(
                    Code::YamlPitfall,
                    Severity::Warning,
                    String::new(),
                    span,
                    cause + ".",
                ));
            }
        }
    }
}

struct Slip {
    span: Span,
    cause: String,
    is_harmless_if_accepted: bool,
    /// A slip in a value is never why its key is unknown.
    is_in_key: bool,
}

/// Says what to write where the server refuses a number or a truth value for its form.
fn advise(found: &mut [Diagnostic<Span>], root: &Node, text: &str) {
    for finding in found.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let Some(node) = scalar_at(root, finding.location) else { continue };
        let (written, says) = (spelling(node.span, text), |words| finding.message.contains(words));
        if finding.code == Code::WrongType && says("of type string") {
            finding.message += &format!("; quote it: \"{written}\"");
        } else if says("0777 (octal)") && written.len() == 3 && written.bytes().all(|digit| digit < b'8') {
            finding.message += &format!("; {written} is read as a decimal number, so write 0{written}");
        }
    }
}

/// The number or the truth value that a finding underlines, perhaps with its key.
fn scalar_at(node: &Node, span: Span) -> Option<&Node> {
    let children = node.entries().iter().map(|entry| &entry.value).chain(node.items());
    let mut around = children.filter(|child| child.span.start < span.end && span.end <= child.span.end);
    match node.content {
        Content::Number(_) | Content::Bool(_) => Some(node),
        _ => scalar_at(around.next()?, span),
    }
}

fn collect(node: &Node, text: &str, slips: &mut Vec<Slip>) {
    for entry in node.entries() {
        slips.extend(
            in_key(entry, text)
                .or_else(|| in_mode(entry, text))
                .or_else(|| in_value(&entry.value, entry.head(), text)),
        );
        collect(&entry.value, text, slips);
    }
    for item in node.items() {
        slips.extend(in_value(item, item.span, text));
        collect(item, text, slips);
    }
}

fn spelling(span: Span, text: &str) -> &str {
    text.get(span.start..span.end).unwrap_or_default()
}

fn in_key(entry: &Entry, text: &str) -> Option<Slip> {
    let written = spelling(entry.key_span, text);
    let cause = if matches!(entry.key.as_str(), "true" | "false") && is_old_boolean(written) {
        format!("YAML reads the key {written} as {}, unless it is in quotes", entry.key)
    } else if entry.key.is_ascii() {
        return None;
    } else if entry.key.contains('\u{a0}') {
        "This key has a non-breaking space, as text copied from a web page often does".into()
    } else if entry.key.starts_with('\u{feff}') {
        "This key starts with a byte order mark, as happens where files are joined".into()
    } else if entry.key.contains(CURLY_QUOTES) {
        "The curly quotes are part of this key, since YAML knows only straight ones".into()
    } else {
        return None;
    };
    Some(Slip { span: entry.head(), cause, is_harmless_if_accepted: false, is_in_key: true })
}

/// These are valid as decimal numbers, and nobody means them so.
fn in_mode(entry: &Entry, text: &str) -> Option<Slip> {
    let written = spelling(entry.value.span, text);
    let is_slip = matches!(entry.key.as_str(), "mode" | "defaultMode")
        && matches!(written, "400" | "440" | "444" | "500");
    let octal = written.parse::<u32>().ok().filter(|_| is_slip)?;
    let cause =
        format!("{written} is read as a decimal number, which is the mode 0{octal:o}; write 0{written}");
    Some(Slip { span: entry.head(), cause, is_harmless_if_accepted: false, is_in_key: false })
}

fn in_value(node: &Node, span: Span, text: &str) -> Option<Slip> {
    let written = spelling(node.span, text);
    let is_plain = |value: &str| written == value;
    let (cause, is_harmless_if_accepted) = match &node.content {
        Content::Bool(truth) if is_old_boolean(written) => {
            (format!("YAML reads {written} as {truth}, unless it is in quotes"), true)
        }
        Content::String(value) if value.bytes().all(|byte| byte < b'{') => return None,
        // Alerting rules and other programs' templates have braces on purpose.
        Content::String(value) if value.contains("{{") && !value.contains('\n') => {
            ("This looks like a template that was not rendered".into(), true)
        }
        Content::String(value)
            if is_plain(value) && value.starts_with(CURLY_QUOTES) && value.ends_with(CURLY_QUOTES) =>
        {
            ("The curly quotes are part of this value, since YAML knows only straight ones".into(), false)
        }
        Content::String(value) if is_plain(value) && value.contains('\u{a0}') => (
            "This value has a non-breaking space, as text copied from a web page often does".into(),
            !value.starts_with('\u{a0}') && !value.ends_with('\u{a0}') && !value.contains(":\u{a0}"),
        ),
        _ => return None,
    };
    Some(Slip { span, cause, is_harmless_if_accepted, is_in_key: false })
}

/// The words that are booleans in YAML 1.1 alone.
fn is_old_boolean(written: &str) -> bool {
    ["y", "yes", "n", "no", "on", "off"].iter().any(|word| word.eq_ignore_ascii_case(written))
}
