//! What is particular to each API family: defaults, conversion, server-set fields, validation and warnings.
//!
//! Every version of a kind converts to and from one hub, which has the shape of its newest version.

mod admission;
mod apps;
mod autoscaling;
mod batch;
mod core;
mod defaults;
mod discovery;
mod extension;
mod flowcontrol;
pub mod gated;
mod networking;
mod policy;
pub mod promotion;
mod rbac;
mod resource;
mod storage;
pub mod strategy;
mod sundry;
pub mod validation;

use std::cell::RefCell;

pub use core::drop_claims_of_volumes;
pub use core::service::claims;
use defaults::Constant;
pub use defaults::apply_defaults;
use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::Value;
pub use validation::{is_validated, review};

use crate::config::Config;
use crate::schema::Type;

/// A create or an update, as a kind's rules see it.
pub struct Write<'a> {
    pub config: &'a Config,
    /// The version of the request.
    pub gvk: &'a Gvk,
    /// The stored object in its hub version; `None` on create.
    pub old: Option<&'a Value>,
    pub is_status: bool,
    pub is_dry_run: bool,
    pub now: &'a str,
    /// Whether another object holds one of those that `claims` gives.
    pub is_claimed: &'a dyn Fn(&str) -> bool,
    /// Those of `prepare`, which the server gives even if it then refuses the object.
    pub warnings: &'a RefCell<Vec<String>>,
    /// Gives the reason for whatever has changed in the object since the last call.
    pub explain: &'a dyn Fn(&Value, &str),
}

impl Write<'_> {
    pub fn kind(&self) -> &str {
        &self.gvk.kind
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        self.warnings.borrow_mut().extend(warnings);
    }

    pub fn is_create(&self) -> bool {
        self.old.is_none()
    }
}

/// The hooks of an API family, in the order in which they run.
pub trait Family {
    /// Defaults without a condition.
    fn constants(&self) -> &'static [Constant] {
        &[]
    }
    /// The other defaults of one struct, in the version that declares it. They see its constants set.
    fn default(&self, _owner: &Type, _value: &mut Value, _config: &Config) {}
    fn to_hub(&self, _from: &Gvk, _object: &mut Value, _config: &Config) {}
    /// Sets what the server owns.
    fn prepare(&self, _object: &mut Value, _write: &Write) {}
    fn leave_hub(&self, _to: &Gvk, _object: &mut Value, _config: &Config) {}
}

/// The group that a kind belongs to today. Some were also served in another.
pub fn home_group(gvk: &Gvk) -> &str {
    match (gvk.group(), gvk.kind.as_str()) {
        ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
        ("extensions", "PodSecurityPolicy") => "policy",
        ("extensions", _) => "apps",
        ("events.k8s.io", _) => "",
        (group, _) => group,
    }
}

/// Whether two kinds are views of the same stored objects.
pub fn share_hub(a: &Gvk, b: &Gvk) -> bool {
    a.kind == b.kind && home_group(a) == home_group(b)
}

/// The group and kind that a validation error names: those of the hub, in the group of the request where it has one.
pub fn reported_kind(gvk: &Gvk) -> (&str, &str) {
    (if gvk.group() == "events.k8s.io" { "" } else { gvk.group() }, &gvk.kind)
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

pub fn family(gvk: &Gvk) -> &'static dyn Family {
    family_named(home_group(gvk))
}

fn first_label(name: &str) -> &str {
    name.get(..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())).unwrap_or(name)
}

/// By the first label of a group, which is also the folder of its Go package.
fn family_named(name: &str) -> &'static dyn Family {
    match first_label(name) {
        "" | "core" => &core::Core,
        "admissionregistration" => &admission::Admission,
        "apiextensions" | "apiregistration" => &extension::Extension,
        "apps" => &apps::Apps,
        "autoscaling" => &autoscaling::Autoscaling,
        "batch" => &batch::Batch,
        "discovery" => &discovery::Discovery,
        "flowcontrol" => &flowcontrol::FlowControl,
        "networking" => &networking::Networking,
        "policy" => &policy::Policy,
        "rbac" => &rbac::Rbac,
        "resource" => &resource::Resource,
        "storage" => &storage::Storage,
        _ => &sundry::Sundry,
    }
}

/// Fields that have another path in the hub: each is its path in the version, then in the hub.
type Moves = [(&'static str, &'static str)];

fn move_to_hub(value: &mut Value, moves: &Moves) {
    move_all(value, moves.iter().copied());
}

fn move_from_hub(value: &mut Value, moves: &Moves) {
    move_all(value, moves.iter().map(|(versioned, hub)| (*hub, *versioned)));
}

/// Takes all before placing any, since one's source may be another's target.
fn move_all<'a>(value: &mut Value, moves: impl Iterator<Item = (&'a str, &'a str)>) {
    let taken: Vec<(Value, &str)> = moves.map(|(from, to)| (value.remove(from), to)).collect();
    for (moved, to) in taken {
        value.set(to, moved);
    }
}
