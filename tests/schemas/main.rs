//! The user's own schemas, through `Playground`.

mod lifecycle;
mod lint;
mod loading;
mod properties;
mod support;
