//! A server with one revision of a CRD, to try objects on.

use std::cell::Cell;
use std::sync::Arc;

use kubecompat_document::Json;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::Crd;
use kubecompat_engine::custom::lifecycle::Operator;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_engine::server::trace::{Cause, Stage};
use kubecompat_engine::server::{Body, JSON, MERGE_PATCH, Request, Trace};
use kubecompat_meta::{FieldError, Path, Status, Version};
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::schemas::Proof;
use kubecompat_structural::Schema;
use serde_json::Value;

use super::proof::{Pairing, Suspicion};
use crate::schemas::install;
use crate::schemas::library::Source;

/// How many requests one server is sent in all searches. The page waits for them.
const MOST_REQUESTS: usize = 4000;

pub struct Trial {
    cluster: Cluster,
    config: Arc<Config>,
    pub crd: Arc<Crd>,
    requests_left: Cell<usize>,
}

pub enum Failure {
    NotServed,
    Refused {
        message: String,
        causes: Vec<FieldError>,
    },
    /// A rule could not be evaluated, or the search has used up its requests.
    Undecided,
}

impl Trial {
    /// With its component's newest release, if it has a lifecycle.
    pub fn newest(base: &Arc<Config>, source: &Source) -> Result<Self, String> {
        let newest =
            source.lifecycle.as_ref().and_then(|(lifecycle, _)| lifecycle.versions_released().next_back());
        Self::at(base, source, newest.unwrap_or(base.emulated), None)
    }

    /// Fails with the server's refusal.
    pub fn at(
        base: &Arc<Config>,
        source: &Source,
        release: Version,
        gate_on: Option<&str>,
    ) -> Result<Self, String> {
        let operator = source.lifecycle.iter().map(|(lifecycle, _)| {
            let settings = gate_on.map(|gate| (gate.to_string(), true)).into_iter().collect();
            Arc::new(Operator {
                lifecycle: Arc::clone(lifecycle),
                version: release,
                emulated: release,
                settings,
            })
        });
        let mut cluster = Cluster::with_components(Arc::clone(base), operator.collect());
        let mut problems = install::send(&mut cluster, source).problems.into_iter();
        let refusal = || {
            problems
                .find(|problem| problem.severity == Severity::Error)
                .map(|problem| problem.message)
                .unwrap_or_default()
        };
        let crd = cluster.crds().first().cloned().ok_or_else(refusal)?;
        Ok(Self::on(cluster, crd))
    }

    pub fn on(cluster: Cluster, crd: Arc<Crd>) -> Self {
        Self { config: Arc::clone(cluster.config()), cluster, crd, requests_left: MOST_REQUESTS.into() }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(&self.config, &self.crd)
    }

    pub fn schema_of(&self, object: &Value) -> Option<Schema<'_>> {
        self.crd
            .versions
            .iter()
            .find(|version| version.api_version == object.text("apiVersion"))
            .map(|version| version.schema())
    }

    pub fn is_spent(&self) -> bool {
        self.requests_left.get() == 0
    }

    fn collection(&self, object: &Value) -> String {
        let scope = if self.crd.namespaced { "/namespaces/default" } else { "" };
        format!("/apis/{}{scope}/{}", object.text("apiVersion"), self.crd.plural())
    }

    /// The object as it comes back, or as far as it is known where a webhook would convert it.
    fn send(&self, cluster: &mut Cluster, method: &str, url: &str, body: &Value) -> Result<Value, Failure> {
        self.requests_left.set(self.requests_left.get().checked_sub(1).ok_or(Failure::Undecided)?);
        let (text, trace) = (body.to_string(), Trace::recording());
        let body =
            Body::Text { content_type: if method == "PATCH" { MERGE_PATCH } else { JSON }, text: &text };
        let response = cluster.send_traced(&Request { method, url, body, accept: JSON }, &trace);
        let mut log = trace.into_log();
        match (response.status, log.refusal) {
            _ if log.findings.iter().any(|finding| finding.cause == Cause::Undecided) => {
                Err(Failure::Undecided)
            }
            (200 | 201, _) => Ok(response.body),
            (Status::NOT_MODELLED, _) => log
                .steps
                .pop_if(|step| step.stage == Stage::Prepared)
                .map(|step| step.object)
                .ok_or(Failure::Undecided),
            (404 | 405, _) | (_, None) => Err(Failure::NotServed),
            (_, Some(Status { message, mut causes, .. })) => {
                causes.retain(|cause| !cause.detail.starts_with("some validation rules were not checked"));
                Err(Failure::Refused { message, causes })
            }
        }
    }

    pub fn create(&self, object: &Value) -> Result<Value, Failure> {
        self.send(&mut self.cluster.clone(), "POST", &self.collection(object), object)
    }

    pub fn update(&self, stored: &Value, merge_patch: &Value) -> Result<Value, Failure> {
        let (mut cluster, collection) = (self.cluster.clone(), self.collection(stored));
        self.send(&mut cluster, "POST", &collection, stored).map_err(|_| Failure::Undecided)?;
        let patched = self.send(
            &mut cluster,
            "PATCH",
            &format!("{collection}/{}", stored.text("metadata.name")),
            merge_patch,
        );
        // Behind a conversion webhook nothing was stored.
        patched.map_err(
            |failure| if matches!(failure, Failure::NotServed) { Failure::Undecided } else { failure },
        )
    }

    /// Why a create is refused; `None` if that cannot be told.
    pub fn causes(&self, object: &Value) -> Option<Vec<FieldError>> {
        match self.create(object) {
            Err(Failure::Undecided) => None,
            Err(Failure::Refused { causes, .. }) => Some(causes),
            _ => Some(Vec::new()),
        }
    }

    /// A proof if this server takes the object, and the other refuses it or returns something else at a path.
    pub fn prove_against(&self, other: &Self, object: &Value, watched: &Path) -> Option<Proof> {
        Pairing(self, other).by_create(object, Suspicion::of(watched), true)
    }
}
