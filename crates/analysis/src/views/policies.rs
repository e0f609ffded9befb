//! What each expression of an admission policy gave for one object.

use kubecompat_engine::expressions::Evaluated;
use kubecompat_engine::server::admission::{PolicyRun, Shown};
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::report::{ExpressionRow, PolicyView};
use serde_json::Value;

const LONGEST_VALUE: usize = 300;

#[inline(never)]
pub fn view(run: &PolicyRun) -> PolicyView {
    PolicyView {
        title: format!("{}, as {}", run.title, run.api_version),
        rows: run.expressions.iter().map(row).collect(),
    }
}

fn row(Shown { place, source, result }: &Shown) -> ExpressionRow {
    let (outcome, value) = match result {
        Evaluated::Value(Value::Bool(false)) if place.starts_with("validations") => {
            (Outcome::Refused, "false".into())
        }
        Evaluated::Value(Value::Bool(false)) if place.starts_with("matchConditions") => {
            (Outcome::Accepted, "false, so the policy passes it over".into())
        }
        Evaluated::Value(value) => (Outcome::Accepted, without_type_names(value.clone()).to_string()),
        Evaluated::Opaque => (Outcome::Accepted, "a value of one of CEL's own types".into()),
        Evaluated::Error(why) => (Outcome::Refused, format!("error: {why}")),
        Evaluated::Undecided(why) => (Outcome::NotChecked, format!("not checked: {why}")),
    };
    let cut = (value.chars().count() > LONGEST_VALUE).then_some('…');
    let value = value.chars().take(LONGEST_VALUE).chain(cut).collect();
    ExpressionRow { place: place.clone(), source: source.trim().into(), value, outcome }
}

fn without_type_names(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_type_names).collect(),
        Value::Object(mut members) => {
            members.retain(|name, _| !name.starts_with('@'));
            members.values_mut().for_each(|member| *member = without_type_names(member.take()));
            members.into()
        }
        plain => plain,
    }
}
