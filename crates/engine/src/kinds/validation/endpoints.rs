//! The IP addresses of Endpoints and EndpointSlice. The rest of these kinds is not validated.

use kubecompat_document::Json;

use super::addresses;
use super::cursor::At;
use crate::config::behavior;
use crate::kinds::{Write, same};

pub fn of_endpoints(object: &At, write: &Write) {
    let is_new = has_changed(object, "subsets", write);
    for subset in object.each("subsets") {
        for address in subset.each("addresses").chain(subset.each("notReadyAddresses")) {
            check(&address.get("ip"), is_new);
        }
    }
}

pub fn of_slice(slice: &At, write: &Write) {
    let is_new = has_changed(slice, "endpoints", write);
    for endpoint in slice.each("endpoints").filter(|_| slice.text("addressType") == "IPv4") {
        endpoint.each("addresses").for_each(|address| check(&address, is_new));
    }
}

/// A list that is stored already is not held to stricter rules.
fn has_changed(object: &At, list: &str, write: &Write) -> bool {
    write.old.is_none_or(|old| !same(old.at(list), object.at(list)))
}

fn check(address: &At, is_new: bool) {
    let address = address.since(behavior::WARNS_OF_AMBIGUOUS_CIDRS);
    address.when(is_new).is(addresses::ip);
    addresses::warn_of_ip(&address);
}
