//! The handler of a server-side apply.

use kubecompat_document::{Document, Json, JsonMut, Node, json};
use kubecompat_meta::{GroupVersion, Path, Status};
use serde_json::{Value, json};

use super::managers::{MANAGED_FIELDS, VersionsOf};
use super::request::{FieldValidation, ResourceRequest};
use super::trace::{Cause, Finding, Stage};
use super::{Body, Reply, Server, YAML, body};
use crate::config::behavior;
use crate::ownership::check::{self, Flaw};
use crate::ownership::{Conflict, Manager, Managers, Member, Refusal, Tracker};
use crate::schema::decode::Decoded;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Owns all that an object had before it was tracked.
const BEFORE_TRACKING: &str = "before-first-apply";

impl Server<'_> {
    #[inline(never)]
    pub(super) fn apply(&mut self, request: &ResourceRequest) -> Reply {
        let (config, target) = (self.config, &request.target);
        if target.scaled().is_some_and(|parent| parent.is_custom()) {
            return Err(Status::not_modelled(
                "an apply to the scale of a custom resource, at which real servers fail with 500",
            ));
        }
        if !config.has(behavior::APPLY_IS_STABLE) {
            let message = "Not checked: before 1.22 a server-side apply divides lists and maps by rules that are modelled only in part".into();
            self.trace.found(Finding {
                cause: Cause::Undecided,
                message,
                path: Path::parse("kind"),
                span: None,
            });
        }
        let live = match self.current(target) {
            Err(missing) if missing.code == 404 && target.resource.subresource().is_none() => None,
            found => Some(found?),
        };
        let managers = self.managers_of(target).unwrap_or_default();
        let is_new = live.is_none();
        let mut live = live.unwrap_or_else(|| self.blank(target));
        live.remove(MANAGED_FIELDS);
        let text = match request.http.body {
            Body::Text { text, .. } => Body::Text { content_type: YAML, text },
            parsed => parsed,
        };
        let document = body::parse(text)?
            .map_err(|error| Status::bad_request(format!("error decoding YAML: {}", error.message)))?;
        let wanted = document.root.to_value();
        let versions = VersionsOf(config, target);
        let tracker = self.tracker(request, &versions, true)?;
        self.check_heading(request, &wanted)?;
        let managers =
            if managers.0.is_empty() { self.first_managers(request, &tracker, &live)? } else { managers };
        self.check_fit(request, &tracker, &document, &wanted, &live)?;

        // kubectl may take over what it had applied on the client, where nobody has changed that since.
        let is_kubectl = tracker.writer.name == "kubectl" && config.has(behavior::APPLY_KNOWS_KUBECTL);
        let recorded = live.entry_of("metadata.annotations", LAST_APPLIED).filter(|_| is_kubectl);
        let recorded =
            recorded.and_then(|text| json::parse(text).ok()).map(|document| document.root.to_value());
        let recorded = recorded.filter(|recorded| recorded.at("apiVersion") == live.at("apiVersion"));
        let own: Vec<Member> =
            recorded.map(|recorded| tracker.unchanged_since(&recorded, &live)).unwrap_or_default();
        let may_take = |field: &Member| request.options.force || own.contains(field);
        let (mut merged, managers) = tracker
            .apply(&live, &wanted, managers, &may_take)
            .map_err(|refusal| self.refuse(refusal, &live))?;
        if is_kubectl
            && merged.entry_of("metadata.annotations", LAST_APPLIED).is_some_and(|text| !text.is_empty())
        {
            let mut record = wanted;
            record.remove_entry("metadata.annotations", LAST_APPLIED);
            merged.set_entry("metadata.annotations", LAST_APPLIED, format!("{record}\n"));
        }

        let mut object = target.codec().decode_merged(config, merged).map_err(|why| {
            let subject = self.subject(request, &document.root.to_value());
            Status::internal(format!("failed to convert new object{subject} to proper version: {why}"))
        })?;
        self.check_duplicates(request, &document)?;
        if is_new && object.has("metadata.uid") {
            let uid = object.text("metadata.uid");
            return Err(target.conflict(&format!(
                "uid mismatch: the provided object specified uid {uid}, and no existing object was found"
            )));
        } else if is_new {
            object.remove("metadata.resourceVersion");
        }
        self.trace.step(Stage::Decoded, || ("merged".into(), target.codec().printed(config, &object)));
        self.replace(request, object, Some(managers))
    }

    fn check_heading(&self, request: &ResourceRequest, wanted: &Value) -> Result<(), Status> {
        let (expected, kind) = (request.target.gvk(), wanted.text("kind"));
        let sent = GroupVersion::parse(wanted.text("apiVersion")).unwrap_or_default();
        Err(Status::bad_request(
            if self.config.has(behavior::APPLY_CHECKS_THE_KIND) && sent.with_kind(kind) != *expected {
                format!("invalid object type: {}/{}, Kind={kind}", sent.group, sent.version)
            } else if sent != expected.group_version {
                format!(
                    "Incorrect version specified in apply patch. Specified patch version: {sent}, expected: {}",
                    expected.group_version
                )
            } else if wanted.at(MANAGED_FIELDS).is_array() {
                "metadata.managedFields must be nil".into()
            } else {
                return Ok(());
            },
        ))
    }

    /// An object as the field manager's errors name it.
    fn subject(&self, request: &ResourceRequest, object: &Value) -> String {
        let (gvk, [namespace, name]) =
            (request.target.gvk(), ["namespace", "name"].map(|key| object.at("metadata").text(key)));
        let named = format!(" ({namespace}/{name}; {}/{}, Kind={})", gvk.group(), gvk.version(), gvk.kind);
        if self.config.has(behavior::APPLY_ERRORS_NAME_THE_OBJECT) { named } else { String::new() }
    }

    fn first_managers(
        &self,
        request: &ResourceRequest,
        tracker: &Tracker,
        live: &Value,
    ) -> Result<Managers, Status> {
        let flaws = tracker.flaws_of_stored(live);
        if !flaws.is_empty() {
            let (subject, why) = (self.subject(request, live), check::describe(&flaws));
            return Err(Status::internal(format!(
                "failed to create manager for existing fields: failed to convert new object{subject} to smd typed: {why}"
            )));
        }
        let writer = Manager { name: BEFORE_TRACKING.into(), applies: false, ..tracker.writer.clone() };
        let earlier = Tracker { writer, ignored: tracker.ignored.clone(), ..*tracker };
        Ok(earlier.update(&self.blank(&request.target), live, Managers::default()).unwrap_or_default())
    }

    /// An unknown field fails here, so the field validation mode has no say in it.
    fn check_fit(
        &self,
        request: &ResourceRequest,
        tracker: &Tracker,
        document: &Document,
        wanted: &Value,
        live: &Value,
    ) -> Result<(), Status> {
        let failure = |which: &str, object: &Value, flaws: &[Flaw]| {
            let (subject, why) = (self.subject(request, object), check::describe(flaws));
            Status::internal(format!("failed to create typed {which} object{subject}: {why}"))
        };
        let flaws = check::flaws(tracker.layout, wanted, false);
        if !flaws.is_empty() {
            self.trace_flaws(request, &document.root, &flaws);
            return Err(failure("patch", wanted, &flaws));
        }
        match tracker.flaws_of_stored(live).as_slice() {
            [] => Ok(()),
            flaws => Err(failure("live", live, flaws)),
        }
    }

    fn trace_flaws(&self, request: &ResourceRequest, root: &Node, flaws: &[Flaw]) {
        self.trace.record(|log| {
            log.strict_errors = request
                .target
                .codec()
                .decode(self.config, root)
                .map(|read| read.strict_errors)
                .unwrap_or_default();
            for flaw in flaws {
                let span = log
                    .strict_errors
                    .iter()
                    .find(|unknown| unknown.path == flaw.path)
                    .map(|unknown| unknown.span);
                let cause = if flaw.is_unknown_field() { Cause::UnknownField } else { Cause::Type };
                log.findings.push(Finding { cause, message: flaw.message(), path: flaw.path.clone(), span });
            }
        });
    }

    fn check_duplicates(&mut self, request: &ResourceRequest, document: &Document) -> Result<(), Status> {
        if request.options.field_validation == FieldValidation::Ignore {
            return Ok(());
        }
        let nothing_unknown = Decoded { object: Value::Null, strict_errors: Vec::new(), most_named: 0 };
        self.validate_fields(document, &nothing_unknown, &request.options).map_err(|why| {
            let why = why.trim_start_matches("strict decoding error: ");
            Status::bad_request(format!("error strict decoding YAML: error converting YAML to JSON: {why}"))
        })
    }

    fn refuse(&self, refusal: Refusal, live: &Value) -> Status {
        let conflicts = match refusal {
            Refusal::Unconvertible(why) => return Status::internal(why),
            Refusal::Conflicts(conflicts) => conflicts,
        };
        let cause = |Conflict { manager, field }: &Conflict| {
            let message = format!("conflict with {}", manager.describe());
            json!({"reason": "FieldManagerConflict", "message": message, "field": field.to_string()})
        };
        let details = json!({"causes": conflicts.iter().map(cause).collect::<Value>()});
        let status = Status { details, ..Status::new(409, "Conflict", conflict_message(&conflicts)) };
        self.trace.record(|log| (log.conflicts, log.contested) = (conflicts, live.clone()));
        status
    }
}

fn conflict_message(conflicts: &[Conflict]) -> String {
    if let [Conflict { manager, field }] = conflicts {
        return format!("Apply failed with 1 conflict: conflict with {}: {field}", manager.describe());
    }
    let mut lines = Vec::new();
    for group in conflicts.chunk_by(|a, b| a.manager.is(&b.manager)) {
        lines.extend(group.first().map(|first| format!("conflicts with {}:", first.manager.describe())));
        lines.extend(group.iter().map(|conflict| format!("- {}", conflict.field)));
    }
    format!("Apply failed with {} conflicts: {}", conflicts.len(), lines.join("\n"))
}
