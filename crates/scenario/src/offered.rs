//! The releases that kubecompat offers, and which of them answers when none is named.

use std::sync::LazyLock;

use crate::releases::minor;
use crate::{Flags, ReleaseEntry, ReleaseIndex};

/// Newest first, previews among them.
pub fn all() -> &'static [ReleaseEntry] {
    static INDEX: LazyLock<Option<ReleaseIndex>> =
        LazyLock::new(|| serde_json::from_str(kubecompat_releases::INDEX).ok());
    INDEX.as_ref().map_or(&[], |index| &index.releases)
}

/// Those that were recorded from a real server, newest first.
pub fn recorded() -> impl Iterator<Item = &'static ReleaseEntry> {
    all().iter().filter(|release| !release.preview)
}

/// Every kubectl from the oldest recorded release to the newest, also where no server of that version is recorded.
pub fn clients() -> Vec<String> {
    let minors = || recorded().filter_map(|release| minor(&release.version));
    (minors().min().unwrap_or(0)..=minors().max().unwrap_or(0))
        .rev()
        .map(|minor| format!("1.{minor}"))
        .collect()
}

pub fn newest() -> &'static str {
    recorded().next().map_or("", |release| &release.version)
}

/// What to try when no release is named: the first that starts with the flags answers, and failing that the first.
pub fn candidates(flags: &Flags) -> Vec<&'static str> {
    let emulated = flags.emulated_version().and_then(minor);
    let reaches = |release: &&ReleaseEntry| {
        emulated.is_none()
            || release.emulates.iter().chain([&release.version]).any(|own| minor(own) == emulated)
    };
    // A binary from before emulation knows no such flag, and the newest has the more helpful refusal.
    let can_emulate = recorded().filter(reaches).any(|release| !release.emulates.is_empty());
    if can_emulate {
        recorded().filter(reaches).map(|release| release.version.as_str()).collect()
    } else {
        vec![newest()]
    }
}

/// For a release that is not offered: such as "the nearest are 1.18 and 1.20".
pub fn nearest(version: &str) -> String {
    let Some(wanted) = minor(version) else {
        let oldest = all().last().map_or("", |release| &release.version);
        return ["the releases go from ", oldest, " to ", newest()].concat();
    };
    let older = all().iter().filter(|release| minor(&release.version) <= Some(wanted));
    let newer = all().iter().rfind(|release| minor(&release.version) > Some(wanted));
    let mut near: Vec<&ReleaseEntry> = older.take(if newer.is_some() { 1 } else { 2 }).collect();
    near.reverse();
    let titles: Vec<String> = near.into_iter().chain(newer).map(ReleaseEntry::title).collect();
    [if titles.len() == 1 { "the nearest is " } else { "the nearest are " }, &titles.join(" and ")].concat()
}

impl ReleaseEntry {
    /// Such as "1.36" or "1.37 (preview)".
    pub fn title(&self) -> String {
        [self.version.as_str(), if self.preview { " (preview)" } else { "" }].concat()
    }
}

pub fn not_recorded(version: &str) -> String {
    format!("release {version} is not recorded; {}", nearest(version))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_binaries_that_reach_the_emulated_version_are_tried() {
        let tried = |line| candidates(&Flags::from_command_line(line));
        assert_eq!(tried("--emulated-version=1.32"), ["1.35", "1.34", "1.33", "1.32"]);
        assert_eq!(tried("--emulated-version=kube=v1.31.0")[0], "1.34");
        assert_eq!(tried("--emulated-version=1.25"), [newest()]);
        assert_eq!(tried("").len(), recorded().count());
    }

    #[test]
    fn a_release_that_is_lacking_names_its_neighbours() {
        assert_eq!(nearest("1.19"), "the nearest are 1.18 and 1.20");
        assert_eq!(nearest("v1.9.3"), "the nearest is 1.17");
        assert!(nearest("1.999").ends_with(&format!(" and {}", all()[0].title())));
        assert!(nearest("latest").starts_with("the releases go from 1.17 to 1."));
    }
}
