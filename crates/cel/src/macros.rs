//! The calls that bind variables.

use cel::IdedExpr;
use cel::common::ast::{CallExpr, Expr};
use kubecompat_meta::behavior::{ALWAYS, Behavior};

use crate::behavior::{OPTIONAL_SYNTAX, SORTING, TWO_VARIABLE_MACROS};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    All,
    Exists,
    ExistsOne,
    Filter,
    ToList,
    ToMap,
    ToEntries,
    OptionalMap,
    OptionalFlatMap,
    SortBy,
}

pub struct Macro<'a> {
    pub kind: Kind,
    pub since: Behavior,
    pub range: &'a IdedExpr,
    pub variables: &'a [IdedExpr],
    pub filter: Option<&'a IdedExpr>,
    pub body: &'a IdedExpr,
}

impl<'a> Macro<'a> {
    pub fn of(call: &'a CallExpr) -> Option<Self> {
        let (kind, variables, since) = match (call.func_name.as_str(), call.args.len()) {
            ("all", 2) => (Kind::All, 1, ALWAYS),
            ("exists", 2) => (Kind::Exists, 1, ALWAYS),
            ("exists_one", 2) => (Kind::ExistsOne, 1, ALWAYS),
            ("filter", 2) => (Kind::Filter, 1, ALWAYS),
            ("map", 2 | 3) => (Kind::ToList, 1, ALWAYS),
            ("optMap", 2) => (Kind::OptionalMap, 1, OPTIONAL_SYNTAX),
            ("optFlatMap", 2) => (Kind::OptionalFlatMap, 1, OPTIONAL_SYNTAX),
            ("sortBy", 2) => (Kind::SortBy, 1, SORTING),
            ("all", 3) => (Kind::All, 2, TWO_VARIABLE_MACROS),
            ("exists", 3) => (Kind::Exists, 2, TWO_VARIABLE_MACROS),
            ("exists_one" | "existsOne", 3) => (Kind::ExistsOne, 2, TWO_VARIABLE_MACROS),
            ("transformList", 3 | 4) => (Kind::ToList, 2, TWO_VARIABLE_MACROS),
            ("transformMap", 3 | 4) => (Kind::ToMap, 2, TWO_VARIABLE_MACROS),
            ("transformMapEntry", 3 | 4) => (Kind::ToEntries, 2, TWO_VARIABLE_MACROS),
            _ => return None,
        };
        let (variables, rest) = call.args.split_at_checked(variables)?;
        let (body, filter) = rest.split_last()?;
        Some(Self { kind, since, range: call.target.as_deref()?, variables, filter: filter.first(), body })
    }
}

/// `cel.bind(name, value, body)`
pub struct Bind<'a> {
    pub name: &'a str,
    pub value: &'a IdedExpr,
    pub body: &'a IdedExpr,
}

impl<'a> Bind<'a> {
    pub fn of(call: &'a CallExpr) -> Option<Self> {
        match (&call.target.as_ref()?.expr, call.func_name.as_str(), call.args.as_slice()) {
            (Expr::Ident(space), "bind", [IdedExpr { expr: Expr::Ident(name), .. }, value, body])
                if space == "cel" =>
            {
                Some(Self { name, value, body })
            }
            _ => None,
        }
    }
}
