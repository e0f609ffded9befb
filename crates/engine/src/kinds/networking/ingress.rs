//! Ingresses. Errors name the fields of the request's version.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::strategy::{Defaulter, Folder, Generation, NameRule, Settings, Strategy, Write, computed};
use crate::validation::formats::{
    dns_1035_label, dns_label, dns_subdomain, parse_ip, path_segment, port_name, wildcard_subdomain,
};
use crate::validation::status;
use crate::validation::{At, Format};

const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

#[derive(Clone, Copy)]
struct Backends {
    names_beta_fields: bool,
    service_name: Format,
}

/// Whether a stored Ingress names a Service that only the relaxed rule allows.
fn has_relaxed_name(ingress: &Value, config: &Config) -> bool {
    let paths = ingress.items("spec.rules").iter().flat_map(|rule| rule.items("http.paths"));
    let mut backends = paths.map(|path| path.at("backend")).chain([ingress.at("spec.defaultBackend")]);
    backends.any(|backend| {
        let name = backend.text("service.name");
        dns_label(name, config).is_empty() && !dns_1035_label(name, config).is_empty()
    })
}

const DEFAULTS: &[Defaulter] = &[computed("HTTPIngressPath", |owner, path, _| {
    if owner.package().ends_with(".v1beta1") {
        path.set_default("pathType", "ImplementationSpecific");
    }
})];

pub struct Ingress;

impl Strategy for Ingress {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule { checks_updated_prefix: true, ..NameRule::on_create(dns_subdomain) },
            generation: Generation::Of(&["spec"]),
            folder: Folder::Named("ingress"),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn to_hub(&self, from: &Gvk, ingress: &mut Value, _: &Config) {
        if from.version() == "v1beta1" {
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
        if to.version() == "v1beta1" {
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

    fn validate(&self, ingress: &At, write: &Write) {
        let (spec, is_beta) = (ingress.get("spec"), write.gvk.version() != "v1");
        let names_beta_fields = is_beta && write.config.has(behavior::INGRESS_ERRORS_BY_VERSION);
        let default_name = if names_beta_fields { "backend" } else { "defaultBackend" };
        if spec.lacks("rules") && !spec.has("defaultBackend") {
            spec.holding(spec.at("rules")).invalid_or_nil(
                "[]networking.IngressRule(nil)",
                &format!("either `{default_name}` or `rules` must be specified"),
            );
        }
        let is_relaxed = write.config.is_on("RelaxedServiceNameValidation")
            || write.old.is_some_and(|old| has_relaxed_name(old, write.config));
        let backends =
            Backends { names_beta_fields, service_name: if is_relaxed { dns_label } else { dns_1035_label } };
        backend(&spec.get("defaultBackend").called(default_name).optional(), backends);
        for rule in spec.each("rules") {
            let name = rule.get("host").optional();
            name.when(parse_ip(name.str()).is_some()).invalid("must be a DNS name, not an IP address");
            name.is(host);
            // The beta versions never looked at the paths of a wildcard host.
            let rule = rule.when(!(is_beta && name.str().contains('*')));
            rule.get("http").optional().get("paths").required();
            rule.each("http.paths").for_each(|item| path(&item, backends));
        }
        for tls in spec.each("tls") {
            for name in tls.each("hosts") {
                name.either(behavior::TLS_HOSTS_INDEXED, name, name.unindexed()).is(host);
            }
            tls.get("secretName").optional().when(!is_beta).is(dns_subdomain);
        }
        let class = spec.get("ingressClassName").optional().is(dns_subdomain);
        let annotation =
            ingress.get("metadata.annotations").key(CLASS_ANNOTATION).optional().when(write.is_create());
        let place = annotation.rooted("annotations.kubernetes.io/ingress.class").when(class.is_set());
        if write.config.has(behavior::INGRESS_CLASS_MAY_BE_SET_TWICE) {
            place
                .when(annotation.value != class.value)
                .invalid("must match `ingressClassName` when both are specified");
            annotation.when(!class.is_set()).warn_plainly("annotation \"kubernetes.io/ingress.class\" is deprecated, please use 'spec.ingressClassName' instead");
        } else {
            place.invalid("can not be set when the class field is also set");
        }
    }

    fn validate_status(&self, object: &At, _: &Write) {
        object.each("status.loadBalancer.ingress").for_each(|point| status::ingress_point(&point));
    }
}

fn for_each_backend(ingress: &mut Value, edit: impl Fn(&mut Value)) {
    ingress.at_mut("spec.defaultBackend").into_iter().for_each(&edit);
    let paths = ingress.items_mut("spec.rules").iter_mut().flat_map(|rule| rule.items_mut("http.paths"));
    paths.filter_map(|path| path.at_mut("backend")).for_each(edit);
}

fn host(name: &str, config: &Config) -> Vec<String> {
    if name.contains('*') { wildcard_subdomain(name, config) } else { dns_subdomain(name, config) }
}

fn path(item: &At, backends: Backends) {
    let has_types = item.config().has(behavior::INGRESS_PATH_TYPES);
    let item = item.when(
        item.get("pathType").when(has_types).required_because("pathType must be specified").is_set()
            || !has_types,
    );
    let (path, path_type) = (
        item.get("path"),
        item.get("pathType").when(has_types).one_of(&["Exact", "ImplementationSpecific", "Prefix"]),
    );
    let is_literal = matches!(path_type.str(), "Exact" | "Prefix");
    let is_checked =
        is_literal || (path.is_set() && (!has_types || path_type.str() == "ImplementationSpecific"));
    path.when(is_checked && !path.str().starts_with('/')).invalid("must be an absolute path");
    for part in
        ["//", "/./", "/../", "%2f", "%2F"].iter().filter(|part| is_literal && path.str().contains(**part))
    {
        path.invalid(&format!("must not contain '{part}'"));
    }
    for end in ["/..", "/."].iter().filter(|end| is_literal && path.str().ends_with(**end)) {
        path.invalid(&format!("cannot end with '{end}'"));
    }
    backend(&item.get("backend"), backends);
}

fn backend(backend: &At, Backends { names_beta_fields, service_name }: Backends) {
    let field = |path, in_beta| backend.get(path).called(if names_beta_fields { in_beta } else { path });
    let complain = |detail| backend.invalid_as("\"\"", detail);
    match (backend.has("resource"), backend.has("service")) {
        (true, true) => complain("cannot set both resource and service backends"),
        (false, false) => complain("resource or service backend is required"),
        (true, false) => {
            backend.get("resource.apiGroup").optional().is(dns_subdomain);
            backend.get("resource.kind").required().is(path_segment);
            backend.get("resource.name").required().is(path_segment);
        }
        (false, true) => {
            field("service.name", "serviceName").required().is(service_name);
            match (backend.has("service.port.name"), backend.has("service.port.number")) {
                (true, true) => complain("cannot set both port name & port number"),
                (true, false) => _ = field("service.port.name", "servicePort").is(port_name),
                (false, true) => _ = field("service.port.number", "servicePort").port_number(),
                (false, false) => backend.missing("port name or number is required"),
            }
        }
    }
}
