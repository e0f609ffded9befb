//! Certificate requests and trust bundles.

mod signing_request;
mod trust_bundle;

use kubecompat_meta::text::quote;

use crate::kinds::{Group, Plain};
use crate::strategy::{Settings, constant};
use crate::validation::At;
use crate::validation::Format;
use crate::validation::formats::{dns_label, dns_subdomain};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("CertificateSigningRequest", &signing_request::CertificateSigningRequest),
        ("ClusterTrustBundle", &trust_bundle::ClusterTrustBundle),
        (
            "PodCertificateRequest",
            &Plain(
                Settings::USUAL,
                &[constant("PodCertificateRequestSpec", "maxExpirationSeconds", "86400")],
            ),
        ),
    ],
    others: &Plain::USUAL,
};

fn signer_name(name: &At) {
    let Some((domain, path)) = name.str().split_once('/').filter(|(_, path)| !path.contains('/')) else {
        return name
            .invalid("must be a fully qualified domain and path of the form 'example.com/signer-name'");
    };
    name.when(domain.len() > 253).too_long(253);
    for (part, format) in [(domain, dns_label as Format), (path, dns_subdomain)] {
        let mut labels = part.split('.').map(|label| (label, format(label, name.config())));
        let (label, complaints) = labels.find(|(_, complaints)| !complaints.is_empty()).unwrap_or_default();
        for complaint in complaints {
            name.invalid_as(quote(part), &format!("validating label {}: {complaint}", quote(label)));
        }
    }
    name.when(!domain.contains('.'))
        .invalid_as(quote(domain), "should be a domain with at least two segments separated by dots");
    name.at_most_bytes(571);
}
