//! What the OpenAPI tree, completion and hover all say about a field.

use kubecompat_document::Json;
use kubecompat_engine::config::Config;
use kubecompat_engine::gated;
use kubecompat_engine::release::gated::{GateRule, Inert};
use kubecompat_engine::schema::{Field, Shape, TypeGraph, TypeId};
use kubecompat_meta::Gvk;
use kubecompat_scenario::report::{Description, InertNote, StageNote};
use kubecompat_scenario::strip::PackedStrip;
use serde_json::Value;

use crate::diagnose::wording;
use crate::editor::descriptions::Descriptions;
use crate::timeline;

/// The types of a running server, with their descriptions once those are loaded.
#[derive(Clone, Copy)]
pub struct Catalog<'a> {
    pub config: &'a Config,
    pub descriptions: Option<&'a Descriptions>,
}

impl Catalog<'_> {
    pub fn describe_type(&self, id: TypeId) -> Option<Description> {
        if id.is_custom() {
            return own_description(self.config.types().get(id).schema_patch()?);
        }
        self.descriptions?.of_type(self.config.types().get(id), self.config.release.version)
    }

    /// `path` is dotted, and empty for the kind itself.
    pub fn history(&self, gvk: &Gvk, path: &str) -> Option<PackedStrip> {
        Some(timeline::get()?.field_strip(self.config, gvk, path)?.pack())
    }

    pub fn describe_field(&self, owner: TypeId, field: &Field) -> Option<Description> {
        let (graph, release) = (self.config.types(), self.config.release.version);
        if owner.is_custom() {
            return own_description(graph.get(owner).schema_patch()?.at("properties").get(&field.name)?);
        }
        self.descriptions?.of_field(graph.get(owner), &field.name, &type_name(graph, &field.shape), release)
    }
}

/// A CRD brings its own.
fn own_description(schema: &Value) -> Option<Description> {
    schema.at("description").as_str().map(|text| Description { text: text.into(), source: None })
}

/// The gated fields of one kind, by dotted paths that do not mention lists and maps.
#[derive(Default)]
pub struct Gating<'a> {
    inert: Vec<(String, &'a GateRule)>,
    /// The rules for single values of fields that are otherwise active.
    inert_values: Vec<(String, &'a Value, &'a GateRule)>,
    guarded: Vec<(String, &'a GateRule)>,
    unverified: Vec<String>,
}

impl<'a> Gating<'a> {
    pub fn of(config: &'a Config, gvk: &Gvk) -> Self {
        let dotted = |path: &String| path.replace("[]", "");
        let by_path = |paths: &'a [String], rule| paths.iter().map(move |path| (dotted(path), rule));
        let kind = gvk.to_string();
        let rules = config.release.gated.rules.iter();
        Self {
            inert: gated::inert_fields(config, gvk)
                .flat_map(|field| by_path(field.paths, field.rule))
                .collect(),
            inert_values: gated::inert_fields_and_values(config, gvk)
                .flat_map(|field| {
                    field.paths.iter().filter_map(move |path| Some((dotted(path), field.only?, field.rule)))
                })
                .collect(),
            guarded: rules.filter_map(|rule| Some(by_path(rule.paths.get(&kind)?, rule))).flatten().collect(),
            unverified: gated::unverified(config, gvk).iter().map(dotted).collect(),
        }
    }

    /// Of several rules, one that holds whatever the value.
    pub fn inert_at(&self, path: &str) -> Option<&'a GateRule> {
        let rules = self.inert.iter().filter(|(own, _)| own == path).map(|(_, rule)| *rule);
        rules.min_by_key(|rule| matches!(rule.outcome, Inert::DroppedUnless(_)))
    }

    pub fn inert_value_at(&self, path: &str, value: &Value) -> Option<&'a GateRule> {
        self.inert_values.iter().find(|(own, only, _)| own == path && *only == value).map(|(.., rule)| *rule)
    }

    /// Why a field, or failing that some of its values, are inert.
    pub fn note_at(&self, config: &Config, path: &str) -> Option<InertNote> {
        self.inert_at(path).map(|rule| inert_note(config, rule)).or_else(|| {
            let (.., first) = self.inert_values.iter().find(|(own, ..)| own == path)?;
            let alike =
                self.inert_values.iter().filter(|(own, _, rule)| own == path && rule.gates == first.gates);
            let values: Vec<String> = alike.map(|(_, value, _)| value.to_string()).collect();
            let InertNote { outcome, reason, remedy } = inert_note(config, first);
            Some(InertNote {
                outcome: format!("{outcome} for some values"),
                reason: format!("the value {} is {reason}", values.join(" or ")),
                remedy,
            })
        })
    }

    /// The rule of an ancestor that takes everything below it along, and that ancestor's name.
    pub fn inert_above(&self, path: &str) -> Option<(&str, &'a GateRule)> {
        let takes_all =
            |rule: &GateRule| !matches!(rule.outcome, Inert::DroppedUnless(_) | Inert::Rewritten(_));
        let (ancestor, rule) =
            self.inert.iter().find(|(own, rule)| is_below(path, own) && takes_all(rule))?;
        Some((ancestor.rsplit('.').next()?, rule))
    }

    pub fn inert_below(&self, path: &str) -> usize {
        let mut below: Vec<&String> = self
            .inert
            .iter()
            .map(|(own, _)| own)
            .chain(self.inert_values.iter().map(|(own, ..)| own))
            .filter(|own| is_below(own, path))
            .collect();
        below.sort();
        below.dedup();
        below.len()
    }

    pub fn gates_at(&self, path: &str) -> impl Iterator<Item = &'a String> {
        self.guarded.iter().filter(move |(own, _)| own == path).flat_map(|(_, rule)| &rule.gates)
    }

    pub fn is_unverified(&self, path: &str) -> bool {
        self.unverified.iter().any(|own| own == path)
    }

    /// A field is as mature as the least mature gate that it needs. A gate on some of its values does not count.
    pub fn stage_at(&self, config: &Config, path: &str) -> Option<StageNote> {
        let rules = self
            .guarded
            .iter()
            .filter(|(own, rule)| own == path && !matches!(rule.outcome, Inert::DroppedUnless(_)));
        let gates = rules.flat_map(|(_, rule)| &rule.gates);
        let (stage, gate) = gates
            .map(|gate| (config.gates.spec(gate).map(|spec| spec.stage), gate))
            .min_by_key(|(stage, _)| stage.map(|stage| stage as u8))?;
        let state = if config.is_on(gate) { "on" } else { "off" };
        Some(StageNote {
            name: stage.map_or("pre-alpha".into(), wording::stage),
            reason: format!(
                "Behind the gate {gate}, which is {state} at {}.",
                config.gates.emulated_for(gate)
            ),
        })
    }
}

