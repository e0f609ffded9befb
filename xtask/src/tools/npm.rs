//! The packages of `package.json`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};

use super::announce_install;
use crate::process::{self, root};

/// Installs the packages, unless those of the current lock file are there.
pub fn install() -> Result<()> {
    let lock = fs::read(root().join("package-lock.json")).context("could not read package-lock.json")?;
    let installed_lock = root().join("node_modules/.installed-lock.json");
    if fs::read(&installed_lock).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    announce_install("the npm packages", root().join("node_modules").display());
    process::run(command()?.args(["ci", "--no-audit", "--no-fund"]))?;
    Ok(fs::write(installed_lock, lock)?)
}

pub fn command() -> Result<Command> {
    let npm = process::find_on_path("npm").context("npm is not on PATH; install Node.js 22.12 or later")?;
    Ok(process::command(npm))
}
