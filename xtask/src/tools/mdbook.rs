//! The docs generator that the embed is tested in.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{announce_install, cache_directory, conda_create, find_conda, install_crate};
use crate::process;

/// The environment variable that names the program, for users and for the tests.
pub const SETTING: &str = "KUBECOMPAT_MDBOOK";

const VERSION: &str = "0.5.2";

pub fn find_or_install() -> Result<PathBuf> {
    let prefix = cache_directory()?.join(format!("mdbook-{VERSION}"));
    let ours = || process::find_in(&[prefix.join("bin")], "mdbook");
    if let Some(found) = env::var_os(SETTING).map(PathBuf::from).or_else(ours) {
        return Ok(found);
    }
    if let Some(conda) = find_conda() {
        announce_install("mdBook from conda-forge", prefix.display());
        conda_create(&conda, &prefix, &[&format!("mdbook={VERSION}")])?;
    } else {
        install_crate("mdbook", "mdbook", VERSION, &["--no-default-features"])?;
    }
    ours().with_context(|| format!("found no mdBook; set {SETTING} to its executable"))
}
