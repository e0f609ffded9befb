//! ValidatingAdmissionPolicy.

use kubecompat_document::Json;
use kubecompat_meta::{Path, Status};
use serde_json::Value;

use super::{Attempt, Invocation, Shown, Trouble, invocations, with_causes};
use crate::expressions::Evaluated;
use crate::server::admission::Effect;

const PLUGIN: &str = "ValidatingAdmissionPolicy";
const LONGEST_MESSAGE: usize = 5 << 10;
const REASONS: [(&str, u16); 4] =
    [("Invalid", 422), ("Forbidden", 403), ("Unauthorized", 401), ("RequestEntityTooLarge", 413)];

struct Denial {
    message: String,
    reason: String,
    path: Path,
    /// Otherwise the binding's actions decide.
    is_final: bool,
}

impl Denial {
    fn of_failure(message: String, is_final: bool) -> Self {
        Self { message, reason: String::new(), path: Path::parse("kind"), is_final }
    }
}

pub fn validate(attempt: &Attempt, hub: &Value) -> Result<(), Status> {
    let mut refusal = None;
    for invocation in invocations(attempt, PLUGIN, hub) {
        let ([policy, binding], acts) = (invocation.names(), |action| {
            invocation.binding.texts("spec.validationActions").any(|own| own == action)
        });
        let bound = if binding.is_empty() { String::new() } else { format!(" with binding '{binding}'") };
        for Denial { message, reason, path, is_final } in denials(attempt, &invocation, hub) {
            if is_final || acts("Deny") || invocation.binding.lacks("spec.validationActions") {
                let message = format!("{PLUGIN} '{policy}'{bound} denied request: {message}");
                attempt.object(PLUGIN, path, message.clone(), Effect::Refuses);
                let (reason, code) =
                    REASONS.into_iter().find(|(name, _)| *name == reason).unwrap_or(("Invalid", 422));
                refusal.get_or_insert_with(|| {
                    with_causes(Status { code, reason, ..attempt.forbidden(hub, &message) }, &[message])
                });
            } else if acts("Warn") {
                let message = format!("Validation failed for {PLUGIN} '{policy}'{bound}: {message}");
                attempt.object(PLUGIN, path, message.clone(), Effect::Warns);
                attempt.warn(message);
            }
        }
    }
    refusal.map_or(Ok(()), Err)
}

fn denials(attempt: &Attempt, invocation: &Invocation, hub: &Value) -> Vec<Denial> {
    let of_trouble = |trouble, is_final| match trouble {
        Trouble::Failed(why) if invocation.fails_closed() => Some(Denial::of_failure(why, is_final)),
        _ => None,
    };
    if let Err(why) = &invocation.params {
        return Vec::from_iter(of_trouble(Trouble::Failed(why.clone()), true));
    }
    let object = invocation.seen(attempt, attempt.as_sent(Some(hub)));
    let lists = [
        ("matchConditions", "expression"),
        ("validations", "expression"),
        ("validations", "messageExpression"),
        ("auditAnnotations", "valueExpression"),
    ];
    let sources = lists.into_iter().flat_map(|(list, field)| invocation.sources(list, field)).collect();
    let (mut shown, mut found) = (invocation.evaluate(attempt, &object, sources), Vec::new());
    match invocation.meets_conditions(attempt, &shown) {
        Ok(true) => {
            let at = |place: String| shown.iter().find(|own| own.place == place);
            for (index, validation) in invocation.policy.items("spec.validations").iter().enumerate() {
                match at(format!("validations[{index}]")).map(|own| invocation.value_of(attempt, own)) {
                    None | Some(Ok(Value::Bool(true))) => {}
                    Some(Ok(_)) => found.push(denial(
                        validation,
                        at(format!("validations[{index}].messageExpression")),
                        &object,
                    )),
                    Some(Err(trouble)) => found.extend(of_trouble(trouble, false)),
                }
            }
            let annotations = shown.iter().filter(|own| own.place.starts_with("audit"));
            found.extend(
                annotations.filter_map(|own| of_trouble(invocation.value_of(attempt, own).err()?, true)),
            );
        }
        unmet => {
            found.extend(unmet.err().and_then(|trouble| of_trouble(trouble, false)));
            shown.retain(|own| own.place.starts_with("matchConditions"));
        }
    }
    invocation.record(attempt, shown);
    found
}

fn denial(validation: &Value, computed: Option<&Shown>, object: &Value) -> Denial {
    let source = validation.text("expression").trim();
    let computed = match computed.map(|own| &own.result) {
        Some(Evaluated::Value(Value::String(text))) => text.trim(),
        _ => "",
    };
    let usable = Some(computed).filter(|text| text.len() <= LONGEST_MESSAGE && !text.contains('\n'));
    let message = usable.into_iter().chain([validation.text("message").trim()]).find(|text| !text.is_empty());
    Denial {
        message: message.map_or_else(|| format!("failed expression: {source}"), String::from),
        reason: validation.text("reason").into(),
        path: field_named_in(source, object),
        is_final: false,
    }
}

/// A policy says nothing of where an object is wrong. The best guess is the first field that the expression reads.
fn field_named_in(source: &str, object: &Value) -> Path {
    let chain = source.split_once("object.").map_or("", |(_, rest)| rest);
    let chain = chain.split(|c: char| !c.is_alphanumeric() && c != '.').next().unwrap_or_default();
    let mut path = Path::parse(chain);
    while path.value_in(object).is_none() && path.0.pop().is_some() {}
    if path.0.is_empty() { Path::parse("kind") } else { path }
}
