//! Evaluates compiled rules, and tells the server's errors from our own shortcomings.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use cel::common::types::{self, CelOptional, Type};
use cel::common::value::CowVal;
use cel::{Context, Env, ExecutionError, FunctionContext, extensions};
use serde_json::Value;

use super::functions::{Machine, Patterns};
use super::lower::{DISPATCH, lower};
use super::values::{Arg, Boxed};
use super::{Compiled, Failure, data, error, unsupported};
use crate::cel::behavior::Dialect;
use crate::cel::schema::Node;

/// A `Failure` passes through the crate as an error of a function with one of these names.
pub const ERROR: &str = "@error";
const UNSUPPORTED: &str = "@unsupported";

type Function = Box<
    dyn for<'c, 'v> Fn(&mut FunctionContext<'c, 'v>) -> Result<CowVal<'c, 'v>, ExecutionError> + Send + Sync,
>;

static ENV: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut env = Env::stdlib();
    // A declaration fails only as a duplicate, and a missing one leaves a rule not evaluated.
    env.add_extension(extensions::strings).ok();
    env.add_extension(extensions::lists).ok();
    for name in [
        types::DURATION_TYPE,
        types::TIMESTAMP_TYPE,
        Type::new_opaque_type("net.IP"),
        Type::new_opaque_type("net.CIDR"),
    ] {
        env.add_type(name).ok();
    }
    Arc::new(env)
});

/// `self` and `oldSelf`, converted when a rule first needs them.
pub struct Subject<'a> {
    node: &'a Node,
    dialect: Dialect,
    new: (&'a Value, Converted),
    old: Option<(&'a Value, Converted)>,
}

type Converted = OnceCell<Boxed<'static>>;

impl<'a> Subject<'a> {
    pub fn new(node: &'a Node, value: &'a Value, old: Option<&'a Value>, dialect: Dialect) -> Self {
        Self { node, dialect, new: (value, OnceCell::new()), old: old.map(|old| (old, OnceCell::new())) }
    }

    pub fn has_old(&self) -> bool {
        self.old.is_some()
    }

    fn convert(&self, (value, converted): &(&Value, Converted)) -> Boxed<'static> {
        data::meet(converted.get_or_init(|| data::convert(self.node, value, self.dialect))).clone_as_boxed()
    }
}

pub struct Session {
    context: Context<'static, 'static>,
    machine: Arc<Machine>,
}

impl Session {
    pub(super) fn new(dialect: Dialect, patterns: Patterns) -> Self {
        let machine = Arc::new(Machine::new(dialect, patterns));
        let shared = Arc::clone(&machine);
        let dispatch: Function = Box::new(move |call| {
            shared.call(call).map_err(|failure| match failure {
                Failure::Error(message) => ExecutionError::function_error(ERROR, message),
                Failure::Unsupported(reason) => ExecutionError::function_error(UNSUPPORTED, reason),
            })
        });
        let mut context = Context::with_env(Arc::clone(&ENV));
        context.add_function(DISPATCH, dispatch).ok();
        Self { context, machine }
    }

    pub fn verdict(
        &self,
        rule: &Compiled,
        subject: &Subject,
        is_old_optional: bool,
    ) -> Result<bool, Failure> {
        match Arg::of(&*data::unless_unreadable(|| self.evaluate(rule, subject, is_old_optional))?) {
            Arg::Bool(verdict) => Ok(verdict),
            _ => unsupported("its result is not a bool"),
        }
    }

    /// The server gives a message the plain `oldSelf`, even if the rule has an optional one.
    pub fn message(&self, expression: &Compiled, subject: &Subject) -> Result<String, Failure> {
        match Arg::of(&*data::unless_unreadable(|| self.evaluate(expression, subject, false))?) {
            Arg::Str(message) => Ok(message.into()),
            _ => unsupported("its result is not a string"),
        }
    }

    fn evaluate(
        &self,
        compiled: &Compiled,
        subject: &Subject,
        is_old_optional: bool,
    ) -> Result<Boxed<'static>, Failure> {
        // Converting a subject is not metered, so it must not go on after the budget.
        self.machine.admit()?;
        let mut scope = self.context.new_inner_scope();
        scope.add_variable_as_val("self", subject.convert(&subject.new));
        if compiled.uses_old {
            match subject.old.as_ref().map(|old| subject.convert(old)) {
                old if is_old_optional => {
                    scope.add_variable_as_val("oldSelf", Box::new(CelOptional::from(old)))
                }
                Some(old) => scope.add_variable_as_val("oldSelf", old),
                None => return error("no such attribute(s): oldSelf"),
            }
        }
        let run = |is_mirrored: bool| {
            let [straight, mirrored] = &compiled.parsed.lowered;
            let cell = if is_mirrored { mirrored } else { straight };
            let program = cell
                .get_or_init(|| lower(&compiled.parsed.tree, is_mirrored))
                .as_ref()
                .map_err(Failure::clone)?;
            self.machine
                .metered(|| cel::Value::resolve_val(program, &scope).map(CowVal::into_owned).map_err(failure))
        };
        match run(false) {
            Err(Failure::Error(last)) => match run(true) {
                Err(Failure::Error(first)) => error(first),
                _ => error(last),
            },
            other => other,
        }
    }
}

/// The server's words for an error of the crate, where we know them.
pub fn failure(found: ExecutionError) -> Failure {
    use ExecutionError as E;
    Failure::Error(match found {
        E::FunctionError { function, message } if function == UNSUPPORTED => {
            return Failure::Unsupported(message);
        }
        E::FunctionError { function, message } => {
            let shared =
                ["index out of range", "invalid substring range", "cannot slice(", "optional.none()"];
            match (function.as_str(), message.as_str()) {
                (ERROR, _) | (_, "integer overflow" | "unsigned integer overflow") => message,
                _ if shared.iter().any(|start| message.starts_with(start)) => message,
                ("int" | "uint" | "double" | "bool", _) => {
                    format!("type conversion error from 'string' to '{function}'")
                }
                _ => return Failure::Unsupported(format!("{function} fails in the CEL library: {message}")),
            }
        }
        E::NoSuchKey(key) => format!("no such key: {key}"),
        E::IndexOutOfBounds(cel::Value::Int(index)) => format!("index out of bounds: {index}"),
        E::DivisionByZero(_) => "division by zero".into(),
        E::RemainderByZero(_) => "modulus by zero".into(),
        E::Overflow(_, cel::Value::UInt(_), _) => "unsigned integer overflow".into(),
        E::Overflow(..) => "integer overflow".into(),
        E::UnexpectedType { want, .. } if want == "bool" => "no such overload".into(),
        E::UnsupportedBinaryOperator(..) => "no such overload".into(),
        E::NoSuchOverload(call)
            if call.argument_types().iter().all(|name| name == "int" || name == "string") =>
        {
            "no such overload".into()
        }
        other => return Failure::Unsupported(format!("the CEL library fails on it: {other}")),
    })
}
