//! Roles and their bindings.

mod binding;
mod role;

use binding::Binding;
use role::Role;

use crate::kinds::{Group, Plain};
use crate::strategy::{NameRule, Settings};
use crate::validation::formats::path_segment;

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("ClusterRole", &Role { is_namespaced: false }),
        ("ClusterRoleBinding", &Binding { is_namespaced: false }),
        ("Role", &Role { is_namespaced: true }),
        ("RoleBinding", &Binding { is_namespaced: true }),
    ],
    others: &Plain::USUAL,
};

const SETTINGS: Settings =
    Settings { name: NameRule::of(path_segment), allow_create_on_update: true, ..Settings::USUAL };
