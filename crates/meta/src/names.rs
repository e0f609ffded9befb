//! The formats of names and labels, with the server's words for each. A check returns what is wrong with a text.

use crate::behavior::{Behavior, Binary, since};

const SAYS_LOWERCASE_RFC_1123: Behavior = since(20);
const SAYS_NO_DOTS_IN_LABEL: Behavior = since(27);
const LABEL_ERRORS_COUNT_BYTES: Behavior = since(35);

const LABEL_PATTERN: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";

const NAME_RULE: &str =
    "alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character";

pub fn complaints<const N: usize>(checks: [(bool, &dyn Fn() -> String); N]) -> Vec<String> {
    let mut found = Vec::new();
    for (holds, complaint) in checks {
        if !holds {
            found.push(complaint());
        }
    }
    found
}

pub fn too_long(limit: usize) -> String {
    format!("must be no more than {limit} characters")
}

/// Labels moved to the library of declarative validation, which counts in bytes.
pub fn in_bytes(complaints: Vec<String>, binary: &impl Binary) -> Vec<String> {
    let reworded = |complaint: String| match complaint.strip_suffix(" characters") {
        Some(start) if binary.has(LABEL_ERRORS_COUNT_BYTES) => format!("{start} bytes"),
        _ => complaint,
    };
    complaints.into_iter().map(reworded).collect()
}

pub fn with_pattern(rule: &str, examples: &[&str], pattern: &str) -> String {
    format!("{rule} (e.g. '{}', regex used for validation is '{pattern}')", examples.join("',  or '"))
}

pub fn is_lower_alphanumeric(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

#[inline]
fn is_bounded(text: &str, edge: fn(char) -> bool, inside: &str) -> bool {
    let is_edge = |byte: &u8| edge(char::from(*byte));
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_edge)
        && bytes.last().is_some_and(is_edge)
        && bytes.iter().all(|byte| is_edge(byte) || inside.bytes().any(|allowed| allowed == *byte))
}

fn is_label(text: &str) -> bool {
    is_bounded(text, is_lower_alphanumeric, "-")
}

fn is_subdomain(text: &str) -> bool {
    text.split('.').all(is_label)
}

fn is_name(text: &str) -> bool {
    is_bounded(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

fn rfc_1123(binary: &impl Binary) -> &'static str {
    if binary.has(SAYS_LOWERCASE_RFC_1123) { "a lowercase RFC 1123" } else { "a DNS-1123" }
}

pub fn dns_label(text: &str, binary: &impl Binary) -> Vec<String> {
    let malformed = || {
        if is_subdomain(text) && binary.has(SAYS_NO_DOTS_IN_LABEL) {
            return "must not contain dots".into();
        }
        let rule = "label must consist of lower case alphanumeric characters or '-', and must start and end with an alphanumeric character";
        with_pattern(&format!("{} {rule}", rfc_1123(binary)), &["my-name", "123-abc"], LABEL_PATTERN)
    };
    complaints([(text.len() <= 63, &|| too_long(63)), (is_label(text), &malformed)])
}

pub fn dns_subdomain(text: &str, binary: &impl Binary) -> Vec<String> {
    let rule = "subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character";
    let malformed = || {
        with_pattern(
            &format!("{} {rule}", rfc_1123(binary)),
            &["example.com"],
            &format!("{LABEL_PATTERN}(\\.{LABEL_PATTERN})*"),
        )
    };
    complaints([(text.len() <= 253, &|| too_long(253)), (is_subdomain(text), &malformed)])
}

pub fn dns_subdomain_with_underscores(text: &str, _: &impl Binary) -> Vec<String> {
    let rule = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '_', '-' or '.', and must start and end with an alphanumeric character";
    let part = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
    let fits = text
        .split('.')
        .all(|label| is_bounded(label.strip_prefix('_').unwrap_or(label), is_lower_alphanumeric, "-_"));
    complaints([
        (text.len() <= 253, &|| too_long(253)),
        (fits, &|| with_pattern(rule, &["example.com"], &format!("{part}(\\.{part})*"))),
    ])
}

pub fn wildcard_subdomain(text: &str, _: &impl Binary) -> Vec<String> {
    let rule = "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must consist of lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character";
    let malformed =
        || with_pattern(rule, &["*.example.com"], &format!("\\*\\.{LABEL_PATTERN}(\\.{LABEL_PATTERN})*"));
    complaints([
        (text.len() <= 253, &|| too_long(253)),
        (text.strip_prefix("*.").is_some_and(is_subdomain), &malformed),
    ])
}

pub fn dns_1035_label(text: &str, _: &impl Binary) -> Vec<String> {
    let rule = "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character";
    let fits = is_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase());
    complaints([
        (text.len() <= 63, &|| too_long(63)),
        (fits, &|| with_pattern(rule, &["my-name", "abc-123"], "[a-z]([-a-z0-9]*[a-z0-9])?")),
    ])
}

pub fn qualified_name(text: &str, binary: &impl Binary) -> Vec<String> {
    if text.len() <= 63 && is_name(text) {
        return Vec::new();
    }
    let rule = || {
        with_pattern(
            &format!("must consist of {NAME_RULE}"),
            &["MyName", "my.name", "123-abc"],
            "([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]",
        )
    };
    let (mut found, name) = match text.split_once('/') {
        None => (Vec::new(), text),
        Some((_, name)) if name.contains('/') => {
            let noun =
                if binary.has(LABEL_ERRORS_COUNT_BYTES) { "valid label key" } else { "qualified name" };
            return vec![format!(
                "a {noun} {} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')",
                rule()
            )];
        }
        Some(("", name)) => (vec!["prefix part must be non-empty".into()], name),
        Some((prefix, name)) => (
            dns_subdomain(prefix, binary)
                .iter()
                .map(|complaint| format!("prefix part {complaint}"))
                .collect(),
            name,
        ),
    };
    let of_name = complaints([
        (!name.is_empty(), &|| "must be non-empty".into()),
        (name.len() <= 63, &|| too_long(63)),
        (is_name(name), &rule),
    ]);
    found.extend(of_name.iter().map(|complaint| format!("name part {complaint}")));
    in_bytes(found, binary)
}

/// Unlike a label's key, it may have capitals in its prefix.
pub fn annotation_key(text: &str, binary: &impl Binary) -> Vec<String> {
    qualified_name(&text.to_ascii_lowercase(), binary)
}

/// A name that starts with a prefix, which may end in a dash since more follows.
pub fn completed(prefix: &str) -> String {
    prefix.strip_suffix('-').filter(|stem| !stem.is_empty()).map_or(prefix.into(), |stem| format!("{stem}a"))
}

pub fn label_value(text: &str, binary: &impl Binary) -> Vec<String> {
    let rule = || format!("a valid label must be an empty string or consist of {NAME_RULE}");
    let malformed = || {
        with_pattern(
            &rule(),
            &["MyValue", "my_value", "12345"],
            "(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?",
        )
    };
    in_bytes(
        complaints([(text.len() <= 63, &|| too_long(63)), (text.is_empty() || is_name(text), &malformed)]),
        binary,
    )
}
