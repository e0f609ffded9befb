//! Event, in the core group and in `events.k8s.io`.

use kubecompat_meta::Gvk;
use serde_json::Value;

use crate::config::{Config, behavior};
use crate::kinds::moves::{Moves, move_from_hub, move_to_hub};
use crate::strategy::Write;
use crate::strategy::{NameRule, Settings, Strategy};
use crate::validation::formats::{dns_subdomain, qualified_name};
use crate::validation::{At, metadata};
use kubecompat_document::Json;

const EVENT_MOVES: &Moves = &[
    ("regarding", "involvedObject"),
    ("note", "message"),
    ("reportingController", "reportingComponent"),
    ("deprecatedSource", "source"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedCount", "count"),
];

const FIXED: &str = "involvedObject reason message source firstTimestamp lastTimestamp count type eventTime action related reportingInstance";
/// The server shows it in place of the value.
const EMPTY: &str = r#""""#;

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

    fn validate(&self, event: &At, write: &Write) {
        let (is_recent, namespace) = (event.has("eventTime"), event.text("metadata.namespace"));
        let takes_default = write.config.has(behavior::CLUSTER_EVENTS_IN_DEFAULT_NAMESPACE);
        let about = event.get("involvedObject.namespace");
        let belongs = match about.str() {
            "" if is_recent => namespace == "kube-system" || namespace == "default" && takes_default,
            "" => namespace == "default",
            own => is_recent || own == namespace,
        };
        about.when(!belongs).invalid("does not match event.namespace");
        reporter(&event.when(is_recent), write);
        // The older APIs stay as lenient as they were.
        if write.gvk.group().is_empty()
            || write.gvk.version() != "v1"
            || !(write.is_create() || write.config.has(behavior::EVENT_UPDATES_CHECKED))
        {
            return;
        }
        let series = event.get("series").optional().when(write.changes("series", event.value));
        series.get("count").when(series.int("count") < 2).invalid_as(EMPTY, "should be at least 2");
        series.get("lastObservedTime").required();
        if write.is_create() {
            return new_event(event);
        }
        for field in FIXED.split(' ') {
            event.immutable(field, write.old);
        }
        event
            .get("reportingComponent")
            .called("reportingController")
            .when(write.changes("reportingComponent", event.value))
            .invalid("field is immutable");
    }
}

fn reporter(event: &At, write: &Write) {
    let is_core = write.gvk.group().is_empty() && write.config.has(behavior::EVENT_ERRORS_BY_VERSION);
    let controller = event.get("reportingComponent").called(if is_core {
        "reportingComponent"
    } else {
        "reportingController"
    });
    controller.required();
    controller.is(qualified_name);
    for (field, limit) in [("reportingInstance", 128), ("action", 128), ("reason", 128), ("message", 1024)] {
        let text = event.get(field).when(field != "message" || event.has(field)).required();
        text.when(text.str().len() > limit)
            .invalid_as(EMPTY, &format!("can have at most {limit} characters"));
    }
}

fn new_event(event: &At) {
    metadata::validate_with(&event.get("metadata"), dns_subdomain);
    metadata::validate_finalizers(&event.get("metadata"), "");
    event.get("eventTime").required();
    let kind = event.get("type");
    kind.when(!matches!(kind.str(), "Normal" | "Warning"))
        .invalid_as(EMPTY, &format!("has invalid value: {}", kind.str()));
    for field in ["firstTimestamp", "lastTimestamp", "count", "source"] {
        event.get(field).when(!event.lacks(field)).invalid_as(EMPTY, "needs to be unset");
    }
}
