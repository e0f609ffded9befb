//! The versions of HorizontalPodAutoscaler. Older versions carry what they have no field for in annotations.

use kubecompat_document::{Json, JsonMut, Node, json};
use kubecompat_meta::{Gather, Gvk};
use serde_json::{Map, Value, json};

use crate::config::Config;
use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};
use crate::schema::decode::decode;
use crate::schema::{Shape, Type, TypeId, go_json};

const METRICS: &str = "autoscaling.alpha.kubernetes.io/metrics";
const CURRENT_METRICS: &str = "autoscaling.alpha.kubernetes.io/current-metrics";
const CONDITIONS: &str = "autoscaling.alpha.kubernetes.io/conditions";
const BEHAVIOR: &str = "autoscaling.alpha.kubernetes.io/behavior";
const CPU_TARGET: &str = "resource.target.averageUtilization";
const CPU_CURRENT: &str = "resource.current.averageUtilization";
const DEFAULT_CPU_PERCENT: i64 = 80;

/// The lists that v1 keeps in annotations, each with the type of its items, which v2beta1 shares.
const LISTS: [(&str, &str, &str); 3] = [
    (METRICS, "spec.metrics", "MetricSpec"),
    (CURRENT_METRICS, "status.currentMetrics", "MetricStatus"),
    (CONDITIONS, "status.conditions", "HorizontalPodAutoscalerCondition"),
];

/// From v2beta1 to v2, for each source of a metric, in its spec and its status alike.
const RESOURCE_MOVES: &Moves = &[
    ("targetAverageUtilization", "target.averageUtilization"),
    ("targetAverageValue", "target.averageValue"),
    ("currentAverageUtilization", "current.averageUtilization"),
    ("currentAverageValue", "current.averageValue"),
];
const PODS_MOVES: &Moves = &[
    ("metricName", "metric.name"),
    ("selector", "metric.selector"),
    ("targetAverageValue", "target.averageValue"),
    ("currentAverageValue", "current.averageValue"),
];
const EXTERNAL_MOVES: &Moves = &[
    ("metricName", "metric.name"),
    ("metricSelector", "metric.selector"),
    ("targetValue", "target.value"),
    ("targetAverageValue", "target.averageValue"),
    ("currentValue", "current.value"),
    ("currentAverageValue", "current.averageValue"),
];
const OBJECT_SPEC_MOVES: &Moves = &[
    ("target", "describedObject"),
    ("metricName", "metric.name"),
    ("selector", "metric.selector"),
    ("targetValue", "target.value"),
    ("averageValue", "target.averageValue"),
];
const OBJECT_STATUS_MOVES: &Moves = &[
    ("target", "describedObject"),
    ("metricName", "metric.name"),
    ("selector", "metric.selector"),
    ("currentValue", "current.value"),
    ("averageValue", "current.averageValue"),
];

pub fn default_metrics(owner: &Type, spec: &mut Value, _: &Config) {
    if owner.field("metrics").is_some() && spec.lacks("metrics") {
        let mut metric = cpu_metric(DEFAULT_CPU_PERCENT);
        if owner.package() == "autoscaling.v2beta1" {
            flatten_metric(&mut metric, true);
        }
        spec.set("metrics", vec![metric]);
    }
}

pub fn to_hub(from: &Gvk, scaler: &mut Value, config: &Config) {
    if from.version() == "v1" {
        for (annotation, path, item_type) in LISTS {
            let items = scaler
                .entry_of("metadata.annotations", annotation)
                .and_then(|text| read_list(text, item_type, config));
            scaler.set(path, items);
        }
    }
    if matches!(from.version(), "v1" | "v2beta1") {
        scaler.items_mut("spec.metrics").iter_mut().for_each(|metric| nest_metric(metric, true));
        scaler.items_mut("status.currentMetrics").iter_mut().for_each(|metric| nest_metric(metric, false));
        let behavior =
            scaler.entry_of("metadata.annotations", BEHAVIOR).and_then(|text| read_behavior(text, config));
        scaler.set("spec.behavior", behavior);
    }
    if from.version() == "v1" {
        expand_cpu(scaler);
    }
    for annotation in [METRICS, CURRENT_METRICS, CONDITIONS, BEHAVIOR] {
        scaler.remove_entry("metadata.annotations", annotation);
    }
}

pub fn leave_hub(to: &Gvk, scaler: &mut Value, config: &Config) {
    if !matches!(to.version(), "v1" | "v2beta1") {
        return;
    }
    if to.version() == "v1" {
        collapse_cpu(scaler);
    }
    scaler.items_mut("spec.metrics").iter_mut().for_each(|metric| flatten_metric(metric, true));
    scaler.items_mut("status.currentMetrics").iter_mut().for_each(|metric| flatten_metric(metric, false));
    if let Some(id) = behavior_type(config).filter(|_| scaler.has("spec.behavior")) {
        scaler.set_entry(
            "metadata.annotations",
            BEHAVIOR,
            untagged_json(config, &Shape::Named(id), scaler.at("spec.behavior")),
        );
    }
    for (annotation, path, item_type) in LISTS.into_iter().filter(|_| to.version() == "v1") {
        let items = scaler.remove(path);
        if !items.lacks("") {
            let as_go_prints = |id| go_json(config.types(), &Shape::List(Box::new(Shape::Named(id))), &items);
            scaler.set_entry(
                "metadata.annotations",
                annotation,
                flat_type(config, item_type).map_or_else(|| items.to_string(), as_go_prints),
            );
        }
    }
}

fn cpu_metric(percent: i64) -> Value {
    json!({"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": percent}}})
}

fn is_cpu(metric: &Value, utilization: &str) -> bool {
    metric.text("type") == "Resource" && metric.text("resource.name") == "cpu" && metric.has(utilization)
}

