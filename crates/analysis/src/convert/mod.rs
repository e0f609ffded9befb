//! An object of the manifest in another API version, with no more in it than the user wrote.

mod error;
pub mod text;

pub use error::ConvertError;
use kubecompat_document::edit::{self, Edit};
use kubecompat_document::{Document, Json, JsonMut, Node, diff, emit};
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::Crd;
use kubecompat_engine::kinds::{self, apply_defaults, strategy_of};
use kubecompat_engine::schema::decode::{StrictError, decode};
use kubecompat_engine::schema::{Form, TypeId, conform};
use kubecompat_engine::server::trace::Reason;
use kubecompat_meta::{GroupVersion, Gvk, Path, Segment};
use kubecompat_scenario::Validation;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::releases::Conversion;
use kubecompat_scenario::report::Rewrite;
use serde_json::Value;

use crate::run::address::declared_kind;
use crate::run::submission::{Exchange, Post, Submission};

/// A field that is filled in may show that another is missing.
const MOST_ATTEMPTS: usize = 4;

pub struct Converted {
    pub object: Value,
    /// What the new version has no place for.
    pub lost: Vec<String>,
    pub notes: Vec<String>,
}

/// One API version of a kind, on a server that knows it.
struct Side<'a> {
    config: &'a Config,
    gvk: Gvk,
    id: TypeId,
}

impl<'a> Side<'a> {
    fn new(config: &'a Config, gvk: Gvk) -> Result<Self, ConvertError> {
        let id = config.release.type_of(&gvk);
        let id = id.ok_or_else(|| ConvertError::UnknownTo(config.release.version, gvk.clone()))?;
        Ok(Self { config, gvk, id })
    }

    /// In memory form, and the paths of the fields that the version lacks.
    fn decode(&self, root: &Node) -> Result<(Value, Vec<Path>), ConvertError> {
        let decoded = decode(self.config.types(), self.id, root).map_err(|mismatch| {
            ConvertError::Unreadable(format!("{}: {}", mismatch.path, mismatch.message))
        })?;
        let unknown =
            decoded.strict_errors.into_iter().filter(|strict_error| strict_error.unknown_in.is_some());
        Ok((self.shaped(decoded.object), unknown.map(|strict_error| strict_error.path).collect()))
    }

    fn shaped(&self, mut object: Value) -> Value {
        object.set("apiVersion", self.gvk.group_version.to_string());
        object.set("kind", self.gvk.kind.as_str());
        conform(self.config.types(), self.id, &mut object, Form::Memory);
        object
    }

    fn defaulted(&self, object: &Value) -> Value {
        let mut object = self.shaped(object.clone());
        apply_defaults(self.config, self.id, &mut object);
        self.shaped(object)
    }

    fn convert_to(&self, other: &Self, object: &Value) -> Value {
        let mut object = object.clone();
        strategy_of(&self.gvk).to_hub(&self.gvk, &mut object, self.config);
        strategy_of(&other.gvk).leave_hub(&other.gvk, &mut object, other.config);
        other.shaped(object)
    }
}

