//! IP addresses and CIDR ranges in the fields that once took any spelling: what is refused, and what draws a warning.

use std::net::IpAddr;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;

use super::At;
use super::formats::{self, Cidr, parse_ip};
use crate::config::{Config, behavior};

/// How a text that the server can read as an address departs from the standard.
enum Oddity {
    LeadingZeros,
    MappedToIpv6,
}

fn oddity_of_ip(text: &str) -> Option<Oddity> {
    match text.parse::<IpAddr>() {
        Err(_) => Some(Oddity::LeadingZeros),
        Ok(address) => (address != address.to_canonical()).then_some(Oddity::MappedToIpv6),
    }
}

fn oddity_of_cidr(text: &str) -> Option<Oddity> {
    let (address, length) = text.split_once('/')?;
    if length.len() > 1 && length.starts_with('0') {
        Some(Oddity::LeadingZeros)
    } else {
        oddity_of_ip(address)
    }
}

fn is_strict(config: &Config) -> bool {
    config.is_on("StrictIPCIDRValidation")
}

impl Oddity {
    fn of_ip(self) -> &'static str {
        match self {
            Self::LeadingZeros => "must not have leading 0s",
            Self::MappedToIpv6 => "must not be an IPv4-mapped IPv6 address",
        }
    }
}

pub fn ip(text: &str, config: &Config) -> Vec<String> {
    let oddity = oddity_of_ip(text).filter(|_| is_strict(config) && parse_ip(text).is_some());
    oddity.map_or_else(|| formats::ip(text, config), |oddity| vec![oddity.of_ip().into()])
}

pub fn cidr(text: &str, config: &Config) -> Vec<String> {
    match Cidr::parse(text).filter(|_| is_strict(config)) {
        Some(range) => irregularity(text, range).into_iter().map(String::from).collect(),
        None => formats::cidr(text, config),
    }
}

fn irregularity(text: &str, range: Cidr) -> Option<&'static str> {
    match oddity_of_cidr(text) {
        Some(Oddity::LeadingZeros) => Some("must not have leading 0s in IP or prefix length"),
        Some(Oddity::MappedToIpv6) => Some("must not have an IPv4-mapped IPv6 address"),
        None => range.has_host_bits().then_some("must not have bits set beyond the prefix length"),
    }
}

/// Whether a list of ranges is no more than one of each family.
pub fn is_one_per_family(ranges: &At) -> bool {
    let families: Vec<_> =
        ranges.texts("").map(|range| Cidr::parse(range).map(|range| range.address.is_ipv4())).collect();
    matches!(families.as_slice(), [] | [_] | [Some(true), Some(false)] | [Some(false), Some(true)])
}

fn non_standard(place: &At, noun: &str, meant: &str) -> String {
    let verdict = place.either(
        behavior::ODD_ADDRESSES_ARE_CALLED_INVALID,
        "is invalid",
        "will be considered invalid in a future Kubernetes release",
    );
    format!("non-standard {noun} {} {verdict}: use \"{meant}\"", quote(place.str()))
}

/// Of an IPv6 address or range that is not spelt the shortest way.
fn warn_unless_canonical(place: &At, (noun, older_noun): (&str, &str), canonical: &str) {
    let written = quote(place.str());
    place.when(place.str() != canonical).warn(&place.either(
        behavior::WARNS_OF_AMBIGUOUS_CIDRS,
        format!("IPv6 {noun} {written} should be in RFC 5952 canonical format (\"{canonical}\")"),
        format!("IPv6 {older_noun} {written} is not in RFC 5952 canonical format (\"{canonical}\"), which may cause controller apply-loops"),
    ));
}

/// The older warnings quote Go's parser.
fn warn_as_go_does(place: &At, noun: &str, call: &str, address: &str) {
    if address.contains(':') || address.parse::<IpAddr>().is_ok() {
        return place.not_modelled("the warning for an address with leading zeros");
    }
    place.warn(&format!(
        "IP {noun} was accepted, but will be invalid in a future Kubernetes release: {call}ParseAddr({}): IPv4 field has octet with leading zero",
        quote(address)
    ));
}

