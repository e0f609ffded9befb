//! Webhook configurations and admission policies. They are stored, and never run.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::{Constant, Family};
use crate::config::Config;
use crate::schema::Type;

const CONSTANTS: &[Constant] = &[
    ("MatchResources", "matchPolicy", r#""Equivalent""#),
    ("MatchResources", "namespaceSelector", "{}"),
    ("MatchResources", "objectSelector", "{}"),
    ("MutatingAdmissionPolicySpec", "failurePolicy", r#""Fail""#),
    ("MutatingWebhook", "reinvocationPolicy", r#""Never""#),
    ("NamedRuleWithOperations", "scope", r#""*""#),
    ("RuleWithOperations", "scope", r#""*""#),
    ("ServiceReference", "port", "443"),
    ("ValidatingAdmissionPolicySpec", "failurePolicy", r#""Fail""#),
];

pub struct Admission;

impl Family for Admission {
    fn constants(&self) -> &'static [Constant] {
        CONSTANTS
    }

    fn default(&self, owner: &Type, value: &mut Value, _: &Config) {
        match owner.short_name() {
            "MutatingWebhook" | "ValidatingWebhook" => {
                default_webhook(value, owner.package().ends_with(".v1beta1"))
            }
            "ParamRef" if owner.package().ends_with(".v1alpha1") => {
                value.set_default("parameterNotFoundAction", "Deny")
            }
            _ => {}
        }
    }
}

fn default_webhook(webhook: &mut Value, is_beta: bool) {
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
