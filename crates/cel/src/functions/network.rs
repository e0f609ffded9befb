//! IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use kubecompat_meta::text::quote;

use super::{Answer, Machine, Special};
use crate::values::{Arg, boolean, int};
use crate::{Failure, behavior, error};

const RANGE_ERROR: &str = "network address parse error during conversion from string: ";

pub fn call(machine: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("isIP", [Arg::Str(text)]) => boolean(address(text).is_ok()),
        ("isCIDR", [Arg::Str(text)]) => boolean(range(text).is_ok()),
        ("ip", [Arg::Str(text)]) => Special::Ip(address(text)?).boxed(),
        ("ip.isCanonical", [Arg::Str(text)]) => boolean(address(text)?.to_string() == *text),
        ("cidr", [Arg::Str(text)]) => range(text).map(|(base, length)| Special::Cidr(base, length))?.boxed(),
        (".family", [Arg::Special(Special::Ip(address))]) => int(if address.is_ipv4() { 4 } else { 6 }),
        (_, [Arg::Special(Special::Ip(address))]) => return Ok(property(name, *address).map(boolean)),
        (_, [Arg::Special(Special::Cidr(base, length)), rest @ ..]) => {
            let holds = |other: IpAddr| masked(other, *length) == masked(*base, *length);
            let holds_range = |(other, narrower): (IpAddr, u32)| {
                let may_differ = machine.dialect.has(behavior::SUBNETS_MAY_START_ANYWHERE);
                narrower >= *length && if may_differ { holds(other) } else { other == masked(*base, *length) }
            };
            match (name, rest) {
                (".ip", []) => Special::Ip(*base).boxed(),
                (".prefixLength", []) => int((*length).into()),
                (".masked", []) => Special::Cidr(masked(*base, *length), *length).boxed(),
                (".containsIP", [Arg::Special(Special::Ip(other))]) => boolean(holds(*other)),
                (".containsIP", [Arg::Str(text)]) => {
                    boolean(holds(address(text).or_else(|_| error("no such overload"))?))
                }
                (".containsCIDR", [Arg::Special(Special::Cidr(other, length))]) => {
                    boolean(holds_range((*other, *length)))
                }
                (".containsCIDR", [Arg::Str(text)]) => boolean(holds_range(range(text)?)),
                _ => return Ok(None),
            }
        }
        _ => return Ok(None),
    }))
}

fn property(name: &str, address: IpAddr) -> Option<bool> {
    let (is_link_local, is_link_multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), address.octets().starts_with(&[224, 0, 0])),
        IpAddr::V6(address) => {
            (address.is_unicast_link_local(), (address.to_bits() >> 112) & 0xff0f == 0xff02)
        }
    };
    let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    Some(match name {
        ".isUnspecified" => address.is_unspecified(),
        ".isLoopback" => address.is_loopback(),
        ".isLinkLocalUnicast" => is_link_local,
        ".isLinkLocalMulticast" => is_link_multicast,
        ".isGlobalUnicast" => !(is_special || is_link_local || address == Ipv4Addr::BROADCAST),
        _ => return None,
    })
}

fn masked(address: IpAddr, length: u32) -> IpAddr {
    let mask = !u128::MAX.checked_shr(length).unwrap_or(0);
    match address {
        IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() & (mask >> 96) as u32).into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & mask).into(),
    }
}

/// With Go's error. For IPv6 and for odd characters in IPv4, Go says more about the place.
fn parse(text: &str) -> Result<IpAddr, String> {
    text.parse().map_err(|_| {
        let fields = || text.split('.');
        let why = if text.contains(':') || !text.contains('.') {
            "unable to parse IP"
        } else if let Some(rest) =
            text.find(|c: char| !c.is_ascii_digit() && c != '.').and_then(|at| text.get(at..))
        {
            &format!("unexpected character (at {})", quote(rest))
        } else if fields().any(|field| field.len() > 1 && field.starts_with('0')) {
            "IPv4 field has octet with leading zero"
        } else if fields().any(|field| !field.is_empty() && field.parse::<u8>().is_err()) {
            "IPv4 field has value >255"
        } else if fields().count() < 4 {
            "IPv4 address too short"
        } else {
            "IPv4 address too long"
        };
        format!("ParseAddr({}): {why}", quote(text))
    })
}

fn unmapped(address: IpAddr, text: &str) -> Result<IpAddr, String> {
    let is_mapped = address.to_canonical() != address;
    if is_mapped {
        Err(format!("IPv4-mapped IPv6 address {} is not allowed", quote(text)))
    } else {
        Ok(address)
    }
}

fn address(text: &str) -> Result<IpAddr, Failure> {
    if text
        .split_once('%')
        .is_some_and(|(address, zone)| !zone.is_empty() && address.parse::<Ipv6Addr>().is_ok())
    {
        return error(format!("IP address {} with zone value is not allowed", quote(text)));
    }
    let explain =
        |why| format!("IP Address {} parse error during conversion from string: {why}", quote(text));
    parse(text).map_err(explain).and_then(|address| unmapped(address, text)).or_else(error)
}

fn range(text: &str) -> Result<(IpAddr, u32), Failure> {
    let read = || {
        let (base, bits) = text.rsplit_once('/').ok_or("no '/'")?;
        let base = parse(base)?;
        let length = bits.parse::<u32>().ok().filter(|length| length.to_string() == bits);
        match length.ok_or_else(|| format!("bad bits after slash: {}", quote(bits)))? {
            length if length > if base.is_ipv4() { 32 } else { 128 } => {
                Err("prefix length out of range".into())
            }
            length => Ok((base, length)),
        }
    };
    let found =
        read().map_err(|why: String| format!("{RANGE_ERROR}netip.ParsePrefix({}): {why}", quote(text)));
    found
        .and_then(|(base, length)| Ok((unmapped(base, text)?, length)))
        .or_else(|why| error(format!("{RANGE_ERROR}{why}")))
}
