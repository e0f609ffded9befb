//! CEL as Kubernetes has it, on top of the `cel` crate. It knows no CRD and no kind.
//!
//! That crate parses and evaluates. It has no type checker, no notion of cost and none of Kubernetes' functions.
//! So an expression is checked here (`checker`), and rewritten (`lower`) to send its calls through `functions`.

// A panic in wasm is a crash.
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::indexing_slicing, clippy::panic)]

mod behavior;
mod checker;
mod compiler;
pub mod cost;
mod data;
mod functions;
mod lower;
mod macros;
mod session;
mod signatures;
mod syntax;
mod types;
mod values;
mod vocabulary;

pub use behavior::Dialect;
pub use compiler::{Compiler, Environment, Library, Program, TypedTree, Variable};
pub use lower::TYPE_NAME;
pub use session::{Binding, Computed, Input, Session};
pub use types::{DECLARED, Type, UNKNOWN, is_reserved};
pub use vocabulary::vocabulary;

#[derive(Clone, Debug)]
pub enum Failure {
    /// The server fails too, in these words.
    Error(String),
    /// We cannot tell what the server does, for this reason.
    Unsupported(String),
}

fn error<T>(message: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Error(message.into()))
}

fn unsupported<T>(reason: impl Into<String>) -> Result<T, Failure> {
    Err(Failure::Unsupported(reason.into()))
}
