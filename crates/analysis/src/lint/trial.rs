//! A server with one revision of a CRD, to try objects on.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use kubecompat_document::{Json, emit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::Crd;
use kubecompat_engine::custom::lifecycle::Operator;
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_engine::server::trace::Stage;
use kubecompat_engine::server::{Body, JSON, Request, Trace};
use kubecompat_meta::{FieldError, Path, Status, Version};
use kubecompat_scenario::diagnostic::Severity;
use kubecompat_scenario::schemas::Proof;
use serde_json::Value;

use super::repair::{Repair, field_of, leads_along};
use crate::schemas::install;
use crate::schemas::library::Source;

const LONGEST_VALUE: usize = 60;
/// How many objects one server is sent in mending samples. The page waits for them.
const MOST_REPAIRS: usize = 600;

pub struct Trial {
    cluster: RefCell<Cluster>,
    config: Arc<Config>,
    pub crd: Arc<Crd>,
    repairs_left: Cell<usize>,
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
        Ok(Self {
            config: Arc::clone(cluster.config()),
            cluster: cluster.into(),
            crd,
            repairs_left: MOST_REPAIRS.into(),
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The object as it comes back, or as far as it is known where a webhook would convert it.
    /// Fails with the refusal, or with none if the object is not served.
    fn send(&self, url: &str, object: &Value) -> Result<Value, Option<Status>> {
        let (text, trace) = (object.to_string(), Trace::recording());
        let request = post(url, &text);
        let response = self.cluster.try_borrow_mut().map_err(|_| None)?.send_traced(&request, &trace);
        let mut log = trace.into_log();
        match (response.status, log.refusal) {
            (201, _) => Ok(response.body),
            (Status::NOT_MODELLED, _)
                if let Some(step) = log.steps.pop_if(|step| step.stage == Stage::Prepared) =>
            {
                Ok(step.object)
            }
            (404 | 405, _) => Err(None),
            (_, refusal) => Err(refusal),
        }
    }

    fn mended(&self, url: &str, object: &Value, watched: &Path) -> Option<Value> {
        let causes = |object: &Value| {
            self.repairs_left.set(self.repairs_left.get().checked_sub(1)?);
            let (text, trace) = (object.to_string(), Trace::without_snapshots());
            self.cluster.try_borrow_mut().ok()?.send_traced(&post(url, &text), &trace);
            Some(trace.into_log().refusal.map(|refusal| refusal.causes).unwrap_or_default())
        };
        let version =
            self.crd.versions.iter().find(|version| version.api_version == object.text("apiVersion"))?;
        Repair {
            sampler: Sampler::new(&self.config, &self.crd),
            schema: version.schema(),
            watched,
            causes: &causes,
        }
        .run(object.clone())
    }

    /// A proof if this server takes the object, and the other refuses it or returns something else at a path.
    /// A refusal counts only if it is about that path, or about none.
    pub fn prove_against(&self, other: &Self, object: &Value, watched: &Path) -> Option<Proof> {
        let scope = if self.crd.namespaced { "/namespaces/default" } else { "" };
        let url = format!("/apis/{}{scope}/{}?dryRun=All", object.text("apiVersion"), self.crd.plural());
        let (object, before) = &match self.send(&url, object) {
            Ok(before) => (object.clone(), before),
            Err(_) => self
                .mended(&url, object, watched)
                .and_then(|mended| self.send(&url, &mended).ok().map(|before| (mended, before)))?,
        };
        let after = match other.send(&url, object) {
            Err(None) => "It is not served.".into(),
            Err(Some(refusal)) if refusal.causes.is_empty() => format!("It is refused: {}", refusal.message),
            Err(Some(refusal)) => {
                format!("It is refused: {}", refusal.causes.iter().find(|cause| is_about(cause, watched))?)
            }
            Ok(after) => (!watched.0.is_empty() && first_at(&after, watched) != first_at(before, watched))
                .then(|| created(&after, watched))?,
        };
        Some(Proof { manifest: emit::yaml(object), before: created(before, watched), after })
    }
}

fn post<'a>(url: &'a str, text: &'a str) -> Request<'a> {
    Request { method: "POST", url, body: Body::Text { content_type: JSON, text }, accept: JSON }
}

/// A revision may break several fields of one sample.
fn is_about(cause: &FieldError, watched: &Path) -> bool {
    let field = field_of(cause);
    field.0.len() >= watched.0.len() && leads_along(&field, watched)
}

/// Samples have one item in a list, and one entry in a map.
fn first_at<'a>(object: &'a Value, path: &Path) -> Option<&'a Value> {
    path.fields().try_fold(object, |value, name| match value {
        Value::Array(items) => items.first(),
        Value::Object(entries) if name.is_empty() => entries.values().next(),
        _ => value.get(name),
    })
}

fn created(object: &Value, watched: &Path) -> String {
    let field = super::schema::dotted(watched);
    match first_at(object, watched).map(Value::to_string) {
        _ if field.is_empty() => "It is created.".into(),
        Some(value) if value.len() <= LONGEST_VALUE => format!("It is created with {field}: {value}."),
        Some(_) => format!("It is created with {field}."),
        None => format!("It is created without {field}."),
    }
}
