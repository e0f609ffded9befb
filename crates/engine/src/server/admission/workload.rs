//! The Pod that a workload's controller would create, and what admission would say to it.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Path;
use serde_json::{Value, json};

use super::{Effect, Objection, append};
use crate::server::route::Target;
use crate::server::trace::{Cause, Finding};
use crate::server::{Body, JSON, Mode, Request, Server};

/// Where a built-in kind has its Pod template.
pub fn template_path(target: &Target) -> Option<&'static str> {
    match target.resource.name() {
        _ if target.is_custom() => None,
        "podtemplates" => Some("template"),
        "cronjobs" => Some("spec.jobTemplate.spec.template"),
        "daemonsets" | "deployments" | "jobs" | "replicasets" | "replicationcontrollers" | "statefulsets" => {
            Some("spec.template")
        }
        _ => None,
    }
}

fn pod_of(workload: &Value, template: &Value) -> Value {
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": template.at("spec")});
    pod.set("metadata.generateName", format!("{}-", workload.text("metadata.name")));
    for field in ["metadata.labels", "metadata.annotations"] {
        pod.set(field, template.at(field).clone());
    }
    for name in workload.items("spec.volumeClaimTemplates").iter().map(|claim| claim.text("metadata.name")) {
        let volume = json!({"name": name, "persistentVolumeClaim": {"claimName": name}});
        match pod.items_mut("spec.volumes").iter_mut().find(|own| own.text("name") == name) {
            Some(own) => *own = volume,
            None => append(&mut pod, "spec.volumes", volume),
        }
    }
    pod
}

impl Server<'_> {
    /// A dry run, of which only the trace hears.
    #[inline(never)]
    pub(super) fn try_pod_of(&mut self, target: &Target, hub: &Value) {
        let has_controller = |path: &&str| *path != "template" && hub.has(path);
        let Some(template) = template_path(target).filter(has_controller) else { return };
        let url = format!("/api/v1/namespaces/{}/pods?dryRun=All", target.namespace.unwrap_or_default());
        let (text, trace) = (&pod_of(hub, hub.at(template)).to_string(), self.trace.aside());
        let store = self.store.traced_by(&trace);
        let server = Server { store, trace: &trace, warnings: Vec::new(), mode: Mode::Validating, ..*self };
        server.respond(&Request {
            method: "POST",
            url: &url,
            body: Body::Text { content_type: JSON, text },
            accept: JSON,
        });

        let (pod, within) =
            (trace.into_log(), |path: &Path| Path([Path::parse(template).0, path.0.clone()].concat()));
        let mut objections: Vec<_> =
            pod.objections.into_iter().filter(|own| own.effect == Effect::Refuses).collect();
        // Such as a request above the limit that a LimitRange has set.
        objections.extend(pod.refusal.iter().flat_map(|refusal| &refusal.causes).map(|cause| Objection {
            plugin: "",
            path: Path::parse(&cause.field),
            message: cause.to_string(),
            effect: Effect::Refuses,
            mend: None,
        }));
        for objection in &mut objections {
            (objection.effect, objection.path) = (Effect::RefusesPods, within(&objection.path));
            objection.mend.iter_mut().for_each(|(path, _)| *path = within(path));
        }
        pod.not_modelled.iter().for_each(|check| self.trace.not_modelled(check));
        for finding in pod.findings.into_iter().filter(|finding| finding.cause == Cause::Undecided) {
            self.trace.found(Finding { message: format!("{}, for its Pods", finding.message), ..finding });
        }
        self.trace.record(|log| {
            let is_repeated = |warning: &Objection| {
                objections.iter().any(|own| own.plugin == warning.plugin && own.path == warning.path)
            };
            log.objections.retain(|warning| !is_repeated(warning));
            log.objections.extend(objections);
            log.footprint.add_reads(pod.footprint);
            log.policies.extend(pod.policies.into_iter().map(|run| run.for_pods()));
        });
    }
}
