//! Whether a request meets the rules and the selectors of a policy, a binding or a webhook.

use kubecompat_document::Json;
use kubecompat_meta::{GroupVersion, Status};
use serde_json::Value;

use super::Attempt;
use crate::kinds::share_hub;
use crate::validation::selectors;

pub struct Subject<'s, 'a> {
    pub attempt: &'s Attempt<'a>,
    /// In any version. Null for a delete.
    pub object: &'s Value,
}

impl Subject<'_, '_> {
    /// The API version by which it matches. `rules` names the list of rules in `criteria`; an empty one matches all.
    pub fn matches(&self, criteria: &Value, rules: &str) -> Option<GroupVersion> {
        let version = match criteria.items(rules) {
            [] => self.attempt.request.target.api.group_version.clone(),
            rules => self.first_version(criteria, rules)?,
        };
        let is_excluded = self.first_version(criteria, criteria.items("excludeResourceRules")).is_some();
        (!is_excluded && self.is_selected(criteria)).then_some(version)
    }

    fn is_selected(&self, criteria: &Value) -> bool {
        let (attempt, target) = (self.attempt, &self.attempt.request.target);
        let picks = |selector: &str, object: &Value| {
            criteria.lacks(selector)
                || selectors::matches(criteria.at(selector), object.at("metadata.labels"))
        };
        let mut objects = [self.object].into_iter().chain(attempt.old).filter(|object| !object.is_null());
        let is_in_namespace = match target.namespace {
            Some(name) => {
                attempt.world.namespace(name).is_ok_and(|namespace| picks("namespaceSelector", &namespace))
            }
            None if target.resource.plural() == "namespaces" => {
                objects.clone().take(1).all(|own| picks("namespaceSelector", own))
            }
            None => true,
        };
        is_in_namespace && objects.any(|object| picks("objectSelector", object))
    }

    /// The request's own version if a rule names it, and else another that serves the same objects.
    fn first_version(&self, criteria: &Value, rules: &[Value]) -> Option<GroupVersion> {
        let (config, target) = (self.attempt.config(), &self.attempt.request.target);
        let own = &target.api.group_version;
        if rules.iter().any(|rule| self.is_named_by(rule, own)) {
            return Some(own.clone());
        }
        let is_equivalent = |version: &&GroupVersion| {
            let is_kin =
                version.group == own.group || share_hub(&version.with_kind(&target.gvk().kind), target.gvk());
            is_kin && config.served(version).any(|resource| resource.name() == target.resource.name())
        };
        let named = |rule| {
            config
                .served_apis()
                .map(|api| &api.group_version)
                .filter(|version| self.is_named_by(rule, version))
                .find(is_equivalent)
        };
        rules.iter().filter(|_| criteria.text("matchPolicy") != "Exact").find_map(named).cloned()
    }

    fn is_named_by(&self, rule: &Value, version: &GroupVersion) -> bool {
        let (target, fits) =
            (&self.attempt.request.target, |pattern: &str, own: &str| pattern == "*" || pattern == own);
        let lists = |field, own: &str| rule.texts(field).any(|pattern| fits(pattern, own));
        let names_resource = |pattern: &str| {
            let (plural, subresource) = pattern.split_once('/').unwrap_or((pattern, ""));
            fits(plural, target.resource.plural())
                && fits(subresource, target.resource.subresource().unwrap_or_default())
        };
        let name = target.name.unwrap_or(self.object.text("metadata.name"));
        lists("operations", self.attempt.operation())
            && lists("apiGroups", &version.group)
            && lists("apiVersions", &version.version)
            && rule.texts("resources").any(names_resource)
            && rule.text("scope") != if target.namespace.is_some() { "Cluster" } else { "Namespaced" }
            && (rule.lacks("resourceNames") || rule.texts("resourceNames").any(|own| own == name))
    }
}

/// No webhook is called here, so each that a real server would call is named. `sort` is `validating` or `mutating`.
pub fn name_webhooks(attempt: &Attempt, object: &Value, sort: &str) -> Result<(), Status> {
    let is_exempt = attempt.request.target.group() == "admissionregistration.k8s.io";
    let configurations = attempt.world.list(&format!("{sort}webhookconfigurations"));
    for webhook in configurations.into_iter().flat_map(|own| own.items("webhooks")).filter(|_| !is_exempt) {
        if !webhook.lacks("rules") && (Subject { attempt, object }).matches(webhook, "rules").is_some() {
            let verb = if webhook.lacks("matchConditions") { "would" } else { "may" };
            attempt.leave_undecided(&format!(
                "the {sort} webhook {}, which {verb} be called",
                webhook.text("name")
            ));
        }
    }
    Ok(())
}
