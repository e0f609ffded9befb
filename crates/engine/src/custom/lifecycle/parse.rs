//! Reads a lifecycle, and holds it against its CRD. Every error has its place.

use kubecompat_document::reader::Reader;
use kubecompat_document::{Json, Node, SyntaxError};
use kubecompat_meta::{Path, Version};
use kubecompat_structural::Schema;
use serde_json::Value;

use super::moves::{is_annotation, wildcards};
use super::{ComponentRelease, Gate, Lifecycle, Move, Promotion, VersionLife};
use crate::release::{GateSpec, Stage};

const FORMAT: &str = "1";

type Read<T> = Result<T, SyntaxError>;

pub fn is_lifecycle(root: &Node) -> bool {
    root.get("kind").and_then(Node::as_str) == Some("Lifecycle")
}

impl Lifecycle {
    /// `defined` is the `spec.versions` of the CRD that it names, if that is loaded.
    pub fn parse(text: &str, root: &Node, defined: Option<&[Value]>) -> Read<Self> {
        let root = Reader::new(text, root);
        let format = root.required("format")?;
        if format.scalar()? != FORMAT {
            return Err(format.error(format!(
                "This lifecycle has format {}, and this kubecompat reads format {FORMAT}.",
                format.scalar()?
            )));
        }
        root.only(&[
            "kind",
            "format",
            "component",
            "definition",
            "releases",
            "versions",
            "gates",
            "moves",
            "annotations",
        ])?;
        let (component, crd) = (root.required("component")?, root.required("definition")?);
        let unknown = || crd.error("No CRD of this name is loaded.");
        let parser =
            Parser { defined: defined.ok_or_else(unknown)?, releases: releases(root.required("releases")?)? };
        Ok(Self {
            component: plain_name(component, component.scalar()?)?,
            crd: crd.scalar()?.into(),
            versions: root
                .entries("versions")?
                .map(|(name, life)| parser.life(name, life))
                .collect::<Read<_>>()?,
            gates: root.entries("gates")?.map(|(name, gate)| parser.gate(name, gate)).collect::<Read<_>>()?,
            moves: root
                .optional("moves")
                .map(|all| all.list()?.map(|places| parser.places(places)).collect())
                .transpose()?,
            annotations: root
                .entries("annotations")?
                .map(|(key, own)| parser.promotion(key, own))
                .collect::<Read<_>>()?,
            releases: parser.releases,
        })
    }
}

fn plain_name(place: Reader, name: &str) -> Read<String> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        Ok(name.into())
    } else {
        Err(place.error("A name has only letters, digits, '-', '_' and '.'."))
    }
}

fn version(place: Reader) -> Read<Version> {
    place
        .scalar()?
        .trim_start_matches('v')
        .parse()
        .map_err(|_| place.error("A release is two numbers, such as 1.4."))
}

fn releases(list: Reader) -> Read<Vec<ComponentRelease>> {
    let mut all: Vec<ComponentRelease> = Vec::new();
    for item in list.list()? {
        let release = match item.scalar() {
            Ok(_) => ComponentRelease { version: version(item)?, kubernetes: None },
            Err(_) => ComponentRelease {
                version: version(item.only(&["version", "kubernetes"])?.required("version")?)?,
                kubernetes: item.optional("kubernetes").map(version).transpose()?,
            },
        };
        if all.last().is_some_and(|last| last.version >= release.version) {
            return Err(item.error("Releases go from the oldest to the newest, each once."));
        }
        all.push(release);
    }
    if all.is_empty() { Err(list.error("A component has at least one release.")) } else { Ok(all) }
}

struct Parser<'a> {
    defined: &'a [Value],
    releases: Vec<ComponentRelease>,
}

