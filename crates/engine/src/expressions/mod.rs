//! The CEL in built-in kinds: admission policies, match conditions and device selectors.

mod compile;
mod evaluate;
pub mod hook;
mod variables;

pub use evaluate::{Evaluated, Evaluation};
use kubecompat_cel::Dialect;
use kubecompat_meta::Version;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::validation::At;

/// What an expression is for, which decides its variables and the type of its result.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Purpose {
    Condition,
    Message,
    AuditValue,
    Variable,
    ApplyConfiguration,
    JsonPatch,
    DeviceSelector { has_shared_devices: bool, has_list_attributes: bool },
}

/// What the expressions of one object can name, beyond what their purpose gives them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scope {
    pub has_params: bool,
    /// Each of a policy's variables so far, with its type. `None` where there is no `variables` at all.
    pub variables: Option<Vec<(String, String)>>,
}

#[derive(Serialize, Deserialize)]
struct Task {
    binary: Version,
    compatibility: Version,
    source: String,
    purpose: Purpose,
    scope: Scope,
}

#[derive(Serialize, Deserialize)]
enum Job {
    Compile(Task),
    Evaluate(Evaluation),
}

#[derive(Serialize, Deserialize)]
enum Compiled {
    /// With the type of its result.
    Fine(String),
    Invalid(String),
    TooCostly,
    Undecided(String),
}

pub fn dialect(config: &Config) -> Dialect {
    let binary = config.release.behaves_as();
    let follows_flag = config.has(behavior::CEL_COMPILES_FOR_COMPATIBILITY);
    Dialect { binary, compatibility: if follows_flag { config.min_compatibility } else { binary } }
}

/// Reports why the expression at `place` does not compile, and returns the type of its result.
/// One that the stored object has too may use all that the binary has.
pub fn check(place: &At, purpose: Purpose, scope: &Scope, stored: Option<&Value>) -> String {
    let source = place.str();
    if place.is_muted() {
        return "dyn".into();
    }
    let is_stored = stored.is_some_and(|stored| holds_text(stored, source));
    let own = dialect(place.config());
    let Dialect { binary, compatibility } = if is_stored { own.for_stored_rules() } else { own };
    match compiled(Task { binary, compatibility, source: source.into(), purpose, scope: scope.clone() }) {
        Compiled::Fine(result) => return result,
        Compiled::Invalid(detail) => place.invalid(&detail),
        Compiled::TooCostly => place.forbidden("too complex, exceeds cost limit"),
        Compiled::Undecided(reason) => {
            place.undecided(&format!("the CEL of {place}, as {reason}"));
            return kubecompat_cel::UNKNOWN.into();
        }
    }
    "dyn".into()
}

fn holds_text(value: &Value, text: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Object(members) => members.values().any(|member| holds_text(member, text)),
        other => other.as_str().is_some_and(|own| own.trim() == text.trim()),
    }
}

const UNAVAILABLE: &str = "the CEL library is not available";

fn compiled(task: Task) -> Compiled {
    if cfg!(not(target_arch = "wasm32")) {
        return compile::compile(&task);
    }
    ask(&Job::Compile(task)).unwrap_or_else(|| Compiled::Undecided(UNAVAILABLE.into()))
}

/// The result of each variable, and then of each expression.
pub fn evaluate(evaluation: Evaluation) -> Vec<Evaluated> {
    if cfg!(not(target_arch = "wasm32")) {
        return evaluate::evaluate(&evaluation);
    }
    let count = evaluation.variables.len() + evaluation.expressions.len();
    ask(&Job::Evaluate(evaluation)).unwrap_or_else(|| vec![Evaluated::Undecided(UNAVAILABLE.into()); count])
}

fn ask<T: DeserializeOwned>(job: &Job) -> Option<T> {
    serde_json::from_str(&hook::exchange(&serde_json::to_string(job).ok()?)?).ok()
}

/// The other end of the hook. `None` for a request that is not about such an expression.
pub fn serve(request: &str) -> Option<Value> {
    match serde_json::from_str(Some(request).filter(|request| request.starts_with('{'))?).ok()? {
        Job::Compile(task) => serde_json::to_value(compile::compile(&task)).ok(),
        Job::Evaluate(evaluation) => serde_json::to_value(evaluate::evaluate(&evaluation)).ok(),
    }
}
