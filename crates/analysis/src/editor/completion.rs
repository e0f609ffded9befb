//! The fields or values that may be typed at the cursor.

use kubecompat_document::outline::{Outline, Role};
use kubecompat_document::{Span, emit};
use kubecompat_engine::release::gated::Inert;
use kubecompat_engine::schema::{Field, Shape};
use kubecompat_meta::{Gvk, Order};
use kubecompat_scenario::hint::HintEntry;
use serde_json::Value;

use super::place::{Place, served_kinds};
use crate::views::fields::{self, Catalog};

/// Typed at the cursor in a copy of the text, so that even an empty place has a word in the outline.
const PROBE: &str = "x";

pub fn complete(catalog: Catalog, text: &str, offset: usize) -> Option<(Span, Vec<HintEntry>)> {
    let (before, after) = text.split_at_checked(offset)?;
    let probed = [before, PROBE, after].concat();
    let outline = Outline::scan(&probed);
    let place = Place::find(catalog, &outline, offset)?;
    let word = place.word;
    // `name:` and `-` are not yet followed by their space, and `a b` is no name.
    let typed = before.get(word.span.start..)?;
    if typed.ends_with(':') || typed.starts_with('-') || outline.text_of(&word).contains(' ') {
        return None;
    }
    let end = word.span.end - PROBE.len();
    let closing_quote =
        word.quote.is_some_and(|quote| text.get(end..).is_some_and(|rest| rest.starts_with(quote)));
    let parent = word.parent?;
    let is_json = word.in_flow && text.trim_start().starts_with('{');
    let writer = Writer { place: &place, is_json };
    let entries = match (word.role, place.owner()) {
        (Role::Key | Role::Word, Some(_)) => writer.fields(&outline.keys(parent).collect::<Vec<_>>()),
        (Role::Value | Role::Word, None) => writer.values(),
        _ => return None,
    };
    Some((Span { start: word.span.start, end: end + usize::from(closing_quote) }, entries))
}

struct Writer<'a> {
    place: &'a Place<'a>,
    is_json: bool,
}

