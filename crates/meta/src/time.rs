//! RFC 3339 timestamps, read with the server's errors and printed in UTC.

use time::{Date, Month, UtcDateTime};

use crate::ParseError;
use crate::text::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Seconds,
    Micros,
}

/// The timestamp as the server prints it back; `None` for Go's zero time, which it treats as unset.
pub fn normalize(text: &str, precision: Precision) -> Result<Option<String>, ParseError> {
    let printed = parse(text, precision).map(|(seconds, fraction)| print(seconds, fraction))?;
    Ok(Some(printed).filter(|time| time != "0001-01-01T00:00:00Z" && time != "0001-01-01T00:00:00.000000Z"))
}

/// The seconds since 1970, and as much of the fraction as the precision keeps.
pub fn parse(text: &str, precision: Precision) -> Result<(i64, &str), ParseError> {
    let mut reader = Reader { text, rest: text, precision };
    let year = reader.number("2006", 4, 0..=9999, "year")?;
    reader.literal("-")?;
    let month = reader.number("01", 2, 1..=12, "month")?;
    reader.literal("-")?;
    let day = reader.number("02", 2, 0..=99, "day")?;
    reader.literal("T")?;
    let hour = reader.number("15", 2, 0..=23, "hour")?;
    reader.literal(":")?;
    let minute = reader.number("04", 2, 0..=59, "minute")?;
    reader.literal(":")?;
    let second = reader.number("05", 2, 0..=59, "second")?;
    let fraction = reader.fraction()?;
    let offset = reader.zone()?;
    if !reader.rest.is_empty() {
        return Err(ParseError::new(format!(
            "parsing time {}: extra text: {}",
            quote(text),
            quote(reader.rest)
        )));
    }
    let date = Month::try_from(month as u8)
        .and_then(|month| Date::from_calendar_date(year as i32, month, day as u8));
    let midnight = date.map_err(|_| reader.out_of_range("day"))?.midnight().as_utc().unix_timestamp();
    Ok((midnight + hour * 3600 + minute * 60 + second - offset, fraction))
}

/// A time in seconds since 1970.
pub fn print(seconds: i64, fraction: &str) -> String {
    let time = UtcDateTime::from_unix_timestamp(seconds).unwrap_or(UtcDateTime::MAX);
    let ((year, month, day), (hour, minute, second)) = (time.to_calendar_date(), time.as_hms());
    let mut text = format!("{year:04}");
    for (separator, number) in [('-', month.into()), ('-', day), ('T', hour), (':', minute), (':', second)] {
        text.extend([separator, char::from(b'0' + number / 10), char::from(b'0' + number % 10)]);
    }
    text + fraction + "Z"
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    precision: Precision,
}

impl<'a> Reader<'a> {
    fn expected(&self, element: &str) -> ParseError {
        let micros = if self.precision == Precision::Micros { ".000000" } else { "" };
        let (text, rest) = (quote(self.text), quote(self.rest));
        ParseError::new(format!(
            "parsing time {text} as \"2006-01-02T15:04:05{micros}Z07:00\": cannot parse {rest} as \"{element}\""
        ))
    }

    fn out_of_range(&self, what: &str) -> ParseError {
        ParseError::new(format!("parsing time {}: {what} out of range", quote(self.text)))
    }

    fn literal(&mut self, literal: &str) -> Result<(), ParseError> {
        self.rest = self.rest.strip_prefix(literal).ok_or_else(|| self.expected(literal))?;
        Ok(())
    }

    fn number(
        &mut self,
        element: &str,
        width: usize,
        range: std::ops::RangeInclusive<i64>,
        what: &str,
    ) -> Result<i64, ParseError> {
        let (number, rest) = digits(self.rest, width).ok_or_else(|| self.expected(element))?;
        self.rest = rest;
        if range.contains(&number) { Ok(number) } else { Err(self.out_of_range(what)) }
    }

    /// The part that is kept: nothing, or a point and six digits.
    fn fraction(&mut self) -> Result<&'a str, ParseError> {
        let places =
            self.rest.strip_prefix('.').map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_digit).count());
        let (taken, kept) = match self.precision {
            Precision::Seconds => (if places == 0 { 0 } else { places + 1 }, false),
            Precision::Micros if places >= 6 => (7, true),
            Precision::Micros => return Err(self.expected(".000000")),
        };
        let (fraction, rest) = self.rest.split_at(taken);
        self.rest = rest;
        Ok(if kept { fraction } else { "" })
    }

    /// Seconds east of UTC.
    fn zone(&mut self) -> Result<i64, ParseError> {
        let numeric = || {
            let (hours, rest) = digits(self.rest.strip_prefix(['+', '-'])?, 2)?;
            let (minutes, rest) = digits(rest.strip_prefix(':')?, 2)?;
            let sign = if self.rest.starts_with('-') { -1 } else { 1 };
            Some((sign * (hours * 3600 + minutes * 60), rest))
        };
        let zone = self.rest.strip_prefix('Z').map(|rest| (0, rest)).or_else(numeric);
        let (offset, rest) = zone.ok_or_else(|| self.expected("Z07:00"))?;
        self.rest = rest;
        Ok(offset)
    }
}

fn digits(text: &str, width: usize) -> Option<(i64, &str)> {
    let (digits, rest) = text.split_at_checked(width)?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some((digits.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_moves_the_date() {
        assert_eq!(
            normalize("2024-03-01T00:30:00.5+01:00", Precision::Seconds),
            Ok(Some("2024-02-29T23:30:00Z".into()))
        );
    }

    #[test]
    fn a_day_that_does_not_exist_is_refused() {
        let error = normalize("2023-02-29T00:00:00Z", Precision::Seconds).unwrap_err();
        assert_eq!(error.message, r#"parsing time "2023-02-29T00:00:00Z": day out of range"#);
    }
}
