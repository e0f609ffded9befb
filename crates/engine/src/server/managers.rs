//! As much of `managedFields` as decides whether a write is a no-op. None of it is shown.

use std::collections::BTreeSet;

use kubecompat_meta::{Gather, GroupVersion};

use super::route::Target;
use crate::config::{Config, behavior};

/// Each API version that has written to an object, and each gated field that it sent.
/// Ownership is noted before such a field is dropped, so the object changes though the field never shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Managers(BTreeSet<(GroupVersion, String)>);

impl Managers {
    /// `earlier` is `None` for a new object.
    pub fn after_write(
        config: &Config,
        target: &Target,
        earlier: Option<&Self>,
        is_changed: bool,
        dropped: &[String],
    ) -> Self {
        let is_tracked = earlier
            .map_or(config.has(behavior::MANAGED_FIELDS_ON_EVERY_OBJECT), |earlier| !earlier.0.is_empty());
        // The server forgets a manager whose version it has no schema for.
        let is_readable = |version: &GroupVersion| {
            let is_lost = target.settings.forgets_managers_of_other_groups && version.group != target.group();
            !is_lost && target.codec().knows_version(config, target.resource.plural(), version)
        };
        let kept = earlier.iter().flat_map(|earlier| &earlier.0).filter(|(version, _)| is_readable(version));
        let own =
            is_changed.then(String::new).into_iter().chain(dropped.iter().cloned()).filter(|_| is_tracked);
        Self(kept.cloned().chain(own.map(|field| (target.gvk().group_version.clone(), field))).gather())
    }
}
