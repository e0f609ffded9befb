//! API priority and fairness.

mod flow_schema;
mod priority_level;

use crate::kinds::{Group, Plain};
use crate::strategy::{ALL_METADATA, Generation, Settings};
use crate::validation::At;

pub(super) const GROUP: Group = Group {
    kinds: &[
        ("FlowSchema", &flow_schema::FlowSchema),
        ("PriorityLevelConfiguration", &priority_level::PriorityLevelConfiguration),
    ],
    others: &Plain::USUAL,
};

const SETTINGS: Settings = Settings {
    generation: Generation::Of(&["spec"]),
    kept_by_status_update: ALL_METADATA,
    ..Settings::USUAL
};

/// The server keeps two objects of each kind, whose specs it lets nobody change.
fn note_if_mandatory(object: &At) {
    let name = object.get("metadata.name");
    name.when(matches!(name.str(), "exempt" | "catch-all"))
        .undecided("whether it is as the server's own object of this name");
}
