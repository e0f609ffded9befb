//! Mends a sample that a CRD's rules refuse, by trying other values beside the field that it is about.

use kubecompat_document::Json;
use kubecompat_engine::custom::lifecycle::put;
use kubecompat_engine::custom::sample::{Sampler, described_texts, texts};
use kubecompat_meta::{FieldError, Path, Segment};
use kubecompat_structural::Schema;
use serde_json::Value;

const MOST_ROUNDS: usize = 5;
const MOST_TRIES_A_ROUND: usize = 40;

pub struct Repair<'a> {
    /// Of each revision that has to be satisfied.
    pub schemas: &'a [(Sampler<'a>, Schema<'a>)],
    /// The field to leave alone.
    pub watched: &'a Path,
    /// Why the server refuses an object; `None` if it is not to be asked again.
    pub causes: &'a dyn Fn(&Value) -> Option<Vec<FieldError>>,
}

impl Repair<'_> {
    pub fn run(&self, mut object: Value) -> Option<Value> {
        let mut causes = (self.causes)(&object)?;
        for _ in 0..MOST_ROUNDS {
            let Some(first) = causes.iter().find(|cause| cause.field != "<nil>").or(causes.first()).cloned()
            else {
                break;
            };
            let attempt = |(path, value): (Path, Value)| {
                let mut changed = object.clone();
                put(&mut changed, &path.0, value);
                let left = (self.causes)(&changed)
                    .filter(|left| !left.contains(&first) && left.len() <= causes.len())?;
                Some((changed, left))
            };
            (object, causes) =
                self.changes(&object, &first).into_iter().take(MOST_TRIES_A_ROUND).find_map(attempt)?;
        }
        causes.is_empty().then_some(object)
    }

    /// Values for the fields around a cause. Those that its message speaks of come first.
    fn changes(&self, object: &Value, cause: &FieldError) -> Vec<(Path, Value)> {
        let own = field_of(cause);
        let parent = Path(own.0.split_last().map(|(_, parents)| parents.to_vec()).unwrap_or_default());
        let (message, mut ranked) = (cause.to_string().to_ascii_lowercase(), [const { Vec::new() }; 4]);
        let holders = [own.index(0), own, parent];
        for (holder, (sampler, root)) in
            holders.iter().flat_map(|holder| self.schemas.iter().map(move |revision| (holder, revision)))
        {
            let Some((present, schema)) = holder.value_in(object).zip(root.at_path(&holder.0)) else {
                continue;
            };
            for (name, inner) in schema.properties().filter(|(name, _)| {
                self.watched.0.is_empty() || !leads_along(&holder.field(name), self.watched)
            }) {
                let values = match inner.kind() {
                    _ if inner.has("enum") => inner.items("enum").to_vec(),
                    "string" => texts(inner, 0)
                        .into_iter()
                        .chain(described_texts(inner, 4))
                        .filter(|text| sampler.accepts(inner, text))
                        .collect(),
                    "array" => vec![sampler.list(inner, inner.int("minItems").max(1))],
                    _ => vec![sampler.value(inner)],
                };
                let is_named = message.contains(&name.to_ascii_lowercase());
                for (index, value) in
                    values.into_iter().filter(|value| present.get(name) != Some(value)).enumerate()
                {
                    let is_quoted =
                        inner.has("enum") && message.contains(&value.text("").to_ascii_lowercase());
                    // A union's tag is spelt like the member that is set.
                    let is_tag =
                        present.entries("").any(|(member, _)| member.eq_ignore_ascii_case(value.text("")));
                    let rank = if is_tag {
                        0
                    } else if is_quoted || (is_named && index == 0) {
                        1
                    } else {
                        3 - usize::from(is_named || index == 0)
                    };
                    ranked
                        .get_mut(rank)
                        .into_iter()
                        .for_each(|tier| tier.push((holder.field(name), value.clone())));
                }
            }
        }
        ranked.concat()
    }
}

/// An error of `oneOf` and its like has its path in its message.
pub fn field_of(cause: &FieldError) -> Path {
    Path::parse(if cause.field == "<nil>" {
        cause.detail.split('"').nth(1).unwrap_or_default()
    } else {
        &cause.field
    })
}

/// Whether a path leads to a field such as `spec.ports[].name`, or lies below it.
pub fn leads_along(path: &Path, field: &Path) -> bool {
    path.0.iter().zip(&field.0).all(|(own, step)| own == step || *step == Segment::Field(String::new()))
}
