//! A create or an update, as a kind's rules see it.

use std::cell::RefCell;

use kubecompat_document::Json;
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::Settings;
use crate::config::Config;
use crate::validation::{Warning, same};

pub struct Write<'a> {
    pub config: &'a Config,
    /// The version of the request.
    pub gvk: &'a Gvk,
    pub settings: &'a Settings,
    /// The stored object in its hub version; `None` on create.
    pub old: Option<&'a Value>,
    pub is_status: bool,
    pub is_dry_run: bool,
    pub now: &'a str,
    /// Whether another object holds one of those that `Strategy::allocations` gives.
    pub is_allocated: &'a dyn Fn(&str) -> bool,
    /// Those that the server gives even if it then refuses the object.
    pub warnings: &'a RefCell<Vec<Warning>>,
    /// Gives the reason for whatever has changed in the object since the last call.
    pub explain: &'a dyn Fn(&Value, &str),
}

impl Write<'_> {
    pub fn warn(&self, warnings: impl IntoIterator<Item = Warning>) {
        self.warnings.borrow_mut().extend(warnings);
    }

    /// Whether a field of the object is new, or differs from the stored one.
    pub fn changes(&self, path: &str, object: &Value) -> bool {
        self.old.is_none_or(|old| !same(old.at(path), object.at(path)))
    }

    pub fn is_create(&self) -> bool {
        self.old.is_none()
    }
}
