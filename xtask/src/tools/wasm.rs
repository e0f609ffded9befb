//! A Rust that targets wasm, Trunk and wasm-bindgen.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{announce_install, cache_directory, conda_create, find_conda, install_crate};
use crate::process::{self, root};

const CONDA_PACKAGES: [&str; 4] =
    ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "trunk", "binaryen"];
const TRUNK_VERSION: &str = "0.21.14";

pub struct WasmTools {
    /// Where programs are looked up: what we installed, then PATH.
    directories: Vec<PathBuf>,
}

impl WasmTools {
    pub const TARGET: &str = "wasm32-unknown-unknown";

    pub fn find_or_install() -> Result<Self> {
        let cache = cache_directory()?;
        let mut tools = Self { directories: process::path_directories() };
        tools.provide_target(&cache.join("toolchain"))?;
        if !tools.has("trunk") {
            tools.directories.insert(0, install_crate("trunk", "trunk", TRUNK_VERSION, &["--locked"])?);
        }
        // The program and the library must be of the very same version.
        let package = process::output(process::command("cargo").args(["pkgid", "wasm-bindgen"]));
        let version = package
            .as_deref()
            .and_then(|id| id.rsplit('@').next())
            .context("Cargo.lock has no wasm-bindgen")?;
        if tools.output("wasm-bindgen", &["--version"]) != Some(format!("wasm-bindgen {version}")) {
            tools.directories.insert(0, install_crate("wasm-bindgen-cli", "wasm-bindgen", version, &[])?);
        }
        Ok(tools)
    }

    fn has(&self, program: &str) -> bool {
        process::find_in(&self.directories, program).is_some()
    }

    pub fn command(&self, program: &str) -> Result<Command> {
        let executable = process::find_in(&self.directories, program)
            .with_context(|| format!("{program} is not installed"))?;
        let mut command = process::command(executable);
        command.env("PATH", env::join_paths(&self.directories)?);
        // This may be another compiler than the native one. In one directory each would undo the other's work.
        command.env("CARGO_TARGET_DIR", root().join("target/wasm")).env_remove("CARGO");
        command.env("CARGO_ENCODED_RUSTFLAGS", compiler_flags().join("\x1f"));
        Ok(command)
    }

    fn output(&self, program: &str, arguments: &[&str]) -> Option<String> {
        process::output(self.command(program).ok()?.args(arguments))
    }

    fn has_target(&self) -> bool {
        self.output("rustc", &["--print", "target-libdir", "--target", Self::TARGET])
            .is_some_and(|directory| Path::new(&directory).is_dir())
    }

    fn provide_target(&mut self, prefix: &Path) -> Result<()> {
        if self.has_target() {
            return Ok(());
        }
        self.directories.insert(0, prefix.join("bin"));
        if self.has_target() {
            return Ok(());
        }
        if let Some(conda) = find_conda() {
            announce_install("Rust for wasm, Trunk and Binaryen from conda-forge", prefix.display());
            conda_create(&conda, prefix, &CONDA_PACKAGES)
        } else {
            announce_install(Self::TARGET, "rustup's active toolchain");
            process::run(process::command("rustup").args(["target", "add", Self::TARGET]))
        }
    }
}

fn compiler_flags() -> Vec<String> {
    // LLVM folds a function into its only caller. Large ones must stay apart for www/split.js to hold them back.
    let keep_apart = "-Cllvm-args=-inline-max-stacksize=128".to_owned();
    // Panic messages name source files, and a published site should not tell the builder's home.
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = cargo_home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let hide = |registry: fs::DirEntry| format!("--remap-path-prefix={}=", registry.path().display());
    [keep_apart].into_iter().chain(registries.into_iter().flatten().flatten().map(hide)).collect()
}
