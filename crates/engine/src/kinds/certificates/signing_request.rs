//! CertificateSigningRequest.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::signer_name;
use crate::config::Config;
use crate::config::behavior;
use crate::schema::decode::decoded;
use crate::strategy::{Defaulter, NameRule, Settings, Strategy, Write, computed};
use crate::validation::{At, pem};
use std::collections::BTreeSet;

const USAGES: &str = "any,cert sign,client auth,code signing,content commitment,crl sign,data encipherment,decipher only,\
    digital signature,email protection,encipher only,ipsec end system,ipsec tunnel,ipsec user,key agreement,key encipherment,\
    microsoft sgc,netscape sgc,ocsp signing,s/mime,server auth,signing,timestamping";

const NOT_A_REQUEST: &str = "PEM block type must be CERTIFICATE REQUEST";

const DEFAULTS: &[Defaulter] = &[computed("CertificateSigningRequestSpec", |owner, spec, _| {
    if owner.package().ends_with(".v1beta1") {
        spec.set_default("usages", json!(["digital signature", "key encipherment"]));
        spec.set_default("signerName", "kubernetes.io/legacy-unknown");
    }
})];

pub struct CertificateSigningRequest;

impl Strategy for CertificateSigningRequest {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { has_unowned_spec: true, name: NameRule::ANY, ..Settings::USUAL }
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

    fn validate(&self, request: &At, write: &Write) {
        // An update cannot change the spec.
        let spec = request.get("spec").when(write.is_create());
        let (content, is_v1) = (spec.get("request"), write.gvk.version() == "v1");
        match pem::blocks(&decoded(content.value)).first() {
            Some((label, _)) if label == "CERTIFICATE REQUEST" => {
                content.not_modelled("the content and signature of the certificate request")
            }
            _ if content.is_set() && !write.config.has(behavior::VALUES_AS_JSON) => {
                content.invalid_as("[]byte{...}", NOT_A_REQUEST)
            }
            _ => content.invalid_or_nil("[]byte(nil)", NOT_A_REQUEST),
        }
        let (known, mut seen) = (USAGES.split(',').collect::<Vec<_>>(), BTreeSet::new());
        let usages = spec.get("usages").required_because(spec.either(
            behavior::REQUEST_ERRORS_ARE_BARE,
            "",
            "usages must be provided",
        ));
        usages.when(is_v1).indexed().for_each(|usage| _ = usage.one_of(&known).unique(&mut seen));
        let signer = spec.get("signerName").since(behavior::REQUESTS_NAME_A_SIGNER);
        signer
            .when(is_v1 && signer.str() == "kubernetes.io/legacy-unknown")
            .invalid("the legacy signerName is not allowed via this API version");
        signer_name(&signer.required_because(spec.either(
            behavior::REQUEST_ERRORS_ARE_BARE,
            "",
            "signerName must be provided",
        )));
        let too_short = "may not specify a duration less than 600 seconds (10 minutes)";
        spec.get("expirationSeconds").optional().number_must(|seconds| seconds >= 600, too_short);
    }
}
