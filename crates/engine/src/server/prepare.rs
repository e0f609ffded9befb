//! What the server changes in an object before it validates it: gated fields, its own fields, status and generation.

use std::collections::BTreeSet;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{FieldError, Status};
use serde_json::Value;

use super::Server;
use super::route::Target;
use super::trace::{Reason, Stage};
use crate::kinds::{self, Write, gated, strategy};
use crate::schema::Form;

/// A generated name is at most 63 characters, of which five are random.
const MAX_NAME_PREFIX: usize = 58;

impl Server<'_> {
    pub(super) fn promote_annotations(&self, target: &Target, object: &mut Value) {
        let Some((deployment, custom)) =
            target.custom.and_then(|custom| Some((custom.definition.deployment.as_ref()?, custom)))
        else {
            return;
        };
        let promoted = deployment.promote(custom.version, object);
        self.trace.record(|log| log.promoted = promoted);
        self.trace.step(Stage::Defaulted, || ("taken from an annotation".into(), object.clone()));
    }

    /// Gated paths are recorded for each version, so this runs before the object leaves its own.
    /// Returns the fields that it touched, and the errors of those that are refused instead.
    pub(super) fn drop_gated(
        &self,
        target: &Target,
        object: &mut Value,
        old: Option<&Value>,
    ) -> Result<(Vec<String>, Vec<FieldError>), Status> {
        let old = old.map(|old| target.leave_hub(self.config, old.clone(), Form::Memory)).transpose()?;
        let inert: Vec<_> = gated::inert_fields_and_values(self.config, &target.gvk).collect();
        let (mut dropped, mut rejections) = (Vec::new(), Vec::new());
        for field in inert.iter().filter(|field| {
            field.is_written_by(target.resource.subresource().is_some()) || target.custom.is_some()
        }) {
            let mut of_the_feature = inert.iter().filter(|other| other.rule.gates == field.rule.gates);
            let is_grandfathered =
                old.as_ref().is_some_and(|old| of_the_feature.any(|other| other.is_used_in(old)));
            if !is_grandfathered && field.is_used_in(object) {
                rejections.extend(field.refusal(object));
                field.apply(object);
                self.trace.record(|log| log.meets_gated_field = true);
                dropped.push(field.rule.field.clone());
                self.trace.step(Stage::Prepared, || {
                    (Reason::Gated(field.rule.clone()), target.printed(self.config, object))
                });
            }
        }
        Ok((dropped, rejections))
    }

    pub(super) fn prepare(&self, target: &Target, hub: &mut Value, write: &Write) {
        hub.set("metadata.namespace", target.namespace);
        for field in ["metadata.clusterName", "metadata.managedFields", "metadata.selfLink"] {
            hub.remove(field);
        }
        match write.old {
            None => self.stamp_new(hub, write),
            Some(old) => keep_system_fields(hub, old, target.built_in_kind(), write),
        }
        (write.explain)(hub, "set by the server");
        write.warn(remove_repeated_owners(hub));
        (write.explain)(hub, "the same owner is listed twice");

        let plural = target.resource.plural();
        let has_status =
            self.config.served(&target.api.group_version).any(|other| other.is(plural, Some("status")));
        match write.old {
            Some(old) if write.is_status && target.custom.is_some() => {
                let status = hub.remove("status");
                hub.clone_from(old);
                hub.set("status", status);
            }
            Some(old) if write.is_status => hub.set("spec", old.at("spec").clone()),
            Some(old) if has_status => hub.set("status", old.at("status").clone()),
            None if has_status && !strategy::keeps_status_on_create(target.built_in_kind()) => {
                drop(hub.remove("status"))
            }
            _ => {}
        }
        (write.explain)(hub, "spec and status are written apart: status only through its own subresource");
        let is_changed = if target.custom.is_some() {
            let differs = |a: &Value, b: &Value| {
                a.entries("").any(|(name, own)| name != "metadata" && b.get(name) != Some(own))
            };
            Some(write.old.is_some_and(|old| differs(old, hub) || differs(hub, old)))
        } else {
            kinds::drop_claims_of_volumes(hub, write);
            kinds::family(write.gvk).prepare(hub, write);
            let is_same =
                if strategy::tells_empty_from_unset(write.kind()) { Value::eq } else { kinds::same };
            let differs = |field: &&str| write.old.is_some_and(|old| !is_same(old.at(field), hub.at(field)));
            strategy::generation_follows(self.config, write.kind()).map(|fields| fields.iter().any(differs))
        };
        if let Some(is_changed) = is_changed {
            let raised = |old: &Value| {
                old.int("metadata.generation").saturating_add((is_changed && !write.is_status).into())
            };
            hub.set("metadata.generation", write.old.map_or(1, raised));
            (write.explain)(hub, "the server counts changes of the desired state");
        }
    }

    fn stamp_new(&self, hub: &mut Value, write: &Write) {
        if !hub.has("metadata.name") && hub.has("metadata.generateName") {
            let prefix: String = hub.text("metadata.generateName").chars().take(MAX_NAME_PREFIX).collect();
            hub.set("metadata.name", prefix + &self.store.next_suffix());
        }
        hub.set("metadata.uid", self.store.next_uid());
        hub.set("metadata.creationTimestamp", write.now);
        for field in ["metadata.deletionTimestamp", "metadata.deletionGracePeriodSeconds"] {
            hub.remove(field);
        }
    }
}

/// Returns the server's warning.
fn remove_repeated_owners(hub: &mut Value) -> Option<String> {
    if hub.items("metadata.ownerReferences").len() < 2 {
        return None;
    }
    let owners = hub.at_mut("metadata.ownerReferences")?.as_array_mut()?;
    let (mut seen, mut repeated) = (BTreeSet::new(), Vec::new());
    owners.retain(|owner| {
        let is_first = seen.insert(owner.to_string());
        repeated.extend((!is_first).then(|| owner.text("uid").to_string()));
        is_first
    });
    let uids = Some(repeated.join(", ")).filter(|_| !repeated.is_empty())?;
    Some(format!(
        ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {uids}"
    ))
}

fn keep_system_fields(hub: &mut Value, old: &Value, kind: &str, write: &Write) {
    for field in
        ["metadata.uid", "metadata.creationTimestamp", "metadata.generation", "metadata.resourceVersion"]
    {
        hub.set(field, old.at(field).clone());
    }
    if old.has("metadata.deletionTimestamp") {
        hub.set("metadata.deletionTimestamp", old.at("metadata.deletionTimestamp").clone());
    }
    hub.set_default(
        "metadata.deletionGracePeriodSeconds",
        old.at("metadata.deletionGracePeriodSeconds").clone(),
    );
    for field in strategy::kept_by_status_update(kind).iter().filter(|_| write.is_status) {
        hub.set(field, old.at(field).clone());
    }
}
