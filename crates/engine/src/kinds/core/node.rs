//! Node.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use serde_json::Value;

use super::align_singular;
use crate::config::{Config, behavior};
use crate::kinds::pod_spec::resources;
use crate::kinds::pod_spec::scheduling::TAINT_EFFECTS;
use crate::strategy::{Defaulter, Folder, Settings, Strategy, Write, computed};
use crate::validation::At;
use crate::validation::addresses;
use crate::validation::formats::Cidr;
use crate::validation::formats::{label_value, qualified_name};
use kubecompat_meta::Fault;
use std::collections::BTreeSet;

const DEFAULTS: &[Defaulter] = &[
    computed("NodeSpec", |_, spec, _| align_singular(spec, "podCIDR", "podCIDRs", "")),
    computed("NodeStatus", |_, status, _| status.set_default("allocatable", status.at("capacity").clone())),
];

pub struct Node;

impl Strategy for Node {
    fn settings(&self, _: &Config, _: &Gvk) -> Settings {
        Settings { keeps_status_on_create: true, folder: Folder::Named("minions"), ..Settings::USUAL }
    }

    fn defaults(&self) -> &'static [Defaulter] {
        DEFAULTS
    }

    fn prepare(&self, node: &mut Value, write: &Write) {
        if let [first, _, ..] = node.items("spec.podCIDRs")
            && !write.config.is_on("IPv6DualStack")
        {
            node.set("spec.podCIDRs", vec![first.clone()]);
            (write.explain)(node, "without the gate IPv6DualStack a node has one range");
        }
        if !write.config.is_on("DynamicKubeletConfig")
            && write.old.is_none_or(|old| !old.has("spec.configSource"))
        {
            node.remove("spec.configSource");
            (write.explain)(node, "dynamic kubelet configuration is gone");
        }
    }

    fn validate(&self, node: &At, write: &Write) {
        taints(&node.get("spec.taints").called("metadata.taints"));
        for list in ["status.capacity", "status.allocatable"] {
            for (name, amount) in node.entries(list) {
                resources::quantity_value(name, &node.get(&format!("{list}.{name}")).holding(amount));
            }
        }
        let (spec, ranges) = (node.get("spec"), node.get("spec.podCIDRs"));
        for range in ranges.indexed() {
            if write.config.has(behavior::CIDR_ERRORS_UNIFIED) {
                addresses::warn_of_cidr(&range.is(addresses::cidr).since(behavior::WARNS_OF_AMBIGUOUS_CIDRS));
            } else {
                range.when(Cidr::parse(range.str()).is_none()).invalid_as(ranges.value, "must be valid CIDR");
            }
        }
        ranges
            .when(!addresses::is_one_per_family(&ranges))
            .invalid("may specify no more than one CIDR for each IP family");
        if let Some(old) = write.old.map(|old| old.at("spec")) {
            for (field, noun) in [("podCIDRs", "podCIDR"), ("providerID", "providerID")] {
                let detail = format!("node updates may not change {noun} except from \"\" to valid");
                spec.fixed(field, Some(old).filter(|old| !old.lacks(field)), &detail);
            }
            spec.fixed("externalID", Some(old), "may not be updated");
            spec.get("configSource").optional().not_modelled("validation of a node's configSource");
        }
        for annotation in
            ["scheduler.alpha.kubernetes.io/taints", "scheduler.alpha.kubernetes.io/preferAvoidPods"]
        {
            node.get("metadata.annotations")
                .key(annotation)
                .optional()
                .undecided(&format!("the annotation {annotation}"));
        }
        let id = spec.get("externalID").optional().since(behavior::WARNS_OF_NODE_FIELDS);
        id.warn("this field is deprecated, and is unused by Kubernetes");
    }
}

fn taints(taints: &At) {
    let mut seen = BTreeSet::new();
    for taint in taints.indexed() {
        taint.get("key").is(qualified_name);
        taint.get("value").is_in_one_error(label_value, ";");
        taint.get("effect").required().one_of(&TAINT_EFFECTS);
        let printed =
            taint.as_go_struct("core.Taint", &["Key", "Value", "Effect"], Some(("TimeAdded", "<nil>")));
        let is_repeated = !seen.insert((taint.value.text("key"), taint.value.text("effect")));
        taint.when(is_repeated).report(
            Fault::Duplicate,
            Some(&printed),
            "taints must be unique by key and effect pair",
        );
    }
}
