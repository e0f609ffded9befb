//! Every check of the project, the quickest first.

use std::process::Command;

use anyhow::Result;

use crate::tools::{WasmTools, browser, mdbook, npm};
use crate::{package, process, site};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

pub fn run_all() -> Result<()> {
    npm::install()?;
    let wasm = WasmTools::find_or_install()?;
    let programs =
        [(browser::SETTING, browser::find_or_install()?), (mdbook::SETTING, mdbook::find_or_install()?)];
    browser::install_others()?;

    step("Rust formatting", cargo().args(["fmt", "--all", "--check"]))?;
    step(
        "formatting of the descriptions tool",
        cargo().args(["fmt", "--check", "--manifest-path", site::DESCRIPTIONS_TOOL]),
    )?;
    step(
        "formatting of the fuzz targets",
        cargo().args(["fmt", "--check", "--manifest-path", "fuzz/Cargo.toml"]),
    )?;
    step("JavaScript and CSS lints", npm::command()?.args(["run", "--silent", "lint"]))?;
    step("TypeScript types", npm::command()?.args(["run", "--silent", "types"]))?;
    step(
        "native lints",
        cargo()
            .args(["clippy", "--workspace", "--all-targets", "--features", "xtask/bindgen"])
            .args(DENY_WARNINGS),
    )?;
    step(
        "wasm lints",
        wasm.command("cargo-clippy")?
            .args(["clippy", "--features", "page", "--target", WasmTools::TARGET])
            .args(["--package", "kubecompat-app", "--package", "kubecompat-worker"])
            .args(DENY_WARNINGS),
    )?;
    step("native tests", cargo().args(["test", "--workspace"]))?;
    site::dist(&Default::default())?;
    package::from_dist()?;
    step("browser tests", npm::command()?.args(["run", "--silent", "test"]).envs(programs))?;
    eprintln!("xtask: all checks passed");
    Ok(())
}

fn cargo() -> Command {
    process::command("cargo")
}

fn step(name: &str, command: &mut Command) -> Result<()> {
    eprintln!("xtask: {name}");
    process::run(command)
}
