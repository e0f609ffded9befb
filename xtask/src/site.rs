//! Building and serving the page.

use std::net::{Ipv4Addr, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};

use crate::process;
use crate::tools::{WasmTools, npm};

/// A workspace of its own, so that nothing else has to compile k8s-openapi.
pub const DESCRIPTIONS_TOOL: &str = "xtask/descriptions/Cargo.toml";
/// index.html copies its directory into the site.
const DESCRIPTIONS: &str = "target/descriptions/site/descriptions.json";
const SERVED: &str = "target/serve";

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
    let (mut trunk, port) = (trunk("serve")?, options.port);
    // dist/ stays free of the reload script that Trunk adds while it serves.
    trunk.args(["--dist", SERVED, "--port", &port.to_string()]);
    if process::root().join(DESCRIPTIONS).exists() {
        write_descriptions()?;
    } else {
        thread::spawn(move || add_descriptions(port).inspect_err(|error| eprintln!("xtask: {error:#}")));
    }
    eprintln!("xtask: building the page, which will then be at http://127.0.0.1:{port}");
    process::run(trunk.args(options.release.then_some("--release")))
}

/// The page works without them, so the first build does not wait for their tool.
fn add_descriptions(port: u16) -> Result<()> {
    while TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() {
        thread::sleep(Duration::from_secs(1));
    }
    write_descriptions()?;
    fs::copy(process::root().join(DESCRIPTIONS), process::root().join(SERVED).join("descriptions.json"))?;
    eprintln!("xtask: the page now has the descriptions of fields");
    Ok(())
}

pub fn dist(options: &DistOptions) -> Result<()> {
    let mut trunk = trunk("build")?;
    write_descriptions()?;
    process::run(trunk.args((!options.debug).then_some("--release")))?;
    process::run(process::command("node").args(["www/notices.js", "dist"]))?;
    // `serve` leaves this out, since a service worker would hold on to old builds.
    process::run(process::command("node").args(["www/seal.js", "dist"]))?;
    eprintln!("xtask: the site is in {}", process::root().join("dist").display());
    Ok(())
}

fn trunk(subcommand: &str) -> Result<Command> {
    npm::install()?;
    fs::create_dir_all(process::root().join(DESCRIPTIONS).with_file_name(""))?;
    let mut trunk = WasmTools::find_or_install()?.trunk()?;
    trunk.args([subcommand, "--skip-version-check"]);
    Ok(trunk)
}

/// The tool compiles once, and then runs in a moment.
fn write_descriptions() -> Result<()> {
    let file = process::root().join(DESCRIPTIONS);
    if !file.exists() {
        eprintln!("xtask: compiling k8s-openapi for its descriptions, once");
    }
    let mut tool = process::command("cargo");
    tool.args(["run", "--quiet", "--locked", "--manifest-path", DESCRIPTIONS_TOOL]);
    tool.args(["--target-dir", "target/descriptions"]).stderr(Stdio::inherit());
    Ok(fs::write(file, process::output(&mut tool).context("the descriptions could not be made")?)?)
}
