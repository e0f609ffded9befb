//! The figures of `docs/performance.md`, with the peers measured in the same run.

mod check;
mod schemas;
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
    let (loads, check) = (script("benches/loads.js")?, check::measure(options)?);

    println!("| What | Measured | Target | Met |\n|---|---|---|---|");
    for (name, what, most) in [
        ("keystroke", "Keystroke to result, 200 lines, p95", 16.0),
        ("keystrokeWithDefinition", "The same with a 500 kB definition", 50.0),
        ("keystrokeWithObjects", "The same with 200 objects", 100.0),
    ] {
        row(what, &keystrokes(name), &format!("{most} ms"), of_page(&format!("{name}.p95")) <= most);
    }
    println!("| The editor alone draws the key, p95 | {} | | |", keystrokes("keyAlone"));
    let added = of_page("keystrokeWithAdmission.p95") - of_page("keyAlone.p95");
    row(
        "Keystroke with admission, p95, beyond the editor alone",
        &format!("{added:.1} ms"),
        "4 ms",
        added <= 4.0,
    );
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
    schemas::print()?;
    let worst = |what: &str| {
        let factors =
            growth.entries("").map(|(_, factors)| factors.at(what).as_f64().unwrap_or(f64::INFINITY));
        factors.fold(0.0, f64::max)
    };
    let (time, memory) = (worst("time"), worst("memory"));
    let measured = format!("{time:.1} times the time, {memory:.1} times the memory");
    row("Ten times the input in wasm, the worst shape", &measured, "12 times", time.max(memory) <= 12.0);
    print_loads(&loads);
    let sizes = || page.entries("downloads").map(|(name, bytes)| (name, bytes.int("") as f64 / 1000.0));
    let total: f64 = sizes().map(|(_, size)| size).sum();
    row("Downloaded before the first result", &format!("{total:.0} kB"), "800 kB", total <= 800.0);

    println!("\n| File | kB | Comes |\n|---|---|---|");
    for (name, size) in sizes().filter(|(_, size)| *size >= 10.0) {
        println!("| `{name}` | {size:.0} | before the first result |");
    }
    for (name, bytes) in page.entries("laterDownloads") {
        println!("| `{name}` | {} | later |", bytes.int("") / 1000);
    }
    eprintln!("\n{growth:#}");
    Ok(())
}

fn print_loads(loads: &Value) {
    let of = |name: &str| loads.at(name).as_f64().unwrap_or(f64::NAN);
    for (name, what) in
        [("table", "Release table for 500 Pods"), ("plan", "Plan from 1.33 to 1.36 for 500 Pods")]
    {
        let (first, all) = (of(&format!("{name}.first")), of(&format!("{name}.all")));
        let measured = format!("first rows in {first:.0} ms, all in {:.1} s", all / 1e3);
        row(what, &measured, "300 ms, 3 s", first <= 300.0 && all <= 3e3);
    }
    let megabytes = of("embeds.megabytes");
    row("Ten embeds on one page", &format!("{megabytes:.0} MB"), "200 MB", megabytes <= 200.0);
    let (ms, factor) = (of("firstResult.ms"), of("firstResult.ms") / of("firstResult.transfer"));
    let measured = format!("{ms:.0} ms, {factor:.2} times the transfer alone");
    row("First result at 10 Mbit/s and 40 ms", &measured, "1.5 times", factor <= 1.5);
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
