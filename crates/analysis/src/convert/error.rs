use std::fmt;

use kubecompat_meta::{Gvk, Version};

/// Why an object is not converted.
#[derive(Debug)]
pub enum ConvertError {
    /// The server would not read it or convert it, for this reason.
    Unreadable(String),
    UnknownTo(Version, Gvk),
    /// Of a CRD.
    NoVersion(Gvk),
    Unrelated(Box<(Gvk, Gvk)>),
}

impl fmt::Display for ConvertError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(why) => f.write_str(why),
            Self::UnknownTo(release, gvk) => write!(f, "Kubernetes {release} does not know {gvk}"),
            Self::NoVersion(gvk) => write!(f, "{} has no version {}", gvk.kind, gvk.group_version),
            Self::Unrelated(pair) => write!(f, "{} and {} are different resources", pair.0, pair.1),
        }
    }
}
