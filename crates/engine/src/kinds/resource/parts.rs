//! What claims, classes and slices share: names, selectors, configuration and taints.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use crate::config::behavior;
use crate::expressions::{self, Purpose, Scope};
use crate::kinds::pod_spec::volume_sources::csi_driver;
use crate::validation::At;
use crate::validation::formats::{dns_subdomain, label_value, qualified_name};
use crate::validation::metadata::check_text;
use kubecompat_meta::names::with_pattern;

const MOST_PARAMETER_BYTES: usize = 10 << 10;

/// A list that is too long gets that error alone. Its items are told apart by `key`, if there is one.
pub fn each_within(list: At, limit: usize, key: Option<&str>, mut check: impl FnMut(&At)) {
    let mut seen = BTreeSet::new();
    for item in list.at_most_items(limit).when(list.items("").len() <= limit).indexed() {
        check(&item);
        if let Some(key) = key {
            item.get(key)
                .called(item.either(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM, "", key))
                .unique(&mut seen);
        }
    }
}

pub fn pool_name(name: &At) {
    let name = name.required().at_most_bytes(253);
    name.str().split('/').for_each(|part| check_text(&name, part, dns_subdomain));
}

/// Of an attribute or a capacity: an identifier, perhaps after a domain.
pub fn attribute_name(place: &At, name: &str) {
    let (domain, identifier) =
        name.split_once('/').map_or((None, name), |(domain, rest)| (Some(domain), rest));
    if identifier.contains('/') {
        return;
    }
    let part = |text: &str, noun: &str, check: fn(&At)| match text {
        "" if place.config().has(behavior::DEVICE_DUPLICATES_NAME_THE_ITEM) => {
            place.invalid_as(quote(""), &format!("the {noun} must not be empty"))
        }
        "" => place.missing(&format!("the {noun} must not be empty")),
        _ => check(&place.holding(&text.into())),
    };
    match domain {
        Some(domain) => {
            part(domain, "domain", csi_driver);
            part(identifier, "name", c_identifier);
        }
        None => c_identifier(&place.holding(&name.into())),
    }
}

fn c_identifier(name: &At) {
    let text = name.at_most_bytes(32).str();
    let fits = text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let rule = "a valid C identifier must start with alphabetic character or '_', followed by a string of alphanumeric characters or '_'";
    name.when(!fits).invalid(&with_pattern(
        rule,
        &["my_name", "MY_NAME", "MyName"],
        "[A-Za-z_][A-Za-z0-9_]*",
    ));
}

pub fn device_selectors(holder: &At, stored: Option<&Value>) {
    let purpose = Purpose::DeviceSelector {
        has_shared_devices: holder.config().is_on("DRAConsumableCapacity")
            && holder.config().has(behavior::SELECTORS_SEE_SHARING),
        has_list_attributes: holder.config().is_on("DRAListTypeAttributes"),
    };
    each_within(holder.get("selectors"), 32, None, |selector| {
        let cel = selector.get("cel").required();
        let expression = cel.get("expression").at_most_bytes(10 << 10);
        expressions::check(
            &expression.when(expression.str().len() <= 10 << 10),
            purpose,
            &Scope::default(),
            stored,
        );
    });
}

pub fn configuration(config: &At) {
    let opaque = config.get("opaque").required();
    csi_driver(&opaque.get("driver"));
    let parameters = opaque.get("parameters");
    parameters.when(!parameters.is_set()).missing("");
    parameters.when(parameters.value.to_string().len() > MOST_PARAMETER_BYTES).too_long(MOST_PARAMETER_BYTES);
    let subject = opaque.either(behavior::REQUIRED_ERRORS_ARE_BARE, "", "parameters ");
    parameters
        .optional()
        .when(!parameters.value.is_object())
        .invalid_as(quote("<value omitted>"), &format!("{subject}must be a valid JSON object"));
}

pub fn taint_effect(effect: At) {
    effect.one_of(effect.either(
        behavior::DEVICE_TAINTS_MAY_DO_NOTHING,
        &["NoExecute", "NoSchedule", "None"],
        &["NoExecute", "NoSchedule"],
    ));
}

pub fn taint(taint: &At) {
    taint.get("key").is(qualified_name);
    taint.get("value").is(label_value);
    taint_effect(taint.get("effect").required());
}
