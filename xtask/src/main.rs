//! The project's tasks, run as `cargo xtask`.

mod bench;
mod checks;
mod differential;
mod package;
mod process;
mod record;
mod site;
mod tools;

use anyhow::Result;
use clap::Parser;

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
    Bench(bench::Options),
    /// Record release data from real kube-apiservers on loopback
    Record(record::Options),
    /// Send generated objects to the engine and to real servers, and shrink each disagreement
    Differential(differential::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve(options) => site::serve(&options),
        Task::Test => checks::run_all(),
        Task::Dist(options) => site::dist(&options),
        Task::Package => site::dist(&Default::default()).and_then(|()| package::from_dist()),
        Task::Bench(options) => bench::run(&options),
        Task::Differential(options) => differential::run(&options),
        Task::Record(options) => record::run(&options),
    }
}
