//! RFC 3339 timestamps, read with the server's errors and printed in UTC.

use crate::text::quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Seconds,
    Micros,
}

/// The timestamp as the server prints it back; `None` for Go's zero time, which it treats as unset.
pub fn normalize(text: &str, precision: Precision) -> Result<Option<String>, String> {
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
        return Err(format!("parsing time {}: extra text: {}", quote(text), quote(reader.rest)));
    }
    let date = (year, month, day);
    if day < 1 || day > days_in(year, month) {
        return Err(reader.out_of_range("day"));
    }
    let seconds = hour * 3600 + minute * 60 + second - offset;
    let printed = print(date, seconds, fraction);
    Ok(Some(printed).filter(|time| time != "0001-01-01T00:00:00Z" && time != "0001-01-01T00:00:00.000000Z"))
}

/// The time `seconds` after the start of a date.
pub fn print((mut year, mut month, mut day): (i64, i64, i64), seconds: i64, fraction: &str) -> String {
    day += seconds.div_euclid(86_400);
    while day < 1 {
        (year, month) = if month == 1 { (year - 1, 12) } else { (year, month - 1) };
        day += days_in(year, month);
    }
    while day > days_in(year, month) {
        day -= days_in(year, month);
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
    let clock = seconds.rem_euclid(86_400);
    let mut text = format!("{year:04}");
    for (separator, number) in
        [('-', month), ('-', day), ('T', clock / 3600), (':', clock / 60 % 60), (':', clock % 60)]
    {
        text.extend([
            separator,
            char::from(b'0' + (number / 10) as u8),
            char::from(b'0' + (number % 10) as u8),
        ]);
    }
    text + fraction + "Z"
}

fn days_in(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    precision: Precision,
}

impl<'a> Reader<'a> {
    fn expected(&self, element: &str) -> String {
        let micros = if self.precision == Precision::Micros { ".000000" } else { "" };
        let (text, rest) = (quote(self.text), quote(self.rest));
        format!(
            "parsing time {text} as \"2006-01-02T15:04:05{micros}Z07:00\": cannot parse {rest} as \"{element}\""
        )
    }

    fn out_of_range(&self, what: &str) -> String {
        format!("parsing time {}: {what} out of range", quote(self.text))
    }

    fn literal(&mut self, literal: &str) -> Result<(), String> {
        self.rest = self.rest.strip_prefix(literal).ok_or_else(|| self.expected(literal))?;
        Ok(())
    }

    fn number(
        &mut self,
        element: &str,
        width: usize,
        range: std::ops::RangeInclusive<i64>,
        what: &str,
    ) -> Result<i64, String> {
        let (number, rest) = digits(self.rest, width).ok_or_else(|| self.expected(element))?;
        self.rest = rest;
        if range.contains(&number) { Ok(number) } else { Err(self.out_of_range(what)) }
    }

    /// The part that is kept: nothing, or a point and six digits.
    fn fraction(&mut self) -> Result<&'a str, String> {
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
    fn zone(&mut self) -> Result<i64, String> {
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
        assert_eq!(error, r#"parsing time "2023-02-29T00:00:00Z": day out of range"#);
    }
}
