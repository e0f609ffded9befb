//! Resource quantities.

use kubecompat_meta::Quantity;

use super::{Answer, Machine, Special};
use crate::values::{Arg, boolean, double, int};
use crate::{Failure, error, unsupported};

pub fn call(_: &Machine, name: &str, args: &[Arg]) -> Answer<'static> {
    Ok(Some(match (name, args) {
        ("isQuantity", [Arg::Str(text)]) => boolean(Quantity::parse(text).is_ok()),
        ("quantity", [Arg::Str(text)]) => {
            let amount = Quantity::parse(text).or_else(error)?;
            let is_whole = is_held_whole(text, &amount);
            Special::Quantity(amount, is_whole).boxed()
        }
        (_, [Arg::Special(Special::Quantity(amount, is_whole))]) => {
            match name {
                "sign" => int(amount.cmp(&Quantity::from(0)) as i64),
                ".isInteger" => boolean(integer(amount, *is_whole)?.is_some()),
                ".asInteger" => int(integer(amount, *is_whole)?
                    .map_or_else(|| error("cannot convert value to integer"), Ok)?),
                ".asApproximateFloat" => double(nanos(amount)? as f64 / 1e9),
                _ => return Ok(None),
            }
        }
        (_, [Arg::Special(Special::Quantity(left, is_whole)), right]) => {
            let (right, is_right_whole) = match right {
                Arg::Special(Special::Quantity(right, is_whole)) => (right.clone(), *is_whole),
                Arg::Int(number) => (Quantity::from(*number), Some(true)),
                _ => return Ok(None),
            };
            match name {
                ".isGreaterThan" => boolean(*left > right),
                ".isLessThan" => boolean(*left < right),
                ".compareTo" => int(left.cmp(&right) as i64),
                ".add" | ".sub" => {
                    let sum = nanos(left)? + if name == ".add" { nanos(&right)? } else { -nanos(&right)? };
                    let is_whole = is_whole.zip(is_right_whole).map(|(a, b)| a && b);
                    // Adding zero keeps the other side's form.
                    let is_whole = is_whole.filter(|both| *both || !(left.is_zero() || right.is_zero()));
                    Special::Quantity(Quantity::parse(&format!("{sum}n")).or_else(unsupported)?, is_whole)
                        .boxed()
                }
                _ => return Ok(None),
            }
        }
        _ => return Ok(None),
    }))
}

fn nanos(amount: &Quantity) -> Result<i128, Failure> {
    let nanos = amount.in_units(-9).filter(|nanos| nanos.unsigned_abs() < 1 << 96);
    nanos.map_or_else(|| unsupported("a quantity is very large"), Ok)
}

/// The server takes a quantity for an integer by its spelling: `1.5k` is one, and `1000m` and `1.5Gi` are not.
fn is_held_whole(text: &str, amount: &Quantity) -> Option<bool> {
    let unsigned = text.trim_start_matches(['+', '-']);
    let (number, suffix) =
        unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = whole.trim_start_matches('0').len().max(1) + fraction.len();
    if let Some(power) = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|binary| *binary == suffix) {
        return Some(fraction.is_empty() && digits + 3 * (power + 1) <= 14);
    }
    let unit = Quantity::parse(&format!("1{suffix}")).ok()?;
    let last_digit = -i32::try_from(fraction.len()).ok()?;
    (digits <= 18 && !amount.is_zero() || number == "0" && suffix.is_empty())
        .then(|| unit.in_units(-last_digit).is_some())
}

fn integer(amount: &Quantity, is_whole: Option<bool>) -> Result<Option<i64>, Failure> {
    match (amount.in_units(0).and_then(|units| i64::try_from(units).ok()), is_whole) {
        (Some(_), None) => unsupported("it depends on how the server holds a quantity"),
        (units, is_whole) => Ok(units.filter(|_| is_whole == Some(true))),
    }
}
