//! The formats of names, labels, addresses and paths, with the server's words for each.

use std::net::{IpAddr, Ipv4Addr};

use kubecompat_document::Json;
pub use kubecompat_meta::names::{
    annotation_key, completed, dns_1035_label, dns_label, dns_subdomain, dns_subdomain_with_underscores,
    in_bytes, label_value, qualified_name, wildcard_subdomain,
};
use kubecompat_meta::names::{complaints, is_lower_alphanumeric, too_long, with_pattern};
use kubecompat_meta::text::quote;

use super::At;
use crate::config::Config;
use crate::config::behavior;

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

/// The semantic version's three numbers.
pub fn semantic_version(text: &str) -> Option<[u64; 3]> {
    let (text, build) = text.split_once('+').unwrap_or((text, "0"));
    let (numbers, prerelease) = text.split_once('-').unwrap_or((text, "0"));
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain =
        |part: &str| has_only(part, "-") && !(is_number(part) && part.len() > 1 && part.starts_with('0'));
    let is_sound = build.split('.').all(|part| has_only(part, "-")) && prerelease.split('.').all(is_plain);
    let number = |part: &str| part.parse().ok().filter(|_| is_sound && is_number(part) && is_plain(part));
    numbers.split('.').map(number).collect::<Option<Vec<u64>>>()?.try_into().ok()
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
        let (is_text, text) = (u8::from(self.value.is_string()), quote(self.str()));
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

    /// A struct of texts as an error quotes it, with the names of its fields in Go. `rest` is a last one, unset.
    pub fn as_go_struct(&self, go_type: &str, fields: &[&str], rest: Option<(&str, &str)>) -> String {
        let as_json = self.config().has(behavior::VALUES_AS_JSON);
        let texts = fields.iter().map(|name| (*name, quote(self.text(&name.to_ascii_lowercase()))));
        let all = texts.chain(rest.map(|(name, nil)| (name, if as_json { "null" } else { nil }.into())));
        let printed: Vec<_> = all
            .map(
                |(name, value)| {
                    if as_json { format!("\"{name}\":{value}") } else { format!("{name}:{value}") }
                },
            )
            .collect();
        if as_json {
            format!("{{{}}}", printed.join(","))
        } else {
            format!("{go_type}{{{}}}", printed.join(", "))
        }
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
