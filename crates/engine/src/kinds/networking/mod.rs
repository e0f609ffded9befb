//! Ingresses, network policies and addresses.

mod ingress;
mod network_policy;

use kubecompat_document::JsonMut;

use crate::kinds::{Group, Plain};
use crate::strategy::{Defaulter, Generation, NameRule, Settings, computed};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("IPAddress", &Plain(Settings { name: NameRule::NONE, ..Settings::USUAL }, &[])),
        ("Ingress", &ingress::Ingress),
        (
            "IngressClass",
            &Plain(Settings { generation: Generation::Of(&["spec"]), ..Settings::USUAL }, CLASS_DEFAULTS),
        ),
        ("NetworkPolicy", &network_policy::NetworkPolicy),
    ],
    others: &Plain::USUAL,
};

const CLASS_DEFAULTS: &[Defaulter] =
    &[computed("IngressClassParametersReference", |owner, reference, config| {
        if !owner.package().ends_with(".v1beta1") && config.is_on("IngressClassNamespacedParams") {
            reference.set_default("scope", "Cluster");
        }
    })];
