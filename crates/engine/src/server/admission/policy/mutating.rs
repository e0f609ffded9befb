//! MutatingAdmissionPolicy.

use kubecompat_cel::TYPE_NAME;
use kubecompat_document::{Json, JsonMut, MAX_DEPTH, Node};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Path, Status};
use serde_json::Value;

use super::{Attempt, Invocation, Trouble, invocations, with_causes};
use crate::ownership::{atomic_parts, check, merge};
use crate::server::Trace;
use crate::server::admission::Effect;
use crate::server::patch::operations;

const PLUGIN: &str = "MutatingAdmissionPolicy";

/// Once a mutation has run, all plugins run again, and with them the policies that ask for it.
#[derive(Default)]
pub struct Rounds {
    is_second: bool,
    has_mutated: bool,
    /// By the names of the policy, the binding and the parameter.
    repeated: Vec<[String; 3]>,
}

impl Rounds {
    pub fn starts_another(&mut self) -> bool {
        !std::mem::replace(&mut self.is_second, true) && self.has_mutated
    }
}

pub fn mutate(attempt: &Attempt, object: &mut Value) -> Result<(), Status> {
    let mut messages = Vec::new();
    for invocation in invocations(attempt, PLUGIN, object) {
        let failures = match &invocation.params {
            Ok(params) => invoke(attempt, &invocation, params, object)?,
            Err(why) => vec![why.clone()],
        };
        let who = match invocation.names() {
            [policy, ""] => format!("policy {}", quote(policy)),
            [policy, binding] => format!("policy '{policy}' with binding '{binding}'"),
        };
        let denials = failures.into_iter().filter(|_| invocation.fails_closed());
        messages
            .extend(denials.map(|why| (format!("{who} denied request: {why}"), invocation.params.is_ok())));
    }
    let Some((message, is_invalid)) = messages.first().cloned() else { return Ok(()) };
    attempt.object(PLUGIN, Path::parse("kind"), message.clone(), Effect::Refuses);
    let refusal = Status {
        message,
        reason: if is_invalid { "Invalid" } else { "Forbidden" },
        ..attempt.forbidden(object, "")
    };
    Err(with_causes(refusal, &messages.into_iter().map(|(message, _)| message).collect::<Vec<_>>()))
}

/// Gives the failures, on which the failure policy decides.
fn invoke(
    attempt: &Attempt,
    invocation: &Invocation,
    params: &Value,
    object: &mut Value,
) -> Result<Vec<String>, Status> {
    let [policy, binding] = invocation.names();
    let key = [policy, binding, params.text("metadata.name")].map(String::from);
    let (is_second, is_repeated) =
        (attempt.rounds.borrow().is_second, attempt.rounds.borrow().repeated.contains(&key));
    if is_second && !is_repeated {
        return Ok(Vec::new());
    }
    let mut shown = invocation.evaluate(
        attempt,
        &seen(attempt, invocation, object),
        invocation.sources("matchConditions", "expression"),
    );
    let mut troubles = Vec::new();
    match invocation.meets_conditions(attempt, &shown) {
        Ok(true) => {
            for (index, mutation) in invocation.policy.items("spec.mutations").iter().enumerate() {
                let is_patch = mutation.has("jsonPatch");
                let source = mutation.text(if is_patch {
                    "jsonPatch.expression"
                } else {
                    "applyConfiguration.expression"
                });
                let before = seen(attempt, invocation, object);
                let Some(own) = invocation
                    .evaluate(attempt, &before, vec![(format!("mutations[{index}]"), source)])
                    .pop()
                else {
                    continue;
                };
                let change = invocation
                    .value_of(attempt, &own)
                    .and_then(|change| without_type_names(change.clone(), None));
                let changed = change.and_then(|change| {
                    if is_patch {
                        patched(before, &change)
                    } else {
                        merged(attempt, invocation, &before, change)
                    }
                });
                match changed {
                    Ok(changed) => *object = taken_back(attempt, changed)?,
                    Err(trouble) => troubles.push(trouble),
                }
                attempt.explain(object, || format!("{PLUGIN} {policy}"));
                shown.push(own);
            }
            let mut rounds = attempt.rounds.borrow_mut();
            rounds.has_mutated = true;
            rounds
                .repeated
                .extend((invocation.policy.text("spec.reinvocationPolicy") == "IfNeeded").then_some(key));
        }
        unmet => troubles.extend(unmet.err()),
    }
    if !is_second {
        invocation.record(attempt, shown);
    }
    Ok(troubles
        .into_iter()
        .filter_map(|trouble| if let Trouble::Failed(why) = trouble { Some(why) } else { None })
        .collect())
}

