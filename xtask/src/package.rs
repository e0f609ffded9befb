//! The npm tarball and the zip of the site.

use std::fs;

use anyhow::{Context, Result};

use crate::process::{self, root};
use crate::tools::npm;

/// Packs the site that is in `dist/`.
pub fn from_dist() -> Result<()> {
    let directory = root().join("target/package");
    let layout = directory.join("npm");
    // `cargo package` writes here too, so only our own files are cleared.
    for entry in fs::read_dir(&directory).into_iter().flatten() {
        let path = entry?.path();
        if path == layout {
            fs::remove_dir_all(path)?;
        } else if path.extension().is_some_and(|extension| extension == "tgz" || extension == "zip") {
            fs::remove_file(path)?;
        }
    }
    process::run(process::command("node").args(["www/pack.js", &version()?]).arg(&directory))?;
    let mut pack = npm::command()?;
    process::run(
        pack.args(["pack", "--loglevel", "error", "--pack-destination"]).arg(&directory).current_dir(&layout),
    )?;
    fs::remove_dir_all(layout)?;
    eprintln!("xtask: the packages are in {}", directory.display());
    Ok(())
}

fn version() -> Result<String> {
    let manifest = fs::read_to_string(root().join("Cargo.toml"))?;
    let version = manifest.lines().find_map(|line| line.strip_prefix("version = \"")?.strip_suffix('"'));
    version.map(String::from).context("Cargo.toml has no version")
}
