//! The plain choices that the generic registry leaves to each kind.

use crate::validation::Format;
use crate::validation::formats::{dns_subdomain, path_segment};

#[derive(Clone, Copy)]
pub struct Settings {
    pub name: NameRule,
    pub generation: Generation,
    /// A gated field raises the generation even though it is dropped.
    pub counts_dropped_fields: bool,
    /// Otherwise a write drops gated fields only from the part that it writes: the status, or the rest.
    pub drops_gated_fields_everywhere: bool,
    pub keeps_status_on_create: bool,
    /// The metadata that a write to the status subresource cannot change.
    pub kept_by_status_update: &'static [&'static str],
    /// No manager owns anything in the spec, which never changes.
    pub has_unowned_spec: bool,
    /// Otherwise an object has no managers until it is applied.
    pub tracks_new_objects: bool,
    pub allow_create_on_update: bool,
    /// An update needs no `resourceVersion`.
    pub allow_unconditional_update: bool,
    /// An update through another of its API groups erases `managedFields`, and so is never a no-op.
    pub forgets_managers_of_other_groups: bool,
    /// Otherwise a delete answers with a Status.
    pub return_deleted_object: bool,
    /// A delete without a propagation policy leaves dependents behind, as the oldest APIs do.
    pub orphans_by_default: bool,
    pub folder: Folder,
}

impl Settings {
    pub const USUAL: Self = Self {
        name: NameRule::of(dns_subdomain),
        generation: Generation::Uncounted,
        counts_dropped_fields: false,
        drops_gated_fields_everywhere: false,
        keeps_status_on_create: false,
        kept_by_status_update: &[],
        has_unowned_spec: false,
        tracks_new_objects: true,
        allow_create_on_update: false,
        allow_unconditional_update: true,
        forgets_managers_of_other_groups: false,
        return_deleted_object: false,
        orphans_by_default: false,
        folder: Folder::Plural,
    };
}

/// For `kept_by_status_update`.
pub const ALL_METADATA: &[&str] =
    &["metadata.labels", "metadata.annotations", "metadata.finalizers", "metadata.ownerReferences"];

#[derive(Clone, Copy)]
pub struct NameRule {
    pub format: Option<Format>,
    /// If not, a name that another rule once allowed stays.
    pub checks_update: bool,
    /// Whether `generateName` must fit the format too.
    pub checks_prefix: bool,
    /// Whether it must on an update, even where the name need not.
    pub checks_updated_prefix: bool,
}

impl NameRule {
    /// For a kind that checks no metadata of its own, or whose names follow a rule that is not modelled.
    pub const NONE: Self =
        Self { format: None, checks_update: false, checks_prefix: false, checks_updated_prefix: false };

    /// For a kind that checks its metadata, and takes any name that can stand in a URL.
    pub const ANY: Self = Self::of(|_, _| Vec::new());

    pub const fn of(format: Format) -> Self {
        Self { format: Some(format), checks_update: true, checks_prefix: true, checks_updated_prefix: false }
    }

    pub const fn on_create(format: Format) -> Self {
        Self { checks_update: false, ..Self::of(format) }
    }

    pub fn format_for(self, is_create: bool) -> Option<Format> {
        self.format.map(|format| if is_create || self.checks_update { format } else { path_segment })
    }
}

/// The changes that raise `metadata.generation`.
#[derive(Clone, Copy)]
pub enum Generation {
    Uncounted,
    /// Those of these fields. An empty list is the same as none.
    Of(&'static [&'static str]),
    /// The same, and also that from an unset list to an empty one.
    ExactlyOf(&'static [&'static str]),
    AllButMetadata,
}

impl Generation {
    pub fn when(self, is_counted: bool) -> Self {
        if is_counted { self } else { Self::Uncounted }
    }
}

/// Where a resource is in etcd, below `/registry`.
#[derive(Clone, Copy)]
pub enum Folder {
    Plural,
    GroupAndPlural,
    Named(&'static str),
}
