//! Annotations that became fields: the component copies one into the other on a write.

use kubecompat_document::Json;
use kubecompat_meta::{Path, Version};
use serde_json::Value;

use super::Operator;
use super::moves::{from_annotation, put};
use crate::custom::CrdVersion;

/// What came of one annotation.
#[derive(Debug)]
pub struct Promoted {
    pub annotation: String,
    /// `None` if the request's version has no such field in this release.
    pub field: Option<Path>,
    /// What the annotation says, as a value of the field.
    pub meaning: Option<Value>,
    pub resolution: Resolution,
    pub removed: Option<Version>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// There is no field, or it is inert, so the annotation is all there is.
    Alone,
    Copied,
    Agrees,
    AnnotationWins,
    FieldWins,
    /// It is not a value of the field's type.
    Unreadable,
    Removed,
}

impl Operator {
    /// Runs before defaults, which would hide that the field was not set.
    pub fn promote(&self, version: &CrdVersion, object: &mut Value) -> Vec<Promoted> {
        let path_of = |field: &str| {
            self.lifecycle.path_in(&version.name, version.schema(), field).map(|path| Path::parse(&path))
        };
        let gated_off =
            self.lifecycle.gates.iter().filter(|gate| !self.is_on(gate)).flat_map(|gate| &gate.fields);
        let inert: Vec<Path> = gated_off.filter_map(|field| path_of(field)).collect();
        let promote = |promotion: &super::Promotion| {
            let text = object.entry_of("metadata.annotations", &promotion.annotation)?;
            let field =
                path_of(&promotion.field).filter(|field| !inert.iter().any(|inert| field.starts_with(inert)));
            let meaning =
                field.as_ref().and_then(|field| from_annotation(text, version.schema().at_path(&field.0)?));
            let own = field
                .as_ref()
                .and_then(|field| field.fields().try_fold(&*object, |holder, name| holder.get(name)));
            let resolution = match (&meaning, own) {
                _ if promotion.removed.is_some_and(|removed| removed <= self.emulated) => Resolution::Removed,
                _ if field.is_none() => Resolution::Alone,
                (None, _) => Resolution::Unreadable,
                (_, None) => Resolution::Copied,
                (Some(meaning), Some(own)) if meaning == own => Resolution::Agrees,
                _ if promotion.annotation_wins => Resolution::AnnotationWins,
                _ => Resolution::FieldWins,
            };
            if let (Resolution::Copied | Resolution::AnnotationWins, Some(field), Some(meaning)) =
                (&resolution, &field, &meaning)
            {
                put(object, &field.0, meaning.clone());
            }
            Some(Promoted {
                annotation: promotion.annotation.clone(),
                field,
                meaning,
                resolution,
                removed: promotion.removed,
            })
        };
        self.lifecycle.annotations.iter().filter_map(promote).collect()
    }
}
