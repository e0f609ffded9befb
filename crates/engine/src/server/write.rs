//! The write pipeline after decoding, in upstream's order.

use std::cell::{LazyCell, RefCell};

use kubecompat_document::Json;
use kubecompat_meta::{FieldError, Gvk, Status};
use serde_json::Value;

use super::request::ResourceRequest;
use super::route::Target;
use super::trace::{Cause, Finding, Reason, Stage};
use super::validate::validate;
use super::{Reply, Server};
use crate::ownership::Managers;
use crate::strategy::Write;
use crate::validation::{Review, Warning};

impl Server<'_> {
    /// `object` is decoded, and `old` is the stored one in the hub. An apply has settled the managers already.
    pub(super) fn write(
        &mut self,
        request: &ResourceRequest,
        mut object: Value,
        old: Option<&Value>,
        applied: Option<Managers>,
    ) -> Reply {
        let target = &request.target;
        self.default(target, &mut object)?;
        let managers = applied.map_or_else(|| self.managers_after_update(request, &mut object, old), Ok)?;
        let is_admitted = self.config.has_admission() && !request.options.skips_admission;
        if is_admitted {
            self.mutate(request, &mut object, old)?;
        }
        let gating = self.drop_gated(target, &mut object, old)?;
        let mut hub = target.codec().to_hub(self.config, object);
        let (review, early_warnings) = self.with_write(request, old, &mut hub, |hub, write| {
            self.prepare(target, hub, &gating, write);
            let review = validate(target.strategy(), hub, &gating, write);
            if review.errors.is_empty() {
                target.strategy().canonicalize(hub, write);
            }
            review
        });
        self.warn(early_warnings);
        review.not_modelled.iter().for_each(|check| self.trace.not_modelled(check));
        if let Some(message) = review.failure {
            return Err(Status::internal(message));
        }
        if !review.errors.is_empty() {
            return Err(invalid(target.gvk(), &hub, review.errors));
        }
        for (path, check) in review.undecided {
            let message = format!("Not checked: {check}");
            self.trace.found(Finding { cause: Cause::Undecided, message, path, span: None });
        }
        self.warn(review.warnings);
        if is_admitted {
            self.admit(request, &hub, old)?;
        }
        self.commit(request, hub, old.is_none(), managers)
    }

    pub(super) fn default(&self, target: &Target, object: &mut Value) -> Result<(), Status> {
        target.codec().apply_defaults(self.config, object, self.trace)?;
        self.trace.step(Stage::Defaulted, || {
            let reason = Reason::Said(format!("default of {}", target.gvk().group_version));
            (reason, target.codec().printed(self.config, object))
        });
        Ok(())
    }

    fn warn(&mut self, warnings: Vec<Warning>) {
        for Warning { path, text } in warnings {
            self.trace.found(Finding { cause: Cause::Warning, message: text.clone(), path, span: None });
            self.warnings.push(text);
        }
    }

    /// Runs hooks of the strategy. Also returns the warnings that the server gives even if it refuses the object.
    fn with_write(
        &self,
        request: &ResourceRequest,
        old: Option<&Value>,
        hub: &mut Value,
        run: impl FnOnce(&mut Value, &Write) -> Review,
    ) -> (Review, Vec<Warning>) {
        let (target, warnings, name) =
            (&request.target, RefCell::default(), hub.text("metadata.name").to_string());
        let own_key = LazyCell::new(|| target.key(&name));
        let write = Write {
            config: self.config,
            gvk: target.gvk(),
            settings: &target.settings,
            old,
            is_status: target.is_status(),
            is_dry_run: request.options.dry_run,
            now: &self.store.time_in(0),
            is_allocated: &|name| self.store.is_allocated(name, &own_key),
            warnings: &warnings,
            explain: &|hub, reason| self.trace_prepared(target, hub, &|| reason.into()),
        };
        (run(hub, &write), warnings.take())
    }
}

/// The error names the group of the request, unless the hub has none of that name.
fn invalid(gvk: &Gvk, hub: &Value, errors: Vec<FieldError>) -> Status {
    let group = if gvk.home_group().is_empty() { "" } else { gvk.group() };
    Status::invalid(group, &gvk.kind, hub.text("metadata.name"), errors)
}
