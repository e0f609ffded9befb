//! How a CRD says that its versions convert.

use std::collections::BTreeSet;

use kubecompat_document::Json;

use crate::validation::At;
use crate::validation::formats::dns_1035_label;

pub fn check(spec: &At) {
    let conversion = spec.get("conversion");
    let strategy = conversion.get("strategy").required().one_of(&["None", "Webhook"]);
    strategy
        .when(strategy.str() != "None" && spec.is_true("preserveUnknownFields"))
        .invalid("must be None if spec.preserveUnknownFields is true");
    let client = conversion.get("webhook.clientConfig").called("webhookClientConfig");
    let reviews = conversion.get("webhook.conversionReviewVersions").called("conversionReviewVersions");
    if strategy.str() != "Webhook" {
        for setting in [client.optional(), reviews.when(!reviews.lacks(""))] {
            setting.forbidden("should not be set when strategy is not set to Webhook");
        }
        return;
    }
    let client = client.required_because("required when strategy is set to Webhook");
    if client.has("url") == client.has("service") {
        client.missing("exactly one of url or service is required");
    } else {
        let service = client.get("service").optional();
        service.get("name").required_because("service name is required");
        service.get("namespace").required_because("service namespace is required");
        client.not_modelled("the form of the webhook's address and certificate");
    }
    let (reviews, mut seen) = (reviews.required(), BTreeSet::new());
    for name in reviews.indexed() {
        if seen.insert(name.str()) {
            name.is(dns_1035_label);
        } else {
            name.invalid("duplicate version")
        }
    }
    reviews
        .when(!seen.contains("v1") && !seen.contains("v1beta1"))
        .invalid("must include at least one of v1, v1beta1");
}
