//! Webhook configurations and admission policies. They are stored, and never run.

mod binding;
mod matching;
mod policy;
mod webhook;

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::kinds::{Group, Plain};
use crate::schema::Type;
use crate::strategy::{Defaulter, Generation, Settings, Write, computed, constant};
use crate::validation::At;

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("MutatingAdmissionPolicy", &policy::Policy(Role::Mutating)),
        ("MutatingAdmissionPolicyBinding", &binding::Binding(Role::Mutating)),
        ("MutatingWebhookConfiguration", &webhook::Configuration),
        ("ValidatingAdmissionPolicy", &policy::Policy(Role::Validating)),
        ("ValidatingAdmissionPolicyBinding", &binding::Binding(Role::Validating)),
        ("ValidatingWebhookConfiguration", &webhook::Configuration),
    ],
    others: &Plain(SETTINGS, DEFAULTS),
};

const SETTINGS: Settings = Settings { allow_unconditional_update: false, ..Settings::USUAL };
const OF_POLICY: Settings = Settings { generation: Generation::Of(&["spec"]), ..SETTINGS };
const FAILURE_POLICIES: [&str; 2] = ["Fail", "Ignore"];
const REINVOCATION_POLICIES: [&str; 2] = ["IfNeeded", "Never"];

const DEFAULTS: &[Defaulter] = &[
    constant("MatchResources", "matchPolicy", r#""Equivalent""#),
    constant("MatchResources", "namespaceSelector", "{}"),
    constant("MatchResources", "objectSelector", "{}"),
    constant("MutatingAdmissionPolicySpec", "failurePolicy", r#""Fail""#),
    constant("MutatingWebhook", "reinvocationPolicy", r#""Never""#),
    constant("NamedRuleWithOperations", "scope", r#""*""#),
    constant("RuleWithOperations", "scope", r#""*""#),
    constant("ServiceReference", "port", "443"),
    constant("ValidatingAdmissionPolicySpec", "failurePolicy", r#""Fail""#),
    computed("MutatingWebhook", default_webhook),
    computed("ValidatingWebhook", default_webhook),
    computed("ParamRef", |owner, reference, _| {
        if owner.package().ends_with(".v1alpha1") {
            reference.set_default("parameterNotFoundAction", "Deny");
        }
    }),
];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Validating,
    Mutating,
}

fn check_name(object: &At, write: &Write) {
    let name = object.get("metadata.name").since(behavior::WARNS_OF_STATIC_NAMES);
    let name = name.when(name.str().ends_with(".static.k8s.io"));
    let reserved = "names ending with \".static.k8s.io\" are reserved for static manifest-based configurations and cannot be managed via the API";
    name.when(write.is_create() && write.config.is_on("ManifestBasedAdmissionControlConfig"))
        .invalid(reserved);
    name.warn(reserved);
}

fn default_webhook(owner: &Type, webhook: &mut Value, _: &Config) {
    let is_beta = owner.package().ends_with(".v1beta1");
    webhook.set_default("failurePolicy", if is_beta { "Ignore" } else { "Fail" });
    webhook.set_default("matchPolicy", if is_beta { "Exact" } else { "Equivalent" });
    webhook.set_default("timeoutSeconds", if is_beta { 30 } else { 10 });
    webhook.set_default("namespaceSelector", json!({}));
    webhook.set_default("objectSelector", json!({}));
    if is_beta {
        webhook.set_default("sideEffects", "Unknown");
        if webhook.lacks("admissionReviewVersions") {
            webhook.set("admissionReviewVersions", json!(["v1beta1"]));
        }
    }
}
