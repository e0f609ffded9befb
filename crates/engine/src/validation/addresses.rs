//! IP addresses and CIDR ranges in the fields that once took any spelling: what is refused, and what draws a warning.

use std::net::IpAddr;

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

pub fn ip(text: &str, config: &Config) -> Vec<String> {
    let complaint = match oddity_of_ip(text).filter(|_| is_strict(config) && parse_ip(text).is_some()) {
        Some(Oddity::LeadingZeros) => "must not have leading 0s",
        Some(Oddity::MappedToIpv6) => "must not be an IPv4-mapped IPv6 address",
        None => return formats::ip(text, config),
    };
    vec![complaint.into()]
}

pub fn cidr(text: &str, config: &Config) -> Vec<String> {
    let Some(range) = Cidr::parse(text).filter(|_| is_strict(config)) else {
        return formats::cidr(text, config);
    };
    let complaint = match oddity_of_cidr(text) {
        Some(Oddity::LeadingZeros) => "must not have leading 0s in IP or prefix length",
        Some(Oddity::MappedToIpv6) => "must not have an IPv4-mapped IPv6 address",
        None if range.has_host_bits() => "must not have bits set beyond the prefix length",
        None => return Vec::new(),
    };
    vec![complaint.into()]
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

/// A list that is stored already is not held to stricter rules.
pub fn check_endpoint(address: &At, is_new: bool) {
    let address = address.since(behavior::WARNS_OF_AMBIGUOUS_CIDRS);
    address.when(is_new).is(ip);
    warn_of_ip(&address);
}
