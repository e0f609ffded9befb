//! Leases, and the candidates for them.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::kinds::{Group, Plain};
use crate::strategy::{NameRule, Settings, Strategy, Write};
use crate::validation::At;
use crate::validation::formats::{config_key, dns_subdomain, qualified_name, semantic_version};

pub(super) const GROUP: Group =
    Group { kinds: &[("Lease", &Lease), ("LeaseCandidate", &LeaseCandidate)], others: &Plain::USUAL };

const SETTINGS: Settings =
    Settings { allow_create_on_update: true, allow_unconditional_update: false, ..Settings::USUAL };
const BUILT_IN_STRATEGY: &str = "OldestEmulationVersion";

pub struct Lease;

impl Strategy for Lease {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::on_create(dns_subdomain), ..SETTINGS }
    }

    fn validate(&self, lease: &At, _: &Write) {
        let spec = lease.get("spec");
        spec.get("leaseDurationSeconds")
            .optional()
            .number_must(|seconds| seconds > 0, "must be greater than 0");
        spec.get("leaseTransitions").non_negative();
        strategy(&spec.get("strategy").optional());
        spec.get("preferredHolder")
            .when(!spec.lacks("preferredHolder") && spec.lacks("strategy"))
            .forbidden("may only be specified if `strategy` is defined");
    }
}

pub struct LeaseCandidate;

impl Strategy for LeaseCandidate {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::on_create(config_key), ..SETTINGS }
    }

    fn validate(&self, candidate: &At, write: &Write) {
        let spec = candidate.get("spec");
        spec.get("leaseName").required();
        candidate.immutable("spec.leaseName", write.old);
        let (emulated, binary) =
            (spec.get("emulationVersion").optional(), spec.get("binaryVersion").required());
        let [emulated_numbers, binary_numbers] = [emulated, binary].map(|version| {
            let numbers = semantic_version(version.str());
            version.when(numbers.is_none()).invalid("must be a valid semantic version");
            numbers.unwrap_or_default()
        });
        binary
            .when(binary_numbers < emulated_numbers)
            .invalid("must be greater than or equal to `emulationVersion`");
        spec.get("emulationVersion")
            .when(spec.text("strategy") == BUILT_IN_STRATEGY && emulated_numbers == [0; 3])
            .missing("must be specified when `strategy` is 'OldestEmulationVersion'");
        strategy(&spec.get("strategy").required());
    }

    fn is_validated(&self, gvk: &Gvk) -> bool {
        !gvk.version().contains("alpha")
    }
}

fn strategy(name: &At) {
    let name = name.called("strategy.strategy");
    if name.str().contains('/') {
        name.is(qualified_name)
    } else {
        name.one_of(&[BUILT_IN_STRATEGY])
    };
}
