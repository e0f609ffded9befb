//! API priority and fairness. A level's shares were renamed in v1beta3, and may be zero since v1.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::{Group, Plain};
use crate::schema::Type;
use crate::strategy::{ALL_METADATA, Defaulter, Generation, Settings, Strategy, computed, constant};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("PriorityLevelConfiguration", &PriorityLevelConfiguration),
        ("FlowSchema", &Plain(SETTINGS, &[constant("FlowSchemaSpec", "matchingPrecedence", "1000")])),
    ],
    others: &Plain::USUAL,
};

const SETTINGS: Settings = Settings {
    generation: Generation::Of(&["spec"]),
    kept_by_status_update: ALL_METADATA,
    ..Settings::USUAL
};

const ASSURED: &str = "spec.limited.assuredConcurrencyShares";
const NOMINAL: &str = "spec.limited.nominalConcurrencyShares";
/// In v1beta3 zero means unset, unless this annotation is there.
const KEEPS_ZERO: &str = "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares";

const DEFAULTS: &[Defaulter] = &[
    constant("ExemptPriorityLevelConfiguration", "lendablePercent", "0"),
    constant("ExemptPriorityLevelConfiguration", "nominalConcurrencyShares", "0"),
    constant("LimitedPriorityLevelConfiguration", "lendablePercent", "0"),
    constant("QueuingConfiguration", "handSize", "8"),
    constant("QueuingConfiguration", "queueLengthLimit", "50"),
    constant("QueuingConfiguration", "queues", "64"),
    computed("PriorityLevelConfiguration", default_shares),
];

pub struct PriorityLevelConfiguration;

impl Strategy for PriorityLevelConfiguration {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        SETTINGS
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, level: &mut Value, _: &Config) {
        if level.has("spec.limited") {
            level.rename(shares_in(from.version()), NOMINAL);
            level.set_default(NOMINAL, 0);
        }
        if from.version() == "v1beta3" {
            level.remove_entry("metadata.annotations", KEEPS_ZERO);
        }
    }

    fn leave_hub(&self, to: &Gvk, level: &mut Value, config: &Config) {
        if to.version() == "v1beta3" && level.at(NOMINAL) == 0 && config.has(behavior::ZERO_SHARES_ANNOTATION)
        {
            level.set_entry("metadata.annotations", KEEPS_ZERO, "");
        }
        level.rename(NOMINAL, shares_in(to.version()));
    }
}

fn default_shares(owner: &Type, level: &mut Value, _: &Config) {
    let version = owner.package().trim_start_matches("flowcontrol.");
    let keeps_zero = version == "v1beta3" && level.entry_of("metadata.annotations", KEEPS_ZERO).is_some();
    if level.has("spec.limited") && !keeps_zero {
        level.set_default(shares_in(version), 30);
    }
}

fn shares_in(version: &str) -> &'static str {
    if matches!(version, "v1alpha1" | "v1beta1" | "v1beta2") { ASSURED } else { NOMINAL }
}
