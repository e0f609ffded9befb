//! One field with one value in one request, and what a server's answers say about it.

use std::sync::Arc;

use anyhow::Result;
use kubecompat_engine::release::gated::{Holder, Inert};
use serde_json::Value;

use super::client::{Answer, Ask, Cause};
use super::target::Target;

#[derive(Clone)]
pub struct Probe {
    pub target: Arc<Target>,
    pub body: Value,
    /// The field's JSON pointer.
    pub pointer: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Kept,
    Replaced(Value),
    Absent,
    AbsentWithHolder,
    /// The request was refused, and differently without the field. These causes are the field's own.
    Validated(Vec<Cause>),
    /// The request was refused with these causes, and just so without the field.
    Unnoticed(Vec<Cause>),
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Active,
    Inert(Inert, Option<Holder>),
    Unknown,
}

/// How a probe fares with every gate on.
#[derive(Clone, Default)]
pub struct Baseline {
    /// Empty if the field was kept.
    pub own_causes: Vec<Cause>,
    pub causes_without: Vec<Cause>,
    /// Its own causes in the requests that were tried before this one.
    pub causes_in_other_forms: Vec<Cause>,
}

impl Probe {
    pub fn value(&self) -> &Value {
        self.body.pointer(&self.pointer).unwrap_or(&Value::Null)
    }

    fn holder_and_name(&self) -> (&str, &str) {
        self.pointer.rsplit_once('/').unwrap_or_default()
    }

    fn without_field(&self) -> Value {
        let ((holder, name), mut body) = (self.holder_and_name(), self.body.clone());
        body.pointer_mut(holder).and_then(Value::as_object_mut).map(|members| members.remove(name));
        body
    }

    /// Whether the field comes back from some request that holds it.
    pub fn is_kept_in(&self, answer: &Answer) -> bool {
        matches!(answer, Answer::Accepted(object) if self.find_in(object) == Seen::Kept)
    }

    fn find_in(&self, object: &Value) -> Seen {
        let present = |pointer: &str| object.pointer(pointer).filter(|found| !found.is_null());
        let has_members = |value: &Value| value.is_object() || value.get(0).is_some_and(Value::is_object);
        match present(&self.pointer) {
            // Members have their own probes.
            Some(found) if found == self.value() || has_members(found) => Seen::Kept,
            Some(Value::Array(items)) if items.is_empty() => Seen::Absent,
            Some(found) => Seen::Replaced(found.clone()),
            None if present(self.holder_and_name().0).is_some() => Seen::Absent,
            None => Seen::AbsentWithHolder,
        }
    }

    pub fn see(&self, server: &impl Ask) -> Result<Seen> {
        let answer = server.ask(&self.target, &self.body)?;
        let causes = match &*answer {
            Answer::Accepted(object) => return Ok(self.find_in(object)),
            Answer::Invalid(causes) => causes,
            Answer::NotServed | Answer::Failed => return Ok(Seen::Nothing),
        };
        let without = self.causes_without(server)?;
        let own: Vec<Cause> = causes.iter().filter(|cause| !without.contains(cause)).cloned().collect();
        let same = causes.len() == without.len() && own.iter().all(|cause| cause.is_among(&without));
        Ok(if same { Seen::Unnoticed(without) } else { Seen::Validated(own) })
    }

    pub fn causes_without(&self, server: &impl Ask) -> Result<Vec<Cause>> {
        Ok(match &*server.ask(&self.target, &self.without_field())? {
            Answer::Invalid(causes) => causes.clone(),
            _ => Vec::new(),
        })
    }

    /// What a server with some gates off does to a field that is active with all on.
    pub fn judge(&self, server: &impl Ask, baseline: &Baseline) -> Result<Verdict> {
        Ok(match self.see(server)? {
            Seen::Kept => Verdict::Active,
            Seen::Replaced(value) => Verdict::Inert(Inert::Rewritten(value), None),
            Seen::Absent => Verdict::Inert(Inert::Dropped, None),
            Seen::AbsentWithHolder => self.judge_lost_holder(server)?,
            Seen::Validated(causes) => self.judge_causes(&causes, baseline),
            Seen::Unnoticed(causes)
                if causes
                    .iter()
                    .all(|cause| cause.is_among(&baseline.causes_without) || self.is_missed_by(cause)) =>
            {
                Verdict::Inert(Inert::Dropped, None)
            }
            Seen::Unnoticed(_) | Seen::Nothing => Verdict::Unknown,
        })
    }

