//! Where a webhook is reached, in a webhook configuration or in a CRD.

use std::collections::BTreeSet;

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::url::Url;

use super::At;
use super::formats::{dns_1035_label, dns_subdomain};
use crate::config::behavior;

pub fn validate(client: &At) {
    match (client.has("url"), client.has("service")) {
        (true, false) => url(&client.get("url")),
        (false, true) => service(&client.get("service")),
        _ => client.missing("exactly one of url or service is required"),
    }
}

pub fn review_versions(versions: &At, needs_known_one: bool) {
    let mut seen = BTreeSet::new();
    for name in versions.indexed() {
        if seen.insert(name.str()) { _ = name.is(dns_1035_label) } else { name.invalid("duplicate version") }
    }
    let has_known_one = seen.contains("v1") || seen.contains("v1beta1");
    versions.when(needs_known_one && !has_known_one).invalid("must include at least one of v1, v1beta1");
}

fn url(place: &At) {
    const FORM: &str = "; desired format: https://host[/path]";
    let url = match Url::parse(place.str()) {
        Ok(url) => url,
        Err(why) => return place.missing(&format!("url must be a valid URL: {why}{FORM}")),
    };
    let user = url.user.as_deref();
    let faults = [
        (url.scheme != "https", url.scheme.as_str(), format!("'https' is the only allowed URL scheme{FORM}")),
        (
            url.host.is_empty(),
            "",
            format!(
                "host must be {}{FORM}",
                place.either(behavior::WEBHOOK_HOST_IS_SPECIFIED, "specified", "provided")
            ),
        ),
        (user.is_some(), user.unwrap_or_default(), "user information is not permitted in the URL".into()),
        (!url.fragment.is_empty(), &url.fragment, "fragments are not permitted in the URL".into()),
        (!url.query.is_empty(), &url.query, "query parameters are not permitted in the URL".into()),
    ];
    faults
        .iter()
        .for_each(|(is_faulty, part, detail)| place.when(*is_faulty).invalid_as(quote(part), detail));
}

pub fn port(service: &At) {
    let detail = "port is not valid: must be between 1 and 65535, inclusive";
    service.get("port").number_must(|port| (1..=65_535).contains(&port), detail);
}

fn service(service: &At) {
    // The server has the two the wrong way round.
    for (missing, blamed) in [("name", "namespace"), ("namespace", "name")] {
        let detail = service.either(
            behavior::REQUIRED_ERRORS_ARE_BARE,
            String::new(),
            format!("service {blamed} is required"),
        );
        service.get(missing).called(blamed).required_because(&detail);
    }
    port(service);
    let path = service.get("path");
    let text = path.str();
    path.when(!text.is_empty() && !text.starts_with('/')).invalid("must start with a '/'");
    let inner = text
        .get(1..)
        .filter(|_| !matches!(text, "" | "/"))
        .map(|inner| inner.strip_suffix('/').unwrap_or(inner));
    for (index, segment) in inner.into_iter().flat_map(|inner| inner.split('/')).enumerate() {
        path.when(segment.is_empty()).invalid(&format!("segment[{index}] may not be empty"));
        for complaint in dns_subdomain(segment, path.config()) {
            path.when(!segment.is_empty()).invalid(&format!("segment[{index}]: {complaint}"));
        }
    }
}
