//! The user's own schemas: CRDs, their lifecycles, and release files.

pub mod component;
mod dump;
pub mod install;
pub mod library;

pub use install::{Installation, files_report};
pub use library::Library;
