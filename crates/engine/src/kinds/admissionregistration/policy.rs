//! ValidatingAdmissionPolicy and MutatingAdmissionPolicy.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::{FAILURE_POLICIES, OF_POLICY, REINVOCATION_POLICIES, Role, check_name, matching};
use crate::config::{Config, behavior};
use crate::custom::review::kind_name;
use crate::expressions::{self, Purpose, Scope};
use crate::strategy::{ALL_METADATA, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::{dns_1035_label, dns_subdomain, qualified_name};
use crate::validation::metadata::check_text;

const MOST_AUDIT_ANNOTATIONS: usize = 20;
const MOST_AUDIT_EXPRESSION_BYTES: usize = 5 << 10;

pub struct Policy(pub(super) Role);

impl Strategy for Policy {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { kept_by_status_update: ALL_METADATA, ..OF_POLICY }
    }

    fn validate(&self, policy: &At, write: &Write) {
        check_name(policy, write);
        let spec = policy.get("spec");
        spec.get("failurePolicy").one_of(&FAILURE_POLICIES);
        parameter_kind(&spec.get("paramKind").optional());
        let constraints = spec.get("matchConstraints").required();
        matching::match_resources(&constraints, self.0);
        constraints.get("resourceRules").required();
        let has_params = spec.has("paramKind");
        matching::match_conditions(&spec, has_params, write.old);

        let has_variables = self.0 == Role::Mutating || !spec.lacks("variables");
        let scope = Scope { has_params, variables: has_variables.then(Vec::new) };
        let mut compiler = Expressions { scope, stored: write.old };
        spec.each("variables").for_each(|variable| compiler.declare(&variable));
        match self.0 {
            Role::Validating => validations(&spec, policy.text("metadata.name"), &compiler),
            Role::Mutating => mutations(&spec, &compiler),
        }
    }
}

struct Expressions<'a> {
    scope: Scope,
    stored: Option<&'a Value>,
}

impl Expressions<'_> {
    fn check(&self, expression: &At, purpose: Purpose, if_blank: &str) -> String {
        expression.when(is_blank(expression)).missing(if_blank);
        expressions::check(&expression.when(!is_blank(expression)), purpose, &self.scope, self.stored)
    }

    fn declare(&mut self, variable: &At) {
        let name = variable.get("name");
        let is_identifier = !name.str().starts_with(|c: char| c.is_ascii_digit())
            && name.str().chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !kubecompat_cel::is_reserved(name.str());
        name.when(is_blank(&name)).missing("name is not specified");
        name.when(!is_blank(&name) && !is_identifier).invalid(name.either(
            behavior::REQUIRED_ERRORS_ARE_BARE,
            "must be a valid CEL identifier",
            "name is not a valid CEL identifier",
        ));
        let result =
            self.check(&variable.get("expression"), Purpose::Variable, "expression is not specified");
        self.scope.variables.get_or_insert_default().push((name.str().into(), result));
    }
}

fn is_blank(text: &At) -> bool {
    text.str().trim().is_empty()
}

fn parameter_kind(reference: &At) {
    let api_version = reference.get("apiVersion").required();
    let text = api_version.str();
    let (group, version) = text.split_once('/').unwrap_or(("", text));
    if version.contains('/') {
        api_version.invalid(&format!("unexpected GroupVersion string: {text}"));
    } else {
        api_version.holding(&group.into()).when(!group.is_empty()).is_in_one_error(dns_subdomain, ",");
        api_version.when(version.is_empty()).invalid("version must be specified");
        api_version.holding(&version.into()).when(!version.is_empty()).is_in_one_error(dns_1035_label, ",");
    }
    kind_name(&reference.get("kind").required());
}

fn validations(spec: &At, policy_name: &str, expressions: &Expressions) {
    let is_idle = spec.lacks("validations") && spec.lacks("auditAnnotations");
    for list in ["validations", "auditAnnotations"] {
        spec.get(list)
            .when(is_idle)
            .missing("validations or auditAnnotations must contain at least one item");
    }
    for validation in spec.each("validations") {
        expressions.check(&validation.get("expression"), Purpose::Condition, "expression is not specified");
        let (computed, message) =
            (validation.get("messageExpression").optional(), validation.get("message").optional());
        let subject = message.either(behavior::REQUIRED_ERRORS_ARE_BARE, "", "message ");
        computed.when(is_blank(&computed)).invalid("must be non-empty if specified");
        expressions.check(&computed.when(!is_blank(&computed)), Purpose::Message, "");
        message.when(is_blank(&message)).invalid(&format!("{subject}must be non-empty if specified"));
        message
            .when(message.str().trim().contains(['\n', '\r']))
            .invalid(&format!("{subject}must not contain line breaks"));
        validation.get("reason").optional().one_of(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
    }
    spec.get("auditAnnotations")
        .when(spec.items("auditAnnotations").len() > MOST_AUDIT_ANNOTATIONS)
        .invalid(&format!("must not have more than {MOST_AUDIT_ANNOTATIONS} auditAnnotations"));
    let mut keys = BTreeSet::new();
    for annotation in spec.each("auditAnnotations") {
        let (key, value) = (annotation.get("key"), annotation.get("valueExpression"));
        check_text(
            &key.when(!policy_name.is_empty()),
            &format!("{policy_name}/{}", key.str()),
            qualified_name,
        );
        key.when(policy_name.is_empty()).invalid("requires metadata.name be non-empty");
        if value.str().trim().len() > MOST_AUDIT_EXPRESSION_BYTES {
            value.missing(&format!("must not exceed {MOST_AUDIT_EXPRESSION_BYTES} bytes in length"));
        } else {
            expressions.check(&value, Purpose::AuditValue, "valueExpression is not specified");
        }
        key.unique(&mut keys);
    }
}

fn mutations(spec: &At, expressions: &Expressions) {
    let forms = [
        ("ApplyConfiguration", "applyConfiguration", Purpose::ApplyConfiguration),
        ("JSONPatch", "jsonPatch", Purpose::JsonPatch),
    ];
    for mutation in
        spec.get("mutations").required_because("mutations must contain at least one item").indexed()
    {
        let chosen = mutation.get("patchType").required().one_of(&forms.map(|(name, ..)| name)).str();
        for (name, field, purpose) in
            forms.into_iter().filter(|_| forms.iter().any(|(name, ..)| *name == chosen))
        {
            let (patch, condition) =
                (mutation.get(field), format!("be specified when patchType is {chosen}"));
            if name == chosen {
                let (patch, trimmed) = (
                    patch.required_because(&format!("must {condition}")),
                    patch.text("expression").trim().into(),
                );
                expressions.check(&patch.get("expression").holding(&trimmed), purpose, "");
            } else {
                patch.optional().invalid_as(quote(&format!("{{{field}}}")), &format!("must not {condition}"));
            }
        }
    }
    spec.get("reinvocationPolicy").required().one_of(&REINVOCATION_POLICIES);
}
