//! Trunk as its makers build it. From source it takes minutes, and fails with GCC 16.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::{announce_install, cache_directory};
use crate::process;

const VERSION: &str = "0.21.14";

/// Returns the directory that holds the program. macOS and Windows come with curl and tar.
pub fn download() -> Result<PathBuf> {
    let directory = cache_directory()?.join(format!("trunk-{VERSION}/bin"));
    if process::find_in(std::slice::from_ref(&directory), "trunk").is_some() {
        return Ok(directory);
    }
    announce_install(&format!("Trunk {VERSION}"), directory.display());
    let archive = match OS {
        "macos" => format!("trunk-{ARCH}-apple-darwin.tar.gz"),
        "windows" => "trunk-x86_64-pc-windows-msvc.zip".into(),
        _ => format!("trunk-{ARCH}-unknown-{OS}-musl.tar.gz"),
    };
    let url = format!("https://github.com/trunk-rs/trunk/releases/download/v{VERSION}/{archive}");
    fs::create_dir_all(&directory)?;
    let run = |program: &str, arguments: &[&str]| {
        process::run(process::command(program).args(arguments).current_dir(&directory))
    };
    // The tar of Git for Windows may come first on PATH, and reads no zip.
    let tar =
        std::env::var("SYSTEMROOT").map_or("tar".into(), |windows| format!(r"{windows}\System32\tar.exe"));
    run("curl", &["--fail", "--location", "--remote-name", &url])
        .and_then(|()| run(&tar, &["-xf", &archive]))
        .context("Trunk could not be downloaded; install it yourself, and put it on PATH")?;
    fs::remove_file(directory.join(archive))?;
    Ok(directory)
}
