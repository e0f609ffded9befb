//! ControllerRevision.

use crate::config::behavior;
use crate::strategy::{Strategy, Write};
use crate::validation::At;

pub struct ControllerRevision;

impl Strategy for ControllerRevision {
    fn validate(&self, revision: &At, write: &Write) {
        revision.get("revision").non_negative();
        let data = revision
            .get("data")
            .when(write.is_create() || !write.config.has(behavior::REVISION_DATA_IS_AN_OBJECT));
        data.when(!data.is_set()).missing("data is mandatory");
        data.optional()
            .since(behavior::REVISION_DATA_IS_AN_OBJECT)
            .when(!data.value.is_object())
            .missing("data must be a valid JSON object");
        revision.immutable("data", write.old);
    }
}
