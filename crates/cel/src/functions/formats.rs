//! `format.dns1123Label().validate(text)` and its kin.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kubecompat_meta::{Version, names};

use super::{Answer, Machine, Special, time};
use crate::signatures;
use crate::values::{Arg, list, optional, string};
use kubecompat_meta::url::Url;

pub fn call(machine: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    let named = |name: &str| {
        (name != "named" && signatures::exists(&format!("format.{name}")))
            .then(|| Special::Format(name.into()).boxed())
    };
    Ok(match (name, args) {
        ("format.named", [Arg::Str(name)]) => Some(optional(named(name))),
        (".validate", [Arg::Special(Special::Format(format)), Arg::Str(text)]) => {
            let found = complaints(format, text, &machine.dialect.binary);
            Some(optional((!found.is_empty()).then(|| list(found.into_iter().map(string)))))
        }
        _ => name.strip_prefix("format.").and_then(named),
    })
}

fn complaints(format: &str, text: &str, binary: &Version) -> Vec<String> {
    let unless = |fits: bool, complaint: &str| if fits { Vec::new() } else { vec![complaint.into()] };
    if let Some(whole) = format.strip_suffix("Prefix") {
        return complaints(whole, &names::completed(text), binary);
    }
    match format {
        "dns1123Label" => names::dns_label(text, binary),
        "dns1123Subdomain" => names::dns_subdomain(text, binary),
        "dns1035Label" => names::dns_1035_label(text, binary),
        "qualifiedName" => names::qualified_name(text, binary),
        "labelValue" => names::label_value(text, binary),
        "uri" => Url::parse_absolute(text).err().iter().map(ToString::to_string).collect(),
        "uuid" => unless(is_uuid(text), "does not match the UUID format"),
        "byte" => unless(!text.is_empty() && STANDARD.decode(text).is_ok(), "invalid base64"),
        "date" => unless(time::date(text).is_some(), "invalid date"),
        _ => unless(time::timestamp(&text.to_ascii_uppercase()).is_some(), "invalid datetime"),
    }
}

/// Each dash may be left out.
fn is_uuid(text: &str) -> bool {
    let rest = [8, 4, 4, 4, 12].into_iter().try_fold(text, |rest, length| {
        let rest = if length == 8 { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let (digits, rest) = rest.split_at_checked(length)?;
        digits.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(rest)
    });
    rest == Some("")
}
