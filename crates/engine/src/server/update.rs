//! The handlers of create and update: what the server checks of a decoded object before the write pipeline.

use kubecompat_document::Json;
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Status};
use serde_json::Value;

use super::request::ResourceRequest;
use super::route::Target;
use super::{Reply, Server};
use crate::config::behavior;
use crate::ownership::Managers;

const STALE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

impl Server<'_> {
    pub(super) fn create(&mut self, request: &ResourceRequest) -> Reply {
        let object = self.decode(request)?;
        check_namespace(&request.target, &object)?;
        self.write(request, object, None, None)
    }

    pub(super) fn update(&mut self, request: &ResourceRequest) -> Reply {
        let object = self.decode(request)?;
        self.replace(request, object, None)
    }

    /// `object` is decoded, and has no defaults yet. `applied` are its managers after a server-side apply.
    pub(super) fn replace(
        &mut self,
        request: &ResourceRequest,
        object: Value,
        applied: Option<Managers>,
    ) -> Reply {
        let target = &request.target;
        check_namespace(target, &object)?;
        let (name, sent_name) = (target.name.unwrap_or_default(), object.text("metadata.name"));
        if sent_name.is_empty() {
            return Err(Status::bad_request(format!(
                "the name of the object ({name} based on URL) was undeterminable: name must be provided"
            )));
        } else if sent_name != name {
            return Err(Status::bad_request(format!(
                "the name of the object ({sent_name}) does not match the name on the URL ({name})"
            )));
        }
        if let Some(parent) = target.scaled() {
            return self.rescale(request, parent, object, applied);
        }
        let old = match self.find(target) {
            Ok(record) => target.codec().read_record(self.config, record)?,
            Err(_)
                if (target.settings.allow_create_on_update || applied.is_some()) && !target.is_status() =>
            {
                return self.write(request, object, None, applied);
            }
            Err(missing) => return Err(missing),
        };
        let (uid, stored_uid) = (object.text("metadata.uid"), old.text("metadata.uid"));
        // A patch gets as far as validation.
        if request.http.method == "PUT" && !uid.is_empty() && uid != stored_uid {
            let key = target.key(name);
            return Err(target.conflict(&format!(
                "StorageError: invalid object, Code: 4, Key: {key}, ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: UID in precondition: {uid}, UID in object meta: {stored_uid}"
            )));
        }
        match object.text("metadata.resourceVersion") {
            "" | "0" if !target.settings.allow_unconditional_update => {
                let zero = if self.config.has(behavior::VALUES_AS_JSON) { "0" } else { "0x0" };
                let cause = FieldError::new(
                    Fault::Invalid,
                    "metadata.resourceVersion",
                    Some(zero.into()),
                    "must be specified for an update",
                );
                Err(Status::invalid(target.group(), target.resource.plural(), name, vec![cause]))
            }
            "" | "0" => self.write(request, object, Some(&old), applied),
            revision if revision.parse::<u64>().is_err() => Err(Status::internal(format!(
                "strconv.ParseUint: parsing {}: invalid syntax",
                quote(revision)
            ))),
            revision if revision != old.text("metadata.resourceVersion") => Err(target.conflict(STALE)),
            _ => self.write(request, object, Some(&old), applied),
        }
    }
}

fn check_namespace(target: &Target, object: &Value) -> Result<(), Status> {
    if target.namespace.is_some_and(|namespace| !["", namespace].contains(&object.text("metadata.namespace")))
    {
        return Err(Status::bad_request(
            "the namespace of the provided object does not match the namespace sent on the request",
        ));
    }
    Ok(())
}
