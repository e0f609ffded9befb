//! An object with the managers of each field, and the ways out of a conflict.

use std::collections::BTreeMap;

use kubecompat_document::{Json, JsonMut, emit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::custom::lifecycle::put;
use kubecompat_engine::ownership::{Conflict, Manager, Managers, Member};
use kubecompat_engine::server::{MANAGED_FIELDS, Request};
use kubecompat_meta::{Path, Segment};
use kubecompat_scenario::diagnostic::Remedy;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{ConflictView, Owner, Owners, counted};
use serde_json::Value;

use super::stages::{MOST_SHOWN_VALUES, count_values};
use crate::convert::text::{in_editor, in_place};
use crate::run::address::Address;
use crate::run::submission::{self, Submission};

const MOST_NAMED: usize = 5;
/// Each costs two rewrites of the object's text.
const MOST_CONFLICTS: usize = 20;

pub fn of(submission: &Submission, is_wanted: bool, cluster: &mut Cluster) -> Option<Owners> {
    let root = &submission.manifest.root;
    let was_stored = submission.result.as_ref().is_ok_and(|exchange| exchange.stored.is_some());
    if root.locate(&Path::parse(MANAGED_FIELDS)).1 && !was_stored {
        return Some(view(
            root.to_value(),
            "By the manifest's own managedFields. A create would give its sender every field.",
        ));
    }
    let address = Address::for_reading(cluster.config(), root, "").ok().filter(|_| is_wanted)?;
    let name = submission.accepted().map_or(submission::name(submission.manifest), |exchange| {
        exchange.response.body.text("metadata.name")
    });
    let response = cluster.send(&Request::get(&address.url(name)));
    Some(match response.status {
        200 if !name.is_empty() => view(response.body, "The stored object, with the managers of each field."),
        _ => Owners { summary: "It is not stored, so nobody owns its fields.".into(), ..Owners::default() },
    })
}

#[inline(never)]
fn view(mut object: Value, summary: &str) -> Owners {
    let only = |summary: &str| Owners { summary: summary.into(), ..Owners::default() };
    let managers = match Managers::from_json(&object.remove(MANAGED_FIELDS)) {
        _ if count_values(&object) > MOST_SHOWN_VALUES => {
            return only("The object is too large to show. The raw reply has its managedFields.");
        }
        None => {
            return only(
                "Each entry of managedFields needs an operation, an apiVersion and fieldsType: FieldsV1.",
            );
        }
        Some(Managers(all)) if all.is_empty() => {
            return only("It has no managedFields. A server-side apply would start to track it.");
        }
        Some(Managers(all)) => all,
    };
    for field in ["creationTimestamp", "generation", "resourceVersion", "uid"] {
        object.remove_entry("metadata", field);
    }
    let (mut by_path, mut described) = (BTreeMap::<Path, Vec<usize>>::new(), Vec::new());
    for (index, manager) in managers.iter().enumerate() {
        let (members, mut absent) = (manager.fields.members(), Vec::new());
        for member in &members {
            match member.find_in(&object) {
                Some(path) => by_path.entry(path).or_default().push(index),
                None => absent.push(member),
            }
        }
        described.push(owner(manager, members.len(), &absent, object.text("apiVersion")));
    }
    let lines = emit::lines(&object)
        .into_iter()
        .map(|line| (line.text, by_path.remove(&line.path).unwrap_or_default()));
    Owners { summary: summary.into(), managers: described, lines: lines.collect() }
}

fn owner(manager: &Manager, count: usize, absent: &[&Member], shown_version: &str) -> Owner {
    let through = if manager.subresource.is_empty() {
        String::new()
    } else {
        format!(" through {}", manager.subresource)
    };
    let mut named: Vec<String> = absent
        .iter()
        .take(MOST_NAMED)
        .map(|member| member.to_string().trim_start_matches('.').into())
        .collect();
    named.extend((absent.len() > MOST_NAMED).then(|| format!("and {} more", absent.len() - MOST_NAMED)));
    let remark = match (named.join(", "), manager.api_version == shown_version) {
        (none, _) if none.is_empty() => none,
        (fields, true) => format!(
            "It also owns what the object does not have, as happens when a field is dropped: {fields}."
        ),
        (fields, false) => format!("It also owns, as {} names them: {fields}.", manager.api_version),
    };
    let detail =
        format!("{}{through} in {}, {}", manager.operation(), manager.api_version, counted(count, "field"));
    Owner { name: manager.name.clone(), detail, remark }
}

pub fn conflicts(submission: &Submission, positions: &Positions) -> Vec<ConflictView> {
    let Ok(exchange) = &submission.result else { return Vec::new() };
    let (root, live) = (&submission.manifest.root, &exchange.log.contested);
    let way = |label: &str, changed: Value| {
        let edits = in_editor(in_place(positions.text(), root, &changed)?, positions);
        Some(Remedy { label: label.into(), edits, ..Remedy::default() })
    };
    let ways = |Conflict { field, .. }: &Conflict| {
        let (written, force) =
            (root.to_value(), Remedy { label: "Force".into(), forces: true, ..Remedy::default() });
        let Some(path) = field.find_in(&written) else { return vec![force] };
        let matched = field.find_in(live).and_then(|own| own.value_in(live)).and_then(|value| {
            let mut matched = written.clone();
            put(&mut matched, &path.0, value.clone());
            way("Match the value", matched)
        });
        let dropped = without(written, &path).and_then(|dropped| way("Drop the field", dropped));
        [Some(force), dropped, matched].into_iter().flatten().collect()
    };
    let messages =
        submission.remarks.iter().filter(|remark| remark.is_conflict()).map(|remark| remark.message().into());
    let all = messages.zip(&exchange.log.conflicts).take(MOST_CONFLICTS);
    all.map(|(message, conflict)| ConflictView { message, ways: ways(conflict) }).collect()
}

fn without(mut object: Value, path: &Path) -> Option<Value> {
    let (last, parents) = path.0.split_last()?;
    let holder = parents.iter().try_fold(&mut object, |value, segment| match segment {
        Segment::Field(name) => value.get_mut(name),
        Segment::Index(index) => value.get_mut(index),
    })?;
    match last {
        Segment::Field(name) => holder.as_object_mut()?.remove(name)?,
        Segment::Index(index) => holder.as_array_mut().filter(|items| *index < items.len())?.remove(*index),
    };
    Some(object)
}
