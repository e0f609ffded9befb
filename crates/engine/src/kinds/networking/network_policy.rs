//! NetworkPolicies.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Generation, NameRule, Settings, Strategy, Write, computed};
use crate::validation::formats::{Cidr, dns_subdomain};
use crate::validation::selectors::label_selector;
use crate::validation::{At, addresses};

const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

const DEFAULTS: &[Defaulter] = &[
    computed("NetworkPolicyPort", |owner, port, _| {
        if !owner.package().ends_with(".v1beta1") {
            port.set_default("protocol", "TCP");
        }
    }),
    computed("NetworkPolicySpec", |_, spec, _| {
        if spec.lacks("policyTypes") {
            spec.set(
                "policyTypes",
                if spec.lacks("egress") { vec!["Ingress"] } else { vec!["Ingress", "Egress"] },
            );
        }
    }),
];

pub struct NetworkPolicy;

impl Strategy for NetworkPolicy {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule {
                checks_updated_prefix: config.has(behavior::POLICY_UPDATES_CHECK_THE_PREFIX),
                ..NameRule::on_create(dns_subdomain)
            },
            generation: Generation::ExactlyOf(&["spec"]),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, policy: &mut Value, _: &Config) {
        if from.group() == "extensions" {
            fill_empty_lists(policy);
        }
    }

    fn validate(&self, policy: &At, write: &Write) {
        let (spec, stored) =
            (policy.get("spec"), write.old.map(|old| ranges_of(old.at("spec"))).unwrap_or_default());
        label_selector(&spec.get("podSelector"));
        for (direction, peers) in DIRECTIONS {
            for rule in spec.each(direction) {
                rule.each("ports").for_each(|item| port(&item));
                rule.each(peers).for_each(|item| peer(&item, &stored));
            }
        }
        if spec.items("policyTypes").len() > 2 {
            return spec.get("policyTypes").invalid("may not specify more than two policyTypes");
        }
        for policy_type in spec.each("policyTypes") {
            policy_type.one_of(&["Ingress", "Egress"]);
        }
    }
}

/// The conversion from `extensions` turns unset lists into empty ones, which an update counts as a change.
fn fill_empty_lists(policy: &mut Value) {
    for (rules, lists) in [("spec.ingress", &["ports"][..]), ("spec.egress", &["ports", "to"])] {
        policy.set_default(rules, json!([]));
        for rule in policy.items_mut(rules) {
            lists.iter().for_each(|list| rule.set_default(list, json!([])));
        }
    }
}

fn ranges_of(spec: &Value) -> Vec<Value> {
    let peers = DIRECTIONS
        .iter()
        .flat_map(|(direction, peers)| spec.items(direction).iter().flat_map(|rule| rule.items(peers)));
    peers
        .flat_map(|peer| peer.items("ipBlock.except").iter().chain([peer.at("ipBlock.cidr")]))
        .cloned()
        .collect()
}

fn port(item: &At) {
    item.get("protocol").optional().one_of(&["TCP", "UDP", "SCTP"]);
    let (first, last) = (item.get("port").optional().port_number_or_name(), item.get("endPort").optional());
    if !first.is_set() {
        last.invalid("may not be specified when `port` is not specified");
    } else if first.value.is_string() {
        last.invalid("may not be specified when `port` is non-numeric");
    } else {
        last.when(last.number() < first.number())
            .invalid_as(first.number(), "must be greater than or equal to `port`");
        last.port_number();
    }
}

fn peer(peer: &At, stored: &[Value]) {
    label_selector(&peer.get("podSelector"));
    label_selector(&peer.get("namespaceSelector"));
    block(&peer.get("ipBlock").optional(), stored);
    peer.when(peer.lacks("")).missing("must specify a peer");
    peer.when(peer.has("ipBlock") && peer.entries("").count() > 1)
        .forbidden("may not specify both ipBlock and another peer");
}

fn range(text: &At, stored: &[Value]) -> Option<Cidr> {
    let parsed = Cidr::parse(text.str());
    if text.config().has(behavior::CIDR_ERRORS_UNIFIED) {
        text.unless_among(stored).is(addresses::cidr);
    } else {
        text.when(parsed.is_none()).invalid("not a valid CIDR");
    }
    addresses::warn_of_cidr(&text.since(behavior::WARNS_OF_AMBIGUOUS_CIDRS));
    parsed
}

fn block(block: &At, stored: &[Value]) {
    let Some(whole) = range(&block.get("cidr").required(), stored) else { return };
    for except in block.each("except") {
        let Some(part) = range(&except, stored) else { return };
        let is_inside = whole.contains(part.network()) && whole.length < part.length;
        except.when(!is_inside).invalid_as(quote(except.str()), "must be a strict subset of `cidr`");
    }
}
