//! Which requests a webhook or a policy is for.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use serde_json::Value;

use super::Role;
use crate::expressions::{self, Purpose, Scope};
use crate::validation::At;
use crate::validation::formats::{path_segment, qualified_name};
use crate::validation::selectors::label_selector;

const MATCH_POLICIES: [&str; 2] = ["Equivalent", "Exact"];

/// What webhooks and policies both have.
pub fn policy_and_selectors(holder: &At) {
    holder.get("matchPolicy").one_of(&MATCH_POLICIES);
    label_selector(&holder.get("namespaceSelector"));
    label_selector(&holder.get("objectSelector"));
}

pub fn match_resources(holder: &At, role: Role) {
    policy_and_selectors(holder);
    for own in holder.each("resourceRules").chain(holder.each("excludeResourceRules")) {
        let mut names = BTreeSet::new();
        own.each("resourceNames").for_each(|name| _ = name.is(path_segment).unique(&mut names));
        rule(&own);
    }
    for own in holder.each("resourceRules").map(At::unindexed).filter(|_| role == Role::Mutating) {
        for operation in own.each("operations") {
            operation.unindexed().one_of(&["*", "CONNECT", "CREATE", "UPDATE"]);
        }
    }
}

pub fn rule(rule: &At) {
    for (list, noun) in
        [("operations", "operations"), ("apiGroups", "API groups"), ("apiVersions", "API versions")]
    {
        rule.get(list).required().wildcard_stands_alone(noun);
    }
    rule.each("operations")
        .for_each(|operation| _ = operation.one_of(&["*", "CONNECT", "CREATE", "DELETE", "UPDATE"]));
    rule.each("apiVersions").for_each(|version| _ = version.required());
    resources(&rule.get("resources").required());
    rule.get("scope").one_of(&["*", "Cluster", "Namespaced"]);
}

fn resources(list: &At) {
    let names: Vec<&str> = list.texts("").collect();
    for (index, item) in list.indexed().enumerate() {
        let Some((resource, subresource)) = item.required().str().split_once('/') else { continue };
        for wider in [format!("{resource}/*"), format!("*/{subresource}")] {
            item.when(names.iter().take(index).any(|earlier| *earlier == wider))
                .invalid(&format!("if '{wider}' is present, must not specify {}", item.str()));
        }
    }
    list.when(names.len() > 1 && names.contains(&"*/*"))
        .invalid("if '*/*' is present, must not specify other resources");
    // The server looks only at the last of them, so it lets `[pods, "*"]` pass.
    let last_plain = names.iter().rfind(|name| !name.is_empty() && !name.contains('/'));
    list.when(names.contains(&"*") && last_plain != Some(&"*"))
        .invalid("if '*' is present, must not specify other resources without subresources");
}

pub fn match_conditions(holder: &At, has_params: bool, stored: Option<&Value>) {
    holder.get("matchConditions").at_most_items(64);
    let mut names = BTreeSet::new();
    for condition in holder.each("matchConditions") {
        let trimmed = condition.text("expression").trim().into();
        let expression = condition.get("expression").holding(&trimmed).required();
        expressions::check(&expression, Purpose::Condition, &Scope { has_params, variables: None }, stored);
        condition.get("name").required().is(qualified_name).unique(&mut names);
    }
}