    /// A field that is dropped from among others may, alone, take its holder with it.
    pub fn judged_alone(&self, server: &impl Ask, verdict: Verdict) -> Result<Verdict> {
        let ((holder, name), mut body) = (self.holder_and_name(), self.body.clone());
        let is_plain_drop = verdict == Verdict::Inert(Inert::Dropped, None) && !holder.ends_with("/0");
        let members = body.pointer_mut(holder).and_then(Value::as_object_mut).filter(|_| is_plain_drop);
        let Some(members) = members else { return Ok(verdict) };
        members.retain(|member, _| member == name);
        Ok(match &*server.ask(&self.target, &body)? {
            Answer::Accepted(object) if object.pointer(holder).is_none() => {
                Verdict::Inert(Inert::Dropped, Some(Holder::DroppedIfEmpty))
            }
            _ => verdict,
        })
    }

    fn judge_lost_holder(&self, server: &impl Ask) -> Result<Verdict> {
        let (holder, _) = self.holder_and_name();
        let alone = self.body.pointer(holder).and_then(Value::as_object).is_some_and(|all| all.len() == 1);
        let lost_anyway = matches!(
            &*server.ask(&self.target, &self.without_field())?,
            Answer::Accepted(object) if object.pointer(holder).is_none()
        );
        Ok(match () {
            () if lost_anyway && !alone => Verdict::Unknown,
            () if holder.ends_with("/0") => Verdict::Inert(Inert::DroppedWithItem, None),
            () if alone => Verdict::Inert(Inert::Dropped, Some(Holder::DroppedIfEmpty)),
            () => Verdict::Inert(Inert::Dropped, Some(Holder::Dropped)),
        })
    }

    fn is_at_or_below(&self, cause: &Cause) -> bool {
        self.pointer.split('/').any(|step| Some(step) == cause.names().next_back())
    }

    /// Whether a cause asks for the field, or for something in its place.
    fn is_missed_by(&self, cause: &Cause) -> bool {
        cause.reason == "FieldValueRequired" && self.is_at_or_below(cause)
    }

    fn judge_causes(&self, causes: &[Cause], baseline: &Baseline) -> Verdict {
        let (_, name) = self.holder_and_name();

        let new: Vec<&Cause> = causes.iter().filter(|cause| !cause.is_among(&baseline.own_causes)).collect();
        let refusal = new.iter().find(|cause| {
            let is_gate = baseline.own_causes.is_empty() || cause.is_forbidden();
            is_gate && (self.is_at_or_below(cause) || cause.names().any(|step| step == name))
        });
        match refusal {
            // Defaulting saw the field, and so left a gap where it was dropped.
            _ if new.iter().any(|cause| self.is_missed_by(cause)) => Verdict::Inert(Inert::Dropped, None),
            Some(cause) => Verdict::Inert(Inert::Rejected(cause.message.clone()), None),
            None => Verdict::Active,
        }
    }

