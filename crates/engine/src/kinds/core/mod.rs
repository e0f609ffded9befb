//! The core group, and events.

mod config_map;
mod endpoints;
mod event;
mod limit_range;
mod namespace;
mod node;
pub mod persistent_volume;
mod persistent_volume_claim;
mod pod;
mod pod_template;
mod replication_controller;
mod resource_quota;
mod secret;
mod service;
mod service_account;

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use crate::kinds::{Group, Plain};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("ConfigMap", &config_map::ConfigMap),
        ("Endpoints", &endpoints::Endpoints),
        ("Event", &event::Event),
        ("LimitRange", &limit_range::LimitRange),
        ("Namespace", &namespace::Namespace),
        ("Node", &node::Node),
        ("PersistentVolume", &persistent_volume::PersistentVolume),
        ("PersistentVolumeClaim", &persistent_volume_claim::PersistentVolumeClaim),
        ("Pod", &pod::Pod),
        ("PodTemplate", &pod_template::PodTemplate),
        ("ReplicationController", &replication_controller::ReplicationController),
        ("ResourceQuota", &resource_quota::ResourceQuota),
        ("Secret", &secret::Secret),
        ("Service", &service::Service),
        ("ServiceAccount", &service_account::ServiceAccount),
    ],
    others: &Plain::USUAL,
};

/// An older field repeats the first item of a newer list, and wins if they differ.
fn align_singular(value: &mut Value, singular: &str, plural: &str, member: &str) {
    let first = value.items(plural).first().map(|item| item.at(member).clone());
    match (value.at(singular).clone(), first) {
        (Value::Null, first) => value.set(singular, first),
        (single, first) if first.as_ref() == Some(&single) => {}
        (single, _) => {
            value.set(plural, vec![if member.is_empty() { single } else { json!({member: single}) }])
        }
    }
}
