//! What the server changes in an object before it validates it: gated fields, its own fields, status and generation.

use std::collections::BTreeSet;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{FieldError, Path, Status};
use serde_json::Value;

use super::Server;
use super::route::Target;
use super::trace::{Reason, Stage};
use crate::config::behavior;
use crate::gated;
use crate::schema::Form;
use crate::strategy::{Generation, Write};
use crate::validation::{Warning, same};

/// A generated name is at most 63 characters, of which five are random.
const MAX_NAME_PREFIX: usize = 58;

/// What the gates that are off did to an object.
#[derive(Default)]
pub struct Gating {
    /// The fields that they touched.
    pub dropped: Vec<String>,
    /// The errors of those that are refused instead.
    pub rejections: Vec<FieldError>,
}

impl Server<'_> {
    /// Gated paths are recorded for each version, so this runs before the object leaves its own.
    pub(super) fn drop_gated(
        &self,
        target: &Target,
        object: &mut Value,
        old: Option<&Value>,
    ) -> Result<Gating, Status> {
        let old =
            old.map(|old| target.codec().leave_hub(self.config, old.clone(), Form::Memory)).transpose()?;
        let inert: Vec<_> = gated::inert_fields_and_values(self.config, target.gvk()).collect();
        let mut gating = Gating::default();
        for field in inert.iter().filter(|field| {
            field.is_written_by(target.is_status()) || target.settings.drops_gated_fields_everywhere
        }) {
            let mut of_the_feature = inert.iter().filter(|other| other.rule.gates == field.rule.gates);
            let is_grandfathered =
                old.as_ref().is_some_and(|old| of_the_feature.any(|other| other.is_used_in(old)));
            if !is_grandfathered && field.is_used_in(object) {
                gating.rejections.extend(field.refusal(object));
                field.apply(object);
                self.trace.record(|log| log.meets_gated_field = true);
                gating.dropped.push(field.rule.field.clone());
                self.trace.step(Stage::Prepared, || {
                    (Reason::Gated(field.rule.clone()), target.codec().printed(self.config, object))
                });
            }
        }
        Ok(gating)
    }

    pub(super) fn trace_prepared(&self, target: &Target, hub: &Value, reason: &dyn Fn() -> Reason) {
        let as_sent = || target.codec().leave_hub(self.config, hub.clone(), Form::Wire).unwrap_or_default();
        self.trace.step(Stage::Prepared, || (reason(), as_sent()));
    }

    pub(super) fn prepare(&self, target: &Target, hub: &mut Value, gating: &Gating, write: &Write) {
        self.trace_prepared(target, hub, &|| {
            Reason::Converted("converted to the server's internal version".into())
        });
        self.set_metadata(target, hub, write);
        self.keep_spec_and_status_apart(target, hub, write);
        if write.is_status {
            target.strategy().prepare_status(hub, write);
        } else {
            target.strategy().prepare(hub, write);
        }
        count_generation(hub, gating, write);
    }

    fn set_metadata(&self, target: &Target, hub: &mut Value, write: &Write) {
        hub.set("metadata.namespace", target.namespace);
        if hub.has("metadata.clusterName") && self.config.has(behavior::WARNS_OF_CLUSTER_NAME) {
            let text = "metadata.clusterName was specified. This field is not preserved and will be removed from the schema in 1.25";
            write.warn([Warning { path: Path::parse("metadata.clusterName"), text: text.into() }]);
        }
        for field in ["metadata.clusterName", "metadata.selfLink"] {
            hub.remove(field);
        }
        match write.old {
            None => self.stamp_new(hub, write),
            Some(old) => keep_system_fields(hub, old, write),
        }
        (write.explain)(hub, "set by the server");
        if self.config.has(behavior::OWNERS_DEDUPLICATED) {
            write.warn(remove_repeated_owners(hub));
            (write.explain)(hub, "the same owner is listed twice");
        }
    }

    pub(super) fn has_status(&self, target: &Target) -> bool {
        self.config
            .served(&target.api.group_version)
            .any(|other| other.is(target.resource.plural(), Some("status")))
    }

    fn keep_spec_and_status_apart(&self, target: &Target, hub: &mut Value, write: &Write) {
        let has_status = self.has_status(target);
        match write.old {
            Some(old) if write.is_status => target.strategy().keep_spec(hub, old),
            Some(old) if has_status => hub.set("status", old.at("status").clone()),
            None if has_status && !write.settings.keeps_status_on_create => drop(hub.remove("status")),
            _ => {}
        }
        (write.explain)(hub, "spec and status are written apart: status only through its own subresource");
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

fn count_generation(hub: &mut Value, gating: &Gating, write: &Write) {
    let differs_in = |fields: &[&str], is_same: fn(&Value, &Value) -> bool| {
        write.old.is_some_and(|old| fields.iter().any(|field| !is_same(old.at(field), hub.at(field))))
    };
    let adds_to = |a: &Value, b: &Value| {
        a.entries("").any(|(name, own)| name != "metadata" && b.get(name) != Some(own))
    };
    let is_changed = match write.settings.generation {
        Generation::Uncounted => return,
        Generation::Of(fields) => differs_in(fields, same),
        Generation::ExactlyOf(fields) => differs_in(fields, Value::eq),
        Generation::AllButMetadata => write.old.is_some_and(|old| adds_to(old, hub) || adds_to(hub, old)),
    };
    let raised =
        |old: &Value, is_raised: bool| old.int("metadata.generation").saturating_add(is_raised.into());
    hub.set(
        "metadata.generation",
        write
            .old
            .map_or(1, |old| raised(old, is_changed && !write.is_status).max(hub.int("metadata.generation"))),
    );
    (write.explain)(hub, "the server counts changes of the desired state");
    if let Some(old) =
        write.old.filter(|_| write.settings.counts_dropped_fields && !gating.dropped.is_empty())
    {
        hub.set("metadata.generation", raised(old, true));
        (write.explain)(hub, "the server counts a change before it drops the field");
    }
}

/// Returns the server's warning.
pub(super) fn remove_repeated_owners(hub: &mut Value) -> Option<Warning> {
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
    let text = format!(
        ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {uids}"
    );
    Some(Warning { path: Path::parse("metadata.ownerReferences"), text })
}

fn keep_system_fields(hub: &mut Value, old: &Value, write: &Write) {
    for field in ["metadata.creationTimestamp", "metadata.generation", "metadata.resourceVersion"] {
        hub.set(field, old.at(field).clone());
    }
    hub.set_default("metadata.uid", old.at("metadata.uid").clone());
    if old.has("metadata.deletionTimestamp") {
        hub.set("metadata.deletionTimestamp", old.at("metadata.deletionTimestamp").clone());
    }
    hub.set_default(
        "metadata.deletionGracePeriodSeconds",
        old.at("metadata.deletionGracePeriodSeconds").clone(),
    );
    for field in write.settings.kept_by_status_update.iter().filter(|_| write.is_status) {
        hub.set(field, old.at(field).clone());
    }
}
