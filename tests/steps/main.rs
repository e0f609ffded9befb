//! Steps, the views, the release matrix, plans, comparisons, kubectl, links and lessons, through `Analyzer`.

mod compare;
mod discovery;
mod files;
mod kubectl;
mod lessons;
mod limits;
mod links;
mod losses;
mod matrix;
mod openapi;
mod ownership;
mod plan;
mod shortcut;
mod storage;
mod support;
