//! Turns a likely object into a proof: one revision takes it, and the other treats it otherwise for one change alone.

use kubecompat_document::{Json, JsonMut, emit, patch};
use kubecompat_engine::custom::sample::Sampler;
use kubecompat_meta::{FieldError, Path};
use kubecompat_scenario::schemas::Proof;
use kubecompat_structural::Schema;
use serde_json::Value;

use super::repair::{Repair, field_of, leads_along};
use super::trial::{Failure, Trial};

const LONGEST_VALUE: usize = 60;

/// The change that a proof has to show.
#[derive(Clone, Copy)]
pub struct Suspicion<'a> {
    /// Such as `spec.ports[].name`. Empty for the object as a whole.
    pub field: &'a Path,
    /// Whether an error at or below the field comes from this change.
    pub is_own: &'a dyn Fn(&FieldError) -> bool,
    /// Otherwise the field's value is the point, and mending leaves it alone.
    pub may_change_within: bool,
}

impl<'a> Suspicion<'a> {
    pub fn of(field: &'a Path) -> Self {
        Self { field, is_own: &|_| true, may_change_within: false }
    }

    fn explains(&self, cause: &FieldError) -> bool {
        let at = field_of(cause);
        at.0.len() >= self.field.0.len() && leads_along(&at, self.field) && (self.is_own)(cause)
    }
}

/// The revision that is to accept an object, and the one that is to treat it otherwise.
#[derive(Clone, Copy)]
pub struct Pairing<'a>(pub &'a Trial, pub &'a Trial);

impl Pairing<'_> {
    /// The object with whatever else either revision demands of it.
    fn mended(self, object: &Value, suspicion: Suspicion, may_repair: bool) -> Option<Value> {
        let (Self(accepting, other), mut object) = (self, object.clone());
        let schemas: Vec<_> = [accepting, other]
            .iter()
            .filter_map(|trial| Some((trial.sampler(), trial.schema_of(&object)?)))
            .collect();
        let kept = if suspicion.may_change_within { Path::default() } else { suspicion.field.clone() };
        if let [_, (sampler, schema)] = schemas.as_slice() {
            add_required(sampler, *schema, &mut object, &Path::default(), &kept);
        }
        let causes = |object: &Value| {
            let unrelated = other.causes(object)?.into_iter().filter(|cause| !suspicion.explains(cause));
            Some(accepting.causes(object)?.into_iter().chain(unrelated).collect::<Vec<_>>())
        };
        if may_repair {
            Repair { schemas: &schemas, watched: &kept, causes: &causes }.run(object)
        } else {
            causes(&object)?.is_empty().then_some(object)
        }
    }

    pub fn by_create(self, object: &Value, suspicion: Suspicion, may_repair: bool) -> Option<Proof> {
        let (object, field) = (&self.mended(object, suspicion, may_repair)?, suspicion.field);
        let before = self.0.create(object).ok()?;
        let after = match self.1.create(object) {
            Ok(after) => (!field.0.is_empty() && first_at(&after, field) != first_at(&before, field))
                .then(|| created(&after, field))?,
            Err(failure) => refused(&failure, suspicion)?,
        };
        Some(Proof { manifest: emit::yaml(object), patch: None, before: created(&before, field), after })
    }

    /// Both revisions store the object, and then its field gets another value.
    pub fn by_update(
        self,
        object: &Value,
        value: Value,
        suspicion: Suspicion,
        may_repair: bool,
    ) -> Option<Proof> {
        let stored = self.mended(object, Suspicion { is_own: &|_| false, ..suspicion }, may_repair)?;
        let mut updated = stored.clone();
        let place = first_at_mut(&mut updated, suspicion.field)?;
        let earlier = std::mem::replace(place, value);
        if let Some(schema) = self.1.schema_of(&stored)?.at_path(&suspicion.field.0) {
            // What mending added to the stored value, the new one needs too.
            schema.texts("required").for_each(|name| place.set_default(name, earlier.at(name).clone()));
        }
        for key in ["apiVersion", "kind", "metadata"] {
            updated.set(key, stored.at(key).clone());
        }
        let changes = patch::between(&stored, &updated)?;
        self.0.update(&stored, &changes).ok()?;
        let after = refused(&self.1.update(&stored, &changes).err()?, suspicion)?;
        Some(Proof {
            manifest: emit::yaml(&stored),
            patch: Some(emit::yaml(&changes)),
            before: "It is created and updated.".into(),
            after,
        })
    }
}

fn refused(failure: &Failure, suspicion: Suspicion) -> Option<String> {
    let reason = match failure {
        Failure::NotServed => return Some("It is not served.".into()),
        Failure::Undecided => return None,
        Failure::Refused { message, causes } => match causes.first() {
            None => message.clone(),
            Some(first) => causes.iter().all(|cause| suspicion.explains(cause)).then(|| first.to_string())?,
        },
    };
    Some(format!("It is refused: {reason}"))
}

/// Spares mending a round for each field that the other revision newly requires.
fn add_required(sampler: &Sampler, schema: Schema, value: &mut Value, at: &Path, kept: &Path) {
    let is_kept = |path: &Path| !kept.0.is_empty() && path.0.len() >= kept.0.len() && leads_along(path, kept);
    for name in schema.texts("required").filter(|name| !is_kept(&at.field(name))) {
        if let Some(inner) = schema
            .member(name)
            .filter(|inner| value.is_object() && value.get(name).is_none() && !inner.has("default"))
        {
            value.set_entry("", name, sampler.value(inner));
        }
    }
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| add_required(sampler, schema.item(), item, &at.field(""), kept))
        }
        Value::Object(members) => {
            for (name, member) in members {
                add_required(
                    sampler,
                    schema.member(name).unwrap_or(Schema::NONE),
                    member,
                    &at.field(name),
                    kept,
                );
            }
        }
        _ => {}
    }
}

/// Samples have one item in a list, and one entry in a map.
fn first_at<'a>(object: &'a Value, path: &Path) -> Option<&'a Value> {
    path.fields().try_fold(object, |value, name| match value {
        Value::Array(items) => items.first(),
        Value::Object(entries) if name.is_empty() => entries.values().next(),
        _ => value.get(name),
    })
}

fn first_at_mut<'a>(object: &'a mut Value, path: &Path) -> Option<&'a mut Value> {
    path.fields().try_fold(object, |value, name| match value {
        Value::Array(items) => items.first_mut(),
        Value::Object(entries) => {
            entries.iter_mut().find(|(key, _)| name.is_empty() || *key == name).map(|(_, entry)| entry)
        }
        _ => None,
    })
}

fn created(object: &Value, watched: &Path) -> String {
    let field = super::schema::dotted(watched);
    match first_at(object, watched).map(Value::to_string) {
        _ if field.is_empty() => "It is created.".into(),
        Some(value) if value.len() <= LONGEST_VALUE => format!("It is created with {field}: {value}."),
        Some(_) => format!("It is created with {field}."),
        None => format!("It is created without {field}."),
    }
}
