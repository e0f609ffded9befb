//! How a CRD says that its versions convert.

use kubecompat_document::Json;

use crate::validation::{At, webhook_client};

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
    webhook_client::validate(&client);
    client.when(!client.lacks("caBundle")).not_modelled("the form of the webhook's certificate");
    webhook_client::review_versions(&reviews.required(), true);
}
