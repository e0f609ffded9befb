//! Role and ClusterRole.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::SETTINGS;
use crate::config::Config;
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::selectors::{self, label_selector};

pub struct Role {
    pub is_namespaced: bool,
}

impl Strategy for Role {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn validate(&self, role: &At, _: &Write) {
        for rule in role.each("rules") {
            rule.get("verbs").required_because("verbs must contain at least one value");
            if rule.lacks("nonResourceURLs") {
                rule.get("apiGroups").required_because("resource rules must supply at least one api group");
                rule.get("resources").required_because("resource rules must supply at least one resource");
                continue;
            }
            let urls = rule.get("nonResourceURLs");
            urls.when(self.is_namespaced).invalid("namespaced rules cannot apply to non-resource URLs");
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
                .when(!selectors::is_usable(&selector))
                .holding(&serde_json::Value::Null)
                .invalid_or_nil("\"null\"", "invalid label selector.");
        }
    }
}
