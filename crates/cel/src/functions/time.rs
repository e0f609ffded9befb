//! Durations and timestamps. Of time zones, only UTC and fixed offsets are known.

use std::ops::Range;

use kubecompat_meta::time::{self, Precision};

use super::{Answer, Machine, Special};
use crate::values::{Arg, int};
use crate::{Failure, behavior, error, unsupported};

const SECOND: i128 = 1_000_000_000;
const DAY: i64 = 86_400;
/// The years 1 to 9999.
pub const TIMESTAMPS: Range<i128> = -62_135_596_800 * SECOND..253_402_300_800 * SECOND;

pub fn call(machine: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("duration" | "timestamp", [Arg::Str(text)]) => convert(name, text)?.boxed(),
        ("duration" | "timestamp", [Arg::Special(same)]) => (*same).clone().boxed(),
        ("timestamp", [Arg::Int(seconds)]) => match i128::from(*seconds) * SECOND {
            nanos if TIMESTAMPS.contains(&nanos) => Special::Timestamp(nanos, 0).boxed(),
            _ => return error("timestamp overflow"),
        },
        ("duration", _) => return unsupported("it makes a duration of a number"),
        ("int", [Arg::Special(Special::Duration(nanos))]) => int(*nanos),
        ("int", [Arg::Special(Special::Timestamp(nanos, _))]) => int(nanos.div_euclid(SECOND) as i64),
        (_, [Arg::Special(Special::Duration(nanos))]) => int(match name {
            ".getHours" => nanos / 3_600_000_000_000,
            ".getMinutes" => nanos / 60_000_000_000,
            ".getSeconds" => nanos / 1_000_000_000,
            ".getMilliseconds" => nanos / 1_000_000,
            _ => return Ok(None),
        }),
        (_, [Arg::Special(Special::Timestamp(nanos, written)), zone @ ..]) if name.starts_with(".get") => {
            let offset = match zone {
                [] if !machine.dialect.has(behavior::CLOCKS_IN_UTC) => Some(*written),
                [] | [Arg::Str("UTC" | "")] => Some(0),
                [Arg::Str(zone)] => offset(zone),
                _ => None,
            };
            let Some(offset) = offset else { return unsupported("it names a time zone") };
            return Ok(part(name, nanos + i128::from(offset) * SECOND).map(int));
        }
        _ => return Ok(None),
    }))
}

/// What `duration(text)` and `timestamp(text)` give.
pub fn convert(function: &str, text: &str) -> Result<Special, Failure> {
    let (read, name) =
        if function == "duration" { (duration(text), "Duration") } else { (timestamp(text), "Timestamp") };
    read.map_or_else(|| error(format!("type conversion error from 'string' to 'google.protobuf.{name}'")), Ok)
}

fn part(name: &str, nanos: i128) -> Option<i64> {
    let time = ::time::UtcDateTime::from_unix_timestamp_nanos(nanos).ok()?;
    Some(match name {
        ".getFullYear" => time.year().into(),
        ".getMonth" => (u8::from(time.month()) - 1).into(),
        ".getDate" => time.day().into(),
        ".getDayOfMonth" => (time.day() - 1).into(),
        ".getDayOfYear" => (time.ordinal() - 1).into(),
        ".getDayOfWeek" => time.weekday().number_days_from_sunday().into(),
        ".getHours" => time.hour().into(),
        ".getMinutes" => time.minute().into(),
        ".getSeconds" => time.second().into(),
        ".getMilliseconds" => time.millisecond().into(),
        _ => return None,
    })
}

/// `+01:30` in seconds.
fn offset(zone: &str) -> Option<i64> {
    let (hours, minutes) = zone.split_once(':')?;
    let seconds =
        i64::from(hours.parse::<i8>().ok()?).abs() * 3600 + i64::from(minutes.parse::<u8>().ok()?) * 60;
    Some(if zone.starts_with('-') { -seconds } else { seconds })
}

pub fn date(text: &str) -> Option<Special> {
    timestamp(&format!("{text}T00:00:00Z"))
}

pub fn timestamp(text: &str) -> Option<Special> {
    let (seconds, _) = time::parse(text, Precision::Seconds).ok()?;
    let rest = text.get(19..)?;
    let (fraction, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
    let zone = if zone == "Z" { 0 } else { offset(zone)? };
    let nanos = i128::from(seconds) * SECOND + scale(&format!("0{fraction}"), SECOND)?;
    Some(Special::Timestamp(nanos, zone))
}

pub fn print(nanos: i128, zone: i64) -> String {
    let seconds = nanos.div_euclid(SECOND) as i64 + zone;
    let fraction = format!(".{:09}", nanos.rem_euclid(SECOND));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let printed = time::print(seconds, fraction);
    let suffix =
        format!("{}{:02}:{:02}", if zone < 0 { '-' } else { '+' }, zone.abs() / 3600, zone.abs() / 60 % 60);
    if zone == 0 { printed } else { printed.replace('Z', &suffix) }
}

/// A decimal number of units, rounded down.
fn scale(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() && fraction.is_empty() || fraction.contains('.') {
        return None;
    }
    let fraction = fraction.get(..18).unwrap_or(fraction);
    let read =
        |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u64>().ok().map(i128::from) };
    Some(read(whole)? * unit + read(fraction)? * unit / 10_i128.pow(fraction.len() as u32))
}

fn go_unit(unit: &str) -> Option<i128> {
    Some(match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    })
}

/// The sum of the pairs of a number and a unit.
fn sum(mut text: &str, unit_of: fn(&str) -> Option<i128>) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0_i64;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c))?);
        let unit;
        (unit, text) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        total = total.checked_add(scale(number, unit_of(unit)?)?.try_into().ok()?)?;
    }
    Some(total)
}

fn duration(text: &str) -> Option<Special> {
    let nanos = match text.strip_prefix(['+', '-']).unwrap_or(text) {
        "" => return None,
        "0" => 0,
        unsigned => sum(unsigned, go_unit)?,
    };
    Some(Special::Duration(if text.starts_with('-') { -nanos } else { nanos }))
}

/// A field of the format `duration` may also have days, weeks and units in words.
pub fn lenient_duration(text: &str) -> Option<Special> {
    let unit_of = |unit: &str| {
        let unit = unit.trim().to_lowercase();
        let words = [
            ("nano", "ns"),
            ("micro", "us"),
            ("milli", "ms"),
            ("sec", "s"),
            ("min", "m"),
            ("hour", "h"),
            ("hr", "h"),
        ];
        match unit.as_str() {
            "d" | "day" | "days" => Some(i128::from(DAY) * SECOND),
            "w" | "wk" | "week" | "weeks" => Some(7 * i128::from(DAY) * SECOND),
            _ => go_unit(
                words.iter().find(|(word, _)| unit.starts_with(word)).map_or(&unit, |(_, short)| short),
            ),
        }
    };
    duration(text).or_else(|| {
        sum(text, unit_of).filter(|_| !text.is_empty() && !text.contains('.')).map(Special::Duration)
    })
}
