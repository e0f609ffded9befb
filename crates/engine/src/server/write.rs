//! The write pipeline after decoding: default, prepare, validate, warn and store.

use std::cell::{LazyCell, RefCell};

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::text::quote;
use kubecompat_meta::{Fault, FieldError, Path, Status};
use serde_json::Value;

use super::body::Options;
use super::managers::Managers;
use super::route::Target;
use super::trace::{Finding, Place, Reason, Stage};
use super::{Reply, Request, Server};
use crate::config::behavior;
use crate::custom::acceptance;
use crate::kinds::{self, Write, strategy};
use crate::schema::Form;

const STALE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";

impl Server<'_> {
    pub(super) fn create(&mut self, target: &Target, request: &Request) -> Reply {
        let options = Options::read(self.config, request, "CreateOptions")?;
        let object = self.read_object(target, request.body, &options)?;
        check_namespace(target, &object)?;
        self.write(target, object, None, &options)
    }

    pub(super) fn update(&mut self, target: &Target, request: &Request) -> Reply {
        let options = Options::read(self.config, request, "UpdateOptions")?;
        let object = self.read_object(target, request.body, &options)?;
        self.replace(target, object, &options)
    }

    /// `object` is decoded, and has no defaults yet.
    pub(super) fn replace(&mut self, target: &Target, object: Value, options: &Options) -> Reply {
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
        let old = match self.find(target) {
            Ok(record) => target.read_record(self.config, record)?,
            Err(_)
                if strategy::is_created_by_update(self.config, target.built_in_kind())
                    && target.resource.subresource().is_none() =>
            {
                return self.write(target, object, None, options);
            }
            Err(missing) => return Err(missing),
        };
        let (uid, stored_uid) = (object.text("metadata.uid"), old.text("metadata.uid"));
        if !uid.is_empty() && uid != stored_uid {
            let key = target.key(name);
            return Err(target.conflict(&format!(
                "StorageError: invalid object, Code: 4, Key: {key}, ResourceVersion: 0, AdditionalErrorMsg: Precondition failed: UID in precondition: {uid}, UID in object meta: {stored_uid}"
            )));
        }
        match object.text("metadata.resourceVersion") {
            "" | "0" if target.custom.is_some() || strategy::update_needs_resource_version(&target.gvk) => {
                let zero = if self.config.has(behavior::VALUES_AS_JSON) { "0" } else { "0x0" };
                let cause = FieldError::new(
                    Fault::Invalid,
                    "metadata.resourceVersion",
                    Some(zero.into()),
                    "must be specified for an update",
                );
                Err(Status::invalid(target.group(), target.resource.plural(), name, vec![cause]))
            }
            "" | "0" => self.write(target, object, Some(&old), options),
            revision if revision.parse::<u64>().is_err() => Err(Status::internal(format!(
                "strconv.ParseUint: parsing {}: invalid syntax",
                quote(revision)
            ))),
            revision if revision != old.text("metadata.resourceVersion") => Err(target.conflict(STALE)),
            _ => self.write(target, object, Some(&old), options),
        }
    }

    fn write(&mut self, target: &Target, mut object: Value, old: Option<&Value>, options: &Options) -> Reply {
        let (config, gvk) = (self.config, &target.gvk);
        self.promote_annotations(target, &mut object);
        target.apply_defaults(config, &mut object)?;
        self.trace.step(Stage::Defaulted, || {
            (Reason::Said(format!("default of {}", gvk.group_version)), target.printed(config, &object))
        });

        let is_status = target.resource.subresource().is_some();
        let (dropped, rejections) = self.drop_gated(target, &mut object, old)?;

        let mut hub = target.to_hub(config, object);
        let (store, trace, sent_name) = (&*self.store, self.trace, hub.text("metadata.name").to_string());
        let as_sent = |hub: &Value| target.leave_hub(config, hub.clone(), Form::Wire).unwrap_or_default();
        let explain =
            |hub: &Value, reason: &str| trace.step(Stage::Prepared, || (reason.into(), as_sent(hub)));
        let own_key = LazyCell::new(|| target.key(&sent_name));
        let is_claimed = |claim: &str| store.is_claimed(claim, &own_key);
        let early_warnings = RefCell::new(Vec::new());
        let write = Write {
            warnings: &early_warnings,
            config,
            gvk,
            old,
            is_status,
            is_dry_run: options.dry_run,
            now: &store.time_in(0),
            is_claimed: &is_claimed,
            explain: &explain,
        };
        trace.step(Stage::Prepared, || {
            (Reason::Converted("converted to the server's internal version".into()), as_sent(&hub))
        });
        self.prepare(target, &mut hub, &write);
        if let Some(old) =
            old.filter(|_| !dropped.is_empty() && kinds::strategy::counts_dropped_fields(&gvk.kind))
        {
            hub.set("metadata.generation", old.int("metadata.generation").saturating_add(1));
            explain(&hub, "the server counts a change before it drops the field");
        }

        let mut review = match target.custom {
            Some(custom) => custom.definition.review(custom.version, &hub, &write),
            None if acceptance::is_definition(gvk) => acceptance::review(&hub, &write),
            None => kinds::review(&hub, &write),
        };
        // The validators know most gated refusals, and spell their paths as the server does.
        if review.errors.is_empty() {
            review.errors = rejections;
        }
        let late_warnings = review.warnings.into_iter().filter(|_| review.errors.is_empty());
        for warning in early_warnings.take().into_iter().chain(late_warnings) {
            let place = Place::Path(Path::parse(warning.split([':', ' ']).next().unwrap_or_default()));
            trace.record(|log| log.findings.push(Finding { message: warning.clone(), place }));
            self.warnings.push(warning);
        }
        review.not_modelled.iter().for_each(|check| trace.not_modelled(check));
        if !review.errors.is_empty() {
            let (group, kind) = kinds::reported_kind(gvk);
            return Err(Status::invalid(group, kind, hub.text("metadata.name"), review.errors));
        }
        self.commit(target, hub, old, &dropped, options)
    }

    /// Stores the object and reads it back, as the server does even for a dry run.
    fn commit(
        &mut self,
        target: &Target,
        mut hub: Value,
        old: Option<&Value>,
        dropped: &[String],
        options: &Options,
    ) -> Reply {
        let (config, status) = (self.config, if old.is_none() { 201 } else { 200 });
        let (key, mut revision) =
            (target.key(hub.text("metadata.name")), hub.remove("metadata.resourceVersion"));
        if old.is_none()
            && !options.dry_run
            && revision.text("").parse::<u64>().is_ok_and(|revision| revision != 0)
        {
            return Err(Status::internal("resourceVersion should not be set on objects to be created"));
        } else if old.is_none() && self.store.get(&key).is_some() {
            return Err(Status::already_exists(
                target.group(),
                target.resource.plural(),
                hub.text("metadata.name"),
            ));
        }
        // The way to another storage version and back may lose something.
        let is_stored_as_sent = target.stored_as.as_ref().is_none_or(|stored_as| *stored_as == target.gvk);
        if self.trace.ends_at_verdict && options.dry_run && target.custom.is_none() && is_stored_as_sent {
            kinds::family(&target.gvk).leave_hub(&target.gvk, &mut hub, config);
            return Ok((status, hub));
        }
        let is_finalized = hub.has("metadata.deletionTimestamp")
            && hub.lacks("metadata.finalizers")
            && hub.lacks("spec.finalizers")
            && hub.int("metadata.deletionGracePeriodSeconds") == 0;
        let stored_as = &target.stored_as.as_ref().unwrap_or(&target.gvk).group_version;
        let converted = || Reason::Converted(format!("converted to {stored_as}"));
        let lost = || {
            Reason::Lost(format!(
                "{stored_as}, the storage version, has no such field, and conversion prunes it"
            ))
        };
        if let Some(custom) = target.custom {
            hub = custom.definition.reshape(hub, custom.storage())?;
            self.trace.step(Stage::Stored, || (converted(), hub.clone()));
        }
        let stored = target.to_storage(config, hub)?;
        self.trace.step(Stage::Stored, || {
            (if target.custom.is_some() { lost() } else { converted() }, stored.clone())
        });
        let (mut read_back, stored) = if options.dry_run {
            (target.read(config, stored)?, None)
        } else {
            (target.read(config, stored.clone())?, Some(stored))
        };
        match stored {
            None => {}
            Some(_) if is_finalized => self.store.remove(&key),
            Some(stored) => {
                let earlier = self.store.get(&key);
                let is_changed = earlier.is_none_or(|record| record.object != stored);
                let managers = Managers::after_write(
                    config,
                    target,
                    earlier.map(|record| &record.managers),
                    is_changed,
                    dropped,
                );
                revision = self.store.put(&key, stored, managers).to_string().into();
            }
        }
        read_back.set("metadata.resourceVersion", revision);
        let returned = target.leave_hub(config, read_back, Form::Wire)?;
        self.trace.step(Stage::Returned, || {
            (
                Reason::Converted(format!("read from storage as {}", target.gvk.group_version)),
                returned.clone(),
            )
        });
        Ok((status, returned))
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
