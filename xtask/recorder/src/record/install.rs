//! The kube-apiserver binaries behind the page's releases.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use kubecompat_meta::Version;

use super::list::{self, Build, Source};
use super::upstream::Upstream;

/// Installs a release under `KUBE_REFERENCE_DIR` unless it is there, and returns its kube-apiserver.
///
/// Upstream's official binary serves for a release that is not listed, and for a fork's that is not in place.
pub fn server(version: Version) -> Result<(PathBuf, Build)> {
    let home = || Some(std::env::home_dir()?.join(".cache/kube-reference"));
    let root = std::env::var_os("KUBE_REFERENCE_DIR")
        .map(PathBuf::from)
        .or_else(home)
        .context("set KUBE_REFERENCE_DIR")?;
    let upstream = Upstream::official();
    let mut build = match list::builds()?.into_iter().find(|build| build.version == version) {
        Some(listed) => listed,
        None => upstream.latest(version)?,
    };
    if matches!(build.source, Source::Fork(_)) && !binary_in(&folder(&root, &build)).exists() {
        build.source = Source::Upstream;
    }
    let prefix = folder(&root, &build);
    let binary = binary_in(&prefix);
    if !binary.exists() {
        eprintln!("Installing {} in {}", build.origin(), prefix.display());
        match build.source {
            Source::CondaForge => from_conda_forge(&build, &prefix)?,
            Source::Upstream | Source::Fork(_) => upstream.download(&build, &binary)?,
        }
    }
    Ok((binary, build))
}

/// Official binaries lie apart, so that a folder's name tells where its binary came from.
fn folder(root: &Path, build: &Build) -> PathBuf {
    let lead = if build.source == Source::Upstream { "upstream-" } else { "k" };
    root.join(format!("{lead}{}", build.full_version()))
}

fn binary_in(prefix: &Path) -> PathBuf {
    prefix.join("bin/kube-apiserver")
}

fn from_conda_forge(build: &Build, prefix: &Path) -> Result<()> {
    let packages = ["server", "client"].map(|part| format!("kubernetes-{part}={}", build.full_version()));
    let status = Command::new("micromamba")
        .args(["create", "-qy", "-c", "conda-forge", "-p"])
        .arg(prefix)
        .args(packages)
        .status();
    ensure!(status.context("installing a release needs micromamba on PATH")?.success(), "micromamba failed");
    Ok(())
}
