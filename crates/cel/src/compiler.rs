//! From the text of an expression and its environment to a typed tree, and on to a program.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use cel::IdedExpr;
use kubecompat_structural::Schema;

use crate::functions::Patterns;
use crate::syntax::{self, Parsed};
use crate::{Dialect, Failure, Session, Type, behavior, checker, error};

/// All that an expression may name beside the functions of its dialect.
pub struct Environment<'e, 'a> {
    pub dialect: Dialect,
    pub variables: &'e [Variable<'a>],
    pub libraries: &'e [Library],
}

/// What only some kinds offer their expressions.
#[derive(Clone, Copy, PartialEq)]
pub enum Library {
    /// `Object{}`, `JSONPatch{}` and `jsonpatch.escapeKey`
    Patches,
    /// `cel.bind`
    Bindings,
    /// `includes`
    ListAttributes,
}

#[derive(Clone, Copy)]
pub struct Variable<'a> {
    pub name: &'static str,
    pub schema: Schema<'a>,
    /// What errors call its type, if that is an object.
    pub type_name: &'a str,
    pub is_optional: bool,
}

/// An expression that has passed the type check.
pub struct TypedTree<'a> {
    pub(crate) parsed: Arc<Parsed>,
    /// By the id of each node.
    pub(crate) types: BTreeMap<u64, Type<'a>>,
    pub(crate) used: BTreeSet<&'static str>,
    /// The server finds this only as it builds the program.
    pub(crate) bad_constant: Option<String>,
}

impl<'a> TypedTree<'a> {
    pub fn root(&self) -> &IdedExpr {
        &self.parsed.tree
    }

    pub fn type_of(&self, node: &IdedExpr) -> &Type<'a> {
        self.types.get(&node.id).unwrap_or(&Type::Unknown)
    }

    pub fn result(&self) -> &Type<'a> {
        self.type_of(self.root())
    }

    pub fn into_program(self) -> Result<Program, Failure> {
        match self.bad_constant {
            Some(why) => error(format!("program instantiation failed: {why}")),
            None => Ok(Program {
                has_vague_result: self.result().is_vague(),
                parsed: self.parsed,
                used: self.used.into_iter().collect(),
            }),
        }
    }
}

/// What a `Session` evaluates.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) parsed: Arc<Parsed>,
    pub(crate) used: Arc<[&'static str]>,
    /// The server may know its type, and refuse it for that.
    pub has_vague_result: bool,
}

impl Program {
    pub fn uses(&self, variable: &str) -> bool {
        self.used.contains(&variable)
    }
}

type Parse = Result<Arc<Parsed>, Failure>;

/// It remembers the texts and the patterns that it has read, so related expressions should share one.
#[derive(Debug, Default)]
pub struct Compiler {
    /// By text, and by whether the optional syntax is allowed.
    parsed: Mutex<BTreeMap<(String, bool), Parse>>,
    patterns: Patterns,
}

impl Compiler {
    pub fn check<'a>(
        &self,
        source: &str,
        environment: &Environment<'_, 'a>,
    ) -> Result<TypedTree<'a>, Failure> {
        checker::check(self.parse(source, environment.dialect)?, environment, &self.patterns)
    }

    fn parse(&self, source: &str, dialect: Dialect) -> Parse {
        let has_optionals = dialect.compiles(behavior::OPTIONAL_SYNTAX);
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = parsed.entry((source.into(), has_optionals));
        entry.or_insert_with(|| syntax::parse(source, has_optionals).map(Arc::new)).clone()
    }

    /// How many texts it remembers.
    pub fn texts(&self) -> usize {
        self.parsed.lock().map_or(0, |parsed| parsed.len())
    }

    /// For the expressions that judge one object, and share its budget.
    pub fn session(&self, dialect: Dialect) -> Session {
        Session::new(dialect, self.patterns.clone())
    }
}
