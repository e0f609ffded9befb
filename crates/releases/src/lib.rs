//! The recorded Kubernetes releases, as JSON text. `docs/releases.md` says how they are made.
//!
//! A program holds only the files that it names, so the page can download the rest on demand.

use include_dir::{Dir, include_dir};

/// The list of releases.
pub const INDEX: &str = include_str!("../data/index.json");
/// When each API was served, across all releases.
pub const HISTORY: &str = include_str!("../data/history.json");
/// What every release does with each kind and field.
pub const TIMELINE: &str = include_str!("../data/timeline.json");

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The release file of a minor version, such as `1.34`.
pub fn file(version: &str) -> Option<&'static str> {
    let is_release = version.starts_with(|first: char| first.is_ascii_digit());
    FILES.get_file(format!("{version}.json")).filter(|_| is_release)?.contents_utf8()
}
