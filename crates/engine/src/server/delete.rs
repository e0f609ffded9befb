//! Delete. With no controllers to finish the work, an object with finalizers or a grace period stays.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Status;
use serde_json::{Value, json};

use super::request::ResourceRequest;
use super::route::Target;
use super::{Reply, Server};
use super::{Trace, body};
use crate::config::behavior;
use crate::schema::Form;

const ORPHAN: &str = "orphan";
const FOREGROUND: &str = "foregroundDeletion";

impl Server<'_> {
    #[inline(never)]
    pub(super) fn delete(&mut self, request: &ResourceRequest) -> Reply {
        let (target, strategy, http) = (&request.target, request.target.strategy(), request.http);
        let mut options =
            body::parse(http.body)?.map(|document| document.root.to_value()).unwrap_or_default();
        options.set_default("propagationPolicy", http.parameter("propagationPolicy"));
        options.set_default(
            "gracePeriodSeconds",
            http.parameter("gracePeriodSeconds").and_then(|seconds| seconds.parse::<i64>().ok()),
        );
        let dry_run = request.options.dry_run || !options.lacks("dryRun");
        if options.has("preconditions") {
            return Err(Status::not_modelled("the preconditions of a delete"));
        }
        if self.config.has_admission() {
            let old = self.find(target).and_then(|record| target.codec().read_record(self.config, record));
            self.admit(request, &Value::Null, old.as_ref().ok())?;
        }
        let mut record = self.find(target)?.clone();
        let key = target.key(target.name.unwrap_or_default());
        let mut hub = target.codec().read(self.config, record.object.clone())?;
        if let Some(folder) = strategy.owned_folder(&hub) {
            return self.delete_with_folder(target, hub, &folder, dry_run);
        }
        let grace_period = strategy.grace_period(&hub, options.at("gracePeriodSeconds").as_i64());
        set_finalizers(&mut hub, target, options.text("propagationPolicy"));

        let lingers = !hub.lacks("metadata.finalizers")
            || !hub.lacks("spec.finalizers")
            || grace_period.is_some_and(|seconds| seconds > 0);
        if lingers || grace_period.is_some() {
            strategy.mark_deleted(&mut hub, grace_period.unwrap_or(0));
            hub.set_default("metadata.deletionTimestamp", self.store.time_in(grace_period.unwrap_or(0)));
            record.object = target.codec().to_storage(self.config, hub, &Trace::default())?;
            if !dry_run {
                record.revision = self.store.put(&key, record.clone());
            }
        }
        if !lingers && !dry_run {
            self.store.remove(&key);
            if self.config.has(behavior::DELETE_RETURNS_ITS_REVISION) {
                record.revision = self.store.revision();
            }
        }
        if lingers || target.settings.return_deleted_object {
            return Ok((200, self.present(target, &record)?));
        }
        let mut details = json!({"name": target.name, "kind": target.resource.plural(), "uid": record.object.at("metadata.uid")});
        details.set("group", Some(target.group()).filter(|group| !group.is_empty()));
        Ok((
            200,
            json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Success", "details": details}),
        ))
    }

    /// The server's own finalizer deletes a CRD's objects, and then the CRD.
    fn delete_with_folder(&mut self, target: &Target, mut hub: Value, folder: &str, dry_run: bool) -> Reply {
        let (key, has_others) = (target.key(hub.text("metadata.name")), !hub.lacks("metadata.finalizers"));
        let objects = self.store.below(folder);
        if has_others || objects.iter().any(|(_, record)| !record.object.lacks("metadata.finalizers")) {
            return Err(Status::not_modelled("deleting a CRD while finalizers hold it or its objects"));
        }
        let keys: Vec<String> = objects.into_iter().map(|(key, _)| key.clone()).chain([key]).collect();
        hub.set("metadata.deletionTimestamp", self.store.time_in(0));
        hub.set("metadata.finalizers", vec!["customresourcecleanup.apiextensions.k8s.io"]);
        keys.iter().filter(|_| !dry_run).for_each(|key| self.store.remove(key));
        hub.set("metadata.resourceVersion", self.store.revision().to_string());
        Ok((200, target.codec().leave_hub(self.config, hub, Form::Wire)?))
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
            .or(target.settings.orphans_by_default.then_some(ORPHAN)),
        _ => None,
    };
    let finalizers: Value =
        hub.texts("metadata.finalizers").filter(|finalizer| !is_its_own(finalizer)).chain(wanted).collect();
    hub.set("metadata.finalizers", finalizers);
}
