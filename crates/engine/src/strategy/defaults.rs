//! One default of one struct.

use serde_json::Value;

use crate::config::Config;
use crate::schema::Type;

/// It gets the struct in the API version that declares it.
pub type DefaultFn = fn(&Type, &mut Value, &Config);

pub struct Defaulter {
    /// The struct's name in Go, such as `DeploymentSpec`.
    pub owner: &'static str,
    pub fill: Fill,
}

pub enum Fill {
    Constant { path: &'static str, json: &'static str },
    Computed(DefaultFn),
}

/// A default without a condition.
pub const fn constant(owner: &'static str, path: &'static str, json: &'static str) -> Defaulter {
    Defaulter { owner, fill: Fill::Constant { path, json } }
}

/// It runs after the struct's constants are set.
pub const fn computed(owner: &'static str, function: DefaultFn) -> Defaulter {
    Defaulter { owner, fill: Fill::Computed(function) }
}
