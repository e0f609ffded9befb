//! Event, in the core group and in `events.k8s.io`.

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};
use crate::strategy::{NameRule, Settings, Strategy};

const EVENT_MOVES: &Moves = &[
    ("regarding", "involvedObject"),
    ("note", "message"),
    ("reportingController", "reportingComponent"),
    ("deprecatedSource", "source"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedCount", "count"),
];

pub struct Event;

impl Strategy for Event {
    fn settings(&self, config: &Config, _: &Gvk) -> Settings {
        Settings {
            name: NameRule::NONE,
            allow_create_on_update: true,
            forgets_managers_of_other_groups: config.has(behavior::MANAGED_FIELDS_ON_EVERY_OBJECT),
            ..Settings::USUAL
        }
    }

    fn to_hub(&self, from: &Gvk, event: &mut Value, _: &Config) {
        if !from.group().is_empty() {
            move_to_hub(event, EVENT_MOVES);
        }
    }

    fn leave_hub(&self, to: &Gvk, event: &mut Value, _: &Config) {
        if !to.group().is_empty() {
            move_from_hub(event, EVENT_MOVES);
        }
    }
}
