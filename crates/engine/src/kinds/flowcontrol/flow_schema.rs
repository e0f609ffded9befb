//! FlowSchema.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::{SETTINGS, note_if_mandatory};
use crate::config::Config;
use crate::strategy::{Defaulter, Settings, Strategy, Write, constant};
use crate::validation::At;
use crate::validation::formats::{dns_label, dns_subdomain};

const VERBS: [&str; 9] =
    ["create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"];
const SUBJECTS: [(&str, &str); 3] =
    [("Group", "group"), ("ServiceAccount", "serviceAccount"), ("User", "user")];

const DEFAULTS: &[Defaulter] = &[constant("FlowSchemaSpec", "matchingPrecedence", "1000")];

pub struct FlowSchema;

impl Strategy for FlowSchema {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn validate(&self, schema: &At, _: &Write) {
        note_if_mandatory(schema);
        let (spec, is_exempt) = (schema.get("spec"), schema.text("metadata.name") == "exempt");
        spec.get("matchingPrecedence")
            .number_must(|rank| rank > 0, "must be a positive value")
            .number_must(|rank| rank <= 10_000, "must not be greater than 10000")
            .number_must(
                |rank| rank != 1 || is_exempt,
                "only the schema named 'exempt' may have matchingPrecedence 1",
            );
        let (method, methods) = (spec.get("distinguisherMethod").optional(), ["ByNamespace", "ByUser"]);
        method.get("type").when(!methods.contains(&method.text("type"))).unsupported_as(
            method.as_go_struct("flowcontrol.FlowDistinguisherMethod", &["Type"], None),
            &methods,
        );
        spec.get("priorityLevelConfiguration.name")
            .required_because("must reference a priority level")
            .is(dns_subdomain);
        for rule in spec.each("rules") {
            rule.get("subjects")
                .required_because("subjects must contain at least one value")
                .indexed()
                .for_each(|own| subject(&own));
            rule.when(rule.lacks("resourceRules") && rule.lacks("nonResourceRules"))
                .missing("at least one of resourceRules and nonResourceRules has to be non-empty");
            rule.each("resourceRules").for_each(|own| resource_rule(&own));
            rule.each("nonResourceRules").for_each(|own| non_resource_rule(&own));
        }
    }
}

fn subject(subject: &At) {
    let chosen = subject.get("kind").one_of(&SUBJECTS.map(|(kind, _)| kind)).str();
    for (kind, field) in SUBJECTS.into_iter().filter(|_| SUBJECTS.iter().any(|(kind, _)| *kind == chosen)) {
        let own = subject.get(field);
        if kind != chosen {
            own.optional().forbidden(&format!("{field} is forbidden when subject kind is not '{kind}'"));
            continue;
        }
        let own = own.required_because(&format!("{field} is required when subject kind is '{kind}'"));
        let name = own.get("name").required();
        if kind == "ServiceAccount" {
            name.when(name.str() != "*").is(dns_subdomain);
            own.get("namespace").required_because("must specify namespace for service account").is(dns_label);
        }
    }
}

/// Checks a list that must have items, and gives those that need checking.
fn listed<'a>(list: At<'a>, if_empty: &str, noun: &str) -> At<'a> {
    list.required_because(if_empty).wildcard_stands_alone(noun).when(list.texts("").all(|item| item != "*"))
}

fn verbs(rule: &At) {
    let verbs = listed(rule.get("verbs"), "verbs must contain at least one value", "verbs");
    verbs
        .when(verbs.texts("").any(|verb| !VERBS.contains(&verb)))
        .unsupported_as(verbs.value.to_string(), &VERBS);
}

fn resource_rule(rule: &At) {
    verbs(rule);
    listed(rule.get("apiGroups"), "resource rules must supply at least one api group", "api groups");
    listed(rule.get("resources"), "resource rules must supply at least one resource", "resources");
    let namespaces = rule.get("namespaces").when(!rule.lacks("namespaces") || !rule.is_true("clusterScope"));
    let if_empty = "resource rules that are not cluster scoped must supply at least one namespace";
    for name in listed(namespaces, if_empty, "namespaces").indexed() {
        for complaint in dns_label(name.str(), name.config()) {
            name.invalid(&format!("each member of this list must be '*' or a DNS-1123 label; {complaint}"));
        }
    }
}

fn non_resource_rule(rule: &At) {
    verbs(rule);
    let if_empty = "nonResourceURLs must contain at least one value";
    for url in listed(rule.get("nonResourceURLs"), if_empty, "non-resource URLs").indexed() {
        let path = url.str();
        let faults = [
            (path.is_empty(), "must not be empty"),
            (!path.starts_with('/'), "must start with slash"),
            (path.contains(' '), "must not contain white-space"),
            (path.contains("//"), "must not contain double slash"),
            (path.strip_suffix("/*").unwrap_or(path).contains('*'), "wildcard can only do suffix matching"),
        ];
        faults
            .iter()
            .find(|(is_faulty, _)| *is_faulty)
            .into_iter()
            .for_each(|(_, detail)| url.invalid(detail));
    }
}
