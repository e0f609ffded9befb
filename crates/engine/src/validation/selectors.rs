//! Label selectors and node selectors.

use kubecompat_document::Json;
use kubecompat_meta::Order;
use serde_json::Value;

use super::formats::{dns_subdomain, label_value, qualified_name};
use super::{At, metadata};
use crate::config::behavior;

const NEEDS_VALUES: &str = "must be specified when `operator` is 'In' or 'NotIn'";
const TAKES_NO_VALUES: &str = "may not be specified when `operator` is 'Exists' or 'DoesNotExist'";

pub fn label_selector(selector: &At) {
    metadata::labels(&selector.get("matchLabels"));
    for expression in selector.each("matchExpressions") {
        requirement(&expression, &["In", "NotIn", "Exists", "DoesNotExist"]);
        for value in expression.each("values") {
            value.since(behavior::SELECTOR_VALUES_CHECKED).is(label_value);
        }
    }
}

fn requirement(expression: &At, operators: &[&str]) {
    let values = expression.get("values");
    match expression.text("operator") {
        operator if !operators.contains(&operator) => {
            expression.get("operator").invalid("not a valid selector operator")
        }
        "In" | "NotIn" => _ = values.required_because(NEEDS_VALUES),
        "Gt" | "Lt" => values
            .when(values.items("").len() != 1)
            .missing("must be specified single value when `operator` is 'Lt' or 'Gt'"),
        _ => values.when(!values.lacks("")).forbidden(TAKES_NO_VALUES),
    }
    expression.get("key").is(qualified_name);
}

pub fn is_empty(selector: &Value) -> bool {
    selector.lacks("matchLabels") && selector.lacks("matchExpressions")
}

/// Whether the server can evaluate a selector at all.
pub fn is_usable(selector: &At) -> bool {
    let config = selector.config();
    let is_label = |key: &str, value: &Value| {
        qualified_name(key, config).is_empty() && label_value(value.text(""), config).is_empty()
    };
    let is_requirement = |test: &Value| {
        let has_right_arity = match test.text("operator") {
            "In" | "NotIn" => !test.lacks("values"),
            "Exists" | "DoesNotExist" => test.lacks("values"),
            _ => false,
        };
        has_right_arity
            && is_label(test.text("key"), &Value::Null)
            && test.items("values").iter().all(|value| is_label(test.text("key"), value))
    };
    selector.entries("matchLabels").all(|(key, value)| is_label(key, value))
        && selector.items("matchExpressions").iter().all(is_requirement)
}

/// An unset selector matches nothing, and an empty one everything.
pub fn matches(selector: &Value, labels: &Value) -> bool {
    let holds = |test: &Value| {
        let label = labels.get(test.text("key"));
        let is_among = label.is_some_and(|label| test.items("values").contains(label));
        match test.text("operator") {
            "In" => is_among,
            "NotIn" => !is_among,
            "Exists" => label.is_some(),
            _ => label.is_none(),
        }
    };
    !selector.is_null()
        && selector.entries("matchLabels").all(|(key, value)| labels.get(key) == Some(value))
        && selector.items("matchExpressions").iter().all(holds)
}

pub fn node_selector(selector: &At) {
    selector.get("nodeSelectorTerms").required_because("must have at least one node selector term");
    selector.each("nodeSelectorTerms").for_each(|term| node_selector_term(&term, true));
}

pub fn node_selector_term(term: &At, checks_values: bool) {
    for expression in term.each("matchExpressions") {
        requirement(&expression, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]);
        for value in expression.each("values") {
            let value = value.since(behavior::NODE_SELECTOR_VALUES_CHECKED);
            value.when(checks_values).is(label_value);
            for complaint in label_value(value.str(), value.config()) {
                value.warn(&format!("{} is invalid, {complaint}", value.str()));
            }
        }
        deprecated_node_label(&expression.get("key"));
    }
    for field in term.each("matchFields") {
        match field.text("operator") {
            "In" | "NotIn" if field.items("values").len() == 1 => {}
            "In" | "NotIn" => field
                .get("values")
                .missing("must be only one value when `operator` is 'In' or 'NotIn' for node field selector"),
            _ => field.get("operator").invalid("not a valid selector operator"),
        }
        let is_name = field.text("key") == "metadata.name";
        field.get("key").when(!is_name).invalid("not a valid field selector key");
        for value in field.each("values") {
            value.when(is_name).is(dns_subdomain);
        }
    }
}

/// What the server says of a node label that has a successor.
pub fn node_label_advice(place: &At, label: &str) -> Option<String> {
    let (since, successor) = match label {
        "beta.kubernetes.io/arch" => ("14", "kubernetes.io/arch"),
        "beta.kubernetes.io/os" => ("14", "kubernetes.io/os"),
        "failure-domain.beta.kubernetes.io/region" => ("17", "topology.kubernetes.io/region"),
        "failure-domain.beta.kubernetes.io/zone" => ("17", "topology.kubernetes.io/zone"),
        "beta.kubernetes.io/instance-type" => ("17", "node.kubernetes.io/instance-type"),
        "node-role.kubernetes.io/master" if place.config().has(behavior::WARNS_OF_MASTER_LABEL) => {
            return Some("use \"node-role.kubernetes.io/control-plane\" instead".into());
        }
        _ => return None,
    };
    place
        .config()
        .has(behavior::POD_WARNINGS)
        .then(|| format!("deprecated since v1.{since}; use \"{successor}\" instead"))
}

pub fn deprecated_node_label(key: &At) {
    if let Some(advice) = node_label_advice(key, key.str()) {
        key.warn(&format!("{} is {advice}", key.str()));
    }
}

/// In a RuntimeClass or a StorageClass.
pub fn warn_of_label_in_class(place: &At, label: &str) {
    if let Some(advice) = node_label_advice(place, label) {
        place.since(behavior::WARNS_OF_LABELS_IN_CLASSES).warn(&advice);
    }
}

/// As a label selector is typed. The selector is a LabelSelector, or a plain map of labels.
pub fn print(selector: &Value) -> String {
    let is_plain = selector.entries("").all(|(_, value)| value.is_string());
    let labels = selector.entries(if is_plain { "" } else { "matchLabels" });
    let mut parts: Vec<(&str, String)> =
        labels.map(|(key, value)| (key.as_str(), format!("{key}={}", value.text("")))).collect();
    for expression in selector.items("matchExpressions") {
        let (key, mut values) = (expression.text("key"), expression.texts("values").collect::<Vec<_>>());
        values.order_by(Ord::cmp);
        parts.push((
            key,
            match expression.text("operator") {
                "Exists" => key.into(),
                "DoesNotExist" => format!("!{key}"),
                operator => format!("{key} {} ({})", operator.to_ascii_lowercase(), values.join(",")),
            },
        ));
    }
    parts.order_by_key(|(key, _)| *key);
    parts.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join(",")
}