/// `old` knows the document's version and `new` knows `to`. They may be one server.
pub fn convert(
    old: &Config,
    new: &Cluster,
    document: &Document,
    to: &GroupVersion,
) -> Result<Converted, ConvertError> {
    let own = declared_kind(&document.root).map_err(|unsent| ConvertError::Unreadable(unsent.message))?;
    if let Some(crd) = new.crd_of(&own) {
        return convert_custom(new.config(), crd, document.root.to_value(), to);
    }
    let (from, to) = (Side::new(old, own.clone())?, Side::new(new.config(), to.with_kind(&own.kind))?);
    if !kinds::share_hub(&from.gvk, &to.gvk) {
        return Err(ConvertError::Unrelated(Box::new((from.gvk, to.gvk))));
    }
    let (written, (read, unknown)) = (document.root.to_value(), from.decode(&document.root)?);
    let (mut bare, full) = (from.convert_to(&to, &read), from.convert_to(&to, &from.defaulted(&read)));
    // A conversion expects defaults, and may turn an unset number into a zero that the new version would keep.
    for path in diff::between(&bare, &full).removed {
        if path.value_in(&bare).is_some_and(|value| value == 0 || value == false || value == "") {
            put(&mut bare, &path, None);
        }
    }
    let mut object = carry_over(&written, Some(&written), Some(&read), &bare).unwrap_or_default();
    // Zero values are not in `read`, so they have come along even where they have no place.
    for path in to.decode(&Node::from(&object))?.1.iter().filter(|path| !unknown.contains(path)) {
        put(&mut object, path, None);
    }

    let back = to.convert_to(&from, &full);
    let gone = diff::between(&read, &back).removed.into_iter().filter(|path| document.root.locate(path).1);
    let mut lost: Vec<String> =
        gone.map(|path| format!("{path} has no place in {}.", to.gvk.group_version)).collect();
    let mut notes = add_required(new, &to, &mut object, [&written, &full]);
    if own.kind == "PodDisruptionBudget" && written.at("spec.selector") != object.at("spec.selector") {
        notes.push(
            "An empty selector matches no Pod in policy/v1beta1, and every Pod in policy/v1. The new selector keeps the \
             meaning that the old one had."
                .into(),
        );
    }
    lost.extend(unwritable(new, &object));
    notes.extend(changed_defaults(&from, &to, &full, &to.defaulted(&to.decode(&Node::from(&object))?.0)));
    if !notes.is_empty() && !kinds::is_validated(&own) {
        notes.push(format!("Whether {} requires any of these is not checked.", to.gvk.group_version));
    }
    Ok(Converted { object, lost, notes })
}

fn convert_custom(
    config: &Config,
    crd: &Crd,
    written: Value,
    to: &GroupVersion,
) -> Result<Converted, ConvertError> {
    let version = crd.version(&to.version).filter(|_| crd.group == to.group);
    let version = version.ok_or_else(|| ConvertError::NoVersion(to.with_kind(&crd.kind)))?;
    let mut object =
        crd.reshape(written, version).map_err(|status| ConvertError::Unreadable(status.message))?;
    let pruned = crd
        .decode(config, version, &Node::from(&object))
        .map_err(|mismatch| ConvertError::Unreadable(mismatch.message))?
        .strict_errors;
    let lose = |strict_error: StrictError| {
        put(&mut object, &strict_error.path, None);
        format!("{} has no place in {to}.", strict_error.path)
    };
    let lost = pruned.into_iter().map(lose).collect();
    Ok(Converted { object, lost, notes: Vec::new() })
}

/// Makes in `written` the change from `read`, its decoded form, to `converted`. The rest stays as it was spelled.
/// `whole` is the object that the user wrote.
fn carry_over(
    whole: &Value,
    written: Option<&Value>,
    read: Option<&Value>,
    converted: &Value,
) -> Option<Value> {
    match (written, read, converted) {
        _ if read == Some(converted) => written.cloned(),
        (.., Value::Object(members)) => {
            let mut result = written.and_then(Value::as_object).cloned().unwrap_or_default();
            result.retain(|key, _| {
                members.contains_key(key) || read.is_none_or(|read| read.get(key).is_none())
            });
            for (key, member) in members {
                let [written, read] = [written, read].map(|side| side.and_then(|side| side.get(key)));
                let is_meant = || member.lacks("") && read != Some(member) && has_empty_map(whole, key);
                match carry_over(whole, written, read, member).or_else(|| is_meant().then(|| member.clone()))
                {
                    Some(value) => result.insert(key.clone(), value),
                    None => result.remove(key),
                };
            }
            // Go's structs are there even when nobody set them.
            Some(Value::Object(result)).filter(|result| written.is_some() || !result.lacks(""))
        }
        (.., Value::Array(items)) => {
            let is_aligned = read.and_then(Value::as_array).is_some_and(|read| read.len() == items.len());
            let item = |(index, item): (usize, &Value)| {
                let [written, read] = [written, read].map(|side| side.filter(|_| is_aligned)?.get(index));
                carry_over(whole, written, read, item).unwrap_or_else(|| item.clone())
            };
            Some(items.iter().enumerate().map(item).collect())
        }
        _ => Some(converted.clone()),
    }
}

/// An empty map can be a switch, as `status: {}` is in a CRD's subresources.
fn has_empty_map(value: &Value, name: &str) -> bool {
    value.entries("").any(|(key, member)| {
        (key == name && member.is_object() && member.lacks("")) || has_empty_map(member, name)
    }) || value.items("").iter().any(|item| has_empty_map(item, name))
}

