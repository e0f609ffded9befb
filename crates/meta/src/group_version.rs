use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ParseError;

/// An `apiVersion`. The core group's name is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GroupVersion {
    pub group: String,
    pub version: String,
}

/// The stability that a version's name promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Alpha,
    Beta,
    Stable,
}

impl GroupVersion {
    pub fn new(group: &str, version: &str) -> Self {
        Self { group: group.into(), version: version.into() }
    }

    pub fn parse(text: &str) -> Result<Self, ParseError> {
        match text.split_once('/') {
            None => Ok(Self::new("", text)),
            Some((group, version)) if !version.contains('/') => Ok(Self::new(group, version)),
            Some(_) => Err(ParseError::new(format!("unexpected GroupVersion string: {text}"))),
        }
    }

    /// `/api/v1` or `/apis/GROUP/VERSION`.
    pub fn path(&self) -> String {
        [if self.group.is_empty() { "/api" } else { "/apis/" }, &self.group, "/", &self.version].concat()
    }

    /// As it is displayed, without the cost of a formatter.
    pub fn api_version(&self) -> String {
        [&self.group, self.separator(), &self.version].concat()
    }

    fn separator(&self) -> &'static str {
        if self.group.is_empty() { "" } else { "/" }
    }

    pub fn with_kind(&self, kind: &str) -> Gvk {
        Gvk { group_version: self.clone(), kind: kind.into() }
    }

    pub fn level(&self) -> Option<Level> {
        self.priority().map(|(level, ..)| level)
    }

    /// Kubernetes' version priority: greater is preferred, and a name of another form is least.
    pub fn priority(&self) -> Option<(Level, u32, u32)> {
        let numbered = self.version.strip_prefix('v')?;
        for (word, level) in [("alpha", Level::Alpha), ("beta", Level::Beta)] {
            if let Some((major, minor)) = numbered.split_once(word) {
                return Some((level, major.parse().ok()?, minor.parse().ok()?));
            }
        }
        Some((Level::Stable, numbered.parse().ok()?, 0))
    }
}

impl fmt::Display for GroupVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.api_version())
    }
}

impl TryFrom<String> for GroupVersion {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        Self::parse(&text)
    }
}

impl From<GroupVersion> for String {
    fn from(group_version: GroupVersion) -> Self {
        group_version.to_string()
    }
}

/// A group, a version and a kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gvk {
    pub group_version: GroupVersion,
    pub kind: String,
}

impl Gvk {
    /// The group that the kind belongs to today. Some were also served in another.
    pub fn home_group(&self) -> &str {
        match (self.group(), self.kind.as_str()) {
            ("extensions", "Ingress" | "NetworkPolicy") => "networking.k8s.io",
            ("extensions", "PodSecurityPolicy") => "policy",
            ("extensions", _) => "apps",
            ("events.k8s.io", _) => "",
            (group, _) => group,
        }
    }

    pub fn group(&self) -> &str {
        &self.group_version.group
    }

    pub fn version(&self) -> &str {
        &self.group_version.version
    }

    /// `apps/v1 Deployment`, as it is displayed and as a release file names it.
    pub fn title(&self) -> String {
        [self.group(), self.group_version.separator(), self.version(), " ", &self.kind].concat()
    }
}

impl fmt::Display for Gvk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stable_versions_outrank_newer_betas() {
        let mut versions = ["v1alpha1", "v2beta1", "custom", "v1", "v10", "v2", "v2beta2"];
        versions.sort_by_key(|version| std::cmp::Reverse(GroupVersion::new("a", version).priority()));
        assert_eq!(versions, ["v10", "v2", "v1", "v2beta2", "v2beta1", "v1alpha1", "custom"]);
    }
}
