//! `xtask/releases.txt`: the releases that are recorded, and where their binaries come from.

use std::fmt::{self, Display};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kubecompat_meta::Version;

#[derive(Clone, Debug, PartialEq)]
pub struct Build {
    pub version: Version,
    pub patch: u32,
    pub source: Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    CondaForge,
    Upstream,
    /// A repository and a commit, as `owner/name@commit`.
    Fork(String),
}

impl Build {
    /// From a full version such as `1.34.3`.
    pub fn new(full_version: &str, source: Source) -> Option<Self> {
        let (minor, patch) = full_version.rsplit_once('.')?;
        Some(Self { version: minor.parse().ok()?, patch: patch.parse().ok()?, source })
    }

    fn parse(line: &str) -> Option<Self> {
        let (full_version, source) = line.split_once(' ')?;
        let source = match source {
            "conda-forge" => Source::CondaForge,
            "upstream" => Source::Upstream,
            fork if fork.contains('@') => Source::Fork(fork.into()),
            _ => return None,
        };
        Self::new(full_version, source)
    }

    pub fn full_version(&self) -> String {
        format!("{}.{}", self.version, self.patch)
    }

    /// What a release file says of its binary.
    pub fn origin(&self) -> String {
        let full = self.full_version();
        match &self.source {
            Source::CondaForge => format!("conda-forge's kubernetes-server {full}"),
            Source::Upstream => format!("the official binary of Kubernetes {full}"),
            Source::Fork(commit) => format!("built from OpenShift's fork of Kubernetes {full}, in {commit}"),
        }
    }
}

impl Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = match &self.source {
            Source::CondaForge => "conda-forge",
            Source::Upstream => "upstream",
            Source::Fork(commit) => commit,
        };
        write!(f, "{} {source}", self.full_version())
    }
}

fn path() -> PathBuf {
    xtask::process::root().join("xtask/releases.txt")
}

fn is_comment(line: &&str) -> bool {
    line.starts_with('#')
}

fn parse(text: &str) -> Result<Vec<Build>> {
    let lines = text.lines().filter(|line| !is_comment(line) && !line.is_empty());
    lines
        .map(|line| Build::parse(line).with_context(|| format!("releases.txt: cannot read {line:?}")))
        .collect()
}

/// Oldest first.
pub fn builds() -> Result<Vec<Build>> {
    parse(&fs::read_to_string(path())?)
}

pub fn versions() -> Result<Vec<Version>> {
    Ok(builds()?.iter().map(|build| build.version).collect())
}

/// Adds the line of a build, in place of any for the same release.
pub fn enter(build: &Build) -> Result<()> {
    Ok(fs::write(path(), with(&fs::read_to_string(path())?, build)?)?)
}

fn with(text: &str, build: &Build) -> Result<String> {
    let mut builds = parse(text)?;
    builds.retain(|other| other.version != build.version);
    builds.push(build.clone());
    builds.sort_by_key(|build| build.version);
    let lines = text.lines().filter(is_comment).map(String::from).chain(builds.iter().map(Build::to_string));
    Ok(lines.map(|line| line + "\n").collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_build_takes_its_place_in_the_list() {
        let official = |full| Build::new(full, Source::Upstream).unwrap();
        let text = with("# Why\n1.9.1 a/b@c\n1.11.2 conda-forge\n", &official("1.10.0")).unwrap();
        assert_eq!(text, "# Why\n1.9.1 a/b@c\n1.10.0 upstream\n1.11.2 conda-forge\n");
        assert!(with(&text, &official("1.9.7")).unwrap().starts_with("# Why\n1.9.7 upstream\n1.10.0"));
        assert!(parse("1.9.1 somewhere").is_err());
    }

    #[test]
    fn every_recorded_release_is_listed_and_names_its_origin() {
        let files = crate::record::releases_in(&crate::record::shipped()).unwrap();
        let recorded = files.into_iter().filter(|file| file.derived_from.is_none());
        let origins: Vec<_> = recorded.map(|file| (file.version, file.binary.origin)).collect();
        let listed: Vec<_> = builds().unwrap().iter().map(|build| (build.version, build.origin())).collect();
        assert_eq!(origins, listed);
    }
}
