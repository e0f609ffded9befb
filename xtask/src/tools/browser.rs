//! The Chromium that the browser tests drive.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{announce_install, npm};
use crate::process;

/// The environment variable that names the browser, for users and for the tests.
pub const SETTING: &str = "KUBECOMPAT_CHROMIUM";

const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/// The browser's executable. Needs the npm packages.
pub fn find_or_install() -> Result<PathBuf> {
    if let Some(browser) = find() {
        return Ok(browser);
    }
    if can_install_debian_package() {
        announce_install("Chromium", "the system, with apt-get");
        process::run(process::command("apt-get").args(["update", "-qq"]))?;
        process::run(
            process::command("apt-get")
                .args(["install", "-y", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core"])
                .env("DEBIAN_FRONTEND", "noninteractive"),
        )?;
    } else {
        announce_install("Chromium", "Playwright's cache");
        process::run(npm::command()?.args([
            "exec",
            "--",
            "playwright-core",
            "install",
            "--no-shell",
            "chromium",
        ]))?;
    }
    find().with_context(|| format!("found no Chromium; set {SETTING} to its executable"))
}

fn find() -> Option<PathBuf> {
    env::var_os(SETTING)
        .map(PathBuf::from)
        .or_else(|| NAMES.into_iter().find_map(process::find_on_path))
        .or_else(playwrights_own)
}

fn playwrights_own() -> Option<PathBuf> {
    let script = "require('playwright-core').chromium.executablePath()";
    process::output(process::command("node").args(["--print", script]))
        .map(PathBuf::from)
        .filter(|path| path.is_file())
}

/// Ubuntu has apt-get too, but its package is a snap, which does not run in a container.
fn can_install_debian_package() -> bool {
    let is_debian = std::fs::read_to_string("/etc/os-release")
        .is_ok_and(|release| release.lines().any(|line| line == "ID=debian"));
    is_debian && process::output(process::command("id").arg("-u")).is_some_and(|user| user == "0")
}