impl Parser<'_> {
    fn release(&self, place: Reader) -> Read<Version> {
        let named = version(place)?;
        let is_listed = self.releases.iter().any(|release| release.version == named);
        if is_listed { Ok(named) } else { Err(place.error(format!("{named} is not among the releases."))) }
    }

    /// A later event may lie after the last release: it is a plan.
    fn later(&self, holder: Reader, key: &str, earlier: Option<Version>) -> Read<Option<Version>> {
        let Some(place) = holder.optional(key) else { return Ok(None) };
        let named = version(place)?;
        if let Some(earlier) = earlier.filter(|earlier| named < *earlier) {
            return Err(place.error(format!("It cannot be {key} before {earlier}.")));
        }
        let is_planned = self.releases.iter().all(|release| release.version < named);
        if is_planned { Ok(Some(named)) } else { self.release(place).map(Some) }
    }

    fn schema_of(&self, name: &str, place: Reader) -> Read<Schema<'_>> {
        let entry = self.defined.iter().find(|entry| entry.text("name") == name);
        entry
            .map(|entry| Schema(entry.at("schema.openAPIV3Schema")))
            .ok_or_else(|| place.error(format!("The CRD has no version {name}.")))
    }

    fn life(&self, name: &str, life: Reader) -> Read<VersionLife> {
        self.schema_of(name, life.only(&["introduced", "deprecated", "removed"])?)?;
        let introduced = self.release(life.required("introduced")?)?;
        let deprecated = self.later(life, "deprecated", Some(introduced))?;
        let removed = self.later(life, "removed", deprecated.or(Some(introduced)))?;
        Ok(VersionLife { name: name.into(), introduced, deprecated, removed })
    }

    fn field(&self, place: Reader) -> Read<String> {
        let (text, path) = path(place)?;
        let has_it = |entry: &Value| Schema(entry.at("schema.openAPIV3Schema")).at_path(&path.0).is_some();
        if self.defined.iter().any(has_it) {
            Ok(text.into())
        } else {
            Err(place.error(format!("No version of the CRD has the field {text}.")))
        }
    }

    fn gate(&self, name: &str, gate: Reader) -> Read<Gate> {
        let listed = gate.only(&["history", "fields"])?.required("history")?;
        let mut history: Vec<GateSpec> = Vec::new();
        for step in listed.list()? {
            let stages = [
                ("Alpha", Stage::Alpha),
                ("Beta", Stage::Beta),
                ("GA", Stage::GA),
                ("Deprecated", Stage::Deprecated),
            ];
            let spec = GateSpec {
                since: self
                    .release(step.only(&["since", "stage", "default", "locked"])?.required("since")?)?,
                stage: step.required("stage")?.one_of(&stages)?,
                default: step.required("default")?.boolean()?,
                locked: step.optional("locked").map_or(Ok(false), Reader::boolean)?,
            };
            if history.last().is_some_and(|last| last.since >= spec.since) {
                return Err(step.error("A history goes from the oldest release to the newest, each once."));
            }
            history.push(spec);
        }
        if history.is_empty() {
            return Err(listed.error("A history starts with the release that adds the gate."));
        }
        let fields = gate
            .optional("fields")
            .map(|all| all.list()?.map(|field| self.field(field)).collect())
            .transpose()?;
        Ok(Gate { name: plain_name(gate, name)?, history, fields: fields.unwrap_or_default() })
    }

    fn places(&self, places: Reader) -> Read<Move> {
        let mut all = Move::new();
        for (name, place) in places.map()? {
            let (schema, (text, path)) = (self.schema_of(name, place)?, path(place)?);
            if !is_annotation(text) && schema.at_path(&path.0).is_none() {
                return Err(place.error(format!("{name} has no field {text}.")));
            } else if all.first().is_some_and(|(_, first)| wildcards(first) != wildcards(text)) {
                return Err(place.error("The paths of one move have the same number of []."));
            }
            all.push((name.into(), text.into()));
        }
        if all.len() < 2 { Err(places.error("A move names at least two versions.")) } else { Ok(all) }
    }

    fn promotion(&self, annotation: &str, own: Reader) -> Read<Promotion> {
        let place = own.only(&["field", "wins", "removed"])?.required("field")?;
        if place.scalar()?.contains('[') {
            return Err(place.error("An annotation stands for one field, so its path has no []."));
        }
        Ok(Promotion {
            annotation: annotation.into(),
            field: self.field(place)?,
            annotation_wins: own.required("wins")?.one_of(&[("annotation", true), ("field", false)])?,
            removed: self.later(own, "removed", None)?,
        })
    }
}

fn path<'a>(place: Reader<'a>) -> Read<(&'a str, Path)> {
    let text = place.scalar()?.trim_start_matches('.');
    let path = Path::parse(text);
    let has_index = path.fields().count() < path.0.len();
    if text.is_empty()
        || text.ends_with("[]")
        || has_index
        || (text.contains('[') && !text.contains("[]") && !is_annotation(text))
    {
        return Err(place.error("A path names a field, as spec.size or spec.ports[].name do."));
    }
    Ok((text, path))
}
