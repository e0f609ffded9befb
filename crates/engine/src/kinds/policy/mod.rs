//! Disruption budgets, and the pod security policies of older releases.

mod disruption_budget;
mod security_policy;

use crate::kinds::{Group, Plain};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("PodDisruptionBudget", &disruption_budget::PodDisruptionBudget),
        ("PodSecurityPolicy", &security_policy::PodSecurityPolicy),
    ],
    others: &Plain::USUAL,
};