/// Where the new version refuses the object for lack of a field, that gets the value which the old one gave it.
fn add_required(new: &Cluster, to: &Side, object: &mut Value, [written, full]: [&Value; 2]) -> Vec<String> {
    let (version, mut notes) = (&to.gvk.group_version, Vec::new());
    for _ in 0..MOST_ATTEMPTS {
        let Some(refusal) = try_out(new, object).and_then(|exchange| exchange.log.refusal) else { break };
        let (count, missing) = (notes.len(), diff::between(full, object).removed);
        // A cause may name the missing field in its message alone.
        let is_named = |path: &&Path| {
            let name = format!("`{}`", path.fields().next_back().unwrap_or_default());
            let is_in_spec = path.fields().next() == Some("spec");
            refusal.causes.iter().any(|cause| {
                Path::parse(&cause.field) == **path || (is_in_spec && cause.detail.contains(&name))
            })
        };
        for path in missing.iter().filter(is_named) {
            if let (None, Some(value)) = (path.value_in(object), path.value_in(full)) {
                put(object, path, carry_over(written, None, None, value));
                notes.push(format!(
                    "{path} is added, since {version} requires it. It has the value that it had by default."
                ));
            }
        }
        if notes.len() == count {
            let causes = refusal.causes.iter().map(|cause| format!("{version} still refuses it: {cause}"));
            notes.extend(causes);
            break;
        }
    }
    notes
}

/// Fields that the new version has, and that a write through it drops whatever the gates.
fn unwritable(new: &Cluster, object: &Value) -> Vec<String> {
    let (root, changes) = (Node::from(object), try_out(new, object).map(|exchange| exchange.changes));
    let mut lost = Vec::new();
    for change in changes.iter().flatten() {
        if let Reason::Said(why) = &change.reason {
            lost.extend(change.losses(&root).map(|(path, _)| format!("{path} is dropped: {why}.")));
        }
    }
    lost
}

fn try_out(new: &Cluster, object: &Value) -> Option<Exchange> {
    let document = Document { root: Node::from(object), duplicates: Vec::new() };
    Submission::post(&mut new.clone(), &document, Validation::Ignore, Post::DryRun).result.ok()
}

/// `before` and `after` are the defaulted object by way of each version, both in the shape of the new one.
fn changed_defaults(from: &Side, to: &Side, before: &Value, after: &Value) -> Vec<String> {
    // What a newer release adds in both versions is no effect of the conversion.
    let before = to.defaulted(before);
    let difference = diff::between(&before, after);
    let show = |object, path: &Path| path.value_in(object).map_or("unset".into(), Value::to_string);
    let note = |path| {
        let (old, new) = (&from.gvk.group_version, &to.gvk.group_version);
        format!(
            "{path} defaults to {} in {new}, and was {} in {old}.",
            show(after, path),
            show(&before, path)
        )
    };
    difference.removed.union(&difference.added).map(note).collect()
}

/// Sets or removes a field whose parent exists.
fn put(object: &mut Value, path: &Path, value: Option<Value>) -> Option<()> {
    let (Segment::Field(name), parents) = path.0.split_last()? else { return None };
    let parent = parents.iter().try_fold(object, |value, segment| match segment {
        Segment::Field(name) => value.get_mut(name),
        Segment::Index(index) => value.get_mut(index),
    })?;
    parent.set_entry("", name, value);
    Some(())
}

impl Converted {
    /// What turns the document into this object in `text`, the file that it is in. In order, by byte offsets.
    pub fn edits(&mut self, text: &str, document: &Document) -> Vec<Edit> {
        let edits = text::in_place(text, &document.root, &self.object).unwrap_or_else(|| {
            self.notes.push("The object is written anew, without its layout.".into());
            vec![edit::replace(text, &document.root, &self.object)]
        });
        let lost = text::lost_comments(text, &document.root, &edits);
        self.lost.extend(lost.iter().map(|comment| format!("The comment \"{comment}\" is lost.")));
        edits
    }

    pub(super) fn offer(mut self, document: &Document, positions: &Positions) -> Conversion {
        let edits = text::in_editor(self.edits(positions.text(), document), positions);
        let api_version = self.object.text("apiVersion").to_string();
        Conversion {
            rewrite: Rewrite { label: format!("Convert to {api_version}"), edits },
            api_version,
            yaml: emit::yaml(&self.object),
            lost: self.lost,
            notes: self.notes,
        }
    }
}
