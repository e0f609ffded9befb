//! Walks every field of a kind, and compares a server that has its gates on with one that has them off.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use kubecompat_engine::release::gated::Inert;
use kubecompat_engine::schema::Field;
use serde_json::Value;

use super::client::{Answer, Ask, Client};
use super::finding::Finding;
use super::place::Place;
use super::probe::{Baseline, Probe, Seen, Verdict};
use super::samples::Samples;
use super::target::{Part, Target};

const POD: &str = "v1 Pod";
/// Walked in full in a Pod. In a template, only what was gated or unverified there is tried again.
const POD_SPEC: &str = "PodSpec";
/// The server's own, and the same in every kind.
const METADATA: &str = "ObjectMeta";

pub struct Explorer<'a> {
    pub samples: &'a Samples<'a>,
    pub on: &'a Client,
    pub off: &'a Client,
    pub findings: Vec<Finding>,
    /// Kinds and paths.
    pub unverified: BTreeSet<(String, String)>,
}

/// Where a struct lies, as far as gates go.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Whether the server with its gates off has already lost the struct, or the whole API.
    gated: bool,
    parent: Option<usize>,
    /// The length of the prefix of the pod spec that it lies in.
    pod_spec: Option<usize>,
    /// Whether it lies in a part of a template that could not be reached in a Pod.
    beyond_pod: bool,
}

/// What became of one value.
enum Tried {
    /// It reached validation or the reply. `Unknown` is for a value within something gated.
    Live {
        probe: Probe,
        baseline: Baseline,
        batch: Option<Arc<Value>>,
        verdict: Verdict,
        kept: bool,
    },
    /// The server discards it whatever the gates.
    Discarded,
    Unreached,
}

