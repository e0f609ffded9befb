//! Delete. With no controllers to finish the work, an object with finalizers or a grace period stays.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Status;
use serde_json::{Value, json};

use super::body::{self, Options};
use super::route::Target;
use super::{Reply, Request, Server};
use crate::config::behavior;
use crate::kinds::strategy;
use crate::schema::Form;

const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";

impl Server<'_> {
    pub(super) fn delete(&mut self, target: &Target, request: &Request) -> Reply {
        let mut options =
            body::parse(request.body)?.map(|document| document.root.to_value()).unwrap_or_default();
        options.set_default("propagationPolicy", request.parameter("propagationPolicy"));
        options.set_default(
            "gracePeriodSeconds",
            request.parameter("gracePeriodSeconds").and_then(|seconds| seconds.parse::<i64>().ok()),
        );
        let dry_run =
            Options::read(self.config, request, "DeleteOptions")?.dry_run || !options.lacks("dryRun");
        if options.has("preconditions") {
            return Err(Status::not_modelled("the preconditions of a delete"));
        }
        let mut record = self.find(target)?.clone();
        let (key, kind) = (target.key(target.name.unwrap_or_default()), target.built_in_kind());
        let mut hub = target.read(self.config, record.object.clone())?;
        if kind == "CustomResourceDefinition" {
            return self.delete_definition(target, hub, dry_run);
        }
        let grace_period = strategy::grace_period(kind, &hub, options.at("gracePeriodSeconds").as_i64());
        set_finalizers(&mut hub, target, options.text("propagationPolicy"));

        let lingers = !hub.lacks("metadata.finalizers")
            || !hub.lacks("spec.finalizers")
            || grace_period.is_some_and(|seconds| seconds > 0);
        if lingers || grace_period.is_some() {
            self.mark_deleted(&mut hub, kind, grace_period);
            record.object = target.to_storage(self.config, hub)?;
            if !dry_run {
                record.revision = self.store.put(&key, record.object.clone(), record.managers.clone());
            }
        }
        if !lingers && !dry_run {
            self.store.remove(&key);
            if self.config.has(behavior::DELETE_RETURNS_ITS_REVISION) {
                record.revision = self.store.revision();
            }
        }
        if lingers || (target.custom.is_none() && strategy::delete_returns_object(self.config, &target.gvk)) {
            return Ok((200, self.present(target, &record)?));
        }
        let mut details = json!({"name": target.name, "kind": target.resource.plural(), "uid": record.object.at("metadata.uid")});
        details.set("group", Some(target.group()).filter(|group| !group.is_empty()));
        Ok((
            200,
            json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details}),
        ))
    }

    /// The server's own finalizer deletes a definition's objects, and then the definition.
    fn delete_definition(&mut self, target: &Target, mut hub: Value, dry_run: bool) -> Reply {
        let (key, has_others) = (target.key(hub.text("metadata.name")), !hub.lacks("metadata.finalizers"));
        let folder = format!("/registry/{}/{}/", hub.text("spec.group"), hub.text("spec.names.plural"));
        let objects: Vec<_> = self.store.below(&folder).collect();
        if has_others || objects.iter().any(|(_, record)| !record.object.lacks("metadata.finalizers")) {
            return Err(Status::not_modelled(
                "deleting a definition while finalizers hold it or its objects",
            ));
        }
        let keys: Vec<String> = objects.into_iter().map(|(key, _)| key.clone()).chain([key]).collect();
        hub.set("metadata.deletionTimestamp", self.store.time_in(0));
        hub.set("metadata.finalizers", vec!["customresourcecleanup.apiextensions.k8s.io"]);
        keys.iter().filter(|_| !dry_run).for_each(|key| self.store.remove(key));
        hub.set("metadata.resourceVersion", self.store.revision().to_string());
        Ok((200, target.leave_hub(self.config, hub, Form::Wire)?))
    }

    fn mark_deleted(&self, hub: &mut Value, kind: &str, grace_period: Option<i64>) {
        let is_first = !hub.has("metadata.deletionTimestamp");
        hub.set_default("metadata.deletionTimestamp", self.store.time_in(grace_period.unwrap_or(0)));
        if kind == "Namespace" {
            return hub.set("status.phase", "Terminating");
        }
        hub.set("metadata.deletionGracePeriodSeconds", grace_period.unwrap_or(0));
        if is_first && hub.has("metadata.generation") {
            hub.set("metadata.generation", hub.int("metadata.generation").saturating_add(1));
        }
    }
}

/// The garbage collector learns from a finalizer what to do with dependents.
fn set_finalizers(hub: &mut Value, target: &Target, policy: &str) {
    let is_its_own = |finalizer: &&str| [ORPHAN, FOREGROUND].contains(finalizer);
    let wanted = match policy {
        "Orphan" => Some(ORPHAN),
        "Foreground" => Some(FOREGROUND),
        "" => hub
            .texts("metadata.finalizers")
            .find(is_its_own)
            .or((target.custom.is_none() && strategy::orphans_by_default(&target.gvk)).then_some(ORPHAN)),
        _ => None,
    };
    let finalizers: Value =
        hub.texts("metadata.finalizers").filter(|finalizer| !is_its_own(finalizer)).chain(wanted).collect();
    hub.set("metadata.finalizers", finalizers);
}
