//! An object that a CRD accepts, to start from.

use kubecompat_document::Json;
use kubecompat_engine::custom::CrdVersion;
use kubecompat_meta::Path;
use kubecompat_structural::RULES;
use serde_json::Value;

use super::repair::Repair;
use super::trial::{Failure, Trial};
use super::variety::Variety;

const MOST_TRIES: usize = 300;

/// The plainest object, or failing that one that the search for proofs finds. Failing that too, the plainest.
pub fn accepted(trial: &Trial, version: &CrdVersion) -> Value {
    let (sampler, field, schema) = (trial.sampler(), Path::parse("spec"), version.schema().property("spec"));
    let plainest = sampler.object(version, &field.0, schema.map(|spec| sampler.value(spec)));
    let repair = Repair {
        schemas: &[(trial.sampler(), version.schema())],
        watched: &Path::default(),
        causes: &|object| trial.causes(object),
    };
    let vary = || {
        let mut rules = Vec::new();
        version
            .schema()
            .walk(&mut |inner| rules.extend(inner.0.items(RULES).iter().map(|rule| rule.text("rule"))));
        let (mut variety, schema) = (Variety::new(trial.sampler(), rules), schema?);
        let objects = (0..MOST_TRIES).map(|_| sampler.object(version, &field.0, Some(variety.next(schema))));
        // A rule or a pattern that is past its limits decides no other object either.
        let (reply, object) = objects
            .map(|object| (trial.create(&object), object))
            .find(|(reply, _)| matches!(reply, Ok(_) | Err(Failure::Undecided)))?;
        reply.is_ok().then_some(object)
    };
    repair.run(plainest.clone()).or_else(vary).unwrap_or(plainest)
}
