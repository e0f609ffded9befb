//! NamespaceLifecycle.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Status;
use serde_json::{Value, json};

use super::Attempt;

const PLUGIN: &str = "NamespaceLifecycle";
const PERMANENT: [&str; 3] = ["default", "kube-system", "kube-public"];

pub fn must_be_open(attempt: &Attempt, object: &mut Value) -> Result<(), Status> {
    let name = attempt.namespace();
    if name.is_empty()
        || attempt.world.namespace(name)?.text("status.phase") != "Terminating"
        || attempt.old.is_some()
    {
        return Ok(());
    }
    let why = format!("unable to create new content in namespace {name} because it is being terminated");
    attempt.refuse(PLUGIN, object, "metadata.namespace", &why).map_err(|mut refusal| {
        let message = format!("namespace {name} is being terminated");
        let cause =
            json!({"reason": "NamespaceTerminating", "message": message, "field": "metadata.namespace"});
        refusal.details.set("causes", vec![cause]);
        refusal
    })
}

pub fn may_be_deleted(attempt: &Attempt, object: &Value) -> Result<(), Status> {
    let target = &attempt.request.target;
    let is_permanent =
        target.resource.name() == "namespaces" && PERMANENT.contains(&target.name.unwrap_or_default());
    if attempt.operation() == "DELETE" && is_permanent {
        return attempt.refuse(PLUGIN, object, "metadata.name", "this namespace may not be deleted");
    }
    Ok(())
}
