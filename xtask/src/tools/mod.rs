//! The tools that the page is built and tested with. What is missing is installed on first use.

pub mod browser;
pub mod npm;
mod wasm;

pub use wasm::WasmTools;

fn announce_install(what: &str, destination: impl std::fmt::Display) {
    eprintln!("xtask: installing {what} in {destination}");
}
