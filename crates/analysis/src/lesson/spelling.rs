//! A misspelt path in a claim. It leads to nothing, so `is: null` and `lacks` would hold of it.

use kubecompat_document::Json;
use kubecompat_engine::schema::{Body, Shape};
use kubecompat_meta::text::nearest;
use kubecompat_meta::{GroupVersion, Path, Segment};
use kubecompat_scenario::Scenario;
use kubecompat_scenario::lesson::Claim;
use kubecompat_scenario::steps::Step;
use serde_json::Value;

use crate::run::StepState;
use crate::run::address::declared_kind;
use crate::timeline;

/// A reply may be a Status in place of the object.
const OF_STATUS: [&str; 5] = ["status", "message", "reason", "details", "code"];

pub fn mistake(claim: &Claim, subjects: &Value, scenario: &Scenario, state: &StepState) -> Option<String> {
    let path = Path::parse(&claim.that);
    let (Segment::Field(subject), below) = path.0.split_first()? else { return None };
    if path.value_in(subjects).is_some() {
        return None;
    } else if !["reply", "stored"].contains(&subject.as_str()) {
        return path.fields().nth(1).map(|_| format!("`{subject}` has no fields"));
    }
    let (config, mut value) = (state.cluster.as_ref().ok()?.config(), subjects.at(subject));
    let graph = config.types();
    let own = GroupVersion::parse(value.text("apiVersion")).ok().map(|api| api.with_kind(value.text("kind")));
    let declared =
        state.submissions.get(claim.object).and_then(|object| declared_kind(&object.manifest.root).ok());
    let is_object = |kind: &str| !["", "Status"].contains(&kind);
    let gvk = own.filter(|own| is_object(&own.kind)).or(declared.clone().filter(|_| claim.get.is_none()));
    let root = gvk.as_ref().and_then(|gvk| config.release.type_of(gvk)).map(Shape::Named);
    let mut shape = root.as_ref();
    for (depth, segment) in below.iter().enumerate() {
        let parent = value;
        value = Path(vec![segment.clone()]).value_in(parent).unwrap_or(&Value::Null);
        let (mut names, mut is_closed) = (Vec::new(), false);
        shape = match (shape.map(|shape| graph.resolve(shape)), segment) {
            (Some(Shape::List(inner)), Segment::Index(_)) | (Some(Shape::Map(inner)), _) => Some(&**inner),
            (Some(Shape::Named(id)), Segment::Field(name)) => {
                let owner = graph.get(*id);
                names.extend(owner.fields().iter().map(|field| field.name.as_str()));
                is_closed = matches!(owner.body, Body::Struct(_)) && !names.is_empty();
                owner.field(name).map(|field| &field.shape)
            }
            (Some(Shape::List(_)), Segment::Field(name)) => {
                return Some(format!("`{name}` is asked of a list; name an item first, as in `[0].{name}`"));
            }
            _ => None,
        };
        let Segment::Field(name) = segment else { continue };
        if shape.is_some() || !value.is_null() || (depth == 0 && OF_STATUS.contains(&name.as_str())) {
            continue;
        }
        names.extend(parent.as_object().into_iter().flat_map(|members| members.keys().map(String::as_str)));
        // A lesson may well be about a field that this server or this version lacks, or about a typo in its manifest.
        let within = Path(below.to_vec());
        let is_written = state.submissions.iter().any(|object| object.manifest.root.locate(&within).1)
            || scenario
                .steps
                .iter()
                .any(|step| matches!(step, Step::Patch { patch, .. } if patch.contains(name)));
        let is_known = gvk.iter().chain(&declared).any(|gvk| {
            let dotted = timeline::dotted(config, gvk, &within);
            config.release.type_of(gvk).is_some_and(|root| graph.field_at(root, &dotted).is_some())
                || timeline::where_known(config, gvk, &within).is_some()
        });
        return match nearest(name, names) {
            _ if is_written || is_known => None,
            Some(meant) => Some(format!("there is no field `{name}` there; did you mean `{meant}`?")),
            None => {
                (is_closed && timeline::get().is_some()).then(|| format!("there is no field `{name}` there"))
            }
        };
    }
    None
}
