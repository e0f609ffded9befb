//! Semantic versions.

use kubecompat_meta::text::quote;

use super::{Answer, Machine, Special};
use crate::error;
use crate::values::{Arg, boolean, int};

/// The derived order is that of precedence.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Semver {
    numbers: [u64; 3],
    is_release: bool,
    /// Numbers, which come first, and words.
    prerelease: Vec<Result<u64, String>>,
}

pub fn call(_: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("semver" | "isSemver", [Arg::Str(text), options @ ..]) => {
            let version = match options {
                [Arg::Bool(true)] => normalize(text).and_then(|text| Semver::parse(&text)),
                _ => Semver::parse(text),
            };
            if name == "semver" {
                Special::Semver(version.or_else(error)?).boxed()
            } else {
                boolean(version.is_ok())
            }
        }
        (".major", [Arg::Special(Special::Semver(version))]) => int(version.numbers[0] as i64),
        (".minor", [Arg::Special(Special::Semver(version))]) => int(version.numbers[1] as i64),
        (".patch", [Arg::Special(Special::Semver(version))]) => int(version.numbers[2] as i64),
        (_, [Arg::Special(Special::Semver(a)), Arg::Special(Special::Semver(b))]) => match name {
            ".isGreaterThan" => boolean(a > b),
            ".isLessThan" => boolean(a < b),
            ".compareTo" => int(a.cmp(b) as i64),
            _ => return Ok(None),
        },
        _ => return Ok(None),
    }))
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalize(text: &str) -> Result<String, String> {
    let trim = |part: &str| match part.trim_start_matches('0') {
        rest if rest.len() < part.len() && !rest.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("0{rest}")
        }
        rest => rest.into(),
    };
    let mut parts: Vec<String> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last().is_some_and(|last| last.contains(['+', '-'])) {
        return Err("short version cannot contain PreRelease/Build meta data".into());
    }
    parts.resize(3, "0".into());
    Ok(parts.join("."))
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `title` opens the message for a leading zero.
fn number(text: &str, name: &str, title: &str) -> Result<u64, String> {
    if !is_numeric(text) {
        return Err(format!("Invalid character(s) found in {name} {}", quote(text)));
    }
    if text.len() > 1 && text.starts_with('0') {
        return Err(format!("{title} must not contain leading zeroes {}", quote(text)));
    }
    let why = if text.is_empty() { "invalid syntax" } else { "value out of range" };
    text.parse().map_err(|_| format!("strconv.ParseUint: parsing {}: {why}", quote(text)))
}

fn word<'a>(text: &'a str, name: &str, if_empty: &str) -> Result<&'a str, String> {
    match text {
        "" => Err(if_empty.into()),
        _ if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => Ok(text),
        _ => Err(format!("Invalid character(s) found in {name} {}", quote(text))),
    }
}

impl Semver {
    pub fn length(&self) -> usize {
        self.prerelease.iter().map(|part| 10 + part.as_ref().err().map_or(0, String::len)).sum()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let [major, minor, rest] = text.splitn(3, '.').collect::<Vec<_>>()[..] else {
            return Err(if text.is_empty() {
                "Version string empty"
            } else {
                "No Major.Minor.Patch elements found"
            }
            .into());
        };
        let cut = |text, mark| {
            str::split_once(text, mark).map_or((text, None), |(before, after)| (before, Some(after)))
        };
        let (rest, build) = cut(rest, '+');
        let (patch, labels) = cut(rest, '-');
        let numbers = [
            number(major, "major number", "Major number")?,
            number(minor, "minor number", "Minor number")?,
            number(patch, "patch number", "Patch number")?,
        ];
        let mut prerelease = Vec::new();
        for label in labels.into_iter().flat_map(|labels| labels.split('.')) {
            prerelease.push(match word(label, "prerelease", "Prerelease is empty")? {
                digits if is_numeric(digits) => Ok(number(digits, "", "Numeric PreRelease version")?),
                other => Err(other.into()),
            });
        }
        for label in build.into_iter().flat_map(|labels| labels.split('.')) {
            word(label, "build meta data", "Build meta data is empty")?;
        }
        Ok(Self { numbers, is_release: prerelease.is_empty(), prerelease })
    }
}
