//! LimitRange.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::Config;
use crate::kinds::pod_spec::amounts;
use crate::kinds::pod_spec::amounts::quantity;
use crate::kinds::pod_spec::resources;
use crate::schema::Type;
use crate::strategy::{Defaulter, Settings, Strategy, Write, computed};
use crate::validation::At;
use crate::validation::formats::qualified_name;
use kubecompat_meta::Quantity;
use std::collections::BTreeSet;

const DEFAULTS: &[Defaulter] = &[computed("LimitRangeItem", default_item)];

pub struct LimitRange;

impl Strategy for LimitRange {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { allow_create_on_update: true, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, range: &mut Value, write: &Write) {
        if !range.has("metadata.name") {
            range.set("metadata.name", range.at("metadata.uid").clone());
            (write.explain)(range, "a LimitRange without a name gets a random one");
        }
    }

    fn validate(&self, range: &At, _: &Write) {
        let mut types = BTreeSet::new();
        for item in range.each("spec.limits") {
            let kind = item.get("type").is(limit_type).unique(&mut types).str();
            let mut names = BTreeSet::new();
            for list in ["max", "min", "default", "defaultRequest", "maxLimitRequestRatio"] {
                if kind == "Pod" && list.starts_with("default") {
                    item.get(list)
                        .when(!item.lacks(list))
                        .forbidden("may not be specified when `type` is 'Pod'");
                    continue;
                }
                for (name, amount) in item.each_entry(list) {
                    names.insert(name.to_string());
                    if matches!(kind, "Pod" | "Container") {
                        resources::resource_name(name, &amount);
                    } else {
                        resources::resource_name_is(name, &amount, resources::any_resource);
                    }
                }
            }
            item.get("limits")
                .when(kind == "PersistentVolumeClaim" && !item.has("min.storage") && !item.has("max.storage"))
                .missing("either minimum or maximum storage value is required, but neither was provided");
            names.iter().for_each(|name| amounts_agree(&item, name));
        }
    }
}

fn default_item(_: &Type, item: &mut Value, _: &Config) {
    if item.text("type") == "Container" {
        amounts::fill(item, "default", "max");
        amounts::fill(item, "defaultRequest", "default");
        amounts::fill(item, "defaultRequest", "min");
    }
}

fn limit_type(name: &str, config: &Config) -> Vec<String> {
    let mut complaints = qualified_name(name, config);
    if complaints.is_empty()
        && !name.contains('/')
        && !matches!(name, "Pod" | "Container" | "PersistentVolumeClaim")
    {
        complaints.push("must be a standard limit type or fully qualified".into());
    }
    complaints
}

/// A list whose amount may not exceed another's, each with its name in the error; then the list blamed, and that shown.
type Ordered = ([(&'static str, &'static str); 2], &'static str, &'static str);

const ORDER: [Ordered; 6] = [
    ([("min", "min"), ("max", "max")], "min", "min"),
    ([("min", "min"), ("defaultRequest", "default request")], "defaultRequest", "defaultRequest"),
    ([("defaultRequest", "default request"), ("max", "max")], "defaultRequest", "defaultRequest"),
    (
        [("defaultRequest", "default request"), ("default", "default limit")],
        "defaultRequest",
        "defaultRequest",
    ),
    ([("min", "min"), ("default", "default")], "default", "min"),
    ([("default", "default"), ("max", "max")], "default", "max"),
];

fn amounts_agree(item: &At, name: &str) {
    let counts = |list: &str| item.text("type") != "Pod" || !list.starts_with("default");
    let amount = |list: &str| item.at(list).get(name).filter(|_| counts(list)).map(quantity);
    for ([(lower, lower_name), (upper, upper_name)], blamed, shown) in ORDER {
        if let Some((low, high)) = amount(lower).zip(amount(upper)).filter(|(low, high)| low > high) {
            let detail = format!("{lower_name} value {low} is greater than {upper_name} value {high}");
            item.get(shown).key(name).called(blamed).invalid_quantity(&detail);
        }
    }
    if let Some(ratio) = amount("maxLimitRequestRatio") {
        let number = |amount: &Quantity| amount.in_units(-3).unwrap_or(i128::MAX) as f64 / 1000.0;
        let place = item.get("maxLimitRequestRatio").key(name);
        place.when(number(&ratio) < 1.0).invalid_quantity(&format!("ratio {ratio} is less than 1"));
        if let Some(most) = amount("max").zip(amount("min")).map(|(max, min)| number(&max) / number(&min)) {
            place
                .when(number(&ratio) > most)
                .invalid_quantity(&format!("ratio {ratio} is greater than max/min = {most:.6}"));
        }
    }
    let may_overcommit = resources::is_native(name) && !amounts::is_huge_pages(name);
    if let Some((limit, request)) =
        amount("default").zip(amount("defaultRequest")).filter(|_| !may_overcommit)
    {
        let detail = format!("default value {limit} must equal to defaultRequest value {request} in {name}");
        item.get("defaultRequest").key(name).when(limit != request).invalid_quantity(&detail);
    }
}
