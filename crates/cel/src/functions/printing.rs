//! `string()` and `format()`.

use cel::common::value::Val;
use kubecompat_meta::text::quote;

use super::{Answer, Machine, Special, time};
use crate::values::{Arg, items, member, string};
use crate::{Failure, error, unsupported};

const MAX_PRECISION: usize = 100;

pub fn call(_: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(string(match (name, args) {
        ("string", [value @ (Arg::Bool(_) | Arg::Double(_) | Arg::Special(_))]) => scalar(*value)?,
        (".format", [Arg::Str(template), Arg::List(values)]) => format(template, items(*values))?,
        _ => return Ok(None),
    })))
}

pub fn plain(value: &dyn Val) -> Result<String, Failure> {
    scalar(Arg::of(value))
}

fn scalar(value: Arg) -> Result<String, Failure> {
    Ok(match value {
        Arg::Bool(value) => value.to_string(),
        Arg::Int(number) => number.to_string(),
        Arg::Uint(number) => number.to_string(),
        Arg::Double(number) if number.is_finite() => shortest(number),
        Arg::Str(text) => text.into(),
        Arg::Special(Special::Duration(nanos)) => format!("{}s", *nanos as f64 / 1e9),
        Arg::Special(Special::Timestamp(nanos, zone)) => time::print(*nanos, *zone),
        Arg::Special(Special::Ip(address)) => address.to_string(),
        Arg::Special(Special::Cidr(address, length)) => format!("{address}/{length}"),
        _ => return unsupported("it prints a value in a way that is not modelled"),
    })
}

/// Go's `%g`.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

fn format<'a, 'v: 'a>(
    template: &str,
    mut values: impl Iterator<Item = &'a (dyn Val + 'v)>,
) -> Result<String, Failure> {
    let (mut printed, mut characters) = (String::new(), template.chars());
    while let Some(next) = characters.next() {
        if next != '%' {
            printed.push(next);
            continue;
        }
        let clause = characters.as_str();
        let digits = clause
            .strip_prefix('.')
            .map_or(0, |rest| 1 + rest.bytes().take_while(u8::is_ascii_digit).count());
        let (precision, rest) = clause.split_at(digits);
        characters = rest.chars();
        let precision = precision.get(1..).map_or(Some(6), |digits| digits.parse().ok());
        match (characters.next(), precision.filter(|digits| *digits <= MAX_PRECISION)) {
            (Some('%'), _) => printed.push('%'),
            (Some(verb), Some(precision)) => match values.next() {
                Some(value) => printed += &clause_of(verb, precision, value)?,
                None => return unsupported("its format has too few values"),
            },
            _ => return unsupported("its format is malformed"),
        }
    }
    Ok(printed)
}

fn clause_of(verb: char, precision: usize, value: &dyn Val) -> Result<String, Failure> {
    let signed = |number: i64, digits: String| if number < 0 { format!("-{digits}") } else { digits };
    Ok(match (verb, Arg::of(value)) {
        ('s', Arg::List(_) | Arg::Map(_)) => nested(value)?,
        ('s', other) | ('d', other @ (Arg::Int(_) | Arg::Uint(_))) => scalar(other)?,
        ('d', Arg::Str(_)) => {
            return error(
                "error during formatting: decimal clause can only be used on integers, was given string",
            );
        }
        ('f', Arg::Double(number)) if number.is_finite() => with_commas(&format!("{number:.precision$}")),
        ('b', Arg::Int(number)) => signed(number, format!("{:b}", number.unsigned_abs())),
        ('o', Arg::Int(number)) => signed(number, format!("{:o}", number.unsigned_abs())),
        ('x', Arg::Int(number)) => signed(number, format!("{:x}", number.unsigned_abs())),
        ('x', Arg::Str(text)) => text.bytes().map(|byte| format!("{byte:02x}")).collect(),
        ('X', _) => clause_of('x', precision, value)?.to_uppercase(),
        _ => return unsupported(format!("%{verb} of such a value is not modelled")),
    })
}

fn nested(value: &dyn Val) -> Result<String, Failure> {
    Ok(match Arg::of(value) {
        Arg::Str(text) => quote(text),
        Arg::Double(number) if number.is_finite() => format!("{number:.6}"),
        Arg::List(list) => {
            format!("[{}]", items(list).map(nested).collect::<Result<Vec<_>, _>>()?.join(", "))
        }
        Arg::Map(map) => {
            let mut entries = Vec::new();
            for (key, value) in items(map).filter_map(|key| Some((key, member(map, key)?))) {
                entries.push(format!("{}:{}", nested(key)?, nested(&*value)?));
            }
            entries.sort();
            format!("{{{}}}", entries.join(", "))
        }
        other @ (Arg::Bool(_) | Arg::Int(_) | Arg::Uint(_)) => scalar(other)?,
        _ => return unsupported("it prints a value in a way that is not modelled"),
    })
}

fn with_commas(number: &str) -> String {
    let mut printed = String::from(number);
    let (start, mut end) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    while end > start + 3 {
        end -= 3;
        printed.insert(end, ',');
    }
    printed
}
