//! The formats of names, labels, addresses and paths, with the server's words for each.

use std::net::{IpAddr, Ipv4Addr};

use super::cursor::At;
use crate::config::Config;
use crate::config::behavior::{self, Binary};

const LABEL_PATTERN: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME_RULE: &str =
    "alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character";

fn complaints<const N: usize>(checks: [(bool, &dyn Fn() -> String); N]) -> Vec<String> {
    let mut found = Vec::new();
    for (holds, complaint) in checks {
        if !holds {
            found.push(complaint());
        }
    }
    found
}

fn too_long(limit: usize) -> String {
    format!("must be no more than {limit} characters")
}

/// Labels moved to the library of declarative validation, which counts in bytes.
pub fn in_bytes(complaints: Vec<String>, config: &impl Binary) -> Vec<String> {
    let reworded = |complaint: String| match complaint.strip_suffix(" characters") {
        Some(start) if config.has(behavior::LABEL_ERRORS_COUNT_BYTES) => format!("{start} bytes"),
        _ => complaint,
    };
    complaints.into_iter().map(reworded).collect()
}

fn with_pattern(rule: &str, examples: &[&str], pattern: &str) -> String {
    format!("{rule} (e.g. '{}', regex used for validation is '{pattern}')", examples.join("',  or '"))
}

fn is_lower_alphanumeric(c: char) -> bool {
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

fn rfc_1123(config: &impl Binary) -> &'static str {
    if config.has(behavior::SAYS_LOWERCASE_RFC_1123) { "a lowercase RFC 1123" } else { "a DNS-1123" }
}

pub fn dns_label(text: &str, config: &impl Binary) -> Vec<String> {
    let malformed = || {
        if is_subdomain(text) && config.has(behavior::SAYS_NO_DOTS_IN_LABEL) {
            return "must not contain dots".into();
        }
        let rule = "label must consist of lower case alphanumeric characters or '-', and must start and end with an alphanumeric character";
        with_pattern(&format!("{} {rule}", rfc_1123(config)), &["my-name", "123-abc"], LABEL_PATTERN)
    };
    complaints([(text.len() <= 63, &|| too_long(63)), (is_label(text), &malformed)])
}

pub fn dns_subdomain(text: &str, config: &impl Binary) -> Vec<String> {
    let rule = "subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character";
    let malformed = || {
        with_pattern(
            &format!("{} {rule}", rfc_1123(config)),
            &["example.com"],
            &format!("{LABEL_PATTERN}(\\.{LABEL_PATTERN})*"),
        )
    };
    complaints([(text.len() <= 253, &|| too_long(253)), (is_subdomain(text), &malformed)])
}

