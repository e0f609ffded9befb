//! What Kubernetes knows of its own APIs, for a user's: releases, gates, moves and promoted annotations.
//! `docs/lifecycles.md` has the format.

mod moves;
mod operator;
mod parse;
mod promotion;

use kubecompat_meta::{Path, Version};
use kubecompat_structural::Schema;
pub use moves::put;
pub(super) use moves::{between, within};
pub use operator::Operator;
pub use parse::is_lifecycle;
pub use promotion::{Promoted, Resolution};

use crate::release::GateSpec;

/// How many releases back a binary can emulate, as in Kubernetes.
const EMULATION_REACH: usize = 3;

#[derive(Debug)]
pub struct Lifecycle {
    pub component: String,
    /// The name of a CustomResourceDefinition.
    pub crd: String,
    /// Oldest first, and at least one.
    pub releases: Vec<ComponentRelease>,
    pub versions: Vec<VersionLife>,
    pub gates: Vec<Gate>,
    /// `None` leaves conversion to the CRD.
    pub moves: Option<Vec<Move>>,
    pub annotations: Vec<Promotion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComponentRelease {
    pub version: Version,
    /// The first Kubernetes version that it goes with.
    pub kubernetes: Option<Version>,
}

#[derive(Debug)]
pub struct VersionLife {
    pub name: String,
    pub introduced: Version,
    pub deprecated: Option<Version>,
    /// The first release that does not serve it.
    pub removed: Option<Version>,
}

#[derive(Debug)]
pub struct Gate {
    pub name: String,
    /// Oldest first, and at least one.
    pub history: Vec<GateSpec>,
    pub fields: Vec<String>,
}

/// One piece of data: the name of each version that holds it, and its path there.
pub type Move = Vec<(String, String)>;

#[derive(Debug)]
pub struct Promotion {
    pub annotation: String,
    pub field: String,
    pub annotation_wins: bool,
    /// The first release that ignores the annotation.
    pub removed: Option<Version>,
}

impl VersionLife {
    pub fn is_known_to(&self, release: Version) -> bool {
        self.introduced <= release && self.removed.is_none_or(|removed| release < removed)
    }
}

impl Gate {
    pub fn at(&self, release: Version) -> Option<GateSpec> {
        self.history.iter().rfind(|spec| spec.since <= release).copied()
    }
}

impl Lifecycle {
    pub fn versions_released(&self) -> impl DoubleEndedIterator<Item = Version> {
        self.releases.iter().map(|release| release.version)
    }

    pub fn before(&self, release: Version) -> Option<Version> {
        self.versions_released().rfind(|other| *other < release)
    }

    pub fn after(&self, release: Version) -> Option<Version> {
        self.versions_released().find(|other| *other > release)
    }

    /// Newest first.
    pub fn emulated_by(&self, binary: Version) -> Vec<Version> {
        self.versions_released().rev().filter(|other| *other < binary).take(EMULATION_REACH).collect()
    }

    /// The newest release that goes with a Kubernetes version, or the oldest for one older than all.
    /// `None` if the releases name no Kubernetes versions.
    pub fn going_with(&self, kubernetes: Version) -> Option<Version> {
        let mut paired = self.releases.iter().filter(|release| release.kubernetes.is_some());
        let fitting = paired.clone().rfind(|release| release.kubernetes <= Some(kubernetes));
        fitting.or_else(|| paired.next()).map(|release| release.version)
    }

    pub fn life_of(&self, version: &str) -> Option<&VersionLife> {
        self.versions.iter().find(|life| life.name == version)
    }

    /// Where a version has a field that is named by its path in any version.
    pub fn path_in(&self, version: &str, schema: Schema, field: &str) -> Option<String> {
        let moved = self.moves.iter().flatten().find_map(|places| {
            let rest = places.iter().find_map(|(_, path)| within(field, path))?;
            places.iter().find(|(name, _)| name == version).map(|(_, path)| format!("{path}{rest}"))
        });
        moved.into_iter().chain([field.into()]).find(|path| schema.at_path(&Path::parse(path).0).is_some())
    }
}
