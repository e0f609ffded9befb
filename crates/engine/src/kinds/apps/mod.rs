//! Workloads, in `apps` and in the `extensions` group before it.

mod controller_revision;
mod daemon_set;
mod deployment;
mod replica_set;
mod stateful_set;

use kubecompat_document::{Json, JsonMut};
use serde_json::Value;

use crate::kinds::{Group, Plain};

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("ControllerRevision", &controller_revision::ControllerRevision),
        ("DaemonSet", &daemon_set::DaemonSet),
        ("Deployment", &deployment::Deployment),
        ("ReplicaSet", &replica_set::ReplicaSet),
        ("StatefulSet", &stateful_set::StatefulSet),
    ],
    others: &Plain::USUAL,
};

fn annotated(object: &Value, annotation: &str) -> Option<i64> {
    object.entry_of("metadata.annotations", annotation)?.parse().ok()
}

/// A number that `apps/v1` has no field for travels in an annotation.
fn restore_field(object: &mut Value, annotation: &str, field: &str) {
    if let Some(number) = annotated(object, annotation) {
        object.remove_entry("metadata.annotations", annotation);
        object.set(field, number);
    }
}
