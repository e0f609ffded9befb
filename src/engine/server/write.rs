//! The write pipeline after decoding: default, prepare, validate, warn and store.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::body::Options;
use super::route::Target;
use super::trace::{Finding, Place, Reason, Stage};
use super::{Reply, Request, Server, convert};
use crate::engine::config::behavior;
use crate::engine::document::{Json, JsonMut};
use crate::engine::kinds::{self, Write, gated, strategy};
use crate::engine::meta::text::quote;
use crate::engine::meta::{Fault, FieldError, Path, Status};
use crate::engine::schema::Form;

const STALE: &str =
    "the object has been modified; please apply your changes to the latest version and try again";
/// A generated name is at most 63 characters, of which five are random.
const MAX_NAME_PREFIX: usize = 58;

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
            Ok(record) => convert::read_record(self.config, record)?,
            Err(_)
                if strategy::is_created_by_update(self.config, &target.gvk.kind)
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
            "" | "0" if strategy::update_needs_resource_version(&target.gvk) => {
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
        let (config, gvk, id) = (self.config, &target.gvk, target.type_id(self.config)?);
        let printed = |object: &Value| convert::in_form(config, gvk, id, object.clone(), Form::Wire);
        convert::default(config, id, &mut object);
        self.trace.step(Stage::Defaulted, || {
            (Reason::Said(format!("default of {}", gvk.group_version)), printed(&object))
        });

        let is_status = target.resource.subresource().is_some();
        let rejections = self.drop_gated(target, &mut object, old, printed)?;

        let mut hub = convert::to_hub(config, gvk, object);
        let (store, trace, folder) = (&*self.store, self.trace, target.folder());
        let own_key = target.key(hub.text("metadata.name"));
        let as_sent =
            |hub: &Value| convert::from_hub(config, gvk, hub.clone(), Form::Wire).unwrap_or_default();
        let explain =
            |hub: &Value, reason: &str| trace.step(Stage::Prepared, || (reason.into(), as_sent(hub)));
        let peers = || {
            store
                .below(&folder)
                .filter(|(key, _)| **key != own_key)
                .map(|(_, record)| &record.object)
                .collect()
        };
        let early_warnings = RefCell::new(Vec::new());
        let write = Write {
            warnings: &early_warnings,
            config,
            gvk,
            old,
            is_status,
            is_dry_run: options.dry_run,
            now: &store.time_in(0),
            peers: &peers,
            explain: &explain,
        };
        trace.step(Stage::Prepared, || {
            (Reason::Converted("converted to the server's internal version".into()), as_sent(&hub))
        });
        self.prepare(target, &mut hub, &write);

        let mut review = kinds::review(&hub, &write);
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
        self.commit(target, hub, old, options)
    }

    /// Gated paths are recorded for each version, so this runs before the object leaves its own.
    /// Returns the errors of the fields that are refused instead.
    fn drop_gated(
        &self,
        target: &Target,
        object: &mut Value,
        old: Option<&Value>,
        printed: impl Fn(&Value) -> Value,
    ) -> Result<Vec<FieldError>, Status> {
        let old = old
            .map(|old| convert::from_hub(self.config, &target.gvk, old.clone(), Form::Memory))
            .transpose()?;
        let inert: Vec<_> = gated::inert_fields_and_values(self.config, &target.gvk).collect();
        let mut rejections = Vec::new();
        for field in inert.iter().filter(|field| field.is_written_by(target.resource.subresource().is_some()))
        {
            let mut of_the_feature = inert.iter().filter(|other| other.rule.gates == field.rule.gates);
            let is_grandfathered =
                old.as_ref().is_some_and(|old| of_the_feature.any(|other| other.is_used_in(old)));
            if !is_grandfathered && field.is_used_in(object) {
                rejections.extend(field.refusal(object));
                field.apply(object);
                self.trace.step(Stage::Prepared, || (Reason::Gated(field.rule.clone()), printed(object)));
            }
        }
        Ok(rejections)
    }

    fn prepare(&self, target: &Target, hub: &mut Value, write: &Write) {
        hub.set("metadata.namespace", target.namespace);
        for field in ["metadata.clusterName", "metadata.managedFields", "metadata.selfLink"] {
            hub.remove(field);
        }
        match write.old {
            None => self.stamp_new(hub, write),
            Some(old) => keep_system_fields(hub, old, write),
        }
        (write.explain)(hub, "set by the server");
        write.warn(remove_repeated_owners(hub));
        (write.explain)(hub, "the same owner is listed twice");

        let has_status = self
            .config
            .served(&target.api.group_version)
            .any(|other| other.plural() == target.resource.plural() && other.subresource() == Some("status"));
        match write.old {
            Some(old) if write.is_status => hub.set("spec", old.at("spec").clone()),
            Some(old) if has_status => hub.set("status", old.at("status").clone()),
            None if has_status && !strategy::keeps_status_on_create(write.kind()) => {
                drop(hub.remove("status"))
            }
            _ => {}
        }
        (write.explain)(hub, "spec and status are written apart: status only through its own subresource");
        kinds::family(write.gvk).prepare(hub, write);

        if let Some(fields) = strategy::generation_follows(self.config, write.kind()) {
            let is_same =
                if strategy::tells_empty_from_unset(write.kind()) { Value::eq } else { kinds::same };
            let changed = |old: &Value| {
                !write.is_status && fields.iter().any(|field| !is_same(old.at(field), hub.at(field)))
            };
            hub.set(
                "metadata.generation",
                write.old.map_or(1, |old| old.int("metadata.generation").saturating_add(changed(old).into())),
            );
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

    /// Stores the object and reads it back, as the server does even for a dry run.
    fn commit(&mut self, target: &Target, mut hub: Value, old: Option<&Value>, options: &Options) -> Reply {
        let config = self.config;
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
        let is_finalized = hub.has("metadata.deletionTimestamp")
            && hub.lacks("metadata.finalizers")
            && hub.lacks("spec.finalizers")
            && hub.int("metadata.deletionGracePeriodSeconds") == 0;
        let stored_as = target.stored_as.as_ref().unwrap_or(&target.gvk);
        let stored = convert::from_hub(config, stored_as, hub, Form::Wire)?;
        self.trace.step(Stage::Stored, || {
            (Reason::Converted(format!("converted to {}", stored_as.group_version)), stored.clone())
        });
        let mut read_back = convert::read(config, stored.clone())?;
        let group = Some(target.group().to_string())
            .filter(|_| strategy::has_fragile_managers(config, &target.gvk.kind));
        let managed_in = group.filter(|group| {
            self.store.get(&key).is_none_or(|record| record.managed_in.as_ref() == Some(group))
        });
        match (options.dry_run, is_finalized) {
            (true, _) => {}
            (false, true) => self.store.remove(&key),
            (false, false) => revision = self.store.put(&key, stored, managed_in).to_string().into(),
        }
        read_back.set("metadata.resourceVersion", revision);
        let returned = convert::from_hub(config, &target.gvk, read_back, Form::Wire)?;
        self.trace.step(Stage::Returned, || {
            (
                Reason::Converted(format!("read from storage as {}", target.gvk.group_version)),
                returned.clone(),
            )
        });
        Ok((if old.is_none() { 201 } else { 200 }, returned))
    }
}

/// Returns the server's warning.
fn remove_repeated_owners(hub: &mut Value) -> Option<String> {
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

fn check_namespace(target: &Target, object: &Value) -> Result<(), Status> {
    if target.namespace.is_some_and(|namespace| !["", namespace].contains(&object.text("metadata.namespace")))
    {
        return Err(Status::bad_request(
            "the namespace of the provided object does not match the namespace sent on the request",
        ));
    }
    Ok(())
}

fn keep_system_fields(hub: &mut Value, old: &Value, write: &Write) {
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
    for field in strategy::kept_by_status_update(write.kind()).iter().filter(|_| write.is_status) {
        hub.set(field, old.at(field).clone());
    }
}
