//! The user's own schemas: definitions, their lifecycles, and release files.

mod component;
mod install;
mod library;
pub mod lint;
mod report;

use std::rc::Rc;

pub(super) use install::{Installation, files_report};
pub(super) use library::Library;
pub use report::*;
use serde::{Deserialize, Serialize};

/// YAML or JSON with any number of definitions and lifecycles, or one release file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SchemaFile {
    pub name: String,
    /// Shared, since a megabyte is common and scenarios are cloned.
    pub text: Rc<str>,
}

/// The page compares scenarios many times on each keystroke, and `Rc<str>` alone would read the text each time.
impl PartialEq for SchemaFile {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && (Rc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

/// Schemas that ship with kubecompat, and a manifest that shows them off.
pub struct Example {
    pub title: &'static str,
    /// Each file's name and text.
    pub files: &'static [(&'static str, &'static str)],
    pub manifest: &'static str,
}

macro_rules! example {
    ($title:literal, [$($file:literal),+], $manifest:literal) => {
        Example {
            title: $title,
            files: &[$(($file, include_str!(concat!("../../../www/examples/", $file)))),+],
            manifest: include_str!(concat!("../../../www/examples/", $manifest)),
        }
    };
}

pub const EXAMPLES: &[Example] = &[
    example!("An API through five releases", ["cache-definition.yaml", "cache-lifecycle.yaml"], "cache.yaml"),
    example!("A field lost in conversion", ["lamp-definition.yaml"], "lamp.yaml"),
    example!("Breaking changes", ["backup-old.yaml", "backup-new.yaml"], "backup.yaml"),
];
