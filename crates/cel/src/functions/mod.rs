//! Every call of a rule: its cost is counted, and then we answer it or the crate does.

mod collections;
mod formats;
mod network;
mod printing;
mod quantity;
mod semver;
mod special;
mod text;
pub mod time;
mod url;

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cel::FunctionContext;
use cel::common::types::CelInt;
use cel::common::value::{CowVal, Val};
use kubecompat_meta::pattern::Pattern;
pub use special::Special;
pub use text::Patterns;

use crate::data::Data;
use crate::session::failure;
use crate::values::{self, Arg, Boxed, Ref, boolean, equal, int, length, weight};
use crate::{Dialect, Failure, behavior, error, lower, unsupported};

/// In units near the server's, which allows a rule as much. What costs more is not evaluated.
const RULE_BUDGET: usize = 1_000_000;
const OBJECT_BUDGET: usize = 1_500_000;

/// `None` if the function or these arguments are not a module's own.
type Answer<'v> = Result<Option<Boxed<'v>>, Failure>;

pub struct Machine {
    dialect: Dialect,
    patterns: Patterns,
    meter: Mutex<Meter>,
}

#[derive(Default)]
struct Meter {
    rule: usize,
    object: usize,
    /// Those that the object has paid to compile.
    patterns: BTreeMap<String, Arc<Pattern>>,
    /// Why a part of the rule could not be evaluated. `||` and `&&` may have dropped that error for another.
    doubt: Option<Failure>,
}

impl Meter {
    fn admit(&self) -> Result<(), Failure> {
        if self.object > OBJECT_BUDGET {
            unsupported("the object's rules cost too much in all")
        } else {
            Ok(())
        }
    }
}

impl Machine {
    pub fn new(dialect: Dialect, patterns: Patterns) -> Self {
        Self { dialect, patterns, meter: Mutex::default() }
    }

    fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn metered<T>(&self, evaluate: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        self.meter().rule = 0;
        self.meter().doubt = None;
        self.charge(1)?;
        let result = evaluate();
        self.charge(0)?;
        result.map_err(|failure| self.meter().doubt.take().unwrap_or(failure))
    }

    fn charge(&self, cost: usize) -> Result<(), Failure> {
        let mut meter = self.meter();
        meter.rule = meter.rule.saturating_add(cost);
        if meter.rule > RULE_BUDGET {
            return unsupported("it costs about as much as the server allows, or more");
        }
        meter.object += cost;
        meter.admit()
    }

    /// Fails once the object's budget is spent.
    pub fn admit(&self) -> Result<(), Failure> {
        self.meter().admit()
    }

    pub fn call<'c, 'v>(&self, call: &mut FunctionContext<'c, 'v>) -> Result<CowVal<'c, 'v>, Failure> {
        let result = self.dispatch(call);
        if let Err(doubt @ Failure::Unsupported(_)) = &result {
            self.meter().doubt.get_or_insert_with(|| doubt.clone());
        }
        result
    }

    fn dispatch<'c, 'v>(&self, call: &mut FunctionContext<'c, 'v>) -> Result<CowVal<'c, 'v>, Failure> {
        // A loop goes on after an error, and even to find a call's cost takes time.
        self.charge(0)?;
        let mut all = std::mem::take(&mut call.args).into_iter();
        let name = all.next();
        let Some(Arg::Str(name)) = name.as_deref().map(Arg::of) else {
            return unsupported("a call has no name");
        };
        if let [a, b] = all.as_slice()
            && let Some((cost, answer)) = of_integers(name, &**a, &**b)
        {
            return self.charge(cost).map(|()| CowVal::Owned(answer));
        }
        let given: Vec<_> = all.collect();
        let refs: Vec<Ref> = given.iter().map(|value| &**value).collect();
        let args: Vec<_> = refs.iter().map(|value| Arg::of(*value)).collect();
        self.charge(cost(name, &refs, &args))?;

        if name == "@copy"
            || name == "@range"
                && matches!(args.as_slice(), [Arg::List(_), _, Arg::Bool(false), Arg::Bool(false)])
        {
            return given.into_iter().next().map_or_else(|| unsupported("a call has no argument"), Ok);
        }
        if let Some(answer) = self.operator(name, &refs, &args)? {
            return Ok(CowVal::Owned(answer));
        }
        if let Some(answer) = collections::call(name, &refs, &args)? {
            return Ok(CowVal::Owned(answer));
        }
        let modules = [
            text::call,
            printing::call,
            time::call,
            quantity::call,
            network::call,
            url::call,
            semver::call,
            formats::call,
        ];
        for module in modules {
            if let Some(answer) = module(self, name, &args)? {
                return Ok(CowVal::Owned(answer));
            }
        }
        let mut scope = call.ptx.new_inner_scope();
        let names = ["@a", "@b", "@c", "@d"].into_iter().take(given.len());
        let expression = lower::native(name, names.clone().map(lower::name).collect());
        names.zip(given).for_each(|(name, value)| scope.add_variable_as_val(name, value.into_owned()));
        cel::Value::resolve_val(&expression, &scope)
            .map(|value| CowVal::Owned(value.into_owned()))
            .map_err(failure)
    }

