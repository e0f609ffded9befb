//! The user's own schemas: definitions, their lifecycles, and release files.

mod report;

use std::rc::Rc;

pub use report::*;
use serde::{Deserialize, Serialize};

/// YAML or JSON with any number of definitions and lifecycles, or one release file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SchemaFile {
    pub name: String,
    /// Shared, since a megabyte is common and scenarios are cloned.
    pub text: Rc<str>,
}

/// Schemas that ship with kubecompat, and a manifest that shows them off.
pub struct Example {
    pub title: &'static str,
    /// Each file's name and text.
    pub files: &'static [(&'static str, &'static str)],
    pub manifest: &'static str,
}

pub const EXAMPLES: &[Example] = &[];
