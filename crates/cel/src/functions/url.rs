//! The functions of URLs.

use std::collections::BTreeMap;

use kubecompat_meta::url::{Url, decode, split_port};

use super::{Answer, Machine, Special, collections};
use crate::error;
use crate::values::{Arg, boolean, list, string};

pub fn call(_: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("isURL", [Arg::Str(text)]) => boolean(Url::parse_absolute(text).is_ok()),
        ("url", [Arg::Str(text)]) => {
            let url = Url::parse_absolute(text)
                .or_else(|why| error(format!("URL parse error during conversion from string: {why}")));
            Special::Url(url?).boxed()
        }
        (_, [Arg::Special(Special::Url(url))]) => match name {
            ".getScheme" => string(&url.scheme),
            ".getHost" => string(&url.host),
            ".getHostname" => string(split_port(&url.host).0.trim_start_matches('[').trim_end_matches(']')),
            ".getPort" => string(split_port(&url.host).1),
            ".getEscapedPath" => string(url.escaped_path()),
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
