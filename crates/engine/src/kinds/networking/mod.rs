//! Ingresses, network policies and addresses.

mod ingress;
mod ingress_class;
mod ip_address;
mod network_policy;
mod service_cidr;

use crate::kinds::{Group, Plain};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("IPAddress", &ip_address::IPAddress),
        ("Ingress", &ingress::Ingress),
        ("IngressClass", &ingress_class::IngressClass),
        ("NetworkPolicy", &network_policy::NetworkPolicy),
        ("ServiceCIDR", &service_cidr::ServiceCIDR),
    ],
    others: &Plain::USUAL,
};
