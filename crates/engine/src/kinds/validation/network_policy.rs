//! NetworkPolicies.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use serde_json::Value;

use super::addresses;
use super::cursor::At;
use super::formats::Cidr;
use super::selectors::label_selector;
use crate::config::behavior;
use crate::kinds::Write;

const DIRECTIONS: [(&str, &str); 2] = [("ingress", "from"), ("egress", "to")];

pub fn validate(policy: &At, write: &Write) {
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
