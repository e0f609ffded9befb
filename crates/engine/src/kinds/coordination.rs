//! Leases.

use crate::kinds::{Group, Plain};
use crate::strategy::{NameRule, Settings};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("Lease", &Plain(SETTINGS, &[])),
        ("LeaseCandidate", &Plain(Settings { name: NameRule::NONE, ..SETTINGS }, &[])),
    ],
    others: &Plain::USUAL,
};

const SETTINGS: Settings =
    Settings { allow_create_on_update: true, allow_unconditional_update: false, ..Settings::USUAL };
