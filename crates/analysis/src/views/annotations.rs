//! What the Object panel says of annotations that became fields, and the edits that replace them.

use kubecompat_document::{Document, Json, edit};
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::lifecycle::{Promoted, Resolution};
use kubecompat_engine::kinds::promotion::{self, Conflict, Standing, Unread, Usage};
use kubecompat_meta::{Order, Path, Segment};
use kubecompat_scenario::manifest;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::report::{AnnotationNote, AnnotationStanding, Rewrite, TextEdit};
use serde_json::Value;

use crate::diagnose::wording;
use crate::run::submission::Submission;

/// Each rewrite is proved by reading the whole manifest again.
const MOST_REWRITES: usize = 20;

/// `index` is the submission's place among `documents`.
pub fn notes(
    submission: &Submission,
    documents: &[Document],
    index: usize,
    positions: &Positions,
) -> Vec<AnnotationNote> {
    let Ok(exchange) = &submission.result else { return Vec::new() };
    let (config, root) = (&*submission.config, &submission.document.root);
    let note = |(count, usage): (usize, &Usage)| AnnotationNote {
        key: last_name(&usage.annotation).into(),
        location: positions.locate(root.locate(&usage.annotation).0),
        standing: match usage.standing {
            Standing::Honoured(_) => AnnotationStanding::Honoured,
            Standing::Ignored(_) => AnnotationStanding::Ignored,
            Standing::Conflict(_) => AnnotationStanding::InConflict,
        },
        message: [Some(standing(config, usage)), successor(config, usage)]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
        support: support(config, usage),
        rewrite: (count < MOST_REWRITES)
            .then(|| rewrite(config, usage, documents, index, positions))
            .flatten(),
    };
    let mut usages = promotion::usages(config, &exchange.gvk, &root.to_value());
    usages.order_by_key(|usage| root.locate(&usage.annotation).0.start);
    let own = |promoted: &Promoted| {
        let annotation = Path::parse("metadata.annotations").field(&promoted.annotation);
        let (standing, message) = lifecycle_standing(promoted);
        let overrides = matches!(promoted.resolution, Resolution::Copied | Resolution::AnnotationWins);
        let target = promoted
            .field
            .as_ref()
            .zip(promoted.meaning.as_ref())
            .filter(|_| promoted.resolution != Resolution::Removed);
        AnnotationNote {
            key: promoted.annotation.clone(),
            location: positions.locate(root.locate(&annotation).0),
            standing,
            message,
            support: promoted.removed.map_or("Its lifecycle sets no end to it.".into(), |release| {
                format!("Its component ignores it from {release}.")
            }),
            rewrite: target.and_then(|target| {
                moved(&annotation, overrides.then_some(target), documents, index, positions)
            }),
        }
    };
    usages.iter().enumerate().map(note).chain(exchange.log.promoted.iter().map(own)).collect()
}

fn lifecycle_standing(promoted: &Promoted) -> (AnnotationStanding, String) {
    use AnnotationStanding::{Honoured, Ignored, InConflict};
    let field = promoted.field.clone().unwrap_or_default();
    match promoted.resolution {
        Resolution::Alone => {
            (Honoured, "Its field is inert, or not in this version, so the annotation stands alone.".into())
        }
        Resolution::Copied => (Honoured, format!("It is copied to its field, {field}.")),
        Resolution::Agrees => (Honoured, format!("{field} says the same.")),
        Resolution::AnnotationWins => {
            (InConflict, format!("It differs from {field}, and the annotation wins."))
        }
        Resolution::FieldWins => (InConflict, format!("It differs from {field}, and the field wins.")),
        Resolution::Unreadable => (Ignored, format!("It is not a value that {field} can hold.")),
        Resolution::Removed => (Ignored, "Nothing reads it any more.".into()),
    }
}

fn last_name(path: &Path) -> &str {
    path.fields().next_back().unwrap_or_default()
}

fn standing(config: &Config, usage: &Usage) -> String {
    let field = usage.field.clone().unwrap_or_default();
    match &usage.standing {
        Standing::Honoured(readers) => {
            let names: Vec<&str> = readers.iter().map(|reader| reader.name).collect();
            let end = readers.iter().map(|reader| reader.last).collect::<Option<Vec<_>>>();
            let until = end
                .and_then(|lasts| lasts.into_iter().max())
                .map(|last| format!(" Nothing reads it after {last}."));
            format!("Read by {}.{}", names.join(" and "), until.unwrap_or_default())
        }
        Standing::Ignored(Unread::Before(first)) => format!("Nothing reads it before {first}."),
        Standing::Ignored(Unread::After(last)) => format!("The last release that reads it is {last}."),
        Standing::Ignored(Unread::GateOff(gate)) => {
            format!("Nothing reads it: {}.", wording::gate_is_off(config, gate))
        }
        Standing::Ignored(Unread::Value) => "This value switches nothing on.".into(),
        Standing::Ignored(Unread::NoSuchContainer) => "The pod has no container of that name.".into(),
        Standing::Ignored(Unread::OutsideTemplate) => {
            "Pods do not inherit it from here. They take their annotations from the pod template.".into()
        }
        Standing::Conflict(Conflict::AnnotationWins) => {
            format!("It differs from {field}, and the annotation wins.")
        }
        Standing::Conflict(Conflict::Differs) => {
            format!("It differs from {field}, which the API server refuses.")
        }
        Standing::Conflict(Conflict::DiffersFromPod) => {
            "It differs from the pod's own profile, which the API server refuses in a template.".into()
        }
        Standing::Conflict(Conflict::BothSet) => {
            format!("This API server refuses a new object that has {field} too, even with the same value.")
        }
    }
}

