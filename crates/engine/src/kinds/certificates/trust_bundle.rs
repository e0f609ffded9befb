//! ClusterTrustBundle.

use kubecompat_meta::Gvk;

use super::signer_name;
use crate::config::Config;
use crate::strategy::{NameRule, Settings, Strategy, Write};
use crate::validation::formats::dns_subdomain;
use crate::validation::{At, pem};

const OMITTED: &str = r#""<value omitted>""#;

pub struct ClusterTrustBundle;

impl Strategy for ClusterTrustBundle {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::ANY, allow_unconditional_update: false, ..Settings::USUAL }
    }

    fn validate(&self, bundle: &At, write: &Write) {
        let signer = bundle.get("spec.signerName").optional();
        name(&bundle.get("metadata.name").optional(), signer.str());
        signer_name(&signer);
        bundle.immutable("spec.signerName", write.old);
        anchors(&bundle.get("spec.trustBundle").when(write.changes("spec.trustBundle", bundle.value)));
    }
}

fn name(name: &At, signer: &str) {
    let prefix = if signer.is_empty() { String::new() } else { signer.replace('/', ":") + ":" };
    match name.str().strip_prefix(&prefix) {
        None => name.invalid(&format!(
            "ClusterTrustBundle for signerName {signer} must be named with prefix {prefix}"
        )),
        Some(own) if signer.is_empty() && own.contains(':') => {
            name.invalid("ClusterTrustBundle without signer name must not have \":\" in its name")
        }
        Some(own) => dns_subdomain(own, name.config()).iter().for_each(|complaint| name.invalid(complaint)),
    }
}

fn anchors(text: &At) {
    let blocks = pem::blocks(text.at_most_bytes(1 << 20).str().as_bytes());
    text.when(blocks.is_empty()).invalid_as(OMITTED, "at least one trust anchor must be provided");
    for (index, block @ (label, _)) in blocks.iter().enumerate() {
        text.when(label != "CERTIFICATE")
            .invalid_as(OMITTED, &format!("entry {index} has bad block type: {label}"));
        let copies: Vec<String> = (0..blocks.len())
            .filter(|other| blocks.get(*other) == Some(block))
            .map(|other| other.to_string())
            .collect();
        text.when(label == "CERTIFICATE" && copies.len() > 1)
            .invalid_as(OMITTED, &format!("duplicate trust anchor (indices [{}])", copies.join(" ")));
    }
    text.not_modelled("whether each certificate is well formed, and is that of an authority");
}
