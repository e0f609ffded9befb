//! A value of a field that is active with every gate on, and not with every gate off.

use std::sync::Arc;

use anyhow::Result;
use kubecompat_engine::release::gated::Inert;
use serde_json::Value;

use super::client::{Ask, Cause, Client};
use super::fit::Needs;
use super::probe::{Baseline, Probe, Verdict};

pub struct Finding {
    pub probe: Probe,
    pub baseline: Baseline,
    /// A request that holds it among many others, which saves asking about each.
    pub batch: Option<Arc<Value>>,
    /// Set if the probe leaves the field out, and the server fills in this.
    pub default: Option<Value>,
    pub path: String,
    /// `PodSpec.hostUsers`.
    pub field: String,
    /// Equal for the same field in another version of the kind, or in another kind's pod template.
    pub family: String,
    /// The index of the finding for the field around it, or for a value of this one that needs fewer gates.
    pub parent: Option<usize>,
    /// Unknown while it has only been seen to go with its parent.
    pub verdict: Verdict,
    /// The values of this field that are kept with the gates off.
    pub kept_values: Vec<Value>,
    pub needs: Option<Needs>,
}

impl Finding {
    /// Whether both are about values of one field in one kind of request.
    pub fn has_field_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.probe.target, &other.probe.target)
            && self.path == other.path
            && self.default.is_none()
            && other.default.is_none()
    }

    pub fn gates(&self) -> &[String] {
        self.needs.as_ref().map_or(&[], Needs::gates)
    }

    /// The refusal is plain validation, which follows from the loss of another field that this one needs.
    pub fn is_refused_for_its_context(&self) -> bool {
        let elsewhere = &self.baseline.causes_in_other_forms;
        matches!(&self.verdict, Verdict::Inert(Inert::Rejected(_), _) if elsewhere.iter().any(Cause::is_forbidden))
    }

    fn judge(&self, server: &Client) -> Result<Verdict> {
        if self.default.is_some() {
            return Ok(match self.probe.default_on(server)? {
                None => Verdict::Unknown,
                Some(Value::Null) => Verdict::Inert(Inert::Dropped, None),
                Some(_) => Verdict::Active,
            });
        }
        match &self.batch {
            Some(body) if self.probe.is_kept_in(&*server.ask(&self.probe.target, body)?) => {
                Ok(Verdict::Active)
            }
            _ => self.probe.judge(server, &self.baseline),
        }
    }

    /// `earlier` has what the same server did to the findings before it.
    pub fn observe(&self, server: &Client, earlier: &[Observed]) -> Result<Observed> {
        let parent = self.parent.and_then(|parent| earlier.get(parent));
        if parent.is_some_and(|parent| parent.is_active() == Some(false))
            || !server.serves(&self.probe.target)?
        {
            return Ok(Observed::Hidden);
        }
        self.judge(server).map(Observed::Judged)
    }
}

#[derive(Clone)]
pub enum Observed {
    /// Its API, or the field around it, is off.
    Hidden,
    Judged(Verdict),
}

impl Observed {
    pub fn is_active(&self) -> Option<bool> {
        match self {
            Self::Judged(Verdict::Unknown) => None,
            Self::Judged(Verdict::Active) => Some(true),
            Self::Judged(Verdict::Inert(..)) | Self::Hidden => Some(false),
        }
    }
}
