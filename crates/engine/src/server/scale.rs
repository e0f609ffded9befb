//! The `scale` subresource: an object's replicas as a Scale, with the managers that own them.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Fault, FieldError, Status};
use serde_json::{Value, json};

use super::request::{Options, ResourceRequest};
use super::route::Target;
use super::{Reply, Server};
use crate::config::behavior;
use crate::ownership::{Fields, Manager, Managers};
use crate::schema::Form;

const VERSION: &str = "autoscaling/v1";

fn replicas_field(parent: &Target) -> Fields {
    Fields::only(&parent.strategy().replicas_path().split('.').collect::<Vec<_>>())
}

/// Those who own the replicas, each as if it had written the Scale.
#[inline(never)]
pub(super) fn owners_of_replicas(parent: &Target, managers: &Managers) -> Managers {
    let replicas = replicas_field(parent);
    let owners = managers.0.iter().filter(|manager| manager.fields.overlaps(&replicas));
    let of_scale = |owner: &Manager| Manager {
        api_version: VERSION.into(),
        fields: Fields::only(&["spec", "replicas"]),
        ..owner.clone()
    };
    Managers(owners.map(of_scale).collect())
}

/// The replicas go to those who own them in the Scale, and all other fields stay as they are.
fn with_owners_of_replicas(parent: &Target, mut managers: Managers, mut of_scale: Managers) -> Managers {
    let replicas = replicas_field(parent);
    for manager in managers.0.iter_mut().filter(|manager| manager.fields.overlaps(&replicas)) {
        let has_moved =
            manager.subresource == "scale" && manager.api_version != parent.gvk().group_version.to_string();
        if has_moved || of_scale.take(&Manager { api_version: VERSION.into(), ..manager.clone() }).is_none() {
            manager.fields.subtract(&replicas);
        }
    }
    for owner in
        of_scale.0.into_iter().filter(|owner| owner.fields.overlaps(&Fields::only(&["spec", "replicas"])))
    {
        // The server loses the time on the way back.
        let api_version = parent.gvk().group_version.to_string();
        managers.put(Manager { api_version, fields: replicas.clone(), time: String::new(), ..owner });
    }
    managers.drop_empty();
    managers
}

impl Server<'_> {
    /// `object` is the parent, as the server prints it.
    #[inline(never)]
    pub(super) fn scale_of(&self, target: &Target, parent: &Target, object: &Value) -> Value {
        let mut scale = json!({"spec": {"replicas": object.int(parent.strategy().replicas_path())}});
        scale.set("status", parent.strategy().scale_status(object));
        for field in ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"] {
            scale.set_entry("metadata", field, object.at("metadata").at(field).clone());
        }
        target.codec().printed(self.config, &scale)
    }

    /// Writes the parent with the replicas of `scale`. `applied` are its managers after a server-side apply.
    #[inline(never)]
    pub(super) fn rescale(
        &mut self,
        request: &ResourceRequest,
        parent: &Target,
        mut scale: Value,
        applied: Option<Managers>,
    ) -> Reply {
        let (config, target, replicas) = (self.config, &request.target, scale.int("spec.replicas"));
        let record = self.find(parent)?;
        let (stored, mut object) = (record.managers.clone(), parent.codec().read_record(config, record)?);
        if replicas < 0 {
            let cause = FieldError::new(
                Fault::Invalid,
                "spec.replicas",
                Some(replicas.to_string()),
                "must be greater than or equal to 0",
            );
            return Err(Status::invalid("autoscaling", "Scale", scale.text("metadata.name"), vec![cause]));
        }
        let before = target.codec().to_hub(config, self.current(target)?);
        let of_scale = match applied {
            Some(managers) => managers,
            None if parent.is_custom() && !config.has(behavior::CUSTOM_SCALES_ARE_TRACKED) => {
                Managers::default()
            }
            None => self.managers_after_update(request, &mut scale, Some(&before))?,
        };
        let managers = if config.has(behavior::MANAGERS_HAVE_SUBRESOURCES) {
            with_owners_of_replicas(parent, stored, of_scale)
        } else {
            stored
        };

        object = parent.codec().leave_hub(config, object, Form::Memory)?;
        object.set(parent.strategy().replicas_path(), replicas);
        if !scale.lacks("metadata.resourceVersion") {
            object.set("metadata.resourceVersion", scale.remove("metadata.resourceVersion"));
        }
        if config.has_admission() {
            self.admit(request, &target.codec().to_hub(config, scale), Some(&before))?;
        }
        let options = Options { skips_admission: true, ..request.options };
        let of_parent = ResourceRequest { target: parent.clone(), options, ..*request };
        let (status, written) = self.replace(&of_parent, object, Some(managers))?;
        Ok((status, self.scale_of(target, parent, &written)))
    }
}
