//! The built-in admission plugins, in the order that the release has recorded.

mod classes;
mod limit_ranger;
mod namespace;
mod pod_security;
mod pods;
mod policy;
mod service_account;
mod workload;
mod world;

use std::cell::RefCell;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{Path, Status};
pub use policy::{PolicyRun, Shown};
use serde_json::Value;
pub use world::READ_KINDS;
use world::World;

use super::Server;
use super::request::{Operation, ResourceRequest};
use super::trace::{Cause, Finding, Reason, Stage};
use crate::config::Config;
use crate::schema::Form;

/// What a plugin has against one field.
#[derive(Clone, Debug)]
pub struct Objection {
    pub plugin: &'static str,
    pub path: Path,
    pub message: String,
    pub effect: Effect,
    /// A field with the value that would end it. Null removes the field or the item.
    pub mend: Option<(Path, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Warns,
    Refuses,
    /// The workload is accepted, and the Pods that its controller creates are not.
    RefusesPods,
}

/// It gets the object in the version of the request.
type Mutate = fn(&Attempt, &mut Value) -> Result<(), Status>;
/// It gets the object in the hub, or null for a delete.
type Validate = fn(&Attempt, &Value) -> Result<(), Status>;

fn mutation_of(plugin: &str) -> Option<Mutate> {
    Some(match plugin {
        "NamespaceLifecycle" => namespace::must_be_open,
        "LimitRanger" => limit_ranger::set_defaults,
        "ServiceAccount" => service_account::mount,
        "TaintNodesByCondition" => pods::taint_node,
        "Priority" => pods::set_priority,
        "DefaultTolerationSeconds" => pods::tolerate_lost_nodes,
        "DefaultStorageClass" => classes::default_storage_class,
        "StorageObjectInUseProtection" => classes::protect_storage,
        "RuntimeClass" => pods::apply_runtime_class,
        "DefaultIngressClass" => classes::default_ingress_class,
        "MutatingAdmissionPolicy" => policy::mutate,
        _ => return None,
    })
}

fn validation_of(plugin: &str) -> Option<Validate> {
    Some(match plugin {
        "NamespaceLifecycle" => namespace::may_be_deleted,
        "LimitRanger" => limit_ranger::validate,
        "ServiceAccount" => service_account::validate,
        "PodSecurity" => pod_security::validate,
        "Priority" => classes::one_default_priority,
        "PersistentVolumeClaimResize" => classes::may_resize,
        "RuntimeClass" => pods::check_overhead,
        "CertificateSubjectRestriction" => certificate_subject,
        "MutatingAdmissionWebhook" => |attempt, hub| policy::name_webhooks(attempt, hub, "mutating"),
        "ValidatingAdmissionPolicy" => policy::validate,
        "ValidatingAdmissionWebhook" => |attempt, hub| policy::name_webhooks(attempt, hub, "validating"),
        _ => return None,
    })
}

fn certificate_subject(attempt: &Attempt, hub: &Value) -> Result<(), Status> {
    if attempt.creates("CertificateSigningRequest")
        && hub.text("spec.signerName").ends_with("/kube-apiserver-client")
    {
        attempt.world.trace.not_modelled("the admission plugin CertificateSubjectRestriction");
    }
    Ok(())
}

/// The default plugins that run, in order.
fn plugins(config: &Config) -> impl Iterator<Item = &str> {
    let is_disabled =
        |name: &&String| config.flags.admission.iter().any(|flags| flags.disabled.contains(name));
    config.release.admission.defaults.iter().filter(move |name| !is_disabled(name)).map(String::as_str)
}

/// One request, as a plugin sees it.
struct Attempt<'a> {
    request: &'a ResourceRequest<'a>,
    /// In the hub.
    old: Option<&'a Value>,
    world: World<'a>,
    warnings: RefCell<Vec<String>>,
    rounds: RefCell<policy::Rounds>,
}

