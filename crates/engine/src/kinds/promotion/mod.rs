//! Annotations that became fields: where an object uses one, and what comes of it in a release.
//!
//! Controllers and kubelets are taken to be of the server's release, with the server's gates.

mod table;

use kubecompat_document::Json;
use kubecompat_meta::{Gvk, Path, Version};
use serde_json::Value;
pub use table::{PROMOTIONS, Precedence, Promotion, Reader};

use super::pod_spec::security_annotations::{APPARMOR_FIELD, CONTAINER_LISTS};
use crate::config::Config;
use crate::schema::TypeId;

/// One annotation of an object, or of a template within it.
pub struct Usage {
    pub promotion: &'static Promotion,
    pub annotation: Path,
    /// `None` if there is no place for it, as when the annotation names no container.
    pub field: Option<Path>,
    /// What the annotation says, as a value of the field.
    pub meaning: Option<Value>,
    /// The field's own value, if it is set and the server keeps it.
    pub field_value: Option<Value>,
    pub standing: Standing,
}

pub enum Standing {
    Honoured(Vec<&'static Reader>),
    Ignored(Unread),
    Conflict(Conflict),
}

pub enum Unread {
    Before(Version),
    After(Version),
    GateOff(&'static str),
    Value,
    NoSuchContainer,
    /// It is on a workload, and belongs on the workload's pod template.
    OutsideTemplate,
}

pub enum Conflict {
    AnnotationWins,
    Differs,
    /// It differs from the profile that the container inherits from its pod template.
    DiffersFromPod,
    BothSet,
}

impl Promotion {
    /// Whether the server has the field and keeps it.
    pub fn has_field(&self, config: &Config) -> bool {
        self.field_since <= config.release.version && self.field_gate.is_none_or(|gate| config.is_on(gate))
    }

    fn matches(&self, key: &str) -> bool {
        if self.is_per_container() { key.starts_with(self.annotation) } else { key == self.annotation }
    }

    fn readers_in(&self, config: &Config) -> Result<Vec<&'static Reader>, Unread> {
        let release = config.release.version;
        let present = self.readers.iter().filter(|reader| reader.exists_in(release));
        let (active, gated): (Vec<_>, Vec<_>) =
            present.partition(|reader| reader.gate.is_none_or(|gate| config.is_on(gate)));
        if !active.is_empty() {
            return Ok(active);
        }
        let gate = gated.iter().find_map(|reader| reader.gate);
        let first = self.readers.iter().filter_map(|reader| reader.first).filter(|first| *first > release);
        let last = self.readers.iter().filter_map(|reader| reader.last).max();
        Err(match (gate, first.min()) {
            (Some(gate), _) => Unread::GateOff(gate),
            (None, Some(first)) => Unread::Before(first),
            (None, None) => Unread::After(last.unwrap_or(release)),
        })
    }
}

/// `object` is as the user wrote it, before the server copies between annotations and fields.
pub fn usages(config: &Config, gvk: &Gvk, object: &Value) -> Vec<Usage> {
    let mut usages = Vec::new();
    if let Some(root) = config.release.type_of(gvk) {
        collect(config, root, object, &Path::default(), &mut usages);
    }
    usages
}

fn collect(config: &Config, id: TypeId, value: &Value, path: &Path, usages: &mut Vec<Usage>) {
    let graph = config.types();
    let within = |name: &str| graph.struct_within(&graph.get(id).field(name)?.shape);
    if let Some(kind) = within("spec").and_then(|spec| graph.get(spec).short_name().strip_suffix("Spec")) {
        let holder = Holder { config, object: value, path };
        let is_workload = ["spec.template.spec.containers", "spec.jobTemplate"]
            .iter()
            .any(|template| graph.field_at(id, template).is_some());
        for (key, text) in value.entries("metadata.annotations") {
            let Some(promotion) = PROMOTIONS.iter().find(|promotion| promotion.matches(key)) else {
                continue;
            };
            if promotion.kinds.contains(&kind) {
                usages.extend(text.as_str().map(|text| holder.usage(promotion, key, text)));
            } else if is_workload && promotion.kinds.contains(&"Pod") {
                usages.push(holder.unplaced(promotion, key, Unread::OutsideTemplate));
            }
        }
    }
    for (name, member) in value.entries("") {
        match (within(name), member) {
            (Some(inner), Value::Object(_)) => collect(config, inner, member, &path.field(name), usages),
            (Some(inner), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    collect(config, inner, item, &path.field(name).index(index), usages);
                }
            }
            _ => {}
        }
    }
}

