//! IngressClass.

use kubecompat_document::JsonMut;
use kubecompat_meta::Gvk;
use kubecompat_meta::text::quote;

use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Generation, Settings, Strategy, Write, computed};
use crate::validation::At;
use crate::validation::formats::{dns_label, dns_subdomain, path_segment};
use crate::validation::metadata::check_text;

const DEFAULTS: &[Defaulter] = &[computed("IngressClassParametersReference", |owner, reference, config| {
    if !owner.package().ends_with(".v1beta1") && config.is_on("IngressClassNamespacedParams") {
        reference.set_default("scope", "Cluster");
    }
})];

pub struct IngressClass;

impl Strategy for IngressClass {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { generation: Generation::Of(&["spec"]), ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn validate(&self, class: &At, write: &Write) {
        class.immutable("spec.controller", write.old);
        controller(&class.get("spec.controller").at_most_bytes(250).required());
        let parameters = class.get("spec.parameters").optional();
        parameters.get("apiGroup").optional().is(dns_subdomain);
        for field in ["kind", "name"] {
            let detail = parameters.either(
                behavior::REQUIRED_ERRORS_ARE_BARE,
                String::new(),
                format!("{field} is required"),
            );
            parameters.get(field).required_because(&detail).is(path_segment);
        }
        let (scope, namespace) = (parameters.get("scope"), parameters.get("namespace"));
        scope.when(!scope.is_set() && write.config.is_on("IngressClassNamespacedParams")).missing("");
        match scope.optional().one_of(&["Cluster", "Namespace"]).str() {
            "Namespace" if namespace.is_set() => _ = namespace.is(dns_label),
            "Namespace" => namespace.missing("`parameters.scope` is set to 'Namespace'"),
            "Cluster" => namespace.optional().forbidden("`parameters.scope` is set to 'Cluster'"),
            _ => {}
        }
    }
}

fn controller(name: &At) {
    let Some((host, path)) =
        name.str().split_once('/').filter(|(host, path)| !host.is_empty() && !path.is_empty())
    else {
        return name.invalid("must be a domain-prefixed path (such as \"acme.io/foo\")");
    };
    check_text(name, host, dns_subdomain);
    name.when(!path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c)))
        .invalid_as(
            quote(path),
            r"Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')",
        );
}
