//! The last stage of a write: to the storage version, into the store, and back.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Status;
use serde_json::Value;

use super::managers::MANAGED_FIELDS;
use super::request::ResourceRequest;
use super::store::Record;
use super::trace::{Reason, Stage};
use super::{Reply, Server};
use crate::ownership::Managers;
use crate::schema::Form;

impl Server<'_> {
    /// The server reads the object back even for a dry run.
    pub(super) fn commit(
        &mut self,
        request: &ResourceRequest,
        mut hub: Value,
        is_new: bool,
        mut managers: Managers,
    ) -> Reply {
        let (config, target, options) = (self.config, &request.target, &request.options);
        let (codec, status) = (target.codec(), if is_new { 201 } else { 200 });
        let (key, mut revision) =
            (target.key(hub.text("metadata.name")), hub.remove("metadata.resourceVersion"));
        if is_new && !options.dry_run && revision.text("").parse::<u64>().is_ok_and(|revision| revision != 0)
        {
            return Err(Status::internal("resourceVersion should not be set on objects to be created"));
        } else if is_new && self.store.get(&key).is_some() {
            return Err(Status::already_exists(
                target.group(),
                target.resource.plural(),
                hub.text("metadata.name"),
            ));
        }
        if options.skips_storage {
            hub = match codec.bypass_storage(config, hub) {
                Ok(object) => return Ok((status, object)),
                Err(hub) => hub,
            };
        }
        let is_finalized = !is_new && is_finalized(&hub);
        let stored = codec.to_storage(config, hub, self.trace)?;
        let to_keep = (!options.dry_run).then(|| stored.clone());
        let mut read_back = codec.read(config, stored)?;
        match to_keep {
            None => {}
            Some(_) if is_finalized => self.store.remove(&key),
            Some(object) => {
                let allocations = target.strategy().allocations(&object);
                revision = self
                    .store
                    .put(&key, Record { object, revision: 0, managers, allocations })
                    .to_string()
                    .into();
                managers = self.store.get(&key).map(|record| record.managers.clone()).unwrap_or_default();
            }
        }
        read_back.set("metadata.resourceVersion", revision);
        let mut returned = codec.leave_hub(config, read_back, Form::Wire)?;
        self.trace.step(Stage::Returned, || {
            (
                Reason::Converted(format!("read from storage as {}", target.gvk().group_version)),
                returned.clone(),
            )
        });
        returned.set(MANAGED_FIELDS, managers.to_json());
        Ok((status, returned))
    }
}

/// A deleted object goes with its last finalizer.
fn is_finalized(hub: &Value) -> bool {
    hub.has("metadata.deletionTimestamp")
        && hub.lacks("metadata.finalizers")
        && hub.lacks("spec.finalizers")
        && hub.int("metadata.deletionGracePeriodSeconds") == 0
}
