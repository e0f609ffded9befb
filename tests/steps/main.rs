//! Steps, the release matrix, plans, comparisons, kubectl, links and lessons, through `Playground`.

mod compare;
mod files;
mod kubectl;
mod lessons;
mod limits;
mod links;
mod matrix;
mod plan;
mod shortcut;
mod storage;
mod support;
