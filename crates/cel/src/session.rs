//! Evaluates compiled rules, and tells the server's errors from our own shortcomings.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use cel::common::types::{self, CelOptional, Type};
use cel::common::value::CowVal;
use cel::{Context, Env, ExecutionError, FunctionContext, extensions};
use kubecompat_structural::Schema;
use serde_json::Value;

use crate::functions::{Machine, Patterns};
use crate::lower::{DISPATCH, lower};
use crate::values::{Arg, Boxed};
use crate::{Dialect, Failure, Program, data, error, unsupported};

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

/// A value with its schema. It is converted when an expression first needs it.
pub struct Input<'a> {
    schema: Schema<'a>,
    value: &'a Value,
    converted: OnceCell<Boxed<'static>>,
}

impl<'a> Input<'a> {
    pub fn new(schema: Schema<'a>, value: &'a Value) -> Self {
        Self { schema, value, converted: OnceCell::new() }
    }

    fn of(converted: Boxed<'static>) -> Self {
        Self { schema: Schema::NONE, value: &Value::Null, converted: converted.into() }
    }

    /// JSON whose types are known only as it is read.
    pub fn untyped(value: &Value) -> Self {
        Self::of(data::untyped(value))
    }

    /// A map of named results. An expression that comes to a failure fails with it.
    pub fn of_results<'r>(results: impl Iterator<Item = (&'r str, Result<&'r Computed, Failure>)>) -> Self {
        let owned = results.map(|(name, result)| (name.into(), result.map(|own| own.0.clone_as_boxed())));
        Self::of(data::results(owned.collect()))
    }

    fn convert(&self, dialect: Dialect) -> Boxed<'static> {
        data::meet(self.converted.get_or_init(|| data::convert(self.schema, self.value, dialect)))
            .clone_as_boxed()
    }
}

/// The result of an expression.
pub struct Computed(Boxed<'static>);

impl Computed {
    /// `None` for a value that JSON has no form for. An object that was written out has its type's name in `TYPE_NAME`.
    pub fn to_json(&self) -> Option<Value> {
        data::to_json(&*self.0)
    }
}

/// What a variable holds in one evaluation.
#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub name: &'static str,
    pub input: Option<&'a Input<'a>>,
    /// If not, a program that uses it fails without an input.
    pub is_optional: bool,
}

pub struct Session {
    context: Context<'static, 'static>,
    machine: Arc<Machine>,
    dialect: Dialect,
}

impl Session {
    pub(super) fn new(dialect: Dialect, patterns: Patterns) -> Self {
        let machine = Arc::new(Machine::new(dialect, patterns));
        let shared = Arc::clone(&machine);
        let dispatch: Function = Box::new(move |call| shared.call(call).map_err(as_error));
        let mut context = Context::with_env(Arc::clone(&ENV));
        context.add_function(DISPATCH, dispatch).ok();
        Self { context, machine, dialect }
    }

    pub fn evaluate_bool(&self, program: &Program, bindings: &[Binding]) -> Result<bool, Failure> {
        match Arg::of(&*data::unless_unreadable(|| self.evaluate(program, bindings))?) {
            Arg::Bool(verdict) => Ok(verdict),
            _ => unsupported("its result is not a bool"),
        }
    }

    pub fn evaluate_string(&self, program: &Program, bindings: &[Binding]) -> Result<String, Failure> {
        match Arg::of(&*data::unless_unreadable(|| self.evaluate(program, bindings))?) {
            Arg::Str(text) => Ok(text.into()),
            _ => unsupported("its result is not a string"),
        }
    }

    pub fn compute(&self, program: &Program, bindings: &[Binding]) -> Result<Computed, Failure> {
        self.evaluate(program, bindings).map(Computed)
    }

    /// Evaluates what names no variable, to see whether it fails.
    pub(crate) fn fold(&self, constant: &cel::IdedExpr) -> Result<(), Failure> {
        let program = lower(constant, false)?;
        self.machine.metered(|| cel::Value::resolve_val(&program, &self.context).map(drop).map_err(failure))
    }

    fn evaluate(&self, compiled: &Program, bindings: &[Binding]) -> Result<Boxed<'static>, Failure> {
        // Converting an input is not metered, so it must not go on after the budget.
        self.machine.admit()?;
        let mut scope = self.context.new_inner_scope();
        for Binding { name, input, is_optional } in
            bindings.iter().filter(|binding| compiled.uses(binding.name))
        {
            match input.map(|input| input.convert(self.dialect)) {
                value if *is_optional => scope.add_variable_as_val(*name, Box::new(CelOptional::from(value))),
                Some(value) => scope.add_variable_as_val(*name, value),
                None => return error(format!("no such attribute(s): {name}")),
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

pub fn as_error(failure: Failure) -> ExecutionError {
    match failure {
        Failure::Error(message) => ExecutionError::function_error(ERROR, message),
        Failure::Unsupported(reason) => ExecutionError::function_error(UNSUPPORTED, reason),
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
