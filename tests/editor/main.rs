//! Completion, hover, "did you mean" and annotations that became fields, as the page asks for them.

mod annotations;
mod completion;
mod descriptions;
mod histories;
mod hover;
mod rewrite;
mod suggestions;
mod support;
mod verdicts;
