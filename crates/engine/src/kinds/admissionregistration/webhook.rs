//! MutatingWebhookConfiguration and ValidatingWebhookConfiguration.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use super::{FAILURE_POLICIES, REINVOCATION_POLICIES, SETTINGS, check_name, matching};
use crate::config::Config;
use crate::strategy::{Generation, Settings, Strategy, Write};
use crate::validation::formats::dns_subdomain;
use crate::validation::{At, webhook_client};
use kubecompat_meta::Gather;

const WITHOUT_SIDE_EFFECTS: [&str; 2] = ["None", "NoneOnDryRun"];

pub struct Configuration;

impl Strategy for Configuration {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { generation: Generation::Of(&["webhooks"]), ..SETTINGS }
    }

    fn validate(&self, configuration: &At, write: &Write) {
        check_name(configuration, write);
        // v1beta1 asked for less, and what it let in may stay.
        let stored = write.old.map_or(&[][..], |old| old.items("webhooks"));
        let is_v1 = write.gvk.version() == "v1";
        let stored_names: BTreeSet<&str> = stored.iter().map(|webhook| webhook.text("name")).gather();
        let was_harmless =
            stored.iter().all(|webhook| WITHOUT_SIDE_EFFECTS.contains(&webhook.text("sideEffects")));
        let effects: &[&str] = if is_v1 && was_harmless {
            &WITHOUT_SIDE_EFFECTS
        } else {
            &["None", "NoneOnDryRun", "Some", "Unknown"]
        };
        let had_known_version = stored
            .iter()
            .all(|old| old.texts("admissionReviewVersions").any(|own| matches!(own, "v1" | "v1beta1")));

        let mut names = BTreeSet::new();
        for webhook in configuration.each("webhooks") {
            let name = webhook.get("name").required();
            name.is_in_one_error(dns_subdomain, ",")
                .when(name.str().split('.').count() < 3)
                .invalid("should be a domain with at least three segments separated by dots");
            webhook.each("rules").for_each(|rule| matching::rule(&rule));
            webhook.get("failurePolicy").one_of(&FAILURE_POLICIES);
            let side_effects = webhook.get("sideEffects");
            side_effects
                .when(!side_effects.is_set())
                .missing(&format!("must specify one of {}", effects.join(", ")));
            side_effects.optional().one_of(effects);
            let timeout = "the timeout value must be between 1 and 30 seconds";
            webhook.get("timeoutSeconds").number_must(|seconds| (1..=30).contains(&seconds), timeout);
            matching::policy_and_selectors(&webhook);
            webhook.get("reinvocationPolicy").optional().one_of(&REINVOCATION_POLICIES);
            webhook_client::validate(&webhook.get("clientConfig"));
            matching::match_conditions(&webhook, false, write.old);
            let versions =
                webhook.get("admissionReviewVersions").required_because("must specify one of v1, v1beta1");
            webhook_client::review_versions(&versions, had_known_version);
            name.when(is_v1 && stored_names.len() == stored.len()).unique(&mut names);
        }
    }
}
