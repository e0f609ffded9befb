//! The browsers that the tests drive: Chromium for all of them, and Firefox and WebKit for the main flow.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{announce_install, npm};
use crate::process;

/// The environment variable that names the browser, for users and for the tests.
pub const SETTING: &str = "KUBECOMPAT_CHROMIUM";

const NAMES: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/// Each program that the tests of Firefox and WebKit look for on PATH, with its Debian package.
const OTHERS: [(&str, &str); 3] =
    [("firefox-esr", "firefox-esr"), ("WebKitWebDriver", "webkit2gtk-driver"), ("Xvfb", "xvfb")];

/// Chromium's executable. Needs the npm packages.
pub fn find_or_install() -> Result<PathBuf> {
    if let Some(browser) = find() {
        return Ok(browser);
    }
    if can_install_debian_package() {
        install_debian_packages("Chromium", &["chromium", "fonts-dejavu-core"])?;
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

/// Where they cannot be installed, the test of a missing browser is skipped, and says so.
pub fn install_others() -> Result<()> {
    let missing = OTHERS.into_iter().filter(|(program, _)| process::find_on_path(program).is_none());
    let packages: Vec<&str> = missing.map(|(_, package)| package).collect();
    if packages.is_empty() || !can_install_debian_package() {
        return Ok(());
    }
    install_debian_packages(&packages.join(", "), &packages)
}

fn install_debian_packages(what: &str, packages: &[&str]) -> Result<()> {
    announce_install(what, "the system, with apt-get");
    process::run(process::command("apt-get").args(["update", "-qq"]))?;
    process::run(
        process::command("apt-get")
            .args(["install", "-y", "-qq", "--no-install-recommends"])
            .args(packages)
            .env("DEBIAN_FRONTEND", "noninteractive"),
    )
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