pub fn warn_of_ip(place: &At) {
    let Some(meant) = parse_ip(place.str()) else { return };
    match (oddity_of_ip(place.str()), place.config().has(behavior::WARNS_OF_AMBIGUOUS_CIDRS)) {
        (Some(_), true) => place.warn(&non_standard(place, "IP address", &meant.to_string())),
        (Some(Oddity::LeadingZeros), false) => warn_as_go_does(place, "address", "", place.str()),
        (None, _) if meant.is_ipv6() => {
            warn_unless_canonical(place, ("address", "address"), &meant.to_string())
        }
        _ => {}
    }
}

pub fn warn_of_cidr(place: &At) {
    let Some(range) = Cidr::parse(place.str()) else { return };
    let (address, network) = (range.address, format!("{}/{}", range.network(), range.length));
    let is_recent = place.config().has(behavior::WARNS_OF_AMBIGUOUS_CIDRS);
    let is_ambiguous = is_recent && range.has_host_bits();
    if is_ambiguous {
        let (written, width) = (quote(place.str()), if address.is_ipv4() { 32 } else { 128 });
        place.warn(&format!(
            "CIDR value {written} is ambiguous in this context (should be \"{network}\" or \"{address}/{width}\"?)"
        ));
    }
    match (oddity_of_cidr(place.str()), is_recent) {
        (Some(_), true) => place.warn(&non_standard(place, "CIDR value", &network)),
        (Some(Oddity::LeadingZeros), false) => {
            let call = format!("netip.ParsePrefix({}): ", quote(place.str()));
            warn_as_go_does(place, "prefix", &call, place.str().split('/').next().unwrap_or_default());
        }
        (None, _) if address.is_ipv6() && !is_ambiguous => {
            warn_unless_canonical(place, ("CIDR value", "prefix"), &format!("{address}/{}", range.length))
        }
        _ => {}
    }
}

/// For the newer fields, which never took any but the standard spelling.
pub fn canonical_ip(text: &str, config: &Config) -> Vec<String> {
    let Some(address) = parse_ip(text) else { return formats::ip(text, config) };
    match oddity_of_ip(text) {
        Some(oddity) if config.has(behavior::WARNS_OF_AMBIGUOUS_CIDRS) => vec![oddity.of_ip().into()],
        // An IPv4 address within an IPv6 one keeps its prefix.
        _ if text.strip_prefix("::ffff:") == Some(&address.to_string()) => Vec::new(),
        _ => not_canonical(text, &address.to_string()),
    }
}

pub fn canonical_cidr(text: &str, config: &Config) -> Vec<String> {
    let Some(range) = Cidr::parse(text) else { return formats::cidr(text, config) };
    let complaint = irregularity(text, range).map(|complaint| vec![complaint.into()]);
    complaint.unwrap_or_else(|| not_canonical(text, &format!("{}/{}", range.address, range.length)))
}

fn not_canonical(text: &str, canonical: &str) -> Vec<String> {
    (text != canonical).then(|| format!("must be in canonical form (\"{canonical}\")")).into_iter().collect()
}

/// An address that traffic can be sent to.
pub fn routable(text: &str, config: &Config) -> Vec<String> {
    let Some(address) = parse_ip(text) else { return vec!["must be a valid IP address".into()] };
    let within = |ranges: [&str; 2]| {
        ranges.iter().filter_map(|range| Cidr::parse(range)).any(|range| range.contains(address))
    };
    let special = [
        ("loopback", ["127.0.0.0/8", "::1/128"]),
        ("link-local", ["169.254.0.0/16", "fe80::/10"]),
        ("link-local multicast", ["224.0.0.0/24", "ff02::/16"]),
    ];
    let names_ipv6 = config.has(behavior::SPECIAL_RANGES_NAME_IPV6);
    let complain = |(name, [v4, v6]): (&str, [&str; 2])| {
        let shown = if names_ipv6 { format!("{v4}, {}", v6.replace("/16", "/10")) } else { v4.into() };
        format!("may not be in the {name} range ({shown})")
    };
    let unspecified = if names_ipv6 { text } else { "0.0.0.0" };
    let first = address.is_unspecified().then(|| format!("may not be unspecified ({unspecified})"));
    first.into_iter().chain(special.into_iter().filter(|(_, ranges)| within(*ranges)).map(complain)).collect()
}
