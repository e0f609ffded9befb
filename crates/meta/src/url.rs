//! URLs as Go reads them, which is neither as RFC 3986 nor as browsers do. Errors are in Go's words.

use percent_encoding::{percent_decode_str, percent_encode_byte};

use crate::ParseError;
use crate::text::quote;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Url {
    pub scheme: String,
    pub user: Option<String>,
    pub host: String,
    path: String,
    pub query: String,
    pub fragment: String,
    /// All after the scheme.
    rest: String,
}

impl Url {
    pub fn length(&self) -> usize {
        self.rest.len()
    }

    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let (plain, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::read(plain, false).map_err(|why| failure(plain, &why))?;
        let rest = text.get(url.scheme.len()..).unwrap_or_default().into();
        Ok(Self { rest, fragment: fragment.into(), ..url })
    }

    /// It may also be an absolute path.
    pub fn parse_absolute(text: &str) -> Result<Self, ParseError> {
        Self::read(text, true).map_err(|why| failure(text, &why))?;
        Self::parse(text)
    }

    /// As written if that needs no further escapes, and else escaped afresh.
    pub fn escaped_path(&self) -> String {
        let path = self.path.as_str();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
        if path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
            return path.into();
        }
        let print = |byte: u8| {
            if is_plain(byte) { char::from(byte).into() } else { percent_encode_byte(byte).to_string() }
        };
        decode(path).unwrap_or_default().into_iter().map(print).collect()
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
            "" if is_request => return Err("empty url".into()),
            "*" => {}
            _ if text.starts_with(':') => return Err("missing protocol scheme".into()),
            _ if !path.starts_with('/') => {
                return match path.split('/').next() {
                    _ if !scheme.is_empty() => Ok(url),
                    _ if is_request => Err("invalid URI for request".into()),
                    Some(first) if first.contains(':') => {
                        Err("first path segment in URL cannot contain colon".into())
                    }
                    _ => decode(path).map(|_| Self { path: path.into(), ..url }),
                };
            }
            _ => {}
        }
        let may_have_host = !scheme.is_empty() || !(is_request || path.starts_with("///"));
        if let Some(after) = path.strip_prefix("//").filter(|_| may_have_host) {
            let authority;
            (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            url.host = host(authority)?;
            url.user = authority.rsplit_once('@').map(|(user, _)| user.into());
        }
        decode(path)?;
        Ok(Self { path: path.into(), ..url })
    }
}

fn failure(text: &str, why: &str) -> ParseError {
    ParseError::new(format!("parse {}: {why}", quote(text)))
}

pub fn split_port(host: &str) -> (&str, &str) {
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

pub fn decode(text: &str) -> Result<Vec<u8>, String> {
    let mut escapes = text.split('%').skip(1).map(|part| part.get(..2).unwrap_or(part));
    match escapes.find(|digits| digits.len() != 2 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
        Some(broken) => Err(format!("invalid URL escape {}", quote(&format!("%{broken}")))),
        None => Ok(percent_decode_str(text).collect()),
    }
}