/// An object or a template: something with `metadata` and `spec`.
struct Holder<'a> {
    config: &'a Config,
    object: &'a Value,
    path: &'a Path,
}

impl Holder<'_> {
    fn unplaced(&self, promotion: &'static Promotion, key: &str, why: Unread) -> Usage {
        Usage {
            promotion,
            annotation: self.path.field("metadata").field("annotations").field(key),
            field: None,
            meaning: None,
            field_value: None,
            standing: Standing::Ignored(why),
        }
    }

    /// The spec, or the container that the annotation names.
    fn owner_of_field(&self, promotion: &Promotion, key: &str) -> Option<(Path, &Value)> {
        let (path, spec) = (self.path.field("spec"), self.object.at("spec"));
        if !promotion.is_per_container() {
            return Some((path, spec));
        }
        let name = key.strip_prefix(promotion.annotation)?;
        CONTAINER_LISTS.iter().find_map(|list| {
            let mut containers = spec.items(list).iter().enumerate();
            let (index, container) = containers.find(|(_, container)| container.text("name") == name)?;
            Some((path.field(list).index(index), container))
        })
    }

    fn usage(&self, promotion: &'static Promotion, key: &str, text: &str) -> Usage {
        let unplaced = self.unplaced(promotion, key, Unread::NoSuchContainer);
        let Some((path, owner)) = self.owner_of_field(promotion, key) else { return unplaced };
        let meaning = (promotion.translate)(text);
        let field_value = self.kept(promotion, owner).cloned();
        Usage {
            field: Some(promotion.field.split('.').fold(path, |path, name| path.field(name))),
            standing: self.standing(promotion, meaning.as_ref(), field_value.as_ref()),
            meaning,
            field_value,
            ..unplaced
        }
    }

    fn kept<'v>(&self, promotion: &Promotion, owner: &'v Value) -> Option<&'v Value> {
        Some(owner.at(promotion.field)).filter(|value| !value.is_null() && promotion.has_field(self.config))
    }

    fn standing(&self, promotion: &Promotion, meaning: Option<&Value>, field: Option<&Value>) -> Standing {
        let Some(meaning) = meaning else { return Standing::Ignored(Unread::Value) };
        let differs = field.is_some_and(|field| field != meaning || !promotion.is_exact);
        // The API server checks that the two agree even where nothing reads the annotation any more.
        match (promotion.when_both, promotion.readers_in(self.config)) {
            (Precedence::MustMatchAfter(last), _)
                if field.is_some() && self.config.release.version <= last =>
            {
                Standing::Conflict(Conflict::BothSet)
            }
            (Precedence::MustMatch | Precedence::MustMatchAfter(_), _) if differs => {
                Standing::Conflict(Conflict::Differs)
            }
            _ if field.is_none() && self.inherits_other_than(promotion, meaning) => {
                Standing::Conflict(Conflict::DiffersFromPod)
            }
            (_, Err(why)) => Standing::Ignored(why),
            (_, Ok(_)) if differs => Standing::Conflict(Conflict::AnnotationWins),
            (_, Ok(readers)) => Standing::Honoured(readers),
        }
    }

    /// In a Pod the server first copies an AppArmor annotation to its container. In a template it does not.
    fn inherits_other_than(&self, promotion: &Promotion, meaning: &Value) -> bool {
        promotion.field == APPARMOR_FIELD
            && !self.path.0.is_empty()
            && self.kept(promotion, self.object.at("spec")).is_some_and(|inherited| inherited != meaning)
    }
}
