//! What validators are written with: a cursor over an object, and the checks that all kinds share.

pub mod addresses;
mod cursor;
pub mod formats;
pub mod metadata;
pub mod pem;
pub mod selectors;
pub mod status;
pub mod webhook_client;

pub use cursor::{At, Findings, Format};
use kubecompat_meta::{FieldError, Path};
use serde_json::Value;

/// The server's verdict on a prepared object.
#[derive(Default)]
pub struct Review {
    pub errors: Vec<FieldError>,
    pub warnings: Vec<Warning>,
    /// The checks that a real server runs and kubecompat does not.
    pub not_modelled: Vec<String>,
    /// Those of them without which the object cannot be called accepted, each with its place.
    pub undecided: Vec<(Path, String)>,
    /// A mistake that the server answers with a 500, and not with an error for the field.
    pub failure: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Warning {
    /// The field that it is about, which its text need not name.
    pub path: Path,
    /// The server's own.
    pub text: String,
}

/// Equality as the server judges a change: an empty list is the same as none.
pub fn same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => left
            .keys()
            .chain(right.keys().filter(|key| !left.contains_key(*key)))
            .all(|key| same(a.get(key).unwrap_or(&Value::Null), b.get(key).unwrap_or(&Value::Null))),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
        }
        (Value::Null, Value::Array(items)) | (Value::Array(items), Value::Null) => items.is_empty(),
        _ => a == b,
    }
}
