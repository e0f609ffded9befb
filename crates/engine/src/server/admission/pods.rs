//! The plugins that decide where a Pod may run: Priority, RuntimeClass, DefaultTolerationSeconds and TaintNodesByCondition.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Quantity, Status};
use serde_json::{Value, json};

use super::classes::default_priority_class;
use super::{Attempt, append};

const NOT_READY: &str = "node.kubernetes.io/not-ready";
const PREEMPTS: &str = "PreemptLowerPriority";
const OWN_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

pub fn taint_node(attempt: &Attempt, node: &mut Value) -> Result<(), Status> {
    let is_the_taint = |taint: &Value| taint.text("key") == NOT_READY && taint.text("effect") == "NoSchedule";
    if attempt.creates("Node") && !node.items("spec.taints").iter().any(is_the_taint) {
        append(node, "spec.taints", json!({"key": NOT_READY, "effect": "NoSchedule"}));
    }
    Ok(())
}

pub fn tolerate_lost_nodes(attempt: &Attempt, pod: &mut Value) -> Result<(), Status> {
    for key in [NOT_READY, "node.kubernetes.io/unreachable"].into_iter().filter(|_| attempt.writes("Pod")) {
        let covers = |own: &Value| {
            ["", key].contains(&own.text("key")) && ["", "NoExecute"].contains(&own.text("effect"))
        };
        if !pod.items("spec.tolerations").iter().any(covers) {
            let toleration =
                json!({"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
            append(pod, "spec.tolerations", toleration);
        }
    }
    Ok(())
}

pub fn set_priority(attempt: &Attempt, pod: &mut Value) -> Result<(), Status> {
    const FIELDS: [&str; 2] = ["spec.priority", "spec.preemptionPolicy"];
    if !attempt.writes("Pod") {
        return Ok(());
    } else if let Some(old) = attempt.old {
        FIELDS.into_iter().for_each(|field| pod.set_default(field, old.at(field).clone()));
        return Ok(());
    }
    let Some(class) = priority_class(attempt, pod)? else { return Ok(()) };
    pod.set("spec.priorityClassName", class.at("metadata.name").clone());
    let computed = [
        ("integer value of priority", class.int("value").into()),
        ("string value of PreemptionPolicy", class.at("preemptionPolicy").clone()),
    ];
    for (field, (what, value)) in
        FIELDS.into_iter().zip(computed).filter(|(_, (_, value))| !Value::is_null(value))
    {
        if pod.has(field) && *pod.at(field) != value {
            let [own, value] = [pod.at(field), &value].map(|value| value.to_string().replace('"', ""));
            let why = format!(
                "the {what} ({own}) must not be provided in pod spec; priority admission controller computed {value} from the given PriorityClass name"
            );
            return attempt.refuse("Priority", pod, field, &why);
        } else if field == "spec.priority" || attempt.config().is_on("NonPreemptingPriority") {
            pod.set(field, value);
        }
    }
    Ok(())
}

/// `None` if it is only assumed.
fn priority_class(attempt: &Attempt, pod: &Value) -> Result<Option<Value>, Status> {
    let name = pod.text("spec.priorityClassName");
    let own = OWN_PRIORITIES.into_iter().find(|(own, _)| *own == name);
    let own = own.map(
        |(name, value)| json!({"metadata": {"name": name}, "value": value, "preemptionPolicy": PREEMPTS}),
    );
    if name.is_empty() {
        return Ok(default_priority_class(attempt).cloned().or(Some(json!({"preemptionPolicy": PREEMPTS}))));
    }
    match own.or_else(|| attempt.world.get("priorityclasses", name).cloned()) {
        None if !attempt.world.assumes("PriorityClass", name) => {
            let why = format!("no PriorityClass with name {name} was found");
            attempt.refuse("Priority", pod, "spec.priorityClassName", &why)
        }
        found => Ok(found),
    }
}

/// Null if the Pod names none, and `None` if it is only assumed.
fn runtime_class<'a>(attempt: &Attempt<'a>, pod: &Value) -> Result<Option<&'a Value>, Status> {
    let Some(name) = pod.at("spec.runtimeClassName").as_str() else { return Ok(Some(&Value::Null)) };
    match attempt.world.get("runtimeclasses", name) {
        None if !attempt.world.assumes("RuntimeClass", name) => {
            let why = format!("pod rejected: RuntimeClass {} not found", quote(name));
            attempt.refuse("RuntimeClass", pod, "spec.runtimeClassName", &why)
        }
        found => Ok(found),
    }
}

pub fn apply_runtime_class(attempt: &Attempt, pod: &mut Value) -> Result<(), Status> {
    let Some(class) = attempt.creates("Pod").then(|| runtime_class(attempt, pod)).transpose()?.flatten()
    else {
        return Ok(());
    };
    if class.has("overhead") {
        if !pod.lacks("spec.overhead") {
            check_overhead(attempt, pod)?;
        }
        pod.set("spec.overhead", class.at("overhead.podFixed").clone());
    }
    for (key, wanted) in class.entries("scheduling.nodeSelector") {
        if let Some(own) = pod.entry_of("spec.nodeSelector", key).filter(|own| *own != wanted.text("")) {
            let why = format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {}; pod.spec.nodeSelector[{key}] = {own}",
                wanted.text("")
            );
            return attempt.refuse("RuntimeClass", pod, &format!("spec.nodeSelector[{key}]"), &why);
        }
        pod.set_entry("spec.nodeSelector", key, wanted.clone());
    }
    if class.has("scheduling") {
        let all = [pod.items("spec.tolerations"), class.items("scheduling.tolerations")].concat();
        // Of two that cover each other the first stays, if they are equal.
        let is_needed = |(index, own): &(usize, &Value)| {
            !all.iter()
                .enumerate()
                .any(|(at, other)| if other == *own { at < *index } else { covers(other, own) })
        };
        pod.set(
            "spec.tolerations",
            all.iter().enumerate().filter(is_needed).map(|(_, own)| own.clone()).collect::<Value>(),
        );
    }
    Ok(())
}

fn covers(wide: &Value, narrow: &Value) -> bool {
    let (is_same, exists) =
        (|field| wide.text(field) == narrow.text(field), wide.text("operator") == "Exists");
    let patience = |toleration: &Value| toleration.at("tolerationSeconds").as_i64().unwrap_or(i64::MAX);
    (is_same("key") || wide.lacks("key") && exists)
        && (is_same("effect") || wide.lacks("effect"))
        && (wide.text("effect") != "NoExecute" || patience(wide) >= patience(narrow))
        && (exists || narrow.text("operator") == "Equal" && is_same("value"))
}

pub fn check_overhead(attempt: &Attempt, pod: &Value) -> Result<(), Status> {
    let amounts = |holder: &Value, field| -> Vec<_> {
        holder
            .entries(field)
            .map(|(name, amount)| (name.clone(), Quantity::parse(amount.text("")).ok()))
            .collect()
    };
    let why = match attempt.creates("Pod").then(|| runtime_class(attempt, pod)).transpose()?.flatten() {
        Some(class)
            if class.has("overhead")
                && amounts(class, "overhead.podFixed") != amounts(pod, "spec.overhead") =>
        {
            "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"
        }
        Some(class) if !class.has("overhead") && pod.has("spec.overhead") => {
            "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
        }
        _ => return Ok(()),
    };
    attempt.refuse("RuntimeClass", pod, "spec.overhead", why)
}
