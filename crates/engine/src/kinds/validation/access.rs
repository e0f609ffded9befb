//! RBAC roles and bindings.

use kubecompat_document::Json;

use super::cursor::At;
use super::formats::{dns_subdomain, path_segment};
use super::selectors::label_selector;
use crate::kinds::rbac::GROUP;
use crate::kinds::{Write, same};

pub fn role(role: &At, write: &Write) {
    for rule in role.each("rules") {
        rule.get("verbs").required_because("verbs must contain at least one value");
        if rule.lacks("nonResourceURLs") {
            rule.get("apiGroups").required_because("resource rules must supply at least one api group");
            rule.get("resources").required_because("resource rules must supply at least one resource");
            continue;
        }
        let urls = rule.get("nonResourceURLs");
        urls.when(write.kind() == "Role").invalid("namespaced rules cannot apply to non-resource URLs");
        let names_resources =
            ["apiGroups", "resources", "resourceNames"].iter().any(|field| !rule.lacks(field));
        urls.when(names_resources)
            .invalid("rules cannot apply to both regular resources and non-resource URLs");
    }
    let aggregation = role.get("aggregationRule").optional();
    aggregation
        .get("clusterRoleSelectors")
        .required_because("at least one clusterRoleSelector required if aggregationRule is non-nil");
    for selector in aggregation.each("clusterRoleSelectors") {
        label_selector(&selector);
        selector
            .when(!super::selectors::is_usable(&selector))
            .holding(&serde_json::Value::Null)
            .invalid_or_nil("\"null\"", "invalid label selector.");
    }
}

pub fn binding(binding: &At, write: &Write) {
    let is_namespaced = write.kind() == "RoleBinding";
    let role = binding.get("roleRef");
    role.get("apiGroup").one_of(&[GROUP]);
    role.get("kind").one_of(if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    role.get("name").required().is(path_segment);
    role.when(write.old.is_some_and(|old| !same(old.at("roleRef"), role.value)))
        .invalid("cannot change roleRef");
    for subject in binding.each("subjects") {
        let name = subject.get("name").required();
        match subject.get("kind").one_of(&["ServiceAccount", "User", "Group"]).str() {
            "ServiceAccount" => {
                name.is(dns_subdomain);
                subject.get("apiGroup").one_of(&[""]);
                subject.get("namespace").when(!is_namespaced).required();
            }
            "User" | "Group" => _ = subject.get("apiGroup").one_of(&[GROUP]),
            _ => {}
        }
    }
}
