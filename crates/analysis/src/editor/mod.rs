//! Completion and hover. They go by the text's outline, so they work on a manifest that does not parse.

mod completion;
pub mod descriptions;
mod place;

pub use completion::complete;
use kubecompat_document::Span;
use kubecompat_document::outline::{Outline, Role};
use kubecompat_meta::Gvk;
use kubecompat_scenario::hint::HintEntry;
use kubecompat_scenario::strip::PackedStrip;
use place::Place;
pub use place::served_kinds;

use crate::views::fields::{self, Catalog};

/// Tells of the field whose name is at `offset`, or of the kind that an object names there.
pub fn hover(catalog: Catalog, text: &str, offset: usize) -> Option<(Span, Vec<HintEntry>)> {
    let outline = Outline::scan(text);
    let place = Place::find(catalog, &outline, offset)?;
    let name = outline.text_of(&place.word);
    let history = |path: &str| catalog.history(&place.object.declared()?, path);
    let entry = match place.word.role {
        Role::Key => {
            place.owner()?;
            let history = history(&fields::child_path(&place.path, name));
            match place.fields().find(|field| field.name == name) {
                Some(field) => HintEntry { history, ..place.field_entry(field)? },
                None => only_history(name, history?),
            }
        }
        Role::Value if place.path == "kind" && !place.object.is_generic => HintEntry {
            label: name.into(),
            detail: place.object.gvk.group_version.to_string(),
            description: catalog.describe_type(place.object.root),
            history: history(""),
            ..HintEntry::default()
        },
        Role::Value if ["apiVersion", "kind"].contains(&place.path.as_str()) => {
            only_history(name, history("")?)
        }
        _ => return None,
    };
    Some((place.word.span, vec![entry]))
}

/// The kind and the dotted path of the field at `offset`, or else of the first one on its line.
pub fn field_at(catalog: Catalog, text: &str, offset: usize) -> Option<(Gvk, String)> {
    let outline = Outline::scan(text);
    let line = text.get(text.get(..offset)?.rfind('\n').map_or(0, |end| end + 1)..)?;
    let first_word = text.len() - line.trim_start_matches([' ', '-']).len();
    let place = [offset, first_word].into_iter().find_map(|offset| Place::find(catalog, &outline, offset))?;
    let name = outline.text_of(&place.word);
    let is_field = place.word.role == Role::Key && place.fields().any(|field| field.name == name);
    let path = if is_field { fields::child_path(&place.path, name) } else { place.path };
    (!place.object.is_generic).then_some((place.object.gvk, path))
}

fn only_history(name: &str, history: PackedStrip) -> HintEntry {
    HintEntry { label: name.into(), history: Some(history), ..HintEntry::default() }
}
