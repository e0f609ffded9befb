//! The string formats that a schema may ask for. The server ignores any other.

use std::net::Ipv6Addr;

use kubecompat_meta::Version;
use kubecompat_meta::time::{self, Precision};

use super::behavior;
use super::values::Patterns;
use crate::config::Config;
use crate::validation::formats::{Cidr, dns_label, dns_subdomain, parse_ip};

const FORMATS: [&str; 24] = [
    "bsonobjectid",
    "byte",
    "cidr",
    "creditcard",
    "date",
    "datetime",
    "duration",
    "email",
    "hexcolor",
    "hostname",
    "ipv4",
    "ipv6",
    "isbn",
    "isbn10",
    "isbn13",
    "mac",
    "password",
    "rgbcolor",
    "ssn",
    "uri",
    "uuid",
    "uuid3",
    "uuid4",
    "uuid5",
];
/// These count once the minimum compatibility version has them.
const NAME_FORMATS: ([&str; 2], Version) = (["k8sshortname", "k8slongname"], Version::kube(34));

/// Whether the server heeds a format in a schema of some type.
pub fn is_known(config: &Config, kind: &str, format: &str) -> bool {
    match kind {
        _ if !config.has(behavior::FORMATS_GO_BY_TYPE) => is_of_strings(config, format),
        "" | "string" => is_of_strings(config, format),
        "integer" => matches!(format, "int32" | "int64"),
        "number" => matches!(format, "float" | "double"),
        _ => false,
    }
}

fn is_of_strings(config: &Config, format: &str) -> bool {
    let name = format.replace('-', "");
    FORMATS.contains(&name.as_str())
        || (NAME_FORMATS.0.contains(&name.as_str()) && config.min_compatibility >= NAME_FORMATS.1)
}

/// `None` if we cannot tell.
pub fn fits(config: &Config, patterns: &Patterns, format: &str, text: &str) -> Option<bool> {
    let is = |pattern: &str| patterns.matches(pattern, text);
    let uuid = |version: &str, variant: &str| {
        let hex = "[[:xdigit:]]";
        is(&format!("^{hex}{{8}}-?{hex}{{4}}-?{version}{hex}{{3}}-?{variant}{hex}{{3}}-?{hex}{{12}}$"))
    };
    Some(match format.replace('-', "").as_str() {
        "bsonobjectid" => is("^[[:xdigit:]]{24}$")?,
        "byte" => text.len().is_multiple_of(4) && is("^[[:alnum:]+/]+={0,2}$")?,
        "cidr" => Cidr::parse(text).is_some(),
        "creditcard" => is_card_number(patterns, text)?,
        "date" => is_date(text),
        "datetime" => {
            let lowered = text.to_ascii_lowercase();
            let mut parts = lowered.split('t');
            let clock = r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?(z|[+-]\d\d:\d\d)$";
            is_date(parts.next()?) && patterns.matches(clock, parts.next().unwrap_or_default())?
        }
        "duration" => {
            is(r"^[+-]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|m|h))+)$")?
                || patterns.matches(
                    r"\d\s*(nano|micro|milli|sec|min|hour|day|week|([nuµm]?s|m|hr?|d|wk?)([^a-zµ]|$))",
                    &text.to_ascii_lowercase(),
                )?
        }
        "email" => {
            let atoms = r#"[^\x00- "(),.:;<>@\[\\\]]+(\.[^\x00- "(),.:;<>@\[\\\]]+)*"#;
            let address = format!(r#"({atoms}|"([^"\\]|\\.)+")@({atoms}|\[[\d.]+\])"#);
            is(&format!(r#"^\s*({address}|([^,:;<>@"]|"[^"]*")*<{address}>)\s*(\(.*\)\s*)?$"#))?
        }
        "hexcolor" => is("^#?([[:xdigit:]]{3}){1,2}$")?,
        "hostname" => {
            let edge = r"[\d\pL\pS]";
            let has_dots = format!(r"^({edge}(({edge}|-)*{edge})?\.)+\pL{{2,}}$");
            let is_short = text.len() <= 255 && text.split('.').all(|label| label.len() <= 63);
            is_short && (is(&format!("^{edge}-?{edge}*$"))? || is(&has_dots)?)
        }
        "ipv4" => text.contains('.') && parse_ip(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "isbn" => is_isbn(text, 10) || is_isbn(text, 13),
        "isbn10" => is_isbn(text, 10),
        "isbn13" => is_isbn(text, 13),
        "k8slongname" => dns_subdomain(text, config).is_empty(),
        "k8sshortname" => dns_label(text, config).is_empty(),
        "mac" => [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
            let is_group = |group: &str| group.len() == width && group.chars().all(|c| c.is_ascii_hexdigit());
            text.split(separator).all(is_group)
                && [12, 16, 40].contains(&(text.split(separator).count() * width))
        }),
        "rgbcolor" => {
            let level = r"\s*(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\s*";
            is(&format!(r"^rgb\({level},{level},{level}\)$"))?
        }
        "ssn" => is(r"^\d{3}[- ]\d\d[- ]\d{4}$")?,
        "uri" => {
            let path = r"(/([^%?]|%[[:xdigit:]]{2})*)?(\?.*)?";
            let host = r#"([^/?@ ]*@)?(\[[^/?\] ]*\]|[^/?:@ #%\\^`{|}]*)(:\d*)?"#;
            let absolute = format!(r"^[[:alpha:]][[:alnum:]+.-]*:(//{host}{path}|[^/].*|/?|/[^/].*)$");
            !text.chars().any(|c| c.is_ascii_control())
                && (text == "*" || (text.starts_with('/') && is(&format!("^{path}$"))?) || is(&absolute)?)
        }
        "uuid" => uuid("[[:xdigit:]]", "[[:xdigit:]]")?,
        "uuid3" => uuid("3", "[[:xdigit:]]")?,
        "uuid4" => uuid("4", "[89abAB]")?,
        "uuid5" => uuid("5", "[89abAB]")?,
        _ => true,
    })
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && time::normalize(&format!("{text}T00:00:00Z"), Precision::Seconds).is_ok()
}

fn is_isbn(text: &str, length: usize) -> bool {
    let marks: Vec<char> = text.chars().filter(|c| *c != '-' && !c.is_ascii_whitespace()).collect();
    let weighed = marks.iter().zip(1_u32..).map(|(mark, place)| match length {
        10 if *mark == 'X' && place == 10 => Some(100),
        10 => Some(mark.to_digit(10)? * place),
        _ => Some(mark.to_digit(10)? * (3 - place % 2 * 2)),
    });
    let modulus = if length == 10 { 11 } else { 10 };
    marks.len() == length && weighed.sum::<Option<u32>>().is_some_and(|sum| sum % modulus == 0)
}

/// A known issuer's prefix and length, and Luhn's check digit.
fn is_card_number(patterns: &Patterns, text: &str) -> Option<bool> {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let issuers =
        r"^(4(\d{3})?|5[1-5]\d\d|6011|65\d\d|3[47]\d|3[68]|35\d\d)\d{12}$|^(30[0-5]|2131|1800)\d{11}$";
    let weighed = digits.chars().rev().zip([1, 2].iter().cycle()).filter_map(|(digit, weight)| {
        digit.to_digit(10).map(|digit| digit * weight / 10 + digit * weight % 10)
    });
    Some(patterns.matches(issuers, &digits)? && weighed.sum::<u32>() % 10 == 0)
}
