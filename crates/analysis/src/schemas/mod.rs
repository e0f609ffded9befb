//! The user's own schemas: definitions, their lifecycles, and release files.

mod component;
mod install;
mod library;
pub mod lint;

pub(super) use install::{Installation, files_report};
pub(super) use library::Library;
