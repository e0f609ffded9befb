//! Rewrites a checked rule for the crate's evaluator: macros become loops, and calls go through `functions`.
//!
//! Of two errors the server reports the first and the crate the last. So a rule that ends in an error runs
//! again mirrored, with the operands of `&&` and `||` swapped and `all` and `exists` going backwards.

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue, MapEntryExpr,
    MapExpr, SelectExpr,
};

use crate::macros::{Kind, Macro};
use crate::syntax::{children, dotted_name};
use crate::{Failure, signatures, unsupported};

/// The one function that the evaluator is given. Its first argument names the function that is meant.
pub const DISPATCH: &str = "@call";
/// The key under which an object that is written out, such as `Object.spec{}`, keeps the name of its type.
pub const TYPE_NAME: &str = "@type";
const RESULT: &str = "@result";

type Lowered = Result<IdedExpr, Failure>;

pub fn lower(tree: &IdedExpr, is_mirrored: bool) -> Lowered {
    Lowering { is_mirrored, variables: Vec::new() }.lower(tree)
}

fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}

pub fn name(text: &str) -> IdedExpr {
    node(Expr::Ident(text.into()))
}

fn int(number: usize) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int((number as i64).into())))
}

fn boolean(value: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

fn text(text: &str) -> IdedExpr {
    node(Expr::Literal(LiteralValue::String(text.to_owned().into())))
}

fn list(elements: Vec<IdedExpr>) -> IdedExpr {
    node(Expr::List(ListExpr::new(elements)))
}

/// A call that the crate answers. For a method, `function` starts with a dot and the target comes first.
pub fn native(function: &str, mut args: Vec<IdedExpr>) -> IdedExpr {
    let method = function.strip_prefix('.').filter(|_| !args.is_empty());
    let target = method.map(|_| Box::new(args.remove(0)));
    node(Expr::Call(CallExpr { func_name: method.unwrap_or(function).into(), target, args }))
}

fn dispatch(function: &str, mut args: Vec<IdedExpr>) -> IdedExpr {
    args.insert(0, text(function));
    native(DISPATCH, args)
}

/// A copy is paid for, so that a rule cannot double a value again and again.
fn copy(value: IdedExpr) -> IdedExpr {
    if matches!(value.expr, Expr::Literal(_)) { value } else { dispatch("@copy", vec![value]) }
}

fn fold(range: IdedExpr, variable: &str, start: IdedExpr, go_on: IdedExpr, step: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: range,
        iter_var: variable.into(),
        iter_var2: None,
        accu_var: RESULT.into(),
        accu_init: start,
        loop_cond: go_on,
        loop_step: step,
        result: name(RESULT),
    })))
}

fn collect(range: IdedExpr, variable: &str, filter: Option<IdedExpr>, item: IdedExpr) -> IdedExpr {
    let mut step = native("_+_", vec![name(RESULT), list(vec![copy(item)])]);
    if let Some(filter) = filter {
        step = native("_?_:_", vec![filter, step, name(RESULT)]);
    }
    fold(range, variable, list(Vec::new()), boolean(true), step)
}

/// `present` if the optional has a value, which is then in `variable`. Only one of the two is evaluated.
fn unwrap(optional: IdedExpr, variable: &str, present: IdedExpr, absent: IdedExpr) -> IdedExpr {
    let mut folded = fold(
        dispatch("@content", vec![optional]),
        variable,
        list(Vec::new()),
        boolean(true),
        list(vec![present]),
    );
    if let Expr::Comprehension(comprehension) = &mut folded.expr {
        let is_absent = native("_==_", vec![name(RESULT), list(Vec::new())]);
        comprehension.result =
            native("_?_:_", vec![is_absent, absent, native("_[_]", vec![name(RESULT), int(0)])]);
    }
    folded
}

fn size(tree: &IdedExpr) -> usize {
    usize::from(!matches!(tree.expr, Expr::Literal(_))) + children(tree).into_iter().map(size).sum::<usize>()
}

struct Lowering<'a> {
    is_mirrored: bool,
    variables: Vec<(&'a str, IdedExpr)>,
}

impl<'a> Lowering<'a> {
    fn lower(&mut self, tree: &'a IdedExpr) -> Lowered {
        Ok(match &tree.expr {
            Expr::Literal(_) => tree.clone(),
            Expr::Ident(wanted) => self
                .variables
                .iter()
                .rfind(|(known, _)| known == wanted)
                .map_or(tree, |(_, bound)| bound)
                .clone(),
            Expr::Select(select) => self.select(select, false)?,
            Expr::List(written) => {
                let elements = self.all(&written.elements)?.into_iter().map(copy).collect();
                node(Expr::List(ListExpr::new_with_optionals(elements, written.optional_indices.clone())))
            }
            Expr::Map(map) => self.map(&map.entries, None)?,
            Expr::Struct(object) => self.map(&object.entries, Some(&object.type_name))?,
            Expr::Call(call) => self.call(call)?,
            _ => return unsupported("it builds a message"),
        })
    }

    fn all(&mut self, trees: impl IntoIterator<Item = &'a IdedExpr>) -> Result<Vec<IdedExpr>, Failure> {
        trees.into_iter().map(|tree| self.lower(tree)).collect()
    }

