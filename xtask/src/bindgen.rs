//! The part of the `wasm-bindgen` program that Trunk asks for here. The whole one takes twice as long to compile,
//! for the HTTP client and server of its test runner.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use wasm_bindgen_cli_support::Bindgen;

#[derive(Parser)]
#[command(name = "wasm-bindgen", version = wasm_bindgen_shared::version().leak() as &str)]
struct Options {
    input: PathBuf,
    #[arg(long)]
    out_dir: PathBuf,
    #[arg(long)]
    out_name: String,
    #[arg(long, value_parser = ["web"])]
    target: String,
    #[arg(long)]
    no_typescript: bool,
}

fn main() -> Result<()> {
    let Options { input, out_dir, out_name, no_typescript, .. } = Options::parse();
    let mut bindgen = Bindgen::new();
    bindgen.input_path(input).out_name(&out_name).typescript(!no_typescript).omit_default_module_path(false);
    bindgen.web(true)?.generate(out_dir)
}
