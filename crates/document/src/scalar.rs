//! What an unquoted YAML scalar means to the server, which reads YAML 1.1.

use kubecompat_meta::text;

use crate::Content;

#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    String(String),
}

impl Scalar {
    pub fn resolve(text: &str) -> Self {
        Self::non_string(text).unwrap_or_else(|| Self::String(text.into()))
    }

    pub fn non_string(text: &str) -> Option<Self> {
        Some(match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
                Self::Bool(false)
            }
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            _ if text.starts_with('.') => Self::Float(float(text)?),
            _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
                let digits = text.replace('_', "");
                integer(&digits).map(Self::Int).or_else(|| float(&digits).map(Self::Float))?
            }
            _ => return None,
        })
    }

    /// The value in JSON, which has no infinity and no NaN.
    pub fn into_content(self) -> Option<Content> {
        Some(match self {
            Self::Null => Content::Null,
            Self::Bool(truth) => Content::Bool(truth),
            Self::Int(number) => Content::Number(number.to_string()),
            Self::Float(number) if !number.is_finite() => return None,
            Self::Float(number) if number == 0.0 || (1e-6..1e21).contains(&number.abs()) => {
                Content::Number(number.to_string())
            }
            Self::Float(number) => {
                Content::Number(format!("{number:e}").replace('e', "e+").replace("+-", "-"))
            }
            Self::String(text) => Content::String(text),
        })
    }

    /// The key that it becomes in JSON.
    pub fn as_key(&self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(truth) => Some(truth.to_string()),
            Self::Int(number) => Some(number.to_string()),
            Self::Float(number) => Some(match (*number as f32).to_string().as_str() {
                "inf" => ".inf".into(),
                "-inf" => "-.inf".into(),
                "NaN" => ".nan".into(),
                shortest => text::float(shortest.parse().ok()?),
            }),
            Self::String(text) => Some(text.clone()),
        }
    }
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
        .filter(|number| *number >= i64::MIN.into())
}

fn float(text: &str) -> Option<f64> {
    let numeric = text.bytes().all(|byte| b"+-.eE0123456789".contains(&byte));
    text.parse().ok().filter(|number: &f64| numeric && number.is_finite())
}
