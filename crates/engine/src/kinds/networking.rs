//! Ingress, IngressClass and NetworkPolicy.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::{Value, json};

use super::Family;
use crate::config::Config;
use crate::schema::Type;

pub struct Networking;

impl Family for Networking {
    fn default(&self, owner: &Type, value: &mut Value, config: &Config) {
        let is_beta = owner.package().ends_with(".v1beta1");
        match owner.short_name() {
            "HTTPIngressPath" if is_beta => value.set_default("pathType", "ImplementationSpecific"),
            "IngressClassParametersReference" if !is_beta && config.is_on("IngressClassNamespacedParams") => {
                value.set_default("scope", "Cluster")
            }
            "NetworkPolicyPort" if !is_beta => value.set_default("protocol", "TCP"),
            "NetworkPolicySpec" if value.lacks("policyTypes") => {
                value.set(
                    "policyTypes",
                    if value.lacks("egress") { json!(["Ingress"]) } else { json!(["Ingress", "Egress"]) },
                );
            }
            _ => {}
        }
    }

    fn to_hub(&self, from: &Gvk, ingress: &mut Value, _: &Config) {
        if from.kind == "NetworkPolicy" && from.group() == "extensions" {
            fill_empty_lists(ingress);
        } else if is_old_ingress(from) {
            ingress.rename("spec.backend", "spec.defaultBackend");
            for_each_backend(ingress, |backend| {
                backend.rename("serviceName", "service.name");
                let port = backend.remove("servicePort");
                backend.set(
                    if port.is_string() { "service.port.name" } else { "service.port.number" },
                    Some(port).filter(|port| port != ""),
                );
            });
        }
    }

    fn leave_hub(&self, to: &Gvk, ingress: &mut Value, _: &Config) {
        if is_old_ingress(to) {
            for_each_backend(ingress, |backend| {
                backend.rename("service.name", "serviceName");
                backend.rename(
                    if backend.has("service.port.name") {
                        "service.port.name"
                    } else {
                        "service.port.number"
                    },
                    "servicePort",
                );
            });
            ingress.rename("spec.defaultBackend", "spec.backend");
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

fn is_old_ingress(gvk: &Gvk) -> bool {
    gvk.kind == "Ingress" && gvk.version() == "v1beta1"
}

fn for_each_backend(ingress: &mut Value, edit: impl Fn(&mut Value)) {
    ingress.at_mut("spec.defaultBackend").into_iter().for_each(&edit);
    let paths = ingress.items_mut("spec.rules").iter_mut().flat_map(|rule| rule.items_mut("http.paths"));
    paths.filter_map(|path| path.at_mut("backend")).for_each(edit);
}
