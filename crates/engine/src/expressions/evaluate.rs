//! Runs the expressions of an admission policy on one request.

use std::cell::RefCell;

use kubecompat_cel::{Binding, Compiler, Computed, Dialect, Environment, Failure, Input, Library, UNKNOWN};
use kubecompat_document::Json;
use kubecompat_meta::Version;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Purpose, Scope, variables};

const INPUTS: [&str; 5] = ["object", "oldObject", "params", "request", "namespaceObject"];
/// Someone who types a policy makes a new text with each key.
const MOST_REMEMBERED: usize = 2000;

thread_local! {
    /// Parsing costs more than all the rest, and the same expressions meet every object.
    static COMPILER: RefCell<Compiler> = RefCell::default();
}

#[derive(Serialize, Deserialize)]
pub struct Evaluation {
    pub binary: Version,
    /// A member for each of `INPUTS`. Without `request.userInfo`, an expression that reads it is undecided.
    pub inputs: Value,
    /// Names and sources. Each may use those before it.
    pub variables: Vec<(String, String)>,
    pub expressions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Evaluated {
    Value(Value),
    /// A value that JSON has no form for, such as a quantity.
    Opaque,
    /// In the server's words.
    Error(String),
    Undecided(String),
}

pub(super) fn evaluate(evaluation: &Evaluation) -> Vec<Evaluated> {
    COMPILER.with_borrow_mut(|compiler| {
        if compiler.texts() > MOST_REMEMBERED {
            *compiler = Compiler::default();
        }
        evaluate_with(compiler, evaluation)
    })
}

fn evaluate_with(compiler: &Compiler, evaluation: &Evaluation) -> Vec<Evaluated> {
    // A stored policy may use all that the binary has.
    let dialect = Dialect { binary: evaluation.binary, compatibility: evaluation.binary };
    let inputs = INPUTS.map(|name| Input::untyped(evaluation.inputs.at(name)));
    let session = compiler.session(dialect);
    let run = |source: &str, known: &[Known]| -> Result<(String, Computed), Failure> {
        let types = known.iter().map(|own| (own.name.into(), own.type_name.clone()));
        let scope = Scope { has_params: true, variables: Some(types.collect()) };
        let schemas = variables::of(Purpose::Variable, &scope, dialect);
        let variables = &variables::declared(&schemas);
        let tree =
            compiler.check(source, &Environment { dialect, variables, libraries: &[Library::Patches] })?;
        let type_name = if tree.result().is_vague() { UNKNOWN.into() } else { tree.result().to_string() };
        let program = tree.into_program()?;
        let lacks_user = source.contains("userInfo") && !evaluation.inputs.has("request.userInfo");
        if lacks_user || program.uses("authorizer") || program.uses("authorizer.requestResource") {
            return Err(Failure::Unsupported("it depends on who sends the request".into()));
        }
        let results = Input::of_results(known.iter().map(Known::as_seen));
        let named = INPUTS.into_iter().zip(&inputs).chain([("variables", &results)]);
        let bindings: Vec<_> =
            named.map(|(name, input)| Binding { name, input: Some(input), is_optional: false }).collect();
        Ok((type_name, session.compute(&program, &bindings)?))
    };
    let mut known = Vec::new();
    for (name, source) in &evaluation.variables {
        let (type_name, result) = match run(source, &known) {
            Ok((type_name, value)) => (type_name, Ok(value)),
            Err(failure) => (UNKNOWN.into(), Err(failure)),
        };
        known.push(Known { name, type_name, result });
    }
    let of_expression = |source: &String| told(&run(source, &known).map(|(_, value)| value));
    known
        .iter()
        .map(|own| told(&own.result))
        .chain(evaluation.expressions.iter().map(of_expression))
        .collect()
}

/// A variable of the policy. The server evaluates one only when it is used, which comes to the same.
struct Known<'a> {
    name: &'a str,
    type_name: String,
    result: Result<Computed, Failure>,
}

impl Known<'_> {
    fn as_seen(&self) -> (&str, Result<&Computed, Failure>) {
        let passed_on = |failure: &Failure| match failure {
            Failure::Error(why) => {
                Failure::Error(format!("composited variable \"{}\" fails to evaluate: {why}", self.name))
            }
            doubt => doubt.clone(),
        };
        (self.name, self.result.as_ref().map_err(passed_on))
    }
}

fn told(result: &Result<Computed, Failure>) -> Evaluated {
    match result {
        Ok(value) => value.to_json().map_or(Evaluated::Opaque, Evaluated::Value),
        Err(Failure::Error(why)) => Evaluated::Error(why.clone()),
        Err(Failure::Unsupported(why)) => Evaluated::Undecided(why.clone()),
    }
}
