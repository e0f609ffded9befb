//! The npm tarball and the zip of the site.

use std::fs;

use anyhow::Result;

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
    process::run(process::command("node").args(["www/pack.js", env!("CARGO_PKG_VERSION")]).arg(&directory))?;
    let mut pack = npm::command()?;
    process::run(
        pack.args(["pack", "--loglevel", "error", "--pack-destination"]).arg(&directory).current_dir(&layout),
    )?;
    fs::remove_dir_all(layout)?;
    eprintln!("xtask: the packages are in {}", directory.display());
    Ok(())
}
