//! Affinity, tolerations and topology spread.

use kubecompat_document::Json;
use kubecompat_meta::Fault;
use kubecompat_meta::text::quote;

use super::resources;
use crate::config::{Config, behavior};
use crate::validation::At;
use crate::validation::formats::{dns_label, label_value, qualified_name};
use crate::validation::selectors::{self, label_selector};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const TAINT_EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];
const COMPARISON_GATE: &str = "TaintTolerationComparisonOperators";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn validate(spec: &At) {
    let node = spec.get("affinity.nodeAffinity");
    selectors::node_selector(&node.get(REQUIRED).optional());
    for term in node.each(PREFERRED) {
        weight(&term);
        selectors::node_selector_term(&term.get("preference"), false);
    }
    for affinity in ["affinity.podAffinity", "affinity.podAntiAffinity"].map(|name| spec.get(name)) {
        affinity.each(REQUIRED).for_each(|term| pod_affinity_term(&term));
        for term in affinity.each(PREFERRED) {
            weight(&term);
            pod_affinity_term(&term.get("podAffinityTerm"));
        }
    }
    spec.each("tolerations").for_each(|item| toleration(&item, spec.config().is_on(COMPARISON_GATE)));
    spec.each("topologySpreadConstraints").enumerate().for_each(|(index, constraint)| {
        spread(&constraint, spec.items("topologySpreadConstraints").get(index + 1..))
    });
    spec.get("preemptionPolicy").optional().required().one_of(&["PreemptLowerPriority", "Never"]);
    resources::overhead(&spec.get("overhead"));
}

fn weight(term: &At) {
    term.get("weight").number_must(|weight| (1..=100).contains(&weight), "must be in the range 1-100");
}

fn pod_affinity_term(term: &At) {
    let selector = term.get("labelSelector");
    label_selector(&selector.called(term.either(
        behavior::AFFINITY_SELECTOR_PATH,
        "labelSelector",
        "matchExpressions",
    )));
    label_selector(&term.get("namespaceSelector"));
    for namespace in term.each("namespaces") {
        namespace.unindexed().called("namespace").is(dns_label);
    }
    for keys in ["matchLabelKeys", "mismatchLabelKeys"] {
        label_keys(term, keys);
    }
    for key in term.each("matchLabelKeys") {
        key.when(term.items("mismatchLabelKeys").contains(key.value))
            .invalid("exists in both matchLabelKeys and mismatchLabelKeys");
    }
    let key = term.get("topologyKey");
    key.required_because("can not be empty");
    key.is(qualified_name);
    selector
        .when(!selector.is_set())
        .since(behavior::WARNS_OF_NULL_SELECTORS)
        .warn("a null labelSelector results in matching no pod");
}

fn label_keys(holder: &At, list: &str) {
    let has_selector = holder.has("labelSelector");
    holder
        .get(list)
        .when(!holder.lacks(list) && !has_selector)
        .forbidden("must not be specified when labelSelector is not set");
    for key in holder.each(list) {
        key.when(has_selector).is(qualified_name);
    }
}

pub fn toleration(toleration: &At, may_compare: bool) {
    let (operator, effect) = (toleration.get("operator"), toleration.get("effect"));
    toleration.get("key").optional().is(qualified_name);
    operator.when(!toleration.has("key") && operator.str() != "Exists").invalid(
        "operator must be Exists when `key` is empty, which means \"match all values and all keys\"",
    );
    effect
        .when(toleration.has("tolerationSeconds") && effect.str() != "NoExecute")
        .invalid("effect must be 'NoExecute' when `tolerationSeconds` is set");
    match operator.str() {
        "" | "Equal" => {
            _ = operator.holding(toleration.at("value")).is(|value, config| {
                Some(label_value(value, config).join(";")).into_iter().filter(|all| !all.is_empty()).collect()
            })
        }
        "Exists" => operator
            .holding(toleration.either(
                behavior::TOLERATION_ERROR_SHOWS_VALUE,
                toleration.at("value"),
                toleration.value,
            ))
            .when(toleration.has("value"))
            .invalid("value must be empty when `operator` is 'Exists'"),
        "Gt" | "Lt" if may_compare => _ = toleration.get("value").is(decimal_integer),
        // The server lists the very operator that it refuses.
        "Gt" | "Lt" if toleration.config().release.gates.contains_key(COMPARISON_GATE) => {
            operator.unsupported_as(quote(operator.str()), &["Equal", "Exists", "Lt", "Gt"])
        }
        _ => _ = operator.one_of(&["Equal", "Exists"]),
    }
    effect.optional().one_of(&TAINT_EFFECTS);
}

fn decimal_integer(text: &str, _: &Config) -> Vec<String> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_canonical = text == "0" || is_number && !text.starts_with('+') && !digits.starts_with('0');
    let form = if text.is_empty() {
        "must be non-empty"
    } else {
        "must be a valid decimal integer in canonical form"
    };
    let why = if is_number { "value out of range" } else { "invalid syntax" };
    let unreadable =
        text.parse::<i64>().is_err().then(|| format!("strconv.ParseInt: parsing {}: {why}", quote(text)));
    (!is_canonical).then(|| form.into()).into_iter().chain(unreadable).collect()
}

fn spread(constraint: &At, later: Option<&[serde_json::Value]>) {
    const POSITIVE: &str = "must be greater than zero";
    constraint.get("maxSkew").number_must(|skew| skew > 0, POSITIVE);
    let key = constraint.get("topologyKey").required_because("can not be empty");
    selectors::deprecated_node_label(&key);
    let action = constraint.get("whenUnsatisfiable").one_of(&["DoNotSchedule", "ScheduleAnyway"]);
    if later
        .into_iter()
        .flatten()
        .any(|other| other.at("topologyKey") == key.value && other.at("whenUnsatisfiable") == action.value)
    {
        constraint.get("{topologyKey, whenUnsatisfiable}").report(
            Fault::Duplicate,
            Some(&format!("\"{{{}, {}}}\"", key.str(), action.str())),
            "",
        );
    }
    let domains = constraint.get("minDomains").optional().number_must(|domains| domains > 0, POSITIVE);
    domains.when(action.str() != "DoNotSchedule").invalid(&format!(
        "can only use minDomains if whenUnsatisfiable=DoNotSchedule, not {}",
        action.str()
    ));
    for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
        constraint.get(policy).optional().one_of(&["Honor", "Ignore"]);
    }
    label_keys(constraint, "matchLabelKeys");
    let selector = constraint.get("labelSelector");
    let is_selected = |key: &str| {
        selector.entry_of("matchLabels", key).is_some()
            || selector.items("matchExpressions").iter().any(|test| test.text("key") == key)
    };
    for key in constraint
        .each("matchLabelKeys")
        .filter(|_| !constraint.config().is_on("MatchLabelKeysInPodTopologySpreadSelectorMerge"))
    {
        key.when(is_selected(key.str())).invalid("exists in both matchLabelKeys and labelSelector");
    }
    label_selector(&selector.since(behavior::SELECTOR_VALUES_CHECKED));
    selector
        .when(!selector.is_set())
        .since(behavior::WARNS_OF_NULL_SELECTORS)
        .warn("a null labelSelector results in matching no pod");
}
