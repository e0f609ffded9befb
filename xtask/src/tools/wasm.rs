//! A Rust that targets wasm, Trunk, wasm-bindgen and Binaryen.
//!
//! With conda they come from package registries alone. Without it they come from rustup and from their makers'
//! releases on GitHub, where Trunk itself fetches the last two.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use super::{announce_install, cache_directory, conda_create, find_conda, trunk};
use crate::process::{self, root};

const CONDA_PACKAGES: [&str; 4] =
    ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "trunk", "binaryen"];
/// An older one, such as Debian 12's, refuses the flags in index.html.
const OLDEST_BINARYEN: u32 = 121;
const BINARYEN_TO_FETCH: &str = "version_123";

pub struct WasmTools {
    /// Where programs are looked up: what we installed, then PATH.
    directories: Vec<PathBuf>,
}

impl WasmTools {
    pub const TARGET: &str = "wasm32-unknown-unknown";

    pub fn find_or_install() -> Result<Self> {
        let prefix = cache_directory()?.join("toolchain");
        let mut tools = Self { directories: process::path_directories() };
        tools.provide_target(&prefix)?;
        if !tools.has("trunk") {
            tools.directories.insert(0, trunk::download()?);
        }
        if tools.directories.contains(&prefix.join("bin")) {
            tools.provide_bindgen()?;
        }
        Ok(tools)
    }

    /// No registry has it built. Cargo.lock keeps the program and the library at the same version, as they must be.
    fn provide_bindgen(&mut self) -> Result<()> {
        eprintln!("xtask: building wasm-bindgen");
        let mut build = process::command("cargo");
        build.args(["build", "--package", "xtask", "--bin", "bindgen", "--features", "bindgen"]);
        process::run(&mut build)?;
        // rustc refuses the real name for a crate of our version.
        let directory = root().join("target/wasm/bin");
        fs::create_dir_all(&directory)?;
        fs::remove_file(directory.join("wasm-bindgen")).ok();
        fs::copy(env::current_exe()?.with_file_name("bindgen"), directory.join("wasm-bindgen"))?;
        self.directories.insert(0, directory);
        Ok(())
    }

    pub fn trunk(&self) -> Result<Command> {
        let mut trunk = self.command("trunk")?;
        // Trunk reads this variable as a flag, and stops at any value but `true` and `false`.
        match env::var_os("NO_COLOR") {
            Some(value) if !value.is_empty() => trunk.env("NO_COLOR", "true"),
            _ => trunk.env_remove("NO_COLOR"),
        };
        // It takes any wasm-opt on PATH, unless it is told a version.
        let printed = self.output("wasm-opt", &["--version"]).unwrap_or_default();
        if printed.split(' ').nth(2).and_then(|number| number.parse().ok()) < Some(OLDEST_BINARYEN) {
            trunk.env("TRUNK_TOOLS_WASM_OPT", BINARYEN_TO_FETCH);
        }
        Ok(trunk)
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
        // conda lays its programs out differently on Windows.
        if let Some(conda) = find_conda().filter(|_| cfg!(unix)) {
            announce_install("Rust for wasm, Trunk and Binaryen from conda-forge", prefix.display());
            conda_create(&conda, prefix, &CONDA_PACKAGES)
        } else {
            announce_install(Self::TARGET, "rustup's active toolchain");
            self.directories.remove(0);
            process::run(process::command("rustup").args(["target", "add", Self::TARGET]))
        }
    }
}

fn compiler_flags() -> Vec<String> {
    // LLVM folds a function into its only caller. Large ones must stay apart for www/src/split/build.js to hold them back.
    let keep_apart = "-Cllvm-args=-inline-max-stacksize=128".to_owned();
    // Panic messages name source files, and a published site should not tell the builder's home.
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = cargo_home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let hide = |registry: fs::DirEntry| format!("--remap-path-prefix={}=", registry.path().display());
    [keep_apart].into_iter().chain(registries.into_iter().flatten().flatten().map(hide)).collect()
}