impl Attempt<'_> {
    fn config(&self) -> &Config {
        self.world.config
    }

    fn operation(&self) -> &'static str {
        match (self.request.operation, self.old) {
            (Operation::Delete, _) => "DELETE",
            (_, Some(_)) => "UPDATE",
            (_, None) => "CREATE",
        }
    }

    /// Whether it creates or updates an object of a built-in kind, and not through a subresource.
    fn writes(&self, kind: &str) -> bool {
        let target = &self.request.target;
        target.gvk().kind == kind
            && !target.is_custom()
            && target.resource.subresource().is_none()
            && self.operation() != "DELETE"
    }

    fn creates(&self, kind: &str) -> bool {
        self.writes(kind) && self.old.is_none()
    }

    /// Empty for a cluster-scoped object.
    fn namespace(&self) -> &str {
        self.request.target.namespace.unwrap_or_default()
    }

    /// An object of the hub as the request's version prints it.
    fn as_sent(&self, hub: Option<&Value>) -> Value {
        let printed =
            |hub: &Value| self.request.target.codec().leave_hub(self.config(), hub.clone(), Form::Wire).ok();
        hub.filter(|hub| !hub.is_null()).and_then(printed).unwrap_or_default()
    }

    fn forbidden(&self, object: &Value, why: &str) -> Status {
        let target = &self.request.target;
        let names = [
            target.name.unwrap_or_default(),
            object.text("metadata.name"),
            object.text("metadata.generateName"),
        ];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown");
        Status::forbidden(target.group(), target.resource.plural(), name, why)
    }

    /// Refuses the request for the sake of one field.
    fn refuse<T>(&self, plugin: &'static str, object: &Value, field: &str, why: &str) -> Result<T, Status> {
        self.object(plugin, Path::parse(field), why.into(), Effect::Refuses);
        Err(self.forbidden(object, why))
    }

    fn object(&self, plugin: &'static str, path: Path, message: String, effect: Effect) {
        let objection = Objection { plugin, path, message, effect, mend: None };
        self.world.trace.record(|log| log.objections.push(objection));
    }

    fn warn(&self, warning: String) {
        self.warnings.borrow_mut().push(warning);
    }

    /// A check that may refuse or change the object cannot be made.
    fn leave_undecided(&self, check: &str) {
        let (message, path) = (format!("Not checked: {check}"), Path::parse("kind"));
        self.world.trace.found(Finding { cause: Cause::Undecided, message, path, span: None });
    }

    /// Gives the changes so far their reason.
    fn explain(&self, object: &Value, reason: impl FnOnce() -> String) {
        let printed = || self.request.target.codec().printed(self.config(), object);
        self.world.trace.step(Stage::Admitted, || (Reason::Said(reason()), printed()));
    }
}

impl Server<'_> {
    fn attempt(
        &mut self,
        request: &ResourceRequest,
        old: Option<&Value>,
        run: impl FnOnce(&Attempt) -> Result<(), Status>,
    ) -> Result<(), Status> {
        let attempt = Attempt {
            request,
            old,
            world: World::of(self),
            warnings: RefCell::default(),
            rounds: RefCell::default(),
        };
        let (result, warnings) = (run(&attempt), attempt.warnings.take());
        self.warnings.extend(warnings);
        result
    }

    /// Mutating admission. `object` is in the version of the request, and `old` in the hub.
    #[inline(never)]
    pub(super) fn mutate(
        &mut self,
        request: &ResourceRequest,
        object: &mut Value,
        old: Option<&Value>,
    ) -> Result<(), Status> {
        self.attempt(request, old, |attempt| {
            attempt.explain(object, String::new);
            // A policy that has run sends the object through all plugins once more.
            loop {
                for (name, mutate) in
                    plugins(attempt.config()).filter_map(|name| Some((name, mutation_of(name)?)))
                {
                    mutate(attempt, object)?;
                    attempt.explain(object, || format!("the admission plugin {name}"));
                }
                if !attempt.rounds.borrow_mut().starts_another() {
                    return Ok(());
                }
            }
        })
    }

    /// Validating admission. Both objects are in the hub, and `hub` is null for a delete.
    #[inline(never)]
    pub(super) fn admit(
        &mut self,
        request: &ResourceRequest,
        hub: &Value,
        old: Option<&Value>,
    ) -> Result<(), Status> {
        let config = self.config;
        let added = config.flags.admission.iter().flat_map(|flags| &flags.enabled);
        // NodeRestriction is about requests from nodes.
        for name in added
            .filter(|name| !config.release.admission.defaults.contains(name) && *name != "NodeRestriction")
        {
            self.trace.not_modelled(&format!("the admission plugin {name}"));
        }
        self.attempt(request, old, |attempt| {
            plugins(config).filter_map(validation_of).try_for_each(|validate| validate(attempt, hub))
        })?;
        if self.surroundings.is_some() {
            self.try_pod_of(&request.target, hub);
        }
        Ok(())
    }
}

/// Creates the list if there is none.
fn append(object: &mut Value, list: &str, item: impl Into<Value>) {
    let items: Value = object.items(list).iter().cloned().chain([item.into()]).collect();
    object.set(list, items);
}
