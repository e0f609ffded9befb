//! The examples of the Schemas tab.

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