impl Writer<'_> {
    fn fields(&self, present: &[&str]) -> Vec<HintEntry> {
        let place = self.place;
        let lacks_dash = matches!(place.shape, Shape::List(_));
        if lacks_dash && (place.word.in_flow || place.word.role == Role::Key || place.word.quote.is_some()) {
            return Vec::new();
        }
        let entry = |field: &Field| {
            let entry = place.field_entry(field)?;
            let (ending, opens_level) =
                self.ending(field, place.word.column + if lacks_dash { 2 } else { 0 });
            let has_choices = !entry.values.is_empty()
                || entry.detail == "boolean"
                || (place.path.is_empty() && ["apiVersion", "kind"].contains(&field.name.as_str()));
            let dash = if lacks_dash { "- " } else { "" };
            Some(HintEntry {
                leads_on: !ending.is_empty() && (opens_level || has_choices),
                insert: format!("{dash}{}{ending}", self.string(&field.name)),
                ..entry
            })
        };
        let absent = place.fields().filter(|field| !present.contains(&field.name.as_str()));
        let mut entries: Vec<HintEntry> = absent.filter_map(entry).collect();
        entries.order_by(|a, b| (!a.required, &a.label).cmp(&(!b.required, &b.label)));
        entries
    }

    /// What follows a field's name up to where its value is typed, and whether that is a level of fields.
    fn ending(&self, field: &Field, column: usize) -> (String, bool) {
        let (graph, word) = (self.place.catalog.config.types(), self.place.word);
        let holds_fields = graph.struct_within(&field.shape).is_some();
        let margin = " ".repeat(column);
        match graph.resolve(&field.shape) {
            _ if word.role == Role::Key => (String::new(), false),
            _ if word.in_flow => (": ".into(), false),
            Shape::List(_) => (format!(":\n{margin}- "), holds_fields),
            Shape::Map(_) => (format!(":\n{margin}  "), false),
            _ if holds_fields => (format!(":\n{margin}  "), true),
            _ => (": ".into(), false),
        }
    }

    /// An opening quote that has been typed stays, so only the closing one is written.
    fn string(&self, text: &str) -> String {
        match self.place.word.quote {
            Some(quote) => format!("{text}{quote}"),
            None if self.is_json => Value::from(text).to_string(),
            None => emit::yaml(&text.into()).trim_end().into(),
        }
    }

    fn values(&self) -> Vec<HintEntry> {
        let place = self.place;
        let Some((owner, field)) = place.field else { return Vec::new() };
        match (place.path.as_str(), &place.shape) {
            ("apiVersion", _) => self.api_versions(),
            ("kind", _) => self.kinds(),
            (_, Shape::Bool) if place.word.quote.is_none() => {
                [true, false].map(|truth| self.value(&truth.into())).into()
            }
            (_, Shape::String) => {
                let values = fields::enum_values(place.catalog.config.types(), owner, &field.name);
                values.into_iter().map(|value| self.value(&value.into())).collect()
            }
            _ => Vec::new(),
        }
    }

    fn value(&self, value: &Value) -> HintEntry {
        let (place, config) = (self.place, self.place.catalog.config);
        let own_rule = place.gating.inert_at(&place.path).filter(|rule| match &rule.outcome {
            Inert::DroppedUnless(kept) => !kept.contains(value),
            Inert::Rewritten(replacement) => replacement != value,
            _ => true,
        });
        HintEntry {
            label: value.as_str().map_or_else(|| value.to_string(), String::from),
            insert: value.as_str().map_or_else(|| value.to_string(), |text| self.string(text)),
            description: place.field.and_then(|(owner, field)| place.catalog.describe_field(owner, field)),
            inert: own_rule
                .or_else(|| place.gating.inert_value_at(&place.path, value))
                .map(|rule| fields::inert_note(config, rule))
                .or_else(|| place.inherited_inertness(&place.path)),
            ..HintEntry::default()
        }
    }

    /// The served kinds that `fit` the object's other half, or all if none does.
    fn served(&self, fit: impl Fn(&Gvk) -> bool) -> Vec<Gvk> {
        let (fitting, others): (Vec<Gvk>, Vec<Gvk>) = served_kinds(self.place.catalog.config).partition(fit);
        if fitting.is_empty() { others } else { fitting }
    }

    fn api_versions(&self) -> Vec<HintEntry> {
        let served = self.served(|gvk| Some(gvk.kind.as_str()) == self.place.object.kind);
        let entry = |of_version: &[Gvk]| {
            let label = of_version.first()?.group_version.to_string();
            let values = of_version.iter().map(|gvk| gvk.kind.clone()).collect();
            Some(HintEntry { insert: self.string(&label), label, values, ..HintEntry::default() })
        };
        served.chunk_by(|a, b| a.group_version == b.group_version).filter_map(entry).collect()
    }

    fn kinds(&self) -> Vec<HintEntry> {
        let catalog = self.place.catalog;
        let mut served =
            self.served(|gvk| Some(gvk.group_version.to_string().as_str()) == self.place.object.api_version);
        served.order_by(|a, b| a.kind.cmp(&b.kind));
        let entry = |of_kind: &[Gvk]| {
            let preferred = of_kind.first()?;
            let versions: Vec<String> = of_kind.iter().map(|gvk| gvk.group_version.to_string()).collect();
            Some(HintEntry {
                label: preferred.kind.clone(),
                insert: self.string(&preferred.kind),
                detail: versions.join(", "),
                description: catalog
                    .config
                    .release
                    .type_of(preferred)
                    .and_then(|id| catalog.describe_type(id)),
                ..HintEntry::default()
            })
        };
        served.chunk_by(|a, b| a.kind == b.kind).filter_map(entry).collect()
    }
}
