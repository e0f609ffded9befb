//! Certificate requests and trust bundles.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use crate::config::Config;
use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, NameRule, Settings, Strategy, Write, computed, constant};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("CertificateSigningRequest", &CertificateSigningRequest),
        (
            "ClusterTrustBundle",
            &Plain(
                Settings { name: NameRule::NONE, allow_unconditional_update: false, ..Settings::USUAL },
                &[],
            ),
        ),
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

const DEFAULTS: &[Defaulter] = &[computed("CertificateSigningRequestSpec", |owner, spec, _| {
    if owner.package().ends_with(".v1beta1") {
        spec.set_default("usages", json!(["digital signature", "key encipherment"]));
        spec.set_default("signerName", "kubernetes.io/legacy-unknown");
    }
})];

pub struct CertificateSigningRequest;

impl Strategy for CertificateSigningRequest {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { name: NameRule::NONE, ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, request: &mut Value, write: &Write) {
        match write.old.and_then(|old| old.get("spec")) {
            Some(spec) => request.set("spec", spec.clone()),
            None => {
                request.set("spec.username", "admin");
                request.set("spec.uid", "admin");
                request.set("spec.groups", vec!["system:masters", "system:authenticated"]);
                request.remove("spec.extra");
            }
        }
        (write.explain)(
            request,
            "the server records who asked, here an administrator, and lets nobody change the request",
        );
    }
}
