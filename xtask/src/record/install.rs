//! The kube-apiserver binaries behind the page's releases.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use kubecompat::engine::meta::Version;

/// The minor and patch numbers of the releases that conda-forge has built.
const PATCHES: [(u32, u32); 14] = [
    (17, 5),
    (18, 8),
    (20, 3),
    (21, 2),
    (22, 4),
    (23, 6),
    (24, 3),
    (25, 3),
    (29, 4),
    (30, 3),
    (31, 4),
    (32, 3),
    (33, 4),
    (34, 3),
];

pub fn releases() -> impl Iterator<Item = Version> {
    PATCHES.into_iter().map(|(minor, _)| Version::kube(minor))
}

/// Installs a release under `KUBE_REFERENCE_DIR` unless it is there, and returns its kube-apiserver.
pub fn server(version: Version) -> Result<PathBuf> {
    let known = PATCHES.iter().find(|(minor, _)| Version::kube(*minor) == version);
    let (_, patch) =
        known.with_context(|| format!("no build of {version} is known; pass one with --server"))?;
    let home = || Some(std::env::home_dir()?.join(".cache/kube-reference"));
    let root = std::env::var_os("KUBE_REFERENCE_DIR")
        .map(PathBuf::from)
        .or_else(home)
        .context("set KUBE_REFERENCE_DIR")?;
    let prefix = root.join(format!("k{version}.{patch}"));
    let binary = prefix.join("bin/kube-apiserver");
    if !binary.exists() {
        eprintln!("Installing Kubernetes {version}.{patch} in {}", prefix.display());
        let packages = ["server", "client"].map(|part| format!("kubernetes-{part}={version}.{patch}"));
        let status = Command::new("micromamba")
            .args(["create", "-qy", "-c", "conda-forge", "-p"])
            .arg(&prefix)
            .args(packages)
            .status();
        ensure!(
            status.context("installing a release needs micromamba on PATH")?.success(),
            "micromamba failed"
        );
    }
    Ok(binary)
}
