//! The built-in kinds: a module for each API group, and in it a strategy for each kind.

mod admissionregistration;
pub mod apiextensions;
mod apiregistration;
mod apps;
mod autoscaling;
mod batch;
mod certificates;
mod coordination;
mod core;
mod defaults;
mod discovery;
mod flowcontrol;
mod moves;
mod networking;
mod node;
mod pod_spec;
mod policy;
pub mod promotion;
mod rbac;
mod resource;
mod scheduling;
mod storage;
mod storagemigration;

pub use defaults::apply_defaults;
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::strategy::{Defaulter, Generation, NameRule, Settings, Strategy};

struct Group {
    kinds: &'static [(&'static str, &'static dyn Strategy)],
    /// For the rest of its kinds, and those that a later release adds.
    others: &'static dyn Strategy,
}

/// By the first label of a group's name, which is also the folder of its Go package.
const GROUPS: &[(&str, Group)] = &[
    ("core", core::GROUP),
    ("apps", apps::GROUP),
    ("admissionregistration", admissionregistration::GROUP),
    ("apiextensions", apiextensions::GROUP),
    ("apiregistration", apiregistration::GROUP),
    ("autoscaling", autoscaling::GROUP),
    ("batch", batch::GROUP),
    ("certificates", certificates::GROUP),
    ("coordination", coordination::GROUP),
    ("discovery", discovery::GROUP),
    ("flowcontrol", flowcontrol::GROUP),
    ("networking", networking::GROUP),
    ("node", node::GROUP),
    ("policy", policy::GROUP),
    ("rbac", rbac::GROUP),
    ("resource", resource::GROUP),
    ("scheduling", scheduling::GROUP),
    ("storage", storage::GROUP),
    ("storagemigration", storagemigration::GROUP),
];

const OTHER_GROUPS: Group = Group {
    kinds: &[
        ("PodPreset", &Plain(Settings { generation: Generation::Of(&["spec"]), ..Settings::USUAL }, &[])),
        ("StorageVersion", &Plain(Settings { name: NameRule::NONE, ..Settings::USUAL }, &[])),
    ],
    others: &Plain::USUAL,
};

/// The strategy of a kind whose validation is not modelled.
struct Plain(Settings, &'static [Defaulter]);

impl Plain {
    const USUAL: Self = Self(Settings::USUAL, &[]);
}

impl Strategy for Plain {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        self.0
    }

    fn defaults(&self) -> &'static [Defaulter] {
        self.1
    }

    fn is_validated(&self, _: &Gvk) -> bool {
        false
    }
}

fn first_label(name: &str) -> &str {
    name.get(..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())).unwrap_or(name)
}

fn group_named(name: &str) -> &'static Group {
    let label = if name.is_empty() { "core" } else { first_label(name) };
    GROUPS.iter().find(|(own, _)| *own == label).map_or(&OTHER_GROUPS, |(_, group)| group)
}

pub fn strategy_of(gvk: &Gvk) -> &'static dyn Strategy {
    let group = group_named(gvk.home_group());
    group.kinds.iter().find(|(kind, _)| *kind == gvk.kind).map_or(group.others, |(_, strategy)| *strategy)
}

/// Whether a built-in kind gets the server's checks.
pub fn is_validated(gvk: &Gvk) -> bool {
    strategy_of(gvk).is_validated(gvk)
}

/// Whether two kinds are views of the same stored objects.
pub fn share_hub(a: &Gvk, b: &Gvk) -> bool {
    a.kind == b.kind && a.home_group() == b.home_group()
}
