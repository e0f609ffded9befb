//! The figures of `docs/performance.md`, with the peers measured in the same run.

mod check;
mod server;

use std::path::PathBuf;

use anyhow::{Context, Result};
use kubecompat_document::Json;
use serde_json::Value;
use xtask::tools::browser;
use xtask::{process, site};

#[derive(clap::Args)]
pub struct Options {
    /// A kubeconform binary to compare `check` with
    #[arg(long, value_name = "PATH")]
    kubeconform: Option<PathBuf>,
    /// The kubernetes-validate program from PyPI, a second peer
    #[arg(long, value_name = "PATH")]
    kubernetes_validate: Option<PathBuf>,
    /// A YAML file whose documents are repeated for `check`
    #[arg(long, value_name = "FILE", default_value = "tests/fixtures/shop.yaml")]
    objects: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    site::dist(&Default::default())?;
    process::run(process::command("cargo").args([
        "build",
        "--release",
        "--bin",
        "kubecompat",
        "--bench",
        "engine",
    ]))?;

    let real = server::measure()?;
    let native = process::output(process::command("cargo").args(["bench", "--quiet", "--bench", "engine"]));
    let native: f64 = native.context("the engine's benchmark failed")?.parse()?;
    let (page, growth) = (script("benches/page.js")?, script("benches/growth.js")?);
    let of_page = |name: &str| page.at(name).as_f64().unwrap_or(f64::NAN);
    let keystrokes = |name: &str| {
        let [p95, median] = ["p95", "median"].map(|part| of_page(&format!("{name}.{part}")));
        format!("{p95:.1} ms (median {median:.1})")
    };
    let check = check::measure(options)?;

    println!("| What | Measured | Target | Met |\n|---|---|---|---|");
    for (name, what, most) in [
        ("keystroke", "Keystroke to result, 200 lines, p95", 16.0),
        ("keystrokeWithDefinition", "The same with a 500 kB definition", 50.0),
        ("keystrokeWithObjects", "The same with 200 objects", 100.0),
    ] {
        row(what, &keystrokes(name), &format!("{most} ms"), of_page(&format!("{name}.p95")) <= most);
    }
    println!("| The editor alone draws the key, p95 | {} | | |", keystrokes("keyAlone"));
    against(
        "Changing the emulated version",
        of_page("emulation"),
        (real.restart_ms, "a restart"),
        "ms",
        100.0,
    );
    against("One create, native", native, (real.dry_run_us, "a dry run"), "µs", 30.0);
    against("One create, wasm", of_page("create"), (real.dry_run_us, "a dry run"), "µs", 10.0);
    check.print();
    for (input, factors) in growth.as_object().into_iter().flatten() {
        let [time, memory] = ["time", "memory"].map(|what| factors.at(what).as_f64().unwrap_or(f64::NAN));
        let measured = format!("{time:.1} times the time, {memory:.1} times the memory");
        row(&format!("Ten times the {input}, wasm"), &measured, "12 times", time <= 12.0 && memory <= 12.0);
    }
    let sizes = || page.entries("downloads").map(|(name, bytes)| (name, bytes.int("") as f64 / 1000.0));
    let total: f64 = sizes().map(|(_, size)| size).sum();
    row("Downloaded before the first result", &format!("{total:.0} kB"), "700 kB", total <= 700.0);
    println!("\n{}", sizes().map(|(name, size)| format!("{name} {size:.0}")).collect::<Vec<_>>().join(", "));
    Ok(())
}

fn script(path: &str) -> Result<Value> {
    let mut node = process::command("node");
    node.arg(path).env(browser::SETTING, browser::find_or_install()?).stderr(std::io::stderr());
    Ok(serde_json::from_str(&process::output(&mut node).with_context(|| format!("{path} failed"))?)?)
}

fn row(what: &str, measured: &str, target: &str, is_met: bool) {
    println!("| {what} | {measured} | {target} | {} |", if is_met { "yes" } else { "no" });
}

fn against(what: &str, own: f64, (theirs, peer): (f64, &str), unit: &str, least_ratio: f64) {
    let measured =
        format!("{own:.0} {unit}, against {theirs:.0} {unit} for {peer}: {:.1} times", theirs / own);
    row(what, &measured, &format!("{least_ratio} times"), theirs / own >= least_ratio);
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
