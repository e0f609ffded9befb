//! The groups with only a rule or two: certificates, node and scheduling.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::{Constant, Family, Moves, Write, move_from_hub, move_to_hub};
use crate::config::Config;
use crate::schema::Type;

const RUNTIME_CLASS_MOVES: &Moves =
    &[("spec.runtimeHandler", "handler"), ("spec.overhead", "overhead"), ("spec.scheduling", "scheduling")];

pub struct Sundry;

impl Family for Sundry {
    fn constants(&self) -> &'static [Constant] {
        &[("PodCertificateRequestSpec", "maxExpirationSeconds", "86400")]
    }

    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        match owner.short_name() {
            "CertificateSigningRequestSpec" if owner.package().ends_with(".v1beta1") => {
                value.set_default("usages", json!(["digital signature", "key encipherment"]));
                value.set_default("signerName", "kubernetes.io/legacy-unknown");
            }
            "PriorityClass" if config.is_on("NonPreemptingPriority") => {
                value.set_default("preemptionPolicy", "PreemptLowerPriority")
            }
            _ => {}
        }
    }

    fn to_hub(&self, from: &Gvk, object: &mut Value, _: &Config) {
        if is_alpha_runtime_class(from) {
            move_to_hub(object, RUNTIME_CLASS_MOVES);
        }
    }

    fn prepare(&self, request: &mut Value, write: &Write) {
        if write.kind() == "CertificateSigningRequest" {
            let requester = json!({"username": "admin", "uid": "admin", "groups": ["system:masters", "system:authenticated"], "extra": null});
            match write.old.and_then(|old| old.get("spec")) {
                Some(spec) => request.set("spec", spec.clone()),
                None => requester
                    .as_object()
                    .into_iter()
                    .flatten()
                    .for_each(|(field, value)| request.set_entry("spec", field, value.clone())),
            }
            (write.explain)(
                request,
                "the server records who asked, here an administrator, and lets nobody change the request",
            );
        }
    }

    fn leave_hub(&self, to: &Gvk, object: &mut Value, _: &Config) {
        if is_alpha_runtime_class(to) {
            move_from_hub(object, RUNTIME_CLASS_MOVES);
        }
    }
}

fn is_alpha_runtime_class(gvk: &Gvk) -> bool {
    gvk.kind == "RuntimeClass" && gvk.version() == "v1alpha1"
}
