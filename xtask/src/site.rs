//! Building and serving the page.

use std::fs::{self, File};
use std::process::Command;

use anyhow::Result;

use crate::process;
use crate::tools::{WasmTools, npm};

/// A workspace of its own, so that nothing else has to compile k8s-openapi.
pub const DESCRIPTIONS_TOOL: &str = "xtask/descriptions/Cargo.toml";

#[derive(clap::Args)]
pub struct ServeOptions {
    /// The port on 127.0.0.1
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Optimise as `dist` does: minutes more to build, and much faster on large input
    #[arg(long)]
    release: bool,
    /// This is the default
    #[arg(long, hide = true, conflicts_with = "release")]
    debug: bool,
}

#[derive(clap::Args, Default)]
pub struct DistOptions {
    /// Do not optimise: quicker to build, larger and slower to run
    #[arg(long)]
    debug: bool,
}

pub fn serve(options: &ServeOptions) -> Result<()> {
    let mut trunk = trunk("serve")?;
    // dist/ stays free of the reload script that Trunk adds while it serves.
    trunk.args(["--dist", "target/serve", "--port", &options.port.to_string()]);
    eprintln!("xtask: building the page, which will then be at http://127.0.0.1:{}", options.port);
    process::run(trunk.args(options.release.then_some("--release")))
}

pub fn dist(options: &DistOptions) -> Result<()> {
    process::run(trunk("build")?.args((!options.debug).then_some("--release")))?;
    process::run(process::command("node").args(["www/notices.js", "dist"]))?;
    // `serve` leaves this out, since a service worker would hold on to old builds.
    process::run(process::command("node").args(["www/seal.js", "dist"]))?;
    eprintln!("xtask: the site is in {}", process::root().join("dist").display());
    Ok(())
}

fn trunk(subcommand: &str) -> Result<Command> {
    npm::install()?;
    write_descriptions()?;
    let mut trunk = WasmTools::find_or_install()?.trunk()?;
    trunk.args([subcommand, "--skip-version-check"]);
    Ok(trunk)
}

/// The tool compiles once, and then runs in a moment. `index.html` copies its output.
fn write_descriptions() -> Result<()> {
    let directory = process::root().join("target/descriptions");
    if !directory.exists() {
        eprintln!("xtask: compiling k8s-openapi for its descriptions, once");
        fs::create_dir_all(&directory)?;
    }
    process::run(
        process::command("cargo")
            .args(["run", "--quiet", "--locked", "--manifest-path", DESCRIPTIONS_TOOL, "--target-dir"])
            .arg(&directory)
            .stdout(File::create(directory.join("descriptions.json"))?),
    )
}
