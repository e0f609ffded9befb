//! ServiceAccount: a Pod gets an account, its token and its pull secrets.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Status;
use kubecompat_meta::text::{parse_bool, quote};
use serde_json::{Value, json};

use super::{Attempt, append};

const PLUGIN: &str = "ServiceAccount";
const NAME: &str = "spec.serviceAccountName";
const TOKEN_VOLUME: &str = "kube-api-access-";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

fn is_mirror(pod: &Value) -> bool {
    pod.entry_of("metadata.annotations", "kubernetes.io/config.mirror").is_some()
}

/// Null if it is only assumed.
fn account<'a>(attempt: &Attempt<'a>, pod: &Value) -> Result<&'a Value, Status> {
    let (world, namespace, name) = (&attempt.world, attempt.namespace(), pod.text(NAME));
    match world.get(&format!("serviceaccounts/{namespace}"), name) {
        Some(account) => Ok(account),
        // A controller gives every namespace a default one.
        None if name == "default" && !world.is_complete() || world.assumes("service account", name) => {
            Ok(&Value::Null)
        }
        None => {
            let why = format!(
                "error looking up service account {namespace}/{name}: serviceaccount {} not found",
                quote(name)
            );
            attempt.refuse(PLUGIN, pod, NAME, &why)
        }
    }
}

pub fn mount(attempt: &Attempt, pod: &mut Value) -> Result<(), Status> {
    if !attempt.creates("Pod") {
        return Ok(());
    } else if is_mirror(pod) {
        return validate(attempt, pod);
    } else if pod.lacks(NAME) {
        let alias = Some(pod.text("spec.serviceAccount")).filter(|alias| !alias.is_empty());
        let name = alias.unwrap_or("default").to_string();
        pod.set("spec.serviceAccount", name.as_str());
        pod.set(NAME, name);
    }
    let account = account(attempt, pod)?;
    let choices = [pod.at("spec"), account].map(|holder| holder.at("automountServiceAccountToken").as_bool());
    match (choices.into_iter().flatten().next(), attempt.config().is_on("BoundServiceAccountTokenVolume")) {
        (Some(false), _) => {}
        (_, true) => mount_token(pod, &attempt.world.next_suffix()),
        (_, false) => attempt.world.trace.not_modelled("the Secret with the service account's token"),
    }
    if pod.lacks("spec.imagePullSecrets") {
        pod.set("spec.imagePullSecrets", account.at("imagePullSecrets").clone());
    }
    Ok(())
}

fn mount_token(pod: &mut Value, suffix: &str) {
    let mut names = pod.items("spec.volumes").iter().map(|volume| volume.text("name"));
    let existing = names.find(|name| name.starts_with(TOKEN_VOLUME)).map(String::from);
    let (name, mut is_used) = (existing.clone().unwrap_or_else(|| [TOKEN_VOLUME, suffix].concat()), false);
    for list in ["spec.initContainers", "spec.containers"] {
        for container in pod.items_mut(list) {
            if container.items("volumeMounts").iter().all(|mount| mount.text("mountPath") != TOKEN_PATH) {
                append(
                    container,
                    "volumeMounts",
                    json!({"name": name, "readOnly": true, "mountPath": TOKEN_PATH}),
                );
                is_used = true;
            }
        }
    }
    if is_used && existing.is_none() {
        let namespace =
            json!({"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}});
        let sources = json!([
            {"serviceAccountToken": {"path": "token", "expirationSeconds": 3607}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [namespace]}},
        ]);
        append(
            pod,
            "spec.volumes",
            json!({"name": name, "projected": {"defaultMode": 0o644, "sources": sources}}),
        );
    }
}

pub fn validate(attempt: &Attempt, pod: &Value) -> Result<(), Status> {
    if !attempt.creates("Pod") {
        return Ok(());
    } else if is_mirror(pod) && !pod.lacks(NAME) {
        return attempt.refuse(PLUGIN, pod, NAME, "a mirror pod may not reference service accounts");
    } else if is_mirror(pod) {
        attempt.world.trace.not_modelled("what a mirror pod may refer to");
        return Ok(());
    }
    let account = account(attempt, pod)?;
    let limit = account.entry_of("metadata.annotations", "kubernetes.io/enforce-mountable-secrets");
    if limit.is_some_and(|limit| parse_bool(limit).unwrap_or(false)) {
        attempt.leave_undecided("whether the service account lists the Pod's secrets");
    }
    Ok(())
}