impl Explorer<'_> {
    pub fn explore(&mut self, target: Target) -> Result<()> {
        let served_off = self.off.serves(&target)?;
        if target.part == Part::AllButStatus {
            // Stored with the gates off, so that no default puts a gated field in use.
            match target.stored(if served_off { self.off } else { self.on })? {
                Some(status) => self.explore(status)?,
                None => drop(self.unverified.insert((target.kind(), "status".into()))),
            }
        }
        self.walk(&Place::root(&Arc::new(target)), Scope { gated: !served_off, ..Scope::default() })
    }

    fn walk(&mut self, place: &Place, mut scope: Scope) -> Result<()> {
        let (samples, types) = (self.samples, self.samples.types);
        let owner = types.get(place.type_id());
        if owner.short_name() == POD_SPEC {
            scope.pod_spec = Some(place.prefix.len());
        }
        let is_root = place.pointer.is_empty();
        let forms = if is_root { Vec::new() } else { samples.of_struct(place.type_id()) };
        let fields: Vec<(&Field, Vec<Value>)> = (owner.fields().iter())
            .filter(|field| !is_root || place.target.writes(field))
            .filter(|field| {
                types.struct_within(&field.shape).is_none_or(|id| types.get(id).short_name() != METADATA)
            })
            .filter(|field| self.is_worth_trying(place, field, scope))
            .map(|field| (field, self.values(place, &forms, field)))
            .collect();
        let scalars = fields.iter().filter(|(field, _)| types.struct_within(&field.shape).is_none());
        let firsts = scalars.filter_map(|(field, values)| Some((*field, values.first()?))).collect();
        let batch = place.batch(self.first_asked(scope), firsts)?;
        let known = self.findings.len();
        for (field, values) in fields {
            self.try_field(place, scope, &forms, field, values, batch.as_ref())?;
        }
        if !scope.gated && (place.types.len() <= 2 || self.findings.len() > known) {
            self.find_defaults(place, scope)?;
        }
        Ok(())
    }

    /// Most fields are kept with the gates off, and then the other server need not be asked.
    fn first_asked(&self, scope: Scope) -> &Client {
        if scope.gated { self.on } else { self.off }
    }

    fn family(place: &Place, field: &Field, scope: Scope) -> String {
        let path = place.path(field);
        match scope.pod_spec {
            Some(start) => format!("{POD_SPEC} {}", &path[start..]),
            None => format!("{} {path}", place.target.gvk.kind),
        }
    }

    /// The paths within the pod spec that a Pod left unverified, as families. None for the Pod itself.
    fn left_open_by_pod(&self, place: &Place) -> impl Iterator<Item = String> {
        let is_template = place.target.kind() != POD;
        let of_pod = self.unverified.iter().filter(move |(kind, _)| is_template && kind == POD);
        of_pod.filter_map(|(_, path)| Some(format!("{POD_SPEC} {}", path.strip_prefix("spec.")?)))
    }

    fn is_worth_trying(&self, place: &Place, field: &Field, scope: Scope) -> bool {
        if scope.pod_spec.is_none() || scope.beyond_pod || place.target.kind() == POD {
            return true;
        }
        let family = Self::family(place, field, scope);
        let leads_to = |other: &str| {
            other.strip_prefix(&family).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.findings.iter().any(|finding| leads_to(&finding.family))
            || self.left_open_by_pod(place).any(|open| leads_to(&open))
    }

    /// One value for a struct. For anything else, those in the valid forms come first.
    fn values(&self, place: &Place, forms: &[Value], field: &Field) -> Vec<Value> {
        let mut sampled = self.samples.of_field(self.samples.types.get(place.type_id()), field);
        if self.samples.types.struct_within(&field.shape).is_some() {
            sampled.truncate(1);
            return sampled;
        }
        let in_forms = [place.value()].into_iter().chain(forms).filter_map(|form| form.get(&field.name));
        let mut values: Vec<Value> = Vec::new();
        if sampled.len() == 1 && in_forms.clone().next().is_some() {
            sampled.clear();
        }
        for value in in_forms.chain(&sampled) {
            if !values.contains(value) {
                values.push(value.clone());
            }
        }
        values
    }

    fn try_field(
        &mut self,
        place: &Place,
        scope: Scope,
        forms: &[Value],
        field: &Field,
        mut values: Vec<Value>,
        batch: Option<&Arc<Value>>,
    ) -> Result<()> {
        let types = self.samples.types;
        let is_struct = types.struct_within(&field.shape).is_some();
        let mut results = Vec::new();
        while let Some(value) = values.get(results.len()) {
            let probes =
                place.forms(forms, field, value, is_struct).into_iter().map(|form| place.probe(form, field));
            let result = self.try_value(probes, scope, batch, is_struct || !forms.is_empty())?;
            if let Tried::Live { baseline, .. } = &result {
                let own =
                    baseline.own_causes.iter().filter(|cause| cause.names().next_back() == Some(&field.name));
                for member in own.flat_map(|cause| cause.supported_values()) {
                    self.samples.add_member(&mut values, field, member.into());
                }
            }
            results.push(result);
        }
        if results.iter().all(|result| matches!(result, Tried::Unreached)) {
            let mut form = place.value().clone();
            form[&field.name] = self.samples.invalid(&field.shape).unwrap_or_default();
            results = vec![self.try_value([place.probe(form, field)], scope, None, false)?];
            if matches!(results[0], Tried::Unreached) {
                self.unverified.insert((place.target.kind(), place.path(field)));
                // Validation may yet notice what is inside it.
                let mut form = place.value().clone();
                form[&field.name] = values.swap_remove(0);
                let inner = place.within(types, field, &place.probe(form, field));
                if let Some(inner) = inner.filter(|inner| !place.types.contains(&inner.type_id())) {
                    self.walk(&inner, scope)?;
                }
            }
        }
        self.record(place, scope, field, results)
    }

    /// Tries the requests in turn for one that is accepted, and settles for one that shows the field at all.
    fn try_value(
        &self,
        probes: impl IntoIterator<Item = Probe>,
        scope: Scope,
        batch: Option<&Arc<Value>>,
        insist: bool,
    ) -> Result<Tried> {
        let first_asked = self.first_asked(scope);
        let (mut best, mut earlier_causes) = (Tried::Unreached, Vec::new());
        for probe in probes {
            let batched = match batch {
                Some(body) if body.pointer(&probe.pointer) == Some(probe.value()) => {
                    probe.is_kept_in(&*first_asked.ask(&probe.target, body)?)
                }
                _ => false,
            };
            if batched || probe.see(first_asked)? == Seen::Kept {
                let verdict = if scope.gated { Verdict::Unknown } else { Verdict::Active };
                let batch = batch.filter(|_| batched).cloned();
                return Ok(Tried::Live { probe, baseline: Baseline::default(), batch, verdict, kept: true });
            }
            let (own_causes, kept) = match probe.see(self.on)? {
                Seen::Kept => (Vec::new(), true),
                Seen::Validated(causes) => (causes, false),
                Seen::Absent | Seen::AbsentWithHolder | Seen::Replaced(_)
                    if matches!(best, Tried::Unreached) =>
                {
                    best = Tried::Discarded;
                    continue;
                }
                _ => continue,
            };
            let causes_in_other_forms = earlier_causes.clone();
            earlier_causes.extend(own_causes.iter().cloned());
            let baseline = Baseline {
                own_causes,
                causes_without: probe.causes_without(self.on)?,
                causes_in_other_forms,
            };
            let verdict = if scope.gated { Verdict::Unknown } else { probe.judge(self.off, &baseline)? };
            if verdict == Verdict::Unknown && !scope.gated {
                continue;
            }
            let verdict = probe.judged_alone(self.off, verdict)?;
            if kept || !matches!(best, Tried::Live { .. }) {
                best = Tried::Live { probe, baseline, batch: None, verdict, kept };
            }
            if kept || !insist {
                break;
            }
        }
        Ok(best)
    }

    fn finding(&self, place: &Place, scope: Scope, field: &Field, probe: Probe) -> Finding {
        Finding {
            probe,
            baseline: Baseline::default(),
            batch: None,
            default: None,
            path: place.path(field),
            field: format!("{}.{}", self.samples.types.get(place.type_id()).short_name(), field.name),
            family: Self::family(place, field, scope),
            parent: scope.parent,
            verdict: Verdict::Unknown,
            kept_values: Vec::new(),
            needs: None,
        }
    }

    fn record(&mut self, place: &Place, scope: Scope, field: &Field, results: Vec<Tried>) -> Result<()> {
        let kept_values: Vec<Value> = (results.iter())
            .filter_map(|result| match result {
                Tried::Live { probe, verdict: Verdict::Active, kept: true, .. } => {
                    Some(probe.value().clone())
                }
                _ => None,
            })
            .collect();
        for result in results {
            let Tried::Live { probe, baseline, batch, verdict, .. } = result else { continue };
            let (inner, mut inner_scope) = (place.within(self.samples.types, field, &probe), scope);
            if verdict != Verdict::Active {
                inner_scope = Scope { gated: true, parent: Some(self.findings.len()), ..scope };
                let finding = self.finding(place, scope, field, probe);
                self.findings.push(Finding {
                    baseline,
                    batch,
                    verdict,
                    kept_values: kept_values.clone(),
                    ..finding
                });
            }
            match inner {
                // A type that holds itself has no end of paths.
                Some(inner) if place.types.contains(&inner.type_id()) => {
                    self.unverified.insert((place.target.kind(), place.path(field)));
                }
                Some(inner) => self.descend(place, field, &inner, inner_scope)?,
                None => {}
            }
        }
        Ok(())
    }

    fn descend(&mut self, place: &Place, field: &Field, inner: &Place, mut scope: Scope) -> Result<()> {
        let (kind, family) = (place.target.kind(), Self::family(place, field, scope));
        let is_open = self.left_open_by_pod(place).any(|open| open == family);
        let on = self.on;
        let is_accepted =
            || on.ask(&inner.target, &inner.body).map(|answer| matches!(*answer, Answer::Accepted(_)));
        // Some kinds validate their template less than a Pod, and so show more.
        scope.beyond_pod |= is_open && is_accepted()?;
        self.walk(inner, scope)?;
        // If the server accepts no form of a struct, the gaps within it are listed as one.
        let is_inside = |(other, path): &(String, String)| *other == kind && path.starts_with(&inner.prefix);
        if (is_open || self.unverified.iter().any(is_inside)) && !is_accepted()? {
            self.unverified.retain(|entry| !is_inside(entry));
            self.unverified.insert((kind, place.path(field)));
        }
        Ok(())
    }

    fn find_defaults(&mut self, place: &Place, scope: Scope) -> Result<()> {
        let owner = self.samples.types.get(place.type_id());
        for field in owner.fields().iter().filter(|field| place.value().get(&field.name).is_none()) {
            let probe = place.probe(place.value().clone(), field);
            let default = probe.default_on(self.on)?.filter(|value| !value.is_null());
            if default.is_some() && probe.default_on(self.off)? == Some(Value::Null) {
                let verdict = Verdict::Inert(Inert::Dropped, None);
                self.findings.push(Finding { default, verdict, ..self.finding(place, scope, field, probe) });
            }
        }
        Ok(())
    }
}
