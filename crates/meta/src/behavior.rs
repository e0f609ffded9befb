//! A behaviour that changed between releases without a feature gate, and the binaries that have it.

use crate::Version;

#[derive(Clone, Copy, Debug)]
pub struct Behavior {
    since: Version,
    before: Version,
}

impl Behavior {
    pub fn holds_in(self, binary: Version) -> bool {
        (self.since..self.before).contains(&binary)
    }
}

/// What knows the binary's version: a configuration, a release, or the version itself.
pub trait Binary {
    fn has(&self, behavior: Behavior) -> bool;
}

impl Binary for Version {
    fn has(&self, behavior: Behavior) -> bool {
        behavior.holds_in(*self)
    }
}

pub const fn between(since: u32, before: u32) -> Behavior {
    Behavior { since: Version::kube(since), before: Version::kube(before) }
}

pub const fn since(minor: u32) -> Behavior {
    between(minor, u32::MAX)
}

pub const fn before(minor: u32) -> Behavior {
    between(0, minor)
}

pub const ALWAYS: Behavior = since(0);
