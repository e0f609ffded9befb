//! CEL as Kubernetes has it, on top of the `cel` crate.
//!
//! The crate parses and evaluates. It has no type checker, no limit on cost and none of Kubernetes' functions.
//! So a parsed rule is checked here (`checker`), and rewritten (`lower`) to send its calls through `functions`.

mod checker;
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

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub use session::{Session, Subject};
pub use vocabulary::vocabulary;

use super::behavior::Dialect;
use super::schema::Node;
use functions::Patterns;
use syntax::Parsed;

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

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Verdict,
    Message,
}

/// The text of a rule or a message, and how it compiled for the last server.
#[derive(Debug)]
pub struct Expression {
    pub source: String,
    compiled: RefCell<Option<(Dialect, Result<Compiled, Failure>)>>,
}

impl Expression {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: RefCell::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Compiled {
    pub uses_old: bool,
    parsed: Rc<Parsed>,
}

type Parse = Result<Rc<Parsed>, Failure>;

/// What the rules of one schema share.
#[derive(Debug, Default)]
pub struct Library {
    /// By text, and by whether the optional syntax is allowed.
    parsed: RefCell<BTreeMap<(String, bool), Parse>>,
    patterns: Patterns,
}

impl Library {
    pub fn compile(
        &self,
        expression: &Expression,
        node: &Node,
        is_old_optional: bool,
        wanted: Wanted,
        dialect: Dialect,
    ) -> Result<Compiled, Failure> {
        let mut known = expression.compiled.borrow_mut();
        if let Some((_, compiled)) = known.as_ref().filter(|(compiled_for, _)| *compiled_for == dialect) {
            return compiled.clone();
        }
        let compiled = self.parse(&expression.source, dialect).and_then(|parsed| {
            let uses_old = checker::check(&parsed, node, is_old_optional, wanted, dialect, &self.patterns)?;
            Ok(Compiled { uses_old, parsed })
        });
        let compiled = match compiled {
            Err(Failure::Error(detail)) if wanted == Wanted::Message => {
                error(format!("messageExpression {}", detail.trim_start_matches("program ")))
            }
            other => other,
        };
        *known = Some((dialect, compiled.clone()));
        compiled
    }

    fn parse(&self, source: &str, dialect: Dialect) -> Parse {
        let has_optionals = dialect.compiles(super::behavior::OPTIONAL_SYNTAX);
        let mut parsed = self.parsed.borrow_mut();
        let entry = parsed.entry((source.into(), has_optionals));
        entry.or_insert_with(|| syntax::parse(source, has_optionals).map(Rc::new)).clone()
    }

    /// For the rules of one object.
    pub fn session(&self, dialect: Dialect) -> Session {
        Session::new(dialect, self.patterns.clone())
    }
}

/// Whether a value of this schema has a type in CEL.
fn is_visible(node: &Node) -> bool {
    types::Type::of(node, String::new()).is_some()
}
