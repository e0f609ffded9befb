//! LimitRanger: the defaults and the bounds of a namespace's LimitRanges.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::aggregate;
use kubecompat_meta::{Gather, Path, Quantity, Status};
use serde_json::Value;

use super::{Attempt, Effect};

const CONTAINERS: [(&str, &str); 2] =
    [("spec.containers", "container"), ("spec.initContainers", "init container")];

type Amounts = BTreeMap<String, Quantity>;

fn ranges<'a>(attempt: &Attempt<'a>) -> Vec<&'a Value> {
    attempt.world.list(&format!("limitranges/{}", attempt.namespace()))
}

pub fn set_defaults(attempt: &Attempt, pod: &mut Value) -> Result<(), Status> {
    if !attempt.creates("Pod") {
        return Ok(());
    }
    for range in ranges(attempt) {
        let defaults = |field| -> BTreeMap<&String, &Value> {
            let limits = range.items("spec.limits").iter().filter(|limit| limit.text("type") == "Container");
            limits.flat_map(|limit| limit.entries(field)).gather()
        };
        let sides = [
            ("resources.requests", "request", defaults("defaultRequest")),
            ("resources.limits", "limit", defaults("default")),
        ];
        let mut notes = Vec::new();
        for (list, noun) in CONTAINERS {
            for container in pod.items_mut(list) {
                for (field, word, defaults) in &sides {
                    let mut added = Vec::new();
                    for (name, amount) in defaults {
                        if container.at(field).get(name).is_none() {
                            container.set_entry(field, name, Value::clone(amount));
                            added.push(name.as_str());
                        }
                    }
                    notes.extend((!added.is_empty()).then(|| {
                        format!("{} {word} for {noun} {}", added.join(", "), container.text("name"))
                    }));
                }
            }
        }
        if !notes.is_empty() {
            let note = format!("LimitRanger plugin set: {}", notes.join("; "));
            pod.set_entry("metadata.annotations", "kubernetes.io/limit-ranger", note);
        }
    }
    Ok(())
}

/// What one container, Pod or claim asks for.
struct Usage {
    /// The `type` of the limits that bound it.
    scope: &'static str,
    path: Path,
    requests: Amounts,
    limits: Amounts,
}

pub fn validate(attempt: &Attempt, object: &Value) -> Result<(), Status> {
    let is_claim = attempt.writes("PersistentVolumeClaim") && !object.has("metadata.deletionTimestamp");
    if !is_claim && !attempt.creates("Pod") {
        return Ok(());
    }
    for range in ranges(attempt) {
        let usages = if is_claim {
            vec![Usage::at("PersistentVolumeClaim", object, Path::parse("spec"))]
        } else {
            of_pod(object)
        };
        let mut messages = Vec::new();
        for limit in range.items("spec.limits") {
            for usage in usages.iter().filter(|usage| usage.scope == limit.text("type")) {
                for message in usage.breaches(limit) {
                    let named = format!("{message} (LimitRange {})", range.text("metadata.name"));
                    attempt.object("LimitRanger", usage.path.clone(), named, Effect::Refuses);
                    messages.push(message);
                }
            }
        }
        if !messages.is_empty() {
            return Err(attempt.forbidden(object, &aggregate(messages)));
        }
    }
    Ok(())
}

fn amounts(list: &Value) -> Amounts {
    list.entries("")
        .filter_map(|(name, amount)| Some((name.clone(), Quantity::parse(amount.text("")).ok()?)))
        .gather()
}

fn of_pod(pod: &Value) -> Vec<Usage> {
    let places = CONTAINERS
        .iter()
        .flat_map(|(list, _)| (0..pod.items(list).len()).map(|index| Path::parse(list).index(index)));
    let [requests, limits] =
        ["resources.requests", "resources.limits"].map(|side| total(pod.at("spec"), side));
    let whole = Usage { scope: "Pod", path: Path::parse("spec.containers"), requests, limits };
    places.map(|place| Usage::at("Container", pod, place)).chain([whole]).collect()
}

/// The most that a Pod needs at any time, unless it says so itself.
fn total(spec: &Value, side: &str) -> Amounts {
    let with = |mut sum: Amounts, container: &Value| {
        for (name, amount) in amounts(container.at(side)) {
            let more = sum.get(&name).map_or(amount.clone(), |known| known.plus(&amount));
            sum.insert(name, more);
        }
        sum
    };
    let (mut running, mut moments) = (Amounts::new(), Vec::new());
    for container in spec.items("initContainers") {
        moments.push(with(running.clone(), container));
        if container.text("restartPolicy") == "Always" {
            running = with(running, container);
        }
    }
    let mut peak = spec.items("containers").iter().fold(running, with);
    for (name, amount) in moments.into_iter().flatten() {
        if peak.get(&name).is_none_or(|known| *known < amount) {
            peak.insert(name, amount);
        }
    }
    peak.extend(amounts(spec.at(side)).into_iter().filter(|(name, _)| name == "cpu" || name == "memory"));
    peak
}

impl Usage {
    fn at(scope: &'static str, object: &Value, holder: Path) -> Self {
        let path = holder.field("resources");
        let [requests, limits] = ["requests", "limits"]
            .map(|side| path.field(side).value_in(object).map(amounts).unwrap_or_default());
        Self { scope, path, requests, limits }
    }

    fn breaches(&self, limit: &Value) -> Vec<String> {
        let (request, ceiling) = (("request", &self.requests), ("limit", &self.limits));
        let is_claim = self.scope == "PersistentVolumeClaim";
        // The first side of each bound must be set.
        let bounds = [("min", vec![request, ceiling]), ("max", vec![ceiling, request])];
        let mut found = Vec::new();
        for (field, mut sides) in bounds {
            sides.retain(|(word, _)| !is_claim || *word == "request");
            for (name, bound) in amounts(limit.at(field)) {
                let rule = format!("{field}imum {name} usage per {} is {bound}", self.scope);
                let is_beyond =
                    |amount: &Quantity| if field == "min" { *amount < bound } else { *amount > bound };
                found.extend(sides.iter().enumerate().find_map(
                    |(index, (word, side))| match side.get(&name) {
                        None => (index == 0).then(|| format!("{rule}.  No {word} is specified")),
                        Some(amount) => is_beyond(amount).then(|| format!("{rule}, but {word} is {amount}")),
                    },
                ));
            }
        }
        let ratios = amounts(limit.at("maxLimitRequestRatio")).into_iter().filter(|_| !is_claim);
        found.extend(ratios.filter_map(|(name, bound)| self.breach_of_ratio(&name, &bound)));
        found
    }

    fn breach_of_ratio(&self, name: &str, bound: &Quantity) -> Option<String> {
        let thousandths = |amount: &Quantity| amount.in_units(-3).unwrap_or(i128::MAX) as f64;
        let [request, limit] = [&self.requests, &self.limits]
            .map(|side| side.get(name).filter(|amount| !amount.is_zero()).map(thousandths));
        let fault = match (request, limit) {
            (None, _) => "no request is specified or request is 0".into(),
            (_, None) => "no limit is specified or limit is 0".into(),
            (Some(request), Some(limit)) if limit / request * 1000.0 > thousandths(bound) => {
                format!("provided ratio is {:.6}", limit / request)
            }
            _ => return None,
        };
        Some(format!("{name} max limit to request ratio per {} is {bound}, but {fault}", self.scope))
    }
}