    fn operator<'v>(&self, name: &str, refs: &[Ref<'_, 'v>], args: &[Arg<'_, 'v>]) -> Answer<'v> {
        let clash = |a: &dyn Val, b: &dyn Val| {
            !self.dialect.has(behavior::UNLIKE_TYPES_ARE_UNEQUAL)
                && a.get_type().kind() != b.get_type().kind()
        };
        Ok(Some(match (name, refs, args) {
            ("_==_" | "_!=_", [a, b], _) if clash(*a, *b) => return error("no such overload"),
            ("_==_" | "_!=_", [a, b], _) => boolean(equal(*a, *b) == (name == "_==_")),
            ("_<_", [a, b], _) => boolean(compare(*a, *b)?.is_lt()),
            ("_<=_", [a, b], _) => boolean(compare(*a, *b)?.is_le()),
            ("_>_", [a, b], _) => boolean(compare(*a, *b)?.is_gt()),
            ("_>=_", [a, b], _) => boolean(compare(*a, *b)?.is_ge()),
            ("@in", [item, _], [_, Arg::List(list)]) => {
                let is_there = values::items(*list).any(|other| equal(other, *item));
                if !is_there && values::items(*list).any(|other| clash(other, *item)) {
                    return error("no such overload");
                }
                boolean(is_there)
            }
            ("_+_", _, [Arg::List(a), Arg::List(b)]) => {
                match a.downcast_ref::<Data>().and_then(|set| set.merged(*b)) {
                    Some(merged) => merged?,
                    None => values::list(values::items(*a).chain(values::items(*b)).map(Val::clone_as_boxed)),
                }
            }
            ("_+_", [a, b], _) => add(*a, *b)?,
            ("double", _, [Arg::Str(text)]) if text.contains(['x', 'X']) => {
                match hexf_parse::parse_hexf64(text, true) {
                    Ok(number) => values::double(number),
                    Err(_) if text.contains(['p', 'P']) => {
                        return unsupported("it rounds a hexadecimal number");
                    }
                    Err(_) => return Ok(None),
                }
            }
            ("size" | ".size", _, [Arg::Str(text)]) => int(text.chars().count() as i64),
            ("size" | ".size", _, [Arg::List(value) | Arg::Map(value)]) => int(length(*value) as i64),
            ("size" | ".size", _, [Arg::Int(_)]) => return error("no such overload: size"),
            _ => return Ok(None),
        }))
    }
}

/// A short way for the calls that loops make most, with the cost and the answer that the long way gives.
fn of_integers(name: &str, a: &dyn Val, b: &dyn Val) -> Option<(usize, Boxed<'static>)> {
    let (a, b) = (*a.downcast_ref::<CelInt>()?.inner(), *b.downcast_ref::<CelInt>()?.inner());
    Some(match name.as_bytes() {
        b"_+_" => (1, int(a.checked_add(b)?)),
        b"_==_" => (0, boolean(a == b)),
        b"_!=_" => (0, boolean(a != b)),
        b"_<_" => (1, boolean(a < b)),
        b"_<=_" => (1, boolean(a <= b)),
        b"_>_" => (1, boolean(a > b)),
        b"_>=_" => (1, boolean(a >= b)),
        _ => return None,
    })
}

fn compare(a: &dyn Val, b: &dyn Val) -> Result<Ordering, Failure> {
    match (Arg::of(a), Arg::of(b)) {
        (Arg::Int(_) | Arg::Double(_), Arg::Str(_)) | (Arg::Str(_), Arg::Int(_) | Arg::Double(_)) => {
            error("no such overload")
        }
        _ => a.as_comparer().map_or_else(|| error("no such overload"), |a| a.compare(b).map_err(failure)),
    }
}

fn add<'v>(a: Ref<'_, 'v>, b: Ref<'_, 'v>) -> Result<Boxed<'v>, Failure> {
    a.as_adder()
        .map_or_else(|| error("no such overload"), |a| a.add(b).map(CowVal::into_owned).map_err(failure))
}

/// An upper bound on the work and on the size of the result.
fn cost(name: &str, refs: &[Ref], args: &[Arg]) -> usize {
    let heft = |index: usize| refs.get(index).map_or(1, |value| weight(*value));
    let count = |number: &i64| usize::try_from(*number).unwrap_or(0);
    match (name, args) {
        ("@range", [Arg::List(range) | Arg::Map(range), Arg::Int(each), ..]) => {
            let text = |item| if let Arg::Str(text) = Arg::of(item) { text.len() / 100 } else { 0 };
            length(*range).saturating_mul(count(each)).saturating_add(values::items(*range).map(text).sum())
        }
        ("size" | ".size", [Arg::List(_) | Arg::Map(_)])
        | ("@in", [_, Arg::Map(_)])
        | (".hasValue" | "type", _) => 1,
        ("_==_" | "_!=_", _) => heft(0).min(heft(1)) - 1,
        ("lists.range", [Arg::Int(length)]) => count(length),
        (".matches" | "matches" | ".find" | ".findAll", [_, Arg::Str(pattern), ..]) => {
            heft(0).saturating_mul(pattern.len() / 4 + 1)
        }
        (".replace", [Arg::Str(text), Arg::Str(old), ..]) => {
            heft(0) + (text.matches(old).count()).saturating_mul(heft(2))
        }
        (".split", [Arg::Str(text), Arg::Str(separator), ..]) => heft(0) + text.matches(separator).count(),
        (".join", [Arg::List(list), _]) => heft(0) + length(*list).saturating_mul(heft(1)),
        (".distinct", [Arg::List(list)]) => heft(0).saturating_mul(length(*list)),
        ("sets.contains" | "sets.equivalent" | "sets.intersects", [Arg::List(list), _]) => {
            length(*list).saturating_mul(heft(1))
        }
        (".indexOf" | ".lastIndexOf", [Arg::Str(_), ..]) => heft(0).saturating_mul(heft(1)),
        _ => (0..refs.len()).map(heft).sum::<usize>().saturating_sub(refs.len()) + 1,
    }
}
