//! ServiceCIDR.

use kubecompat_document::Json;
use kubecompat_meta::Gvk;

use crate::config::Config;
use crate::config::behavior;
use crate::strategy::{NameRule, Settings};
use crate::strategy::{Strategy, Write};
use crate::validation::formats::Cidr;
use crate::validation::formats::dns_subdomain;
use crate::validation::{At, addresses};

pub struct ServiceCIDR;

impl Strategy for ServiceCIDR {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::on_create(dns_subdomain), ..Settings::USUAL }
    }

    fn validate(&self, object: &At, write: &Write) {
        let ranges = object.get("spec.cidrs");
        let stored = write.old.map(|old| old.items("spec.cidrs"));
        let gains_family = stored.is_some_and(|stored| (stored.len(), ranges.items("").len()) == (1, 2));
        let is_by_item = write.config.has(behavior::SERVICE_CIDR_MAY_GAIN_A_FAMILY);
        check_ranges(&ranges.when(write.is_create() || gains_family || !is_by_item));
        match stored.filter(|stored| is_by_item && (gains_family || stored.len() == ranges.items("").len())) {
            Some(stored) => ranges
                .indexed()
                .zip(stored)
                .for_each(|(range, old)| range.when(range.value != old).invalid("field is immutable")),
            None => object.immutable("spec.cidrs", write.old),
        }
    }
}

fn check_ranges(ranges: &At) {
    let count = ranges.required_because("at least one CIDR required").items("").len();
    ranges.when(count > 2).invalid("may only hold up to 2 values");
    let are_readable = ranges.texts("").all(|range| Cidr::parse(range).is_some());
    ranges
        .when(count == 2 && are_readable && !addresses::is_one_per_family(ranges))
        .invalid("may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64");
    ranges.indexed().for_each(|range| _ = range.when(count <= 2).is(addresses::canonical_cidr));
}