    fn map(&mut self, written: &'a [IdedEntryExpr], type_name: Option<&str>) -> Lowered {
        let entry = |key, value, optional| IdedEntryExpr {
            id: 0,
            expr: EntryExpr::MapEntry(MapEntryExpr { key, value, optional }),
        };
        let mut entries = Vec::from_iter(type_name.map(|name| entry(text(TYPE_NAME), text(name), false)));
        for IdedEntryExpr { expr, .. } in written {
            let (key, value, optional) = match expr {
                EntryExpr::MapEntry(own) => (copy(self.lower(&own.key)?), &own.value, own.optional),
                EntryExpr::StructField(own) => (text(&own.field), &own.value, own.optional),
            };
            entries.push(entry(key, copy(self.lower(value)?), optional));
        }
        Ok(node(Expr::Map(MapExpr { entries })))
    }

    fn select(&mut self, select: &'a SelectExpr, test: bool) -> Lowered {
        let operand = Box::new(self.lower(&select.operand)?);
        Ok(node(Expr::Select(SelectExpr { operand, field: select.field.clone(), test })))
    }

    fn call(&mut self, call: &'a CallExpr) -> Lowered {
        if let Some(found) = Macro::of(call) {
            return self.comprehension(&found);
        }
        let (function, target) = (call.func_name.trim_start_matches('.'), call.target.as_deref());
        let qualified = target.and_then(dotted_name).map(|prefix| format!("{prefix}.{function}"));
        if let Some(qualified) = qualified.filter(|name| signatures::exists(name)) {
            return Ok(dispatch(&qualified, self.all(&call.args)?));
        }
        Ok(match (function, target, call.args.as_slice()) {
            ("has", None, [IdedExpr { expr: Expr::Select(select), .. }]) => self.select(select, true)?,
            ("_&&_" | "_||_", None, args) if self.is_mirrored => {
                native(function, self.all(args.iter().rev())?)
            }
            (
                "_&&_" | "_||_" | "_?_:_" | "!_" | "_[_]" | "_[?_]" | "_?._" | "_*_" | "_/_" | "_%_" | "_-_",
                None,
                args,
            ) => native(function, self.all(args)?),
            ("or" | "orValue", Some(target), [fallback]) => {
                let kept = if function == "or" {
                    native("optional.of", vec![name("@value")])
                } else {
                    name("@value")
                };
                unwrap(self.lower(target)?, "@value", kept, self.lower(fallback)?)
            }
            (_, Some(target), args) => {
                dispatch(&format!(".{function}"), self.all([target].into_iter().chain(args))?)
            }
            (_, None, args) => dispatch(function, self.all(args)?),
        })
    }

    fn comprehension(&mut self, found: &Macro<'a>) -> Lowered {
        let range = self.lower(found.range)?;
        let outer = self.variables.len();
        let variable = &format!("@item{outer}");
        let is_pair = found.variables.len() == 2;
        let part =
            |index| if is_pair { native("_[_]", vec![name(variable), int(index)]) } else { name(variable) };
        for (index, written) in found.variables.iter().enumerate() {
            if let Expr::Ident(written) = &written.expr {
                self.variables.push((written, part(index)));
            }
        }
        let filter = found.filter.map(|filter| self.lower(filter)).transpose()?;
        let body = self.lower(found.body)?;
        self.variables.truncate(outer);

        let is_backwards = self.is_mirrored && matches!(found.kind, Kind::All | Kind::Exists);
        let cost = int(3 + size(found.body) + found.filter.map_or(0, size));
        let items = |range| dispatch("@range", vec![range, cost, boolean(is_pair), boolean(is_backwards)]);
        let none = || native("optional.none", Vec::new());
        let undecided = |test| native("@not_strictly_false", vec![test]);
        Ok(match found.kind {
            Kind::All => {
                let step = native("_&&_", vec![name(RESULT), body]);
                fold(items(range), variable, boolean(true), undecided(name(RESULT)), step)
            }
            Kind::Exists => {
                let step = native("_||_", vec![name(RESULT), body]);
                fold(
                    items(range),
                    variable,
                    boolean(false),
                    undecided(native("!_", vec![name(RESULT)])),
                    step,
                )
            }
            Kind::ExistsOne => {
                native("_==_", vec![collect(items(range), variable, Some(body), int(1)), list(vec![int(1)])])
            }
            Kind::Filter => collect(items(range), variable, Some(body), name(variable)),
            Kind::ToList => collect(items(range), variable, filter, body),
            Kind::ToMap => {
                dispatch("@map", vec![collect(items(range), variable, filter, list(vec![part(0), body]))])
            }
            Kind::ToEntries => dispatch("@merge", vec![collect(items(range), variable, filter, body)]),
            Kind::SortBy => dispatch(
                "@sortBy",
                vec![collect(items(range), variable, None, list(vec![body, name(variable)]))],
            ),
            Kind::OptionalMap => unwrap(range, variable, native("optional.of", vec![body]), none()),
            Kind::OptionalFlatMap => unwrap(range, variable, body, none()),
        })
    }
}
