//! Parsing, within limits, and compile errors as the server prints them.

use std::sync::OnceLock;

use cel::common::ast::{EntryExpr, Expr, LiteralValue, MapExpr, SourceInfo, StructExpr};
use cel::{Env, IdedExpr};

use crate::{Failure, unsupported};

const MAX_BYTES: usize = 16 << 10;
/// Of brackets and of chains of operators, for the parser's stack, and of the tree, for the evaluator's.
const MAX_NESTING: u16 = 34;
const MAX_HEIGHT: usize = 48;
/// The crate's parser follows the server's grammar. Its other errors are about its own limits.
const SHARED_ERRORS: [&str; 3] = ["Syntax error:", "reserved identifier:", "unsupported syntax '"];

#[derive(Debug)]
pub struct Parsed {
    /// With macros as plain calls.
    pub tree: IdedExpr,
    positions: SourceInfo,
    /// What `lower` makes of it, in order and mirrored.
    pub lowered: [OnceLock<Result<IdedExpr, Failure>>; 2],
}

/// A compile error at a line and a column, both from 1.
pub type Issue = ((usize, usize), String);

pub fn parse(source: &str, has_optionals: bool) -> Result<Parsed, Failure> {
    if source.len() > MAX_BYTES {
        return unsupported(format!("it is longer than {MAX_BYTES} bytes"));
    }
    let parser =
        Env::default().with_optional_support(has_optionals).parser().max_recursion_depth(MAX_NESTING);
    match parser.parse_with_source_info(source) {
        Ok((tree, _)) if is_higher(&tree, MAX_HEIGHT) => unsupported("it is nested too deeply"),
        Ok((tree, positions)) => Ok(Parsed { tree, positions, lowered: Default::default() }),
        Err(found) => {
            let is_shared = |message: &str| SHARED_ERRORS.iter().any(|start| message.starts_with(start));
            if found.errors.iter().any(|error| error.msg.contains("ecursion")) {
                return unsupported("it is nested too deeply");
            }
            // A name in backticks is valid from some release on.
            if source.contains('`') && found.errors.iter().any(|error| error.msg.contains("'`'"))
                || !found.errors.iter().any(|error| is_shared(&error.msg))
            {
                return unsupported("the CEL library cannot parse it");
            }
            let issues = found.errors.into_iter().filter(|error| is_shared(&error.msg));
            let place = |(line, column): (isize, isize)| (line.unsigned_abs(), column.unsigned_abs());
            Err(refusal(source, issues.map(|error| (place(error.pos), reword(error.msg))).collect()))
        }
    }
}

/// After a whole expression the server names only the end of the input, and the crate every operator too.
fn reword(message: String) -> String {
    message
        .split_once(" expecting {<EOF>,")
        .map(|(start, _)| format!("{start} expecting <EOF>"))
        .unwrap_or(message)
}

impl Parsed {
    pub fn place(&self, expression: &IdedExpr) -> (usize, usize) {
        self.place_of(expression.id)
    }

    pub fn place_of(&self, id: u64) -> (usize, usize) {
        let offset = self.positions.offset_for(id).map_or(0, |(start, _)| start as usize);
        let before = self.positions.source.get(..offset).unwrap_or_default();
        let line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, line.chars().count() + 1)
    }

    pub fn refusal(&self, issues: Vec<Issue>) -> Failure {
        refusal(&self.positions.source, issues)
    }
}

fn refusal(source: &str, mut issues: Vec<Issue>) -> Failure {
    issues.sort_by_key(|(place, _)| *place);
    let print = |((line, column), message): &Issue| {
        if source.is_empty() {
            return format!("ERROR: <input>:1:0: {message}");
        }
        let text = source.split('\n').nth(line.saturating_sub(1)).unwrap_or_default().replace('\t', " ");
        let mut characters = text.chars();
        let before = characters.by_ref().take(column.saturating_sub(1));
        let dots: String = before.map(|c| if c.is_ascii() { '.' } else { '．' }).collect();
        let caret = if characters.next().is_none_or(|c| c.is_ascii()) { '^' } else { '＾' };
        format!("ERROR: <input>:{line}:{column}: {message}\n | {text}\n | {dots}{caret}")
    };
    let printed: Vec<_> = issues.iter().take(100).map(print).collect();
    Failure::Error(format!("compilation failed: {}", printed.join("\n")))
}

fn is_higher(tree: &IdedExpr, height: usize) -> bool {
    height == 0 || children(tree).into_iter().any(|child| is_higher(child, height - 1))
}

pub fn children(tree: &IdedExpr) -> Vec<&IdedExpr> {
    match &tree.expr {
        Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).collect(),
        Expr::Select(select) => vec![&select.operand],
        Expr::List(list) => list.elements.iter().collect(),
        Expr::Map(MapExpr { entries }) | Expr::Struct(StructExpr { entries, .. }) => (entries.iter())
            .flat_map(|entry| match &entry.expr {
                EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                EntryExpr::StructField(field) => vec![&field.value],
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// `a.b.c`, if the expression is no more than that.
pub fn dotted_name(tree: &IdedExpr) -> Option<String> {
    match &tree.expr {
        Expr::Ident(name) => Some(name.clone()),
        Expr::Select(select) => Some(format!("{}.{}", dotted_name(&select.operand)?, select.field)),
        _ => None,
    }
}

pub fn string_literal(tree: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &tree.expr { Some(text.inner()) } else { None }
}
