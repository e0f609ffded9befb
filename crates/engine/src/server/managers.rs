//! The field manager in the write pipeline: what it is told of a request, and what it keeps of an update.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{GroupVersion, Status};
use serde_json::{Value, json};

use super::Server;
use super::request::ResourceRequest;
use super::route::Target;
use crate::config::{Config, behavior};
use crate::ownership::{Layout, Manager, Managers, Tracker, Versions};
use crate::schema::Form;
use crate::strategy::ALL_METADATA;

pub const MANAGED_FIELDS: &str = "metadata.managedFields";

pub(super) struct VersionsOf<'a>(pub &'a Config, pub &'a Target<'a>);

impl Versions for VersionsOf<'_> {
    fn layout(&self, api_version: &str) -> Option<Layout<'_>> {
        let (Self(config, target), version) = (self, GroupVersion::parse(api_version).ok()?);
        let is_own = version == target.gvk().group_version;
        let is_lost = target.settings.forgets_managers_of_other_groups && version.group != target.group();
        let is_known =
            is_own || (!is_lost && target.codec().knows_version(config, target.resource.plural(), &version));
        target.codec().layout(config, &version).filter(|_| is_known)
    }

    fn convert(&self, object: &Value, api_version: &str) -> Option<Value> {
        self.1.codec().convert(self.0, object.clone(), &GroupVersion::parse(api_version).ok()?)
    }
}

impl Server<'_> {
    pub(super) fn tracker<'a>(
        &self,
        request: &ResourceRequest,
        versions: &'a VersionsOf,
        applies: bool,
    ) -> Result<Tracker<'a>, Status> {
        let (target, api_version) = (&request.target, request.target.gvk().group_version.to_string());
        let subresource =
            target.resource.subresource().filter(|_| self.config.has(behavior::MANAGERS_HAVE_SUBRESOURCES));
        let ignored = match target.settings.kept_by_status_update {
            _ if !self.config.has(behavior::MANAGERS_SKIP_WHAT_IS_RESET) => Vec::new(),
            ALL_METADATA if target.is_status() => vec!["spec", "metadata"],
            kept if target.is_status() => [&["spec"], kept].concat(),
            _ if target.settings.has_unowned_spec => vec!["spec", "status"],
            _ => self.has_status(target).then_some("status").into_iter().collect(),
        };
        Ok(Tracker {
            versions,
            layout: versions
                .layout(&api_version)
                .ok_or_else(|| Status::not_modelled("the field manager of this kind"))?,
            writer: Manager {
                // A server would take the name of the client's program.
                name: request.http.parameter("fieldManager").unwrap_or_else(|| "unknown".into()),
                applies,
                api_version,
                subresource: subresource.unwrap_or_default().into(),
                time: self.store.time_in(0),
                ..Manager::default()
            },
            ignored,
        })
    }

    /// What a create is compared with: an object that has only its zero values.
    pub(super) fn blank(&self, target: &Target) -> Value {
        let gvk = target.gvk();
        target.codec().printed(self.config, &json!({"apiVersion": gvk.group_version, "kind": gvk.kind}))
    }

    /// `object` has its defaults, and loses the `managedFields` that it was sent with. `old` is in the hub.
    pub(super) fn managers_after_update(
        &self,
        request: &ResourceRequest,
        object: &mut Value,
        old: Option<&Value>,
    ) -> Result<Managers, Status> {
        let (config, target, sent) = (self.config, &request.target, object.remove(MANAGED_FIELDS));
        if request.options.skips_storage || !self.tracks_owners || !config.is_on("ServerSideApply") {
            return Ok(Managers::default());
        }
        let stored = || old.and_then(|_| self.managers_of(target).ok()).unwrap_or_default();
        let managers = match sent.as_array().map(Vec::as_slice) {
            _ if target.resource.subresource().is_some() => stored(),
            Some([]) => Managers::default(),
            Some([only]) if only.lacks("") => Managers::default(),
            Some(_) => Managers::from_json(&sent).unwrap_or_else(stored),
            None => stored(),
        };
        // Once they are cleared, only an apply starts the tracking again.
        let is_tracked = old.is_none()
            && target.settings.tracks_new_objects
            && config.has(behavior::MANAGED_FIELDS_ON_EVERY_OBJECT);
        if managers.0.is_empty() && !is_tracked {
            return Ok(managers);
        }
        let live = match old {
            Some(old) => target.codec().leave_hub(config, old.clone(), Form::Wire)?,
            None => self.blank(target),
        };
        // The field manager gets the object from the hub, so it sees what conversion fills in.
        let mut new =
            target.codec().leave_hub(config, target.codec().to_hub(config, object.clone()), Form::Wire)?;
        super::prepare::remove_repeated_owners(&mut new);
        let versions = VersionsOf(config, target);
        let tracker = self.tracker(request, &versions, false)?;
        // The write goes on whatever troubles the field manager, and the object then has no managers.
        let is_readable = [&new]
            .into_iter()
            .chain(old.map(|_| &live))
            .all(|object| tracker.flaws_of_stored(object).is_empty());
        Ok(is_readable.then(|| tracker.update(&live, &new, managers).ok()).flatten().unwrap_or_default())
    }

    /// Those of the stored object, as the request's subresource sees them.
    pub(super) fn managers_of(&self, target: &Target) -> Result<Managers, Status> {
        match target.scaled() {
            Some(parent) => Ok(super::scale::owners_of_replicas(parent, &self.find(parent)?.managers)),
            None => Ok(self.find(target)?.managers.clone()),
        }
    }
}
