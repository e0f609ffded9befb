//! URLs as Go reads them, which is neither as RFC 3986 nor as browsers do.

use std::collections::BTreeMap;

use kubecompat_meta::text::quote;
use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::{Answer, Machine, Special, collections};
use crate::error;
use crate::values::{Arg, boolean, list, string};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Url {
    scheme: String,
    host: String,
    path: String,
    query: String,
    /// All after the scheme.
    rest: String,
}

pub fn call(_: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("isURL", [Arg::Str(text)]) => boolean(Url::parse(text).is_ok()),
        ("url", [Arg::Str(text)]) => {
            let url = Url::parse(text)
                .or_else(|why| error(format!("URL parse error during conversion from string: {why}")));
            Special::Url(url?).boxed()
        }
        (_, [Arg::Special(Special::Url(url))]) => match name {
            ".getScheme" => string(&url.scheme),
            ".getHost" => string(&url.host),
            ".getHostname" => string(split_port(&url.host).0.trim_start_matches('[').trim_end_matches(']')),
            ".getPort" => string(split_port(&url.host).1),
            ".getEscapedPath" => string(escaped(&url.path)),
            ".getQuery" => {
                let mut values = BTreeMap::<_, Vec<_>>::new();
                let pairs = url.query.split('&').filter(|pair| !pair.contains(';') && decode(pair).is_ok());
                for (key, value) in pairs.flat_map(|pair| form_urlencoded::parse(pair.as_bytes())) {
                    values.entry(key).or_default().push(string(value));
                }
                collections::map(values.into_iter().map(|(key, values)| (string(key), list(values))))?
            }
            _ => return Ok(None),
        },
        _ => return Ok(None),
    }))
}

impl Url {
    pub fn length(&self) -> usize {
        self.rest.len()
    }

    /// It must be absolute, or an absolute path.
    pub fn parse(text: &str) -> Result<Self, String> {
        let explain = |why: String| format!("parse {}: {why}", quote(text));
        Self::read(text, true).map_err(explain)?;
        let plain = text.split_once('#').map_or(text, |(plain, _)| plain);
        let url = Self::read(plain, false).map_err(explain)?;
        Ok(Self { rest: text.get(url.scheme.len()..).unwrap_or_default().into(), ..url })
    }

    /// In a request's URL, `//` without a scheme starts a path.
    fn read(text: &str, is_request: bool) -> Result<Self, String> {
        if text.contains(|c: char| c.is_ascii_control()) {
            return Err("net/url: invalid control character in URL".into());
        }
        let is_scheme = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        let (scheme, rest) =
            text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (mut path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), query: query.into(), ..Self::default() };
        match text {
            "" => return Err("empty url".into()),
            "*" => {}
            _ if text.starts_with(':') => return Err("missing protocol scheme".into()),
            _ if !path.starts_with('/') => {
                return if scheme.is_empty() { Err("invalid URI for request".into()) } else { Ok(url) };
            }
            _ => {}
        }
        let may_have_host = !scheme.is_empty() || !(is_request || path.starts_with("///"));
        if let Some(after) = path.strip_prefix("//").filter(|_| may_have_host) {
            let authority;
            (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            url.host = host(authority)?;
        }
        decode(path)?;
        Ok(Self { path: path.into(), ..url })
    }
}

fn split_port(host: &str) -> (&str, &str) {
    host.rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or((host, ""))
}

fn host(authority: &str) -> Result<String, String> {
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let after_name = match host.rfind(']') {
        _ if !host.starts_with('[') => host.rfind(':').and_then(|colon| host.get(colon..)),
        Some(end) => host.get(end + 1..),
        None => return Err("missing ']' in host".into()),
    };
    let port = after_name.unwrap_or_default();
    if !port.is_empty()
        && !port.strip_prefix(':').is_some_and(|port| port.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return Err(format!("invalid port {} after host", quote(port)));
    }
    if let Some(odd) = host.chars().find(|c| " #/?@\\^`{|}".contains(*c)) {
        return Err(format!("invalid character {} in host name", quote(&odd.to_string())));
    }
    let decoded = decode(host)?;
    let mut escapes = host.match_indices('%').filter_map(|(at, _)| host.get(at..at + 3));
    if let Some(escape) = escapes.find(|escape| *escape < "%80" && *escape != "%25") {
        return Err(format!("invalid URL escape {}", quote(escape)));
    }
    if !user.chars().all(|c| c.is_ascii_alphanumeric() || "-._:~!$&'()*+,;=%@".contains(c)) {
        return Err("net/url: invalid userinfo".into());
    }
    decode(user)?;
    Ok(String::from_utf8_lossy(&decoded).into())
}

fn decode(text: &str) -> Result<Vec<u8>, String> {
    let mut escapes = text.split('%').skip(1).map(|part| part.get(..2).unwrap_or(part));
    match escapes.find(|digits| digits.len() != 2 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        Some(broken) => Err(format!("invalid URL escape {}", quote(&format!("%{broken}")))),
        None => Ok(percent_decode_str(text).collect()),
    }
}

/// As written if that needs no further escapes, and else escaped afresh.
fn escaped(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
    if path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
        return path.into();
    }
    let print = |byte: u8| {
        if is_plain(byte) { char::from(byte).into() } else { percent_encode_byte(byte).to_string() }
    };
    decode(path).unwrap_or_default().into_iter().map(print).collect()
}
