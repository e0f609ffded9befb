//! Service.

mod allocation;
mod allocation_errors;
mod validation;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::schema::Type;
use crate::strategy::{
    Cells, Defaulter, Folder, NameRule, Row, Settings, Strategy, Write, computed, constant, joined,
};
use crate::validation::At;
use crate::validation::formats::{dns_1035_label, dns_label};
use crate::validation::status;

const DEFAULTS: &[Defaulter] = &[
    constant("Service", "spec.sessionAffinity", r#""None""#),
    constant("Service", "spec.type", r#""ClusterIP""#),
    constant("ServicePort", "protocol", r#""TCP""#),
    computed("Service", default_service),
];

pub struct Service;

impl Strategy for Service {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        let format = if config.is_on("RelaxedServiceNameValidation") { dns_label } else { dns_1035_label };
        Settings {
            name: NameRule {
                checks_update: !config.has(behavior::SERVICE_UPDATE_KEEPS_NAME),
                ..NameRule::of(format)
            },
            allow_create_on_update: config.has(behavior::SERVICE_CREATED_BY_UPDATE),
            return_deleted_object: config.has(behavior::SERVICE_DELETE_RETURNS_OBJECT),
            folder: Folder::Named("services/specs"),
            ..Settings::USUAL
        }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, service: &mut Value, write: &Write) {
        allocation::prepare(service, write);
    }

    fn validate_allocations(&self, service: &At, write: &Write) {
        allocation_errors::validate(service, write);
    }

    fn validate(&self, service: &At, write: &Write) {
        validation::validate(service, write);
    }

    fn validate_status(&self, object: &At, write: &Write) {
        let points = object.get("status.loadBalancer.ingress");
        if object.text("spec.type") != "LoadBalancer"
            && !points.lacks("")
            && write.config.has(behavior::ONLY_BALANCERS_HAVE_INGRESS)
        {
            return points.forbidden("may only be used when `spec.type` is 'LoadBalancer'");
        }
        for point in points.indexed() {
            status::ingress_point(&point);
            let mode = point.get("ipMode").optional();
            mode.when(!point.has("ip")).forbidden("may not be specified when `ip` is not set");
            mode.when(point.has("ip")).one_of(&["Proxy", "VIP"]);
        }
    }

    fn allocations(&self, stored: &Value) -> Vec<String> {
        let spec = stored.at("spec");
        let addresses = spec.texts("clusterIPs").chain([spec.text("clusterIP")]).map(String::from);
        addresses.chain(allocation::node_ports(spec).map(|port| port.to_string())).collect()
    }

    fn wide_columns(&self, row: &Row) -> Cells {
        vec![("Selector".into(), row.selector("spec.selector"))]
    }

    fn columns(&self, row: &Row) -> Option<Cells> {
        if !row.lacks("status.loadBalancer.ingress") {
            return None;
        }
        let port = |port: &Value| match port.int("nodePort") {
            0 => format!("{}/{}", port.int("port"), port.text("protocol")),
            on_node => format!("{}:{on_node}/{}", port.int("port"), port.text("protocol")),
        };
        let unset = if row.text("spec.type") == "LoadBalancer" {
            "<pending>".into()
        } else {
            row.text_or_none("spec.externalName")
        };
        row.with_age(vec![
            ("Type", row.text_or_none("spec.type")),
            ("Cluster-IP", row.text_or_none("spec.clusterIP")),
            ("External-IP", joined(row.texts("spec.externalIPs").map(String::from), &unset)),
            ("Port(s)", joined(row.items("spec.ports").iter().map(port), "<none>")),
        ])
    }
}

fn has_node_ports(spec: &Value) -> bool {
    matches!(spec.text("type"), "NodePort" | "LoadBalancer")
}

fn is_externally_accessible(spec: &Value, config: &Config) -> bool {
    has_node_ports(spec)
        || (config.has(behavior::TRAFFIC_POLICY_FOR_EXTERNAL_IPS)
            && spec.text("type") == "ClusterIP"
            && !spec.lacks("externalIPs"))
}

fn needs_health_check(spec: &Value) -> bool {
    spec.text("type") == "LoadBalancer" && spec.text("externalTrafficPolicy") == "Local"
}

fn default_service(_: &Type, service: &mut Value, config: &Config) {
    let is_balancer = service.text("spec.type") == "LoadBalancer";
    if is_balancer && config.is_on("LoadBalancerIPMode") {
        for ingress in
            service.items_mut("status.loadBalancer.ingress").iter_mut().filter(|ingress| ingress.has("ip"))
        {
            ingress.set_default("ipMode", "VIP");
        }
    }
    let Some(spec) = service.at_mut("spec") else { return };
    match spec.text("sessionAffinity") {
        "None" => drop(spec.remove("sessionAffinityConfig")),
        "ClientIP" => spec.set_default("sessionAffinityConfig.clientIP.timeoutSeconds", 10_800),
        _ => {}
    }
    for port in spec.items_mut("ports").iter_mut().filter(|port| port.lacks("targetPort")) {
        port.set("targetPort", port.at("port").clone());
    }
    if is_externally_accessible(spec, config) {
        spec.set_default("externalTrafficPolicy", "Cluster");
    }
    if config.is_on("ServiceInternalTrafficPolicy") {
        if spec.text("type") == "ExternalName" && config.has(behavior::NO_TRAFFIC_POLICY_FOR_EXTERNAL_NAME) {
            spec.remove("internalTrafficPolicy");
        } else {
            spec.set_default("internalTrafficPolicy", "Cluster");
        }
    }
    if is_balancer && config.is_on("ServiceLBNodePortControl") {
        spec.set_default("allocateLoadBalancerNodePorts", true);
    }
}