/// Everything is below the empty path, which is the kind's own.
fn is_below(path: &str, ancestor: &str) -> bool {
    ancestor.is_empty() || path.strip_prefix(ancestor).is_some_and(|rest| rest.starts_with('.'))
}

pub fn inert_note(config: &Config, rule: &GateRule) -> InertNote {
    InertNote {
        outcome: rule.outcome.name().into(),
        reason: wording::inert(config, rule),
        remedy: wording::remedy(config, &rule.gates, None),
    }
}

pub fn is_required(graph: &TypeGraph, owner: TypeId, name: &str) -> bool {
    let published = graph.get(owner).schema_patch();
    published.is_some_and(|schema| schema.texts("required").any(|required| required == name))
}

/// Those of the field, or of its items.
pub fn enum_values(graph: &TypeGraph, owner: TypeId, name: &str) -> Vec<String> {
    let published = graph.get(owner).schema_patch();
    let property = published.and_then(|schema| schema.at("properties").get(name)).unwrap_or(&Value::Null);
    let values = property.texts("enum").chain(property.texts("items.enum"));
    values.filter(|value| !value.is_empty()).map(String::from).collect()
}

pub fn child_path(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.into() } else { format!("{parent}.{name}") }
}

pub fn type_name(graph: &TypeGraph, shape: &Shape) -> String {
    match graph.resolve(shape) {
        Shape::Bool => "boolean".into(),
        Shape::Int32 | Shape::Int64 => "integer".into(),
        Shape::Float => "number".into(),
        Shape::String | Shape::Pointer(_) => "string".into(),
        Shape::Bytes => "base64".into(),
        Shape::List(item) => format!("[]{}", type_name(graph, item)),
        Shape::Map(entry) => format!("map[string]{}", type_name(graph, entry)),
        Shape::Named(id)
            if id.is_custom()
                && graph
                    .get(*id)
                    .schema_patch()
                    .is_some_and(|schema| !schema.has("x-kubernetes-group-version-kind")) =>
        {
            "object".into()
        }
        Shape::Named(id) => graph.get(*id).short_name().into(),
    }
}
