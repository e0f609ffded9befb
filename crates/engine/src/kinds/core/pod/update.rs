//! The few fields of a pod that an update may change.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gather;
use serde_json::Value;

use crate::config::behavior;
use crate::validation::{At, same};

pub fn validate(spec: &At, old: &Value) {
    for list in ["containers", "initContainers"] {
        if spec.items(list).len() != old.items(list).len() {
            return spec.get(list).forbidden("pod updates may not add or remove containers");
        }
    }
    let (deadline, old_deadline) =
        (spec.get("activeDeadlineSeconds"), old.at("activeDeadlineSeconds").as_i64());
    match (deadline.value.as_i64(), old_deadline) {
        (Some(new), Some(old)) if new > old => {
            return deadline.invalid("must be less than or equal to previous value");
        }
        (None, Some(_)) => {
            deadline.invalid_or_nil("\"null\"", "must not update from a positive integer to nil value")
        }
        _ => {}
    }
    let without_seconds = |toleration: &Value| {
        toleration
            .entries("")
            .filter(|(name, _)| *name != "tolerationSeconds")
            .map(|(name, value)| (name.clone(), value.clone()))
            .gather_object()
    };
    let tolerations: Vec<Value> = spec.items("tolerations").iter().map(without_seconds).collect();
    let keeps_all =
        old.items("tolerations").iter().all(|toleration| tolerations.contains(&without_seconds(toleration)));
    spec.get("tolerations")
        .when(!keeps_all)
        .forbidden("existing toleration can not be modified except its tolerationSeconds");
    for gate in spec.each("schedulingGates").filter(|gate| !old.items("schedulingGates").contains(gate.value))
    {
        gate.get("name").forbidden(&format!(
            "only deletion is allowed, but found new scheduling gate '{}'",
            gate.text("name")
        ));
    }
    if !same(&fixed_part(spec, spec.value, old), &fixed_part(spec, old, old)) {
        let fields = match () {
            () if spec.config().has(behavior::UPDATABLE_POD_FIELDS_LISTED) => {
                "`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
            }
            () if spec.config().has(behavior::NEGATIVE_GRACE_PERIOD_IS_ONE) => {
                "`spec.containers[*].image`, `spec.initContainers[*].image`, `spec.activeDeadlineSeconds`, `spec.tolerations` (only additions to existing tolerations) or `spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
            }
            () => {
                "`spec.containers[*].image`, `spec.initContainers[*].image`, `spec.activeDeadlineSeconds` or `spec.tolerations` (only additions to existing tolerations)"
            }
        };
        spec.forbidden(&format!("pod updates may not change fields other than {fields}"));
        spec.not_modelled("the diff that the server appends to this error");
    }
}

fn fixed_part(place: &At, spec: &Value, old: &Value) -> Value {
    let mut fixed = spec.clone();
    let resizes_in_place = place.config().is_on("InPlacePodVerticalScaling")
        && !place.config().has(behavior::RESIZE_SUBRESOURCE);
    for list in ["containers", "initContainers"] {
        for container in fixed.items_mut(list) {
            container.remove("image");
            if resizes_in_place && list == "containers" {
                container.remove("resources");
            }
        }
    }
    // While a pod is gated, where it may run can still be narrowed.
    let placement: &[&str] = if old.lacks("schedulingGates") { &[] } else { &["nodeSelector", "affinity"] };
    place.when(!placement.is_empty()).not_modelled("changes to the placement of a gated pod");
    for field in ["activeDeadlineSeconds", "tolerations", "schedulingGates"].iter().chain(placement) {
        fixed.remove(field);
    }
    fixed
}
