//! The bindings of admission policies.

use std::collections::BTreeSet;

use kubecompat_meta::Gvk;

use super::{OF_POLICY, Role, check_name, matching};
use crate::config::{Config, behavior};
use crate::strategy::{Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::{dns_subdomain, path_segment};
use crate::validation::selectors::label_selector;

pub struct Binding(pub(super) Role);

impl Strategy for Binding {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        OF_POLICY
    }

    fn validate(&self, binding: &At, write: &Write) {
        check_name(binding, write);
        let spec = binding.get("spec");
        spec.get("policyName").required().is(dns_subdomain);
        parameters(&spec.get("paramRef").optional());
        let name =
            spec.either(behavior::BINDING_ERRORS_MISSPELL_RESOURCES, "matchResouces", "matchResources");
        matching::match_resources(&spec.get("matchResources").called(name).optional(), self.0);
        if self.0 == Role::Validating {
            actions(&spec.get("validationActions").since(behavior::BINDINGS_HAVE_ACTIONS));
        }
    }
}

fn parameters(reference: &At) {
    reference.get("name").is(path_segment);
    label_selector(&reference.get("selector"));
    let choices = ["name", "selector"].map(|name| reference.get(name));
    let chosen = choices.iter().filter(|choice| choice.is_set()).count();
    choices
        .iter()
        .for_each(|choice| choice.when(chosen == 2).forbidden("name and selector are mutually exclusive"));
    let reference = reference.since(behavior::POLICIES_SEE_THE_NAMESPACE);
    reference.when(chosen == 0).missing("one of name or selector must be specified");
    reference.get("parameterNotFoundAction").required().one_of(&["Deny", "Allow"]);
}

fn actions(actions: &At) {
    let mut seen = BTreeSet::new();
    for action in actions.required_because("at least one validation action is required").indexed() {
        action.one_of(&["Audit", "Deny", "Warn"]).unique(&mut seen);
    }
    actions.when(seen.contains("Deny") && seen.contains("Warn")).invalid(
        "must not contain both Deny and Warn (repeating the same validation failure information in the API response and headers serves no purpose)",
    );
}
