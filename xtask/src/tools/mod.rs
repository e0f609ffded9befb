//! The tools that the page is built and tested with. What is missing is installed on first use.

pub mod browser;
pub mod mdbook;
pub mod npm;
mod trunk;
mod wasm;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use wasm::WasmTools;

use crate::process;

fn announce_install(what: &str, destination: impl std::fmt::Display) {
    eprintln!("xtask: installing {what} in {destination}");
}

fn cache_directory() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("found no home directory; set XDG_CACHE_HOME")?;
    Ok(base.join("kubecompat"))
}

fn find_conda() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(process::find_on_path)
}

fn conda_create(conda: &Path, prefix: &Path, packages: &[&str]) -> Result<()> {
    let mut create = process::command(conda);
    create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]);
    process::run(create.arg("--prefix").arg(prefix).args(packages))
}

/// Returns the directory that holds the program.
fn install_crate(package: &str, program: &str, version: &str, options: &[&str]) -> Result<PathBuf> {
    let prefix = cache_directory()?.join(format!("{program}-{version}"));
    let bin = prefix.join("bin");
    if process::find_in(std::slice::from_ref(&bin), program).is_none() {
        announce_install(&format!("{program} {version} (a few minutes, once)"), prefix.display());
        let mut install = process::command("cargo");
        // Optimising these tools takes longer than it ever saves.
        install.args(["install", package, "--version", version, "--bin", program, "--debug"]);
        install.env("CARGO_PROFILE_DEV_DEBUG", "false");
        process::run(install.args(options).arg("--root").arg(&prefix))?;
    }
    Ok(bin)
}
