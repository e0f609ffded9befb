//! HorizontalPodAutoscalers. Errors name the fields of v2, whatever the version of the request.

use kubecompat_document::Json;
use kubecompat_meta::Quantity;

use crate::config::behavior;
use crate::kinds::pod_spec::amounts::quantity;
use crate::strategy::Write;
use crate::validation::At;
use crate::validation::formats::{dns_label, path_segment};

/// Each type of metric and its field, in the order in which the server looks.
const SOURCES: [(&str, &str); 5] = [
    ("Object", "object"),
    ("External", "external"),
    ("Pods", "pods"),
    ("Resource", "resource"),
    ("ContainerResource", "containerResource"),
];

pub fn validate(scaler: &At, write: &Write) {
    let spec = scaler.get("spec");
    let least = i64::from(
        !write.config.is_on("HPAScaleToZero") && write.old.is_none_or(|old| old.at("spec.minReplicas") != 0),
    );
    let minimum = spec
        .get("minReplicas")
        .number_must(|count| count >= least, &format!("must be greater than or equal to {least}"))
        .number();
    let maximum = spec.get("maxReplicas");
    if write.config.has(behavior::MAX_REPLICAS_REQUIRED) {
        maximum.when(maximum.number() == 0).missing("must be set and greater than 0");
        maximum.number_must(|count| count >= 0, "must be greater than or equal to 1");
    } else {
        maximum.number_must(|count| count > 0, "must be greater than 0");
    }
    maximum.number_must(|count| count >= minimum, "must be greater than or equal to `minReplicas`");
    reference(&spec.get("scaleTargetRef"), true);
    spec.each("metrics").for_each(|item| metric(&item));
    let can_wake =
        spec.items("metrics").iter().any(|metric| matches!(metric.text("type"), "Object" | "External"));
    spec.get("metrics")
        .when(minimum == 0 && !can_wake)
        .forbidden("must specify at least one Object or External metric to support scaling to zero replicas");
    for direction in ["behavior.scaleUp", "behavior.scaleDown"] {
        rules(&spec.get(direction).optional());
    }
}

fn reference(target: &At, is_scaled: bool) {
    target.get("kind").required().is(path_segment);
    target.get("name").required().is(path_segment);
    let version = target.get("apiVersion").since(behavior::SCALE_TARGET_VERSION_CHECKED);
    match version.str().matches('/').count() {
        0 => version
            .when(is_scaled && target.text("kind") != "ReplicationController")
            .invalid("apiVersion must specify API group"),
        1 => {}
        _ => version.invalid(&format!("unexpected GroupVersion string: {}", version.str())),
    }
}

fn metric(metric: &At) {
    let supported = metric.either(
        behavior::CONTAINER_METRICS,
        &["ContainerResource", "External", "Object", "Pods", "Resource"][..],
        &["External", "Object", "Pods", "Resource"],
    );
    metric.get("type").required_because("must specify a metric source type");
    let named = metric.get("type").one_of(supported).str();
    // The server makes this check twice.
    metric.get("type").one_of(supported);
    let mut present = SOURCES.iter().filter(|(_, field)| metric.has(field));
    if let Some((_, field)) = present.next() {
        source(field, &metric.get(field));
    }
    let has_several = present.next().is_some();
    for (kind, field) in SOURCES {
        let is_gated = kind == "ContainerResource" && !metric.config().is_on("HPAContainerMetrics");
        let hint = if is_gated { " (only allowed when HPAContainerMetrics feature is enabled)" } else { "" };
        metric
            .get(field)
            .when(kind == named && supported.contains(&kind))
            .required_because(&format!("must populate information for the given metric source{hint}"));
        metric
            .get(field)
            .optional()
            .when(has_several && kind != named)
            .forbidden("must populate the given metric source only");
    }
}

fn source(field: &str, source: &At) {
    let target = source.get("target");
    let has = |name| target.has(name);
    if field == "resource" || field == "containerResource" {
        source.get("name").required_because("must specify a resource name");
        source
            .get("container")
            .when(field != "resource")
            .required_because("must specify a container")
            .is(dns_label);
        target
            .get("averageUtilization")
            .when(!has("averageValue"))
            .required_because("must set either a target raw value or a target utilization");
        target
            .get("averageValue")
            .optional()
            .when(has("averageUtilization"))
            .forbidden("may not set both a target raw value and a target utilization");
    } else {
        source.get("metric.name").required_because("must specify a metric name").is(path_segment);
        reference(&source.get("describedObject").when(field == "object"), false);
        let average = target.get("averageValue").when(field == "pods" || !has("value"));
        average.required_because(match field {
            "pods" => "must specify a positive target averageValue",
            "object" => "must set either a target value or averageValue",
            _ => "must set either a target value for metric or a per-pod target",
        });
        target
            .get("value")
            .optional()
            .when(field == "external" && has("averageValue"))
            .forbidden("may not set both a target value for metric and a per-pod target");
    }
    let kind = target.get("type");
    kind.required_because("must specify a metric target type");
    kind.when(!matches!(kind.str(), "Utilization" | "Value" | "AverageValue"))
        .invalid("must be either Utilization, Value, or AverageValue");
    for amount in ["value", "averageValue"].map(|name| target.get(name).optional()) {
        amount.when(quantity(amount.value) <= Quantity::default()).invalid_quantity("must be positive");
    }
    target.get("averageUtilization").optional().number_must(|percent| percent > 0, "must be greater than 0");
}

fn rules(rules: &At) {
    let window = rules
        .get("stabilizationWindowSeconds")
        .number_must(|seconds| seconds >= 0, "must be greater than or equal to zero");
    window.number_must(|seconds| seconds <= 3600, "must be less than or equal to 3600");
    rules.get("selectPolicy").optional().one_of(&["Disabled", "Max", "Min"]);
    rules.get("policies").required_because("must specify at least one Policy");
    for policy in rules.each("policies") {
        policy.get("type").one_of(&["Percent", "Pods"]);
        policy.get("value").number_must(|value| value > 0, "must be greater than zero");
        policy
            .get("periodSeconds")
            .number_must(|seconds| seconds > 0, "must be greater than zero")
            .number_must(|seconds| seconds <= 1800, "must be less than or equal to 1800");
    }
    rules
        .get("tolerance")
        .when(quantity(rules.at("tolerance")).is_negative())
        .invalid("must be greater than or equal to 0");
}
