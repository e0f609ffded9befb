//! `kubectl apply --server-side`, and the move to it from an apply on the client.

use kubecompat_document::{Json, JsonMut};
use serde_json::{Value, json};

use super::{Attempt, DryRun, Failure, Session, Target, Writer, since};
use crate::ownership::{Fields, Manager, Managers};
use crate::server::{APPLY_PATCH, JSON_PATCH, LAST_APPLIED, MANAGED_FIELDS};

const WAYS_OUT: &str = "\
Please review the fields above--they currently have other managers. Here
are the ways you can resolve this warning:
* If you intend to manage all of these fields, please re-run the apply
  command with the `--force-conflicts` flag.
* If you do not intend to manage all of the fields, please edit your
  manifest to remove references to the fields that should keep their
  current managers.
* You may co-own fields by updating your manifest to match the existing
  value; in this case, you'll become the manager if the other manager(s)
  stop managing the field (remove it from their configuration).";

pub fn apply(session: &mut Session, writer: &Writer, target: &Target) -> Attempt<Value> {
    writer.dry_run.confirm_support(session, target)?;
    let url = target.url()? + &writer.query;
    let send =
        |session: &mut Session, why: &str| session.write("PATCH", &url, APPLY_PATCH, &target.object, why);
    let page = if session.has(since::CONFLICTS_LINK_TO_THE_NEW_PAGE) {
        "https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts"
    } else {
        "http://k8s.io/docs/reference/using-api/api-concepts/#conflicts"
    };
    let applied = send(session, "the whole manifest: the server merges it, and notes who owns what")
        .map_err(|failure| match failure {
            Failure::Server(status, message)
                if status.text("reason") == "Conflict" && writer.arguments.command == "apply" =>
            {
                format!("{message}\n{WAYS_OUT}\nSee {page}").into()
            }
            other => other,
        })?;
    if writer.dry_run == DryRun::None
        && session.has(since::MOVES_TO_SERVER_SIDE)
        && take_over(session, writer, target, applied.clone())?
    {
        session.note("The fields of the apply on the client are now this manager's, so those that have left the manifest are removed.");
        return send(session, "again, to remove what the manifest no longer has");
    }
    Ok(applied)
}

fn managers_of(object: &Value) -> Managers {
    Managers::from_json(object.at(MANAGED_FIELDS)).unwrap_or_default()
}

/// Gives the manager the fields of those who applied on the client. Returns whether there were any.
fn take_over(session: &mut Session, writer: &Writer, target: &Target, mut object: Value) -> Attempt<bool> {
    let (url, name) = (target.url()?, writer.arguments.text("field-manager").unwrap_or("kubectl"));
    let annotation = Fields::only(&["metadata", "annotations", LAST_APPLIED]);
    let is_held = managers_of(&object).0.iter().any(|own| own.applies && own.fields.overlaps(&annotation));
    if let Some(recorded) =
        object.entry_of("metadata.annotations", LAST_APPLIED).filter(|_| name == "kubectl" && !is_held)
    {
        let mut holder = json!({"metadata": {"annotations": {LAST_APPLIED: recorded}}});
        for field in ["apiVersion", "kind", "metadata.name", "metadata.namespace"] {
            holder.set(field, object.at(field).clone());
        }
        let url = format!("{url}?fieldManager=kubectl-last-applied");
        object = session.write(
            "PATCH",
            &url,
            APPLY_PATCH,
            &holder,
            "to keep the annotation of the apply on the client",
        )?;
    }
    let mut managers = managers_of(&object);
    let (earlier, others): (Vec<Manager>, _) = std::mem::take(&mut managers.0)
        .into_iter()
        .partition(|own| !own.applies && own.subresource.is_empty() && own.fields.overlaps(&annotation));
    managers.0 = others;
    let Some(first) = earlier.first() else { return Ok(false) };
    let identity = Manager { name: name.into(), applies: true, ..first.clone() };
    let mut own = managers.take(&identity).unwrap_or(identity);
    for manager in earlier.iter().filter(|manager| manager.api_version == own.api_version) {
        own.fields.add(&manager.fields);
    }
    managers.put(own);
    let operations = json!([
        {"op": "replace", "path": "/metadata/managedFields", "value": managers.to_json()},
        {"op": "replace", "path": "/metadata/resourceVersion", "value": object.at("metadata.resourceVersion")},
    ]);
    let url = url + &super::query(&[("fieldManager", name, true)]);
    session
        .write("PATCH", &url, JSON_PATCH, &operations, "to take over the fields of the apply on the client")
        .map(|_| true)
}
