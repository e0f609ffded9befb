//! The user's own schemas, through `Analyzer`.

mod cost;
mod lifecycle;
mod lint;
mod loading;
mod properties;
mod support;