pub fn dns_subdomain_with_underscores(text: &str, _: &Config) -> Vec<String> {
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

pub fn wildcard_subdomain(text: &str, _: &Config) -> Vec<String> {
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

pub fn qualified_name(text: &str, config: &impl Binary) -> Vec<String> {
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
            let noun = if config.has(behavior::LABEL_ERRORS_COUNT_BYTES) {
                "valid label key"
            } else {
                "qualified name"
            };
            return vec![format!(
                "a {noun} {} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')",
                rule()
            )];
        }
        Some(("", name)) => (vec!["prefix part must be non-empty".into()], name),
        Some((prefix, name)) => (
            dns_subdomain(prefix, config)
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
    in_bytes(found, config)
}

/// Unlike a label's key, it may have capitals in its prefix.
pub fn annotation_key(text: &str, config: &Config) -> Vec<String> {
    qualified_name(&text.to_lowercase(), config)
}

/// A name that starts with a prefix, which may end in a dash since more follows.
pub fn completed(prefix: &str) -> String {
    prefix.strip_suffix('-').filter(|stem| !stem.is_empty()).map_or(prefix.into(), |stem| format!("{stem}a"))
}

pub fn label_value(text: &str, config: &impl Binary) -> Vec<String> {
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
        config,
    )
}

pub fn path_segment(text: &str, _: &Config) -> Vec<String> {
    if text == "." || text == ".." {
        return vec![format!("may not be '{text}'")];
    }
    ["/", "%"]
        .iter()
        .filter(|illegal| text.contains(**illegal))
        .map(|illegal| format!("may not contain '{illegal}'"))
        .collect()
}

pub fn port_name(text: &str, config: &Config) -> Vec<String> {
    let wanted = if config.has(behavior::PORT_NAME_ASKS_FOR_A_LETTER) {
        "letter (a-z)"
    } else {
        "letter or number (a-z, 0-9)"
    };
    let fits = !text.is_empty() && text.chars().all(|c| is_lower_alphanumeric(c) || c == '-');
    complaints([
        (text.len() <= 15, &|| too_long(15)),
        (fits, &|| "must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-)".into()),
        (text.chars().any(|c| c.is_ascii_lowercase()), &|| format!("must contain at least one {wanted}")),
        (!text.contains("--"), &|| "must not contain consecutive hyphens".into()),
        (text.trim_matches('-') == text, &|| "must not begin or end with a hyphen".into()),
    ])
}

fn has_only(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

fn not_a_folder(text: &str) -> Option<String> {
    match text {
        "." | ".." => Some(format!("must not be '{text}'")),
        _ => text.starts_with("..").then(|| "must not start with '..'".into()),
    }
}

pub fn config_key(text: &str, _: &Config) -> Vec<String> {
    let rule = "a valid config key must consist of alphanumeric characters, '-', '_' or '.'";
    let malformed = || with_pattern(rule, &["key.name", "KEY_NAME", "key-name"], "[-._a-zA-Z0-9]+");
    complaints([(text.len() <= 253, &|| too_long(253)), (has_only(text, "-._"), &malformed)])
        .into_iter()
        .chain(not_a_folder(text))
        .collect()
}

pub fn variable_name(text: &str, config: &Config) -> Vec<String> {
    if config.is_on("RelaxedEnvironmentVariableValidation") {
        let fits = text.chars().all(|c| (' '..='~').contains(&c) && c != '=');
        return complaints([(fits, &|| {
            "a valid environment variable name must consist only of printable ASCII characters other than '='"
                .into()
        })]);
    }
    let rule = "a valid environment variable name must consist of alphabetic characters, digits, '_', '-', or '.', and must not start with a digit";
    let malformed =
        || with_pattern(rule, &["my.env-name", "MY_ENV.NAME", "MyEnvName1"], "[-._a-zA-Z][-._a-zA-Z0-9]*");
    let fits = has_only(text, "-._") && !text.starts_with(|c: char| c.is_ascii_digit());
    complaints([(fits, &malformed)]).into_iter().chain(not_a_folder(text)).collect()
}

pub fn header_name(text: &str, _: &Config) -> Vec<String> {
    let rule = "a valid HTTP header must consist of alphanumeric characters or '-'";
    complaints([(has_only(text, "-"), &|| with_pattern(rule, &["X-Header-Name"], "[-A-Za-z0-9]+"))])
}

pub fn percent_value(text: &str) -> Option<u64> {
    text.strip_suffix('%')
        .filter(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .map(|digits| digits.parse().unwrap_or(u64::MAX))
}

pub fn percent(text: &str, _: &Config) -> Vec<String> {
    let rule = "a valid percent string must be a numeric string followed by an ending '%'";
    complaints([(percent_value(text).is_some(), &|| with_pattern(rule, &["1%", "93%"], "[0-9]+%"))])
}

/// The server allows leading zeros in IPv4.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    let octet = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+'));
    let octets: Option<[u8; 4]> =
        text.split('.').map(octet).collect::<Option<Vec<u8>>>().and_then(|octets| octets.try_into().ok());
    octets
        .map(|octets| Ipv4Addr::from(octets).into())
        .or_else(|| text.parse::<IpAddr>().ok().map(|address| address.to_canonical()))
}

pub fn ip(text: &str, config: &Config) -> Vec<String> {
    let example = if config.has(behavior::IP_EXAMPLE_HAS_IPV6) { " or 2001:db8::ffff" } else { "" };
    complaints([(parse_ip(text).is_some(), &|| {
        format!("must be a valid IP address, (e.g. 10.9.8.7{example})")
    })])
}

#[derive(Clone, Copy)]
pub struct Cidr {
    pub address: IpAddr,
    pub length: u32,
}

impl Cidr {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let mut cidr = Self {
            address: parse_ip(address)?,
            length: length.parse().ok().filter(|_| !length.starts_with('+'))?,
        };
        // The length of an IPv4 range that is written as IPv6 counts the 96 bits in front.
        if address.contains(':') && cidr.address.is_ipv4() {
            cidr.length = cidr.length.checked_sub(96)?;
        }
        (cidr.length <= bits(cidr.address).1).then_some(cidr)
    }

    pub fn contains(self, other: IpAddr) -> bool {
        let ((own, width), (other, other_width)) = (bits(self.address), bits(other));
        width == other_width && (own ^ other).checked_shr(width - self.length).unwrap_or(0) == 0
    }

    /// Whether the address has bits set beyond the prefix.
    pub fn has_host_bits(self) -> bool {
        let (own, width) = bits(self.address);
        own != 0 && own.trailing_zeros() < width - self.length
    }

    pub fn network(self) -> IpAddr {
        let (own, width) = bits(self.address);
        let kept = own
            .checked_shr(width - self.length)
            .and_then(|prefix| prefix.checked_shl(width - self.length))
            .unwrap_or(0);
        if self.address.is_ipv4() {
            Ipv4Addr::from(kept as u32).into()
        } else {
            std::net::Ipv6Addr::from(kept).into()
        }
    }
}

fn bits(address: IpAddr) -> (u128, u32) {
    match address {
        IpAddr::V4(address) => (u32::from(address).into(), 32),
        IpAddr::V6(address) => (address.into(), 128),
    }
}

pub fn cidr(text: &str, _: &Config) -> Vec<String> {
    complaints([(Cidr::parse(text).is_some(), &|| {
        "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)".into()
    })])
}

pub fn no_backsteps(text: &str, _: &Config) -> Vec<String> {
    complaints([(text.split('/').all(|part| part != ".."), &|| "must not contain '..'".into())])
}

pub fn descending_path(text: &str, config: &Config) -> Vec<String> {
    [complaints([(!text.starts_with('/'), &|| "must be a relative path".into())]), no_backsteps(text, config)]
        .concat()
}

/// A file that a volume projects. Names that start with `..` are the kubelet's.
pub fn projected_path(text: &str, config: &Config) -> Vec<String> {
    let reserved = complaints([(!text.starts_with("..") || text.starts_with("../"), &|| {
        "must not start with '..'".into()
    })]);
    [descending_path(text, config), reserved].concat()
}

/// Checks over a place that may hold a number or a text.
impl At<'_> {
    pub fn port_number_or_name(self) -> Self {
        if self.value.is_string() { self.is(port_name) } else { self.port_number() }
    }

    /// Before errors showed JSON, they showed this struct.
    pub fn invalid_int_or_string(&self, detail: &str) {
        if self.config().has(behavior::VALUES_AS_JSON) {
            return self.invalid_as(if self.is_set() { self.value.to_string() } else { "0".into() }, detail);
        }
        let (is_text, text) = (u8::from(self.value.is_string()), kubecompat_meta::text::quote(self.str()));
        self.invalid_as(
            format!("intstr.IntOrString{{Type:{is_text}, IntVal:{}, StrVal:{text}}}", self.number()),
            detail,
        );
    }

    /// The same for a quantity that the error takes as a struct.
    pub fn invalid_quantity(&self, detail: &str) {
        let as_go = format!("resource.Quantity{{s:{}}}", self.value);
        self.invalid_as(self.either(behavior::VALUES_AS_JSON, self.value.to_string(), as_go), detail);
    }

    pub fn count_or_percent(self) -> Self {
        if !self.value.is_string() {
            return self.non_negative();
        }
        percent(self.str(), self.config()).iter().for_each(|complaint| self.invalid_int_or_string(complaint));
        self
    }

    pub fn at_most_100_percent(self) -> Self {
        self.when(percent_value(self.str()).is_some_and(|value| value > 100))
            .invalid_int_or_string("must not be greater than 100%");
        self
    }

    pub fn is_zero_count(&self) -> bool {
        percent_value(self.str())
            .map_or_else(|| self.str().parse().unwrap_or(self.number()) == 0, |value| value == 0)
    }
}
