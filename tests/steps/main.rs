//! Steps, the release matrix, plans, comparisons and kubectl, through `Playground`.

mod compare;
mod matrix;
mod plan;
mod storage;
mod support;
