//! The project's tasks, run as `cargo xtask`.

use std::env;
use std::process::Command;

use anyhow::Result;
use clap::Parser;
use xtask::{checks, figures, package, process, site};

/// Builds, tests and records kubecompat. Each task installs the tools that it lacks, and says so.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the page and serve it on loopback, rebuilding when a source changes
    Serve(site::ServeOptions),
    /// Check formatting and lints, then run the native tests and the browser tests
    Test,
    /// Build the static site in dist/
    Dist(site::DistOptions),
    /// Build the npm tarball and a zip of the site in target/package/
    Package,
    /// Measure speed and size, beside a real kube-apiserver on loopback
    #[command(disable_help_flag = true)]
    Bench(PassedOn),
    /// Write the tables that a measuring task prints into docs/: cargo xtask bench | cargo xtask figures
    Figures,
    /// Record release data from real kube-apiservers on loopback
    #[command(disable_help_flag = true)]
    Record(PassedOn),
    /// Send generated objects to the engine and to real servers, and shrink each disagreement
    #[command(disable_help_flag = true)]
    Differential(PassedOn),
}

/// The arguments of a task that `xtask/recorder` carries out.
#[derive(clap::Args)]
struct PassedOn {
    #[arg(allow_hyphen_values = true)]
    arguments: Vec<String>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve(options) => site::serve(&options),
        Task::Test => checks::run_all(),
        Task::Dist(options) => site::dist(&options),
        Task::Package => site::dist(&Default::default()).and_then(|()| package::from_dist()),
        Task::Figures => figures::write(),
        Task::Bench(_) | Task::Record(_) | Task::Differential(_) => process::run(
            Command::new("cargo")
                .args(["run", "--quiet", "--package", "recorder", "--"])
                .args(env::args_os().skip(1)),
        ),
    }
}
