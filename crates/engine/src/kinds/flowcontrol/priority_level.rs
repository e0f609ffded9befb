//! PriorityLevelConfiguration. Its shares were renamed in v1beta3, and may be zero since v1.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::{SETTINGS, note_if_mandatory};
use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::Write;
use crate::strategy::{Defaulter, Settings, Strategy, computed, constant};
use crate::validation::At;

const ASSURED: &str = "spec.limited.assuredConcurrencyShares";
const NOT_NEGATIVE: &str = "must be a non-negative integer";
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

    fn validate(&self, level: &At, write: &Write) {
        note_if_mandatory(level);
        (level
            .get("metadata.annotations")
            .when(level.entry_of("metadata.annotations", KEEPS_ZERO).is_some()))
        .since(behavior::ZERO_SHARES_ANNOTATION)
        .forbidden(&format!("annotation '{KEEPS_ZERO}' is forbidden"));
        let spec = level.get("spec");
        let (kind, limited, exempt) = (spec.get("type"), spec.get("limited"), spec.get("exempt"));
        kind.when((level.text("metadata.name") == "exempt") != (kind.str() == "Exempt")).invalid(
            kind.either(
                behavior::REQUIRED_ERRORS_ARE_BARE,
                "must be 'Exempt' if and only if `name` is 'exempt'",
                "type must be 'Exempt' if and only if name is 'exempt'",
            ),
        );
        match choice(kind, &["Exempt", "Limited"]) {
            "Exempt" => {
                limited.optional().forbidden("must be nil if the type is not Limited");
                exempt.get("nominalConcurrencyShares").number_must(|shares| shares >= 0, NOT_NEGATIVE);
                exempt.get("lendablePercent").between(0, 100);
            }
            "Limited" => {
                exempt.optional().forbidden("must be nil if the type is Limited");
                limits(&limited.required_because("must not be empty when type is Limited"), write);
            }
            _ => {}
        }
    }
}

fn choice<'a>(kind: At<'a>, choices: &[&str]) -> &'a str {
    if kind.config().has(behavior::DECLARATIVE_VALIDATION) { kind.required() } else { kind }
        .one_of(choices)
        .str()
}

fn limits(limited: &At, write: &Write) {
    let name = shares_in(write.gvk.version()).trim_start_matches("spec.limited.");
    let shares = limited.get("nominalConcurrencyShares").called(name);
    if write.config.has(behavior::ZERO_SHARES_ALLOWED) {
        shares.number_must(|shares| shares >= 0, NOT_NEGATIVE);
    } else {
        shares.number_must(|shares| shares > 0, "must be positive");
    }
    limited.get("lendablePercent").between(0, 100);
    limited
        .get("borrowingLimitPercent")
        .number_must(|percent| percent >= 0, "if specified, must be a non-negative integer");
    let queuing = limited.get("limitResponse.queuing");
    match choice(limited.get("limitResponse.type"), &["Queue", "Reject"]) {
        "Reject" => queuing.optional().forbidden("must be nil if limited.limitResponse.type is not Limited"),
        "Queue" => {
            queues(&queuing.required_because("must not be empty if limited.limitResponse.type is Limited"))
        }
        _ => {}
    }
}

fn queues(queuing: &At) {
    const MOST_QUEUES: i64 = 10_000_000;
    const HASH_BITS: f64 = 60.0;
    let [_, queues, hand] = ["queueLengthLimit", "queues", "handSize"]
        .map(|field| queuing.get(field).number_must(|count| count > 0, "must be positive"));
    queues.number_must(|count| count <= MOST_QUEUES, &format!("must not be greater than {MOST_QUEUES}"));
    let (count, size) = (queues.number(), hand.number());
    hand.when(size > 0 && size > count).invalid(&format!("should not be greater than queues ({count})"));
    hand.when(size <= count && (count as f64).log2() * size as f64 > HASH_BITS).invalid(&format!(
        "required entropy bits of deckSize {count} and handSize {size} should not be greater than {HASH_BITS}"
    ));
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
