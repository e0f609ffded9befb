//! The validation stage: the strategy's checks, between those that every kind gets.

use serde_json::Value;

use super::prepare::Gating;
use crate::strategy::{Strategy, Write};
use crate::validation::formats::path_segment;
use crate::validation::{At, Findings, Review, metadata};

pub fn validate(strategy: &dyn Strategy, hub: &Value, gating: &Gating, write: &Write) -> Review {
    let findings = Findings::new(write.config);
    run_checks(strategy, &At::root(hub, &findings), write);
    let mut review = findings.into_review();
    // The validators know most gated refusals, and spell their paths as the server does.
    if review.errors.is_empty() {
        review.errors.clone_from(&gating.rejections);
    }
    review
}

fn run_checks(strategy: &dyn Strategy, object: &At, write: &Write) {
    if !write.is_status {
        strategy.validate_allocations(object, write);
    }
    if object.error_count() > 0 {
        return;
    }
    strategy.validate_metadata(object, write);
    if write.is_status {
        strategy.validate_status(object, write);
    } else {
        if !strategy.is_validated(write.gvk) {
            object
                .get("kind")
                .undecided(&format!("validation of {} beyond its schema and metadata", write.gvk.kind));
        }
        strategy.validate(object, write);
    }
    // The registry's own check, after the kind's have passed.
    let place = object.get("metadata").when(object.error_count() == 0);
    if write.settings.name.format.is_none() {
        metadata::validate_with(&place, path_segment);
    } else {
        metadata::validate_prefix(&place, path_segment);
        place.get("name").is(path_segment);
    }
}