fn seen(attempt: &Attempt, invocation: &Invocation, object: &Value) -> Value {
    let target = &attempt.request.target;
    let mut hub = target.codec().to_hub(attempt.config(), object.clone());
    hub.set("metadata.namespace", target.namespace);
    invocation.seen(attempt, attempt.as_sent(Some(&hub)))
}

/// From the version that the policy saw to that of the request, with defaults for what was added.
fn taken_back(attempt: &Attempt, changed: Value) -> Result<Value, Status> {
    let (config, target) = (attempt.config(), &attempt.request.target);
    let internal = |why: &str| {
        let refusal = Status::new(500, "InternalError", format!("Internal error occurred: {why}"));
        with_causes(refusal, &[why.into()])
    };
    let own = &target.gvk().group_version;
    let is_converted = changed.text("apiVersion") != own.to_string();
    let changed =
        if is_converted { target.codec().convert(config, changed, own).unwrap_or_default() } else { changed };
    let decoded = target
        .codec()
        .decode(config, &Node::from(&changed))
        .map_err(|mismatch| internal(&mismatch.message))?;
    if !decoded.strict_errors.is_empty() && !target.is_custom() {
        let all: Vec<String> = decoded.strict_errors.iter().map(|error| error.message()).collect();
        return Err(internal(&format!("strict decoding error: {}", all.join(", "))));
    }
    let mut object = decoded.object;
    target.codec().apply_defaults(config, &mut object, &Trace::default())?;
    Ok(object)
}

/// An object within another is named for its place there, as `Object.spec` is. `expected` is that name.
fn without_type_names(mut value: Value, expected: Option<&str>) -> Result<Value, Trouble> {
    let own = value.as_object_mut().and_then(|members| members.remove(TYPE_NAME));
    let own = own.as_ref().and_then(Value::as_str);
    if let Some((own, expected)) = own.zip(expected).filter(|(own, expected)| own != expected) {
        return Err(Trouble::Failed(format!(
            "type mismatch: unexpected type name {}, expected {}, which matches field name path from root Object type",
            quote(own),
            quote(expected)
        )));
    }
    match value {
        Value::Array(items) => items.into_iter().map(|item| without_type_names(item, expected)).collect(),
        Value::Object(members) => {
            let member = |(name, member): (String, Value)| {
                let place = own.filter(|own| *own != "JSONPatch").map(|own| format!("{own}.{name}"));
                Ok((name, without_type_names(member, place.as_deref())?))
            };
            members.into_iter().map(member).collect()
        }
        plain => Ok(plain),
    }
}

fn patched(original: Value, patch: &Value) -> Result<Value, Trouble> {
    let (mut object, mut copied) = (original.clone(), 0);
    for operation in patch.items("") {
        let (name, path) = (operation.text("op"), operation.text("path"));
        let (holder, key) = path.rsplit_once('/').unwrap_or_default();
        let has_holder = object.pointer(holder).is_some_and(|holder| !holder.is_null());
        match operations::run(&mut object, operation, &mut copied).filter(|depth| *depth <= MAX_DEPTH) {
            Some(_) => {}
            // A test that fails leaves the object as it was.
            None if name == "test" && has_holder => return Ok(original),
            None => {
                let why = match name {
                    "remove" if has_holder => {
                        format!("error in remove for path: '{path}': Unable to remove nonexistent key: {key}")
                    }
                    "add" | "remove" => {
                        format!("{name} operation does not apply: doc is missing path: {}", quote(path))
                    }
                    "test" => format!("test operation does not apply: is missing path: {path}"),
                    _ => format!("{name} operation does not apply: doc is missing path: {path}"),
                };
                return Err(Trouble::Failed(format!("JSON Patch: {why}: missing value")));
            }
        }
    }
    Ok(object)
}

fn merged(
    attempt: &Attempt,
    invocation: &Invocation,
    object: &Value,
    change: Value,
) -> Result<Value, Trouble> {
    let Some(layout) = attempt.request.target.codec().layout(attempt.config(), &invocation.version) else {
        attempt.leave_undecided("an apply configuration for this kind");
        return Err(Trouble::Undecided);
    };
    let (flaws, atomic) = (check::flaws(layout, &change, false), atomic_parts(layout, &change, ""));
    let why = match (flaws.as_slice(), atomic.as_slice()) {
        ([], []) => return Ok(merge(layout, object, &change)),
        ([], _) => format!(
            "invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: {}",
            atomic.join(", ")
        ),
        _ => format!("failed to convert patch object to typed object: {}", check::describe(&flaws)),
    };
    Err(Trouble::Failed(format!("error applying patch: {why}")))
}