/// v1's CPU target comes after the metrics of its annotation.
fn expand_cpu(scaler: &mut Value) {
    let mut metrics = scaler.items("spec.metrics").to_vec();
    let target = scaler.remove("spec.targetCPUUtilizationPercentage").as_i64();
    metrics.extend(target.or(metrics.is_empty().then_some(DEFAULT_CPU_PERCENT)).map(cpu_metric));
    scaler.set("spec.metrics", metrics);
    if let Some(percent) = scaler.remove("status.currentCPUUtilizationPercentage").as_i64() {
        let metric = json!({"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": percent}}});
        scaler.set_default("status.currentMetrics", vec![metric]);
    }
}

fn collapse_cpu(scaler: &mut Value) {
    let (cpu, others): (Vec<Value>, Vec<Value>) =
        scaler.items("spec.metrics").iter().cloned().partition(|metric| is_cpu(metric, CPU_TARGET));
    scaler.set("spec.targetCPUUtilizationPercentage", cpu.first().map(|metric| metric.int(CPU_TARGET)));
    scaler.set("spec.metrics", others);
    let current = scaler.items("status.currentMetrics").iter().rfind(|metric| is_cpu(metric, CPU_CURRENT));
    scaler.set("status.currentCPUUtilizationPercentage", current.map(|metric| metric.int(CPU_CURRENT)));
}

/// Each source, its moves, and the quantity that is no pointer in v2beta1 and so comes back as zero.
fn sources(is_spec: bool) -> [(&'static str, &'static Moves, Option<&'static str>); 5] {
    let in_status = |field| (!is_spec).then_some(field);
    [
        ("resource", RESOURCE_MOVES, in_status("currentAverageValue")),
        ("containerResource", RESOURCE_MOVES, in_status("currentAverageValue")),
        ("pods", PODS_MOVES, in_status("currentAverageValue").or(Some("targetAverageValue"))),
        ("external", EXTERNAL_MOVES, in_status("currentValue")),
        (
            "object",
            if is_spec { OBJECT_SPEC_MOVES } else { OBJECT_STATUS_MOVES },
            in_status("currentValue").or(Some("targetValue")),
        ),
    ]
}

fn nest_metric(metric: &mut Value, is_spec: bool) {
    for (name, moves, always_set) in sources(is_spec) {
        let Some(source) = metric.at_mut(name) else { continue };
        always_set.into_iter().for_each(|field| source.set_default(field, "0"));
        move_to_hub(source, moves);
        let target_type = match name {
            _ if source.has("target.averageUtilization") => "Utilization",
            "object" if !source.has("target.averageValue") => "Value",
            "external" if source.has("target.value") => "Value",
            _ => "AverageValue",
        };
        if is_spec {
            source.set("target.type", target_type);
        }
    }
}

fn flatten_metric(metric: &mut Value, is_spec: bool) {
    for (name, moves, _) in sources(is_spec) {
        metric.at_mut(name).into_iter().for_each(|source| move_from_hub(source, moves));
    }
}

fn flat_type(config: &Config, name: &str) -> Option<TypeId> {
    ["v2beta1", "v1"]
        .iter()
        .find_map(|version| config.types().find(&format!("io.k8s.api.autoscaling.{version}.{name}")))
}

fn behavior_type(config: &Config) -> Option<TypeId> {
    ["v2", "v2beta2"].iter().find_map(|version| {
        config.types().find(&format!("io.k8s.api.autoscaling.{version}.HorizontalPodAutoscalerBehavior"))
    })
}

/// The server ignores an annotation that it cannot read.
fn read_list(text: &str, item_type: &str, config: &Config) -> Option<Vec<Value>> {
    let id = flat_type(config, item_type)?;
    json::parse(text)
        .ok()?
        .root
        .items()
        .iter()
        .map(|item| Some(decode(config.types(), id, item).ok()?.object))
        .collect()
}

fn read_behavior(text: &str, config: &Config) -> Option<Value> {
    let tagged = with_lower_case_keys(json::parse(text).ok()?.root.to_value());
    Some(decode(config.types(), behavior_type(config)?, &Node::from(&tagged)).ok()?.object)
        .filter(|behavior| !behavior.lacks(""))
}

fn with_lower_case_keys(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_lower_case_keys).collect(),
        Value::Object(members) => {
            let lowered = members.into_iter().map(|(key, member)| {
                (with_initial(&key, str::to_ascii_lowercase), with_lower_case_keys(member))
            });
            lowered.gather::<Map<_, _>>().into()
        }
        scalar => scalar,
    }
}

fn with_initial(word: &str, case: fn(&str) -> String) -> String {
    word.split_at_checked(1).map_or_else(|| word.into(), |(initial, rest)| case(initial) + rest)
}

/// The behavior annotation is the server's internal struct, which has no JSON tags: Go's names, and every field.
fn untagged_json(config: &Config, shape: &Shape, value: &Value) -> String {
    match (config.types().resolve(shape), value) {
        (Shape::List(item), Value::Array(items)) => {
            format!(
                "[{}]",
                items.iter().map(|value| untagged_json(config, item, value)).collect::<Vec<_>>().join(",")
            )
        }
        (Shape::Named(id), Value::Object(_)) => {
            let fields = config.types().get(*id).fields().iter();
            let members = fields.map(|field| {
                format!(
                    "\"{}\":{}",
                    with_initial(&field.name, str::to_ascii_uppercase),
                    untagged_json(config, &field.shape, value.at(&field.name))
                )
            });
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        (Shape::Int32, Value::Null) if *shape == Shape::Int32 => "0".into(),
        _ => value.to_string(),
    }
}
