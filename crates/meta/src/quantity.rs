//! Resource quantities and their canonical form.

use std::cmp::Ordering;
use std::fmt;

const MALFORMED: &str =
    "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'";
const BAD_SUFFIX: &str = "unable to parse quantity's suffix";
const BAD_NUMBER: &str = "unable to parse numeric part of quantity";
const DECIMAL_SUFFIXES: [(&str, i32); 10] =
    [("n", -9), ("u", -6), ("m", -3), ("", 0), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// As many digits as leave room in an i128 to round and add.
const MAX_DIGITS: usize = 36;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

/// `mantissa` × 10^`exponent`, no finer than 1n.
#[derive(Clone, Debug, Default)]
pub struct Quantity {
    mantissa: i128,
    exponent: i32,
    notation: Notation,
    /// The server keeps a spelling that looks canonical to it, even one such as `+1`.
    spelling: Option<String>,
}

impl Quantity {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text.is_empty() {
            return Err(MALFORMED);
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let (notation, power) = read_suffix(suffix)?;
        let significant =
            Some(whole.trim_start_matches('0')).filter(|digits| !digits.is_empty()).unwrap_or("0");
        let digits = [significant, fraction].concat();
        let places = i32::try_from(fraction.len()).map_err(|_| BAD_NUMBER)?;

        // The server has a shortcut for numbers that fit 64 bits, and only that keeps the spelling.
        let (short, looks_canonical) = if notation == Notation::Binary {
            let fits = fraction.is_empty() && digits.len() as i64 <= i64::from(14 - 3 * power);
            (fits, digits.parse::<u64>().is_ok_and(|number| number % 8 != 0))
        } else {
            let scale = power.saturating_sub(places);
            (
                digits.len() <= 18 && scale >= -9,
                scale % 3 == 0 && !digits.ends_with("000") && significant != "0",
            )
        };
        if !short && whole.is_empty() && fraction.is_empty() {
            return Err(BAD_NUMBER);
        }

        let mut quantity = Self::from_digits(&digits, -places, notation);
        if notation == Notation::Binary {
            quantity.multiply_by_1024s(power);
        } else {
            quantity.exponent = quantity.exponent.saturating_add(power);
        }
        quantity.round_up(-9);
        if notation == Notation::Binary && !short && quantity > Self::from(i64::MAX) {
            quantity = Self { notation, ..Self::from(i64::MAX) };
        }
        if text.starts_with('-') {
            quantity.mantissa = -quantity.mantissa;
        }
        quantity.spelling = (short && looks_canonical).then(|| text.into());
        Ok(quantity)
    }

    fn from_digits(digits: &str, exponent: i32, notation: Notation) -> Self {
        let digits = digits.trim_start_matches('0');
        let (kept, cut) = digits.split_at(digits.len().min(MAX_DIGITS));
        // wasm has no arithmetic of 128 bits, and nearly every amount fits 64.
        let kept = kept.parse::<u64>().map_or_else(|_| kept.parse().unwrap_or(0), i128::from);
        let mantissa = kept + i128::from(cut.bytes().any(|digit| digit != b'0'));
        let exponent = exponent.saturating_add(i32::try_from(cut.len()).unwrap_or(i32::MAX));
        Self { mantissa, exponent, notation, spelling: None }
    }

    fn multiply_by_1024s(&mut self, power: i32) {
        for _ in 0..power {
            while self.mantissa > i128::MAX / 1024 {
                self.mantissa = (self.mantissa + 9) / 10;
                self.exponent = self.exponent.saturating_add(1);
            }
            self.mantissa *= 1024;
        }
    }

    /// Rounds away from zero to a multiple of 10^`exponent`.
    pub fn round_up(&mut self, exponent: i32) {
        if self.exponent >= exponent {
            return;
        }
        let divisor = 10_i128.checked_pow(exponent.abs_diff(self.exponent)).unwrap_or(i128::MAX);
        let remainder = self.mantissa % divisor;
        self.mantissa = self.mantissa / divisor + remainder.signum();
        self.exponent = exponent;
        if remainder != 0 {
            self.spelling = None;
        }
    }

    /// The value in units of 10^`exponent`, if that is a whole number that fits.
    pub fn in_units(&self, exponent: i32) -> Option<i128> {
        if self.mantissa == 0 || self.exponent == exponent {
            return Some(self.mantissa);
        }
        let factor = 10_i128.checked_pow(exponent.abs_diff(self.exponent))?;
        if self.exponent >= exponent {
            self.mantissa.checked_mul(factor)
        } else {
            (self.mantissa % factor == 0).then(|| self.mantissa / factor)
        }
    }

    /// Rounded away from zero, and no larger than fits.
    pub fn whole_units(&self) -> i128 {
        let mut whole = self.clone();
        whole.round_up(0);
        whole.in_units(0).unwrap_or(i128::MAX)
    }

    pub fn is_zero(&self) -> bool {
        self.mantissa == 0
    }

    pub fn is_negative(&self) -> bool {
        self.mantissa < 0
    }

    pub fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let sum = self.in_units(exponent).zip(other.in_units(exponent)).and_then(|(a, b)| a.checked_add(b));
        let notation = if self.is_zero() { other.notation } else { self.notation };
        sum.map_or_else(
            || self.max(other).clone(),
            |mantissa| Self { mantissa, exponent, notation, spelling: None },
        )
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The notation, and the power of 10 or of 1024.
fn read_suffix(suffix: &str) -> Result<(Notation, i32), &'static str> {
    let after_letters =
        suffix.trim_start_matches(['e', 'E', 'i', 'n', 'u', 'm', 'k', 'K', 'M', 'G', 'T', 'P']);
    if !split_digits(after_letters.strip_prefix(['+', '-']).unwrap_or(after_letters)).1.is_empty() {
        return Err(MALFORMED);
    }
    let decimal = DECIMAL_SUFFIXES
        .iter()
        .find(|(name, _)| *name == suffix)
        .map(|(_, power)| (Notation::Decimal, *power));
    let binary = || {
        (0..)
            .zip(BINARY_SUFFIXES)
            .find(|(_, name)| *name == suffix)
            .map(|(power, _)| (Notation::Binary, power))
    };
    let exponent = || Some((Notation::Exponent, suffix.strip_prefix(['e', 'E'])?.parse().ok()?));
    decimal.or_else(binary).or_else(exponent).ok_or(BAD_SUFFIX)
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { mantissa: number.into(), ..Self::default() }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(spelling) = &self.spelling {
            return f.write_str(spelling);
        }
        if self.is_zero() {
            return f.write_str("0");
        }
        if let Some(bytes) =
            self.in_units(0).filter(|bytes| self.notation == Notation::Binary && bytes.abs() >= 1024)
        {
            let power = (bytes.trailing_zeros() / 10).min(6);
            let suffix = BINARY_SUFFIXES.get(power as usize).unwrap_or(&"");
            return write!(f, "{}{suffix}", bytes >> (10 * power));
        }
        let printed = self.mantissa.to_string();
        let digits = printed.trim_end_matches('0');
        let exponent = i64::from(self.exponent) + (printed.len() - digits.len()) as i64;
        let padding = exponent.rem_euclid(3);
        write!(f, "{digits}{}", "0".repeat(padding as usize))?;
        match (self.notation, exponent - padding) {
            (_, 0) => Ok(()),
            (Notation::Exponent, power) => write!(f, "e{power}"),
            // Beyond exa the server has no suffix, and prints none.
            (_, power) => f.write_str(
                DECIMAL_SUFFIXES.iter().find(|(_, p)| i64::from(*p) == power).map_or("", |(name, _)| name),
            ),
        }
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.mantissa.signum() != other.mantissa.signum() {
            return self.mantissa.cmp(&other.mantissa);
        }
        let exponent = self.exponent.min(other.exponent);
        match (self.in_units(exponent), other.in_units(exponent)) {
            (Some(a), Some(b)) => a.cmp(&b),
            (None, _) => self.mantissa.cmp(&0),
            (_, None) => 0.cmp(&other.mantissa),
        }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Quantity {}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        Quantity::parse(text).unwrap()
    }

    #[test]
    fn canonical_forms() {
        let forms =
            [("0.25", "250m"), ("2048Mi", "2Gi"), ("2.5Gi", "2560Mi"), ("3000", "3k"), ("-1500m", "-1500m")];
        for (written, canonical) in forms {
            assert_eq!(quantity(written).to_string(), canonical);
        }
    }

    #[test]
    fn extreme_exponents_neither_overflow_nor_misorder() {
        assert!(quantity("1e2000000000") > quantity("8Ei"));
        assert_eq!(quantity("1e-2000000000"), quantity("1n"));
        assert!(quantity(&"9".repeat(400)) > quantity("1E"));
    }

    #[test]
    fn a_sum_keeps_the_first_notation() {
        assert_eq!(quantity("1Gi").plus(&quantity("512Mi")).to_string(), "1536Mi");
    }
}
