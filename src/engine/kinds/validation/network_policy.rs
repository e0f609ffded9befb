//! NetworkPolicies.

use super::cursor::At;
use super::formats::{self, Cidr};
use super::selectors::label_selector;
use super::service::warn_of_host_bits;
use crate::engine::config::behavior;
use crate::engine::document::Json;
use crate::engine::kinds::Write;
use crate::engine::meta::text::quote;

pub fn validate(policy: &At, _: &Write) {
    let spec = policy.get("spec");
    label_selector(&spec.get("podSelector"));
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.each(direction) {
            rule.each("ports").for_each(|item| port(&item));
            rule.each(peers).for_each(|item| peer(&item));
        }
    }
    if spec.items("policyTypes").len() > 2 {
        return spec.get("policyTypes").invalid("may not specify more than two policyTypes");
    }
    for policy_type in spec.each("policyTypes") {
        policy_type.one_of(&["Ingress", "Egress"]);
    }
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

fn peer(peer: &At) {
    label_selector(&peer.get("podSelector"));
    label_selector(&peer.get("namespaceSelector"));
    block(&peer.get("ipBlock").optional());
    peer.when(peer.lacks("")).missing("must specify a peer");
    peer.when(peer.has("ipBlock") && peer.entries("").count() > 1)
        .forbidden("may not specify both ipBlock and another peer");
}

fn range(text: &At) -> Option<Cidr> {
    let parsed = Cidr::parse(text.str());
    if text.config().has(behavior::CIDR_ERRORS_UNIFIED) {
        text.is(formats::cidr);
    } else {
        text.when(parsed.is_none()).invalid("not a valid CIDR");
    }
    warn_of_host_bits(text);
    parsed
}

fn block(block: &At) {
    let Some(whole) = range(&block.get("cidr").required()) else { return };
    for except in block.each("except") {
        let Some(part) = range(&except) else { return };
        let is_inside = whole.contains(part.network()) && whole.length < part.length;
        except.when(!is_inside).invalid_as(quote(except.str()), "must be a strict subset of `cidr`");
    }
}