    /// For a probe that leaves its field out: the value that the server gives it, if the holder comes back.
    pub fn default_on(&self, server: &impl Ask) -> Result<Option<Value>> {
        let (holder, name) = self.holder_and_name();
        Ok(match &*server.ask(&self.target, &self.body)? {
            Answer::Accepted(object) => object.pointer(holder).map(|holder| holder[name].clone()),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use kubecompat_document::{Json, JsonMut};
    use serde_json::json;

    use super::*;

    impl<F: Fn(Value) -> Answer> Ask for F {
        fn ask(&self, _: &Target, body: &Value) -> Result<Arc<Answer>> {
            Ok(Arc::new(self(body.clone())))
        }
    }

    fn cause(field: &str, reason: &str) -> Cause {
        Cause { field: field.into(), reason: format!("FieldValue{reason}"), message: reason.into() }
    }

    fn judged(body: Value, pointer: &str, baseline: &Baseline, server: impl Fn(Value) -> Answer) -> Verdict {
        let probe = Probe { target: Arc::new(Target::of_kind("Pod")), body, pointer: pointer.into() };
        probe.judge(&server, baseline).unwrap()
    }

    /// The verdict on `spec.mode`, which is accepted with every gate on.
    fn mode_on(server: impl Fn(Value) -> Answer) -> Verdict {
        judged(json!({"spec": {"mode": "New", "size": 1}}), "/spec/mode", &Baseline::default(), server)
    }

    /// A server that sets a path if the request has `spec.mode`.
    fn setting(path: &str, value: Value) -> impl Fn(Value) -> Answer {
        move |mut body| {
            if body.has("spec.mode") {
                body.set(path, value.clone());
            }
            Answer::Accepted(body)
        }
    }

    fn refusing(cause: Cause) -> impl Fn(Value) -> Answer {
        move |body| {
            if body.has("spec.mode") { Answer::Invalid(vec![cause.clone()]) } else { Answer::Accepted(body) }
        }
    }

    #[test]
    fn an_accepted_request_shows_what_became_of_the_field() {
        assert_eq!(mode_on(Answer::Accepted), Verdict::Active);
        assert_eq!(mode_on(setting("spec.mode", Value::Null)), Verdict::Inert(Inert::Dropped, None));
        assert_eq!(
            mode_on(setting("spec.mode", json!("Old"))),
            Verdict::Inert(Inert::Rewritten(json!("Old")), None)
        );
        assert_eq!(
            mode_on(setting("spec", Value::Null)),
            Verdict::Inert(Inert::Dropped, Some(Holder::Dropped))
        );
    }

    #[test]
    fn a_field_is_not_blamed_for_a_holder_that_goes_without_it_too() {
        assert_eq!(mode_on(|_| Answer::Accepted(json!({}))), Verdict::Unknown);
    }

    #[test]
    fn a_list_item_may_go_with_its_field() {
        let server = |mut body: Value| {
            body["volumes"].as_array_mut().unwrap().retain(|volume| !volume.has("image"));
            Answer::Accepted(body)
        };
        let body = json!({"volumes": [{"name": "a", "image": {}}]});
        let verdict = judged(body, "/volumes/0/image", &Baseline::default(), server);
        assert_eq!(verdict, Verdict::Inert(Inert::DroppedWithItem, None));
    }

    #[test]
    fn a_refusal_counts_only_if_it_is_about_the_field() {
        let rejected = Verdict::Inert(Inert::Rejected("Forbidden".into()), None);
        assert_eq!(mode_on(refusing(cause("spec.mode", "Forbidden"))), rejected);
        assert_eq!(mode_on(refusing(cause("spec", "Required"))), Verdict::Inert(Inert::Dropped, None));
        assert_eq!(mode_on(refusing(cause("spec.size", "Required"))), Verdict::Active);
        assert_eq!(mode_on(|_| Answer::Invalid(vec![cause("spec.size", "Invalid")])), Verdict::Unknown);
    }

    #[test]
    fn a_field_that_validation_no_longer_sees_was_dropped() {
        let (own, other) = (cause("spec.mode", "Invalid"), cause("spec.size", "Invalid"));
        let baseline = Baseline {
            own_causes: vec![own.clone()],
            causes_without: vec![other.clone()],
            ..Baseline::default()
        };
        let body = json!({"spec": {"mode": "?"}});
        let verdict = judged(body.clone(), "/spec/mode", &baseline, |_| Answer::Invalid(vec![other.clone()]));
        assert_eq!(verdict, Verdict::Inert(Inert::Dropped, None));
        assert_eq!(judged(body, "/spec/mode", &baseline, refusing(own)), Verdict::Active);
    }
}