/// What there is to say about the field, beyond a conflict with it.
fn successor(config: &Config, usage: &Usage) -> Option<String> {
    let (promotion, field) = (usage.promotion, usage.field.as_ref()?);
    let meaning = usage.meaning.as_ref()?;
    let sentence = match (&usage.field_value, &usage.standing) {
        (Some(_), Standing::Conflict(Conflict::AnnotationWins)) => return promotion.caveat.map(String::from),
        (Some(_), Standing::Conflict(_)) => return None,
        (Some(value), _) if value == meaning => format!("{field} says the same."),
        (Some(_), _) => return Some(format!("{field} decides.")),
        (None, _) if config.release.version < promotion.field_since => {
            return Some(format!("Its field, {}, comes in {}.", last_name(field), promotion.field_since));
        }
        (None, _) => match promotion.field_gate.filter(|gate| !config.is_on(gate)) {
            Some(gate) => {
                return Some(format!(
                    "Its field, {}, is inert: {}.",
                    last_name(field),
                    wording::gate_is_off(config, gate)
                ));
            }
            None => format!("Its field is {field}."),
        },
    };
    Some([Some(sentence.as_str()), promotion.caveat].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn support(config: &Config, usage: &Usage) -> String {
    let deprecated = usage.promotion.deprecated_in.filter(|version| *version <= config.release.version);
    let since = deprecated.map(|version| format!("Deprecated in {version}. ")).unwrap_or_default();
    since + usage.promotion.support()
}

/// Where the field is set and the annotation does not override it, the annotation only goes.
fn rewrite(
    config: &Config,
    usage: &Usage,
    documents: &[Document],
    index: usize,
    positions: &Positions,
) -> Option<Rewrite> {
    let (field, meaning) = (usage.field.as_ref()?, usage.meaning.as_ref()?);
    if !usage.promotion.has_field(config) {
        return None;
    }
    let overrides = matches!(usage.standing, Standing::Conflict(Conflict::AnnotationWins))
        && usage.field_value != usage.meaning;
    let target = (usage.field_value.is_none() || overrides).then_some((field, meaning));
    moved(&usage.annotation, target, documents, index, positions)
}

/// The edits that remove an annotation and set a field, if they do that and nothing else.
fn moved(
    annotation: &Path,
    target: Option<(&Path, &Value)>,
    documents: &[Document],
    index: usize,
    positions: &Positions,
) -> Option<Rewrite> {
    let mut intended: Vec<Value> = documents.iter().map(|document| document.root.to_value()).collect();
    let object = intended.get_mut(index)?;
    if let Some((field, meaning)) = target {
        *slot(object, field)? = meaning.clone();
    }
    remove(object, &annotation.0);
    let edits = edit::rewrite(positions.text(), &documents.get(index)?.root, object)?;
    let rewritten = manifest::objects(&edit::apply(positions.text(), &edits)?).ok()?;
    let duplicates =
        |documents: &[Document]| documents.iter().map(|document| document.duplicates.len()).sum::<usize>();
    let is_as_intended = rewritten.iter().map(|document| document.root.to_value()).eq(intended)
        && duplicates(&rewritten) <= duplicates(documents);

    let text_edit = |edit: edit::Edit| {
        let location = positions.locate(edit.span);
        TextEdit { from: location.from, to: location.to, insert: edit.insert }
    };
    is_as_intended.then(|| Rewrite {
        label: target
            .map_or("Remove the annotation".into(), |(field, _)| format!("Rewrite as {}", last_name(field))),
        edits: edits.into_iter().map(text_edit).collect(),
    })
}

/// The value at a path, with the maps on the way created.
fn slot<'a>(object: &'a mut Value, path: &Path) -> Option<&'a mut Value> {
    path.0.iter().try_fold(object, |value, segment| match segment {
        Segment::Index(index) => value.get_mut(index),
        Segment::Field(name) => {
            if value.is_null() {
                *value = Value::Object(Default::default());
            }
            Some(value.as_object_mut()?.entry(name).or_insert(Value::Null))
        }
    })
}

/// Removes an entry, and the maps that it leaves empty.
fn remove(value: &mut Value, path: &[Segment]) {
    match (path.split_first(), value) {
        (Some((Segment::Index(index), rest)), Value::Array(items)) => {
            items.get_mut(*index).into_iter().for_each(|item| remove(item, rest));
        }
        (Some((Segment::Field(name), rest)), Value::Object(members)) => {
            let Some(member) = members.get_mut(name) else { return };
            remove(member, rest);
            if rest.is_empty() || member.lacks("") {
                members.remove(name);
            }
        }
        _ => {}
    }
}
