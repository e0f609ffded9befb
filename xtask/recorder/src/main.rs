//! The tasks of `cargo xtask` that need the engine or real servers.

mod bench;
mod differential;
mod record;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Options),
    Record(record::Options),
    Differential(differential::Options),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Record(options) => record::run(&options),
        Task::Differential(options) => differential::run(&options),
    }
}
