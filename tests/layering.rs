//! Holds the order of the modules that `docs/architecture.md` describes.

use std::fs;
use std::path::Path;

const ENGINE: [&str; 11] = [
    "meta", "document", "schema", "release", "config", "kinds", "cel", "custom", "server", "cluster",
    "kubectl",
];

/// Every Rust file of a module, with its path.
fn sources(module: &Path) -> Vec<(String, String)> {
    match fs::read_dir(module) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            vec![(module.display().to_string(), read(module))]
        }
    }
}

fn read(file: &Path) -> String {
    fs::read_to_string(file).or_else(|_| fs::read_to_string(file.with_extension("rs"))).unwrap()
}

fn assert_never_mentions(module: &str, banned: &[String]) {
    for (path, text) in sources(Path::new(module)) {
        let found = banned.iter().find(|word| text.contains(*word));
        assert_eq!(found, None, "in {path}");
    }
}

#[test]
fn an_engine_module_uses_only_those_before_it() {
    for (position, module) in ENGINE.iter().enumerate() {
        let later = ENGINE[position + 1..]
            .iter()
            .flat_map(|later| [format!("engine::{later}"), format!("super::{later}::")]);
        assert_never_mentions(&format!("src/engine/{module}"), &later.collect::<Vec<_>>());
    }
}

#[test]
fn the_engine_has_no_io_clock_or_browser() {
    let banned =
        ["std::fs", "std::io", "std::env", "std::time", "wasm_bindgen", "crate::scenario", "crate::ui"];
    assert_never_mentions("src/engine", &banned.map(String::from));
}

#[test]
fn the_page_knows_only_scenarios_and_reports() {
    assert_never_mentions("src/ui", &["crate::engine".into()]);
}
