//! StorageVersionMigration. It is stored, and migrates nothing.

use kubecompat_meta::Gvk;

use crate::kinds::{Group, Plain};
use crate::strategy::{Strategy, Write};
use crate::validation::At;
use crate::validation::formats::{dns_1035_label, dns_subdomain};

pub(super) const GROUP: Group =
    Group { kinds: &[("StorageVersionMigration", &Migration)], others: &Plain::USUAL };

pub struct Migration;

impl Strategy for Migration {
    fn validate(&self, migration: &At, write: &Write) {
        let resource = migration.get("spec.resource").when(self.is_validated(write.gvk));
        resource
            .get("resource")
            .required_because("resource is required to be set")
            .is_in_one_error(dns_1035_label, ",");
        resource.get("group").optional().is_in_one_error(dns_subdomain, ",");
        migration.immutable("spec", write.old);
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}
