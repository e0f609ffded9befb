//! From a word of the manifest to its place in a schema.

use kubecompat_document::outline::{Outline, Part, Role};
use kubecompat_engine::config::Config;
use kubecompat_engine::schema::{Field, Shape, TypeId};
use kubecompat_meta::{GroupVersion, Gvk};
use kubecompat_scenario::hint::HintEntry;
use kubecompat_scenario::report::InertNote;

use crate::views::fields::{self, Catalog, Gating};

/// What every object has, whatever its kind.
const COMMON_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The document or list item around a word.
pub struct Object<'a> {
    pub api_version: Option<&'a str>,
    pub kind: Option<&'a str>,
    pub gvk: Gvk,
    pub root: TypeId,
    /// Its kind is not known, and another stands in for the fields that all kinds share.
    pub is_generic: bool,
}

impl<'a> Object<'a> {
    fn at(config: &Config, outline: &Outline<'a>, index: usize) -> Option<Self> {
        let (api_version, kind) = (outline.value(index, "apiVersion"), outline.value(index, "kind"));
        let gvk = kind.and_then(|kind| match api_version {
            Some(version) => Some(GroupVersion::parse(version).ok()?.with_kind(kind)),
            None => served_kinds(config).find(|gvk| gvk.kind == kind),
        });
        let typed = |gvk: Gvk| Some((config.release.type_of(&gvk)?, gvk));
        let known = gvk.and_then(typed);
        let is_generic = known.is_none();
        let (root, gvk) = known.or_else(|| typed(GroupVersion::new("", "v1").with_kind("ConfigMap")))?;
        Some(Self { api_version, kind, gvk, root, is_generic })
    }

    /// The kind that it names, which this server need not have.
    pub fn declared(&self) -> Option<Gvk> {
        if !self.is_generic {
            return Some(self.gvk.clone());
        }
        Some(GroupVersion::parse(self.api_version?).ok()?.with_kind(self.kind?))
    }
}

/// In discovery's order, which has a group's preferred version first.
pub fn served_kinds(config: &Config) -> impl Iterator<Item = Gvk> {
    config.served_apis().flat_map(|api| {
        let resources = config.served(&api.group_version).filter(|resource| resource.subresource().is_none());
        resources.map(|resource| api.kind_of(resource))
    })
}

pub struct Place<'a> {
    pub catalog: Catalog<'a>,
    pub object: Object<'a>,
    pub gating: Gating<'a>,
    pub word: Part,
    /// What the word's parent holds.
    pub shape: Shape,
    /// The innermost field around the word, and its owner.
    pub field: Option<(TypeId, &'a Field)>,
    /// That field's path, without lists and maps. It is empty at the top of an object.
    pub path: String,
}

impl<'a> Place<'a> {
    /// `None` outside a word, and below anything that the schema does not have.
    pub fn find(catalog: Catalog<'a>, outline: &Outline<'a>, offset: usize) -> Option<Self> {
        let (config, graph) = (catalog.config, catalog.config.types());
        let trail = outline.trail_to(offset);
        let ((_, word), mut ancestors) = trail.split_last()?;
        while let [(list, _), (_, key), (_, item), ..] = ancestors
            && (outline.text_of(key), item.role) == ("items", Role::Item)
            && outline.value(*list, "kind").is_some_and(|kind| kind.ends_with("List"))
        {
            ancestors = ancestors.get(2..)?;
        }
        let ((top, _), steps) = ancestors.split_first()?;
        let object = Object::at(config, outline, *top)?;
        let mut place = Self {
            catalog,
            gating: if object.is_generic { Gating::default() } else { Gating::of(config, &object.gvk) },
            shape: Shape::Named(object.root),
            object,
            word: *word,
            field: None,
            path: String::new(),
        };
        for (_, step) in steps {
            place.shape = match (step.role, &place.shape) {
                (Role::Item, Shape::List(inner)) | (Role::Key, Shape::Map(inner)) => {
                    graph.resolve(inner).clone()
                }
                (Role::Key, Shape::Named(owner)) => {
                    let field = place.fields().find(|field| field.name == outline.text_of(step))?;
                    place.field = Some((*owner, field));
                    place.path = fields::child_path(&place.path, &field.name);
                    graph.resolve(&field.shape).clone()
                }
                _ => return None,
            };
        }
        Some(place)
    }

    /// The struct whose fields may stand here. Right below a list's key it is that of the items.
    pub fn owner(&self) -> Option<TypeId> {
        self.catalog
            .config
            .types()
            .struct_within(&self.shape)
            .filter(|_| !matches!(self.shape, Shape::Map(_)))
    }

    pub fn fields(&self) -> impl Iterator<Item = &'a Field> + use<'a> {
        let graph = self.catalog.config.types();
        let only_common = self.object.is_generic && self.path.is_empty();
        let declared = self.owner().map_or(&[][..], |owner| graph.get(owner).fields());
        declared.iter().filter(move |field| !only_common || COMMON_FIELDS.contains(&field.name.as_str()))
    }

    pub fn field_entry(&self, field: &Field) -> Option<HintEntry> {
        let (config, graph, owner) = (self.catalog.config, self.catalog.config.types(), self.owner()?);
        let path = fields::child_path(&self.path, &field.name);
        let is_common = self.path.is_empty() && COMMON_FIELDS.contains(&field.name.as_str());
        Some(HintEntry {
            label: field.name.clone(),
            detail: fields::type_name(graph, &field.shape),
            required: is_common || fields::is_required(graph, owner, &field.name),
            values: fields::enum_values(graph, owner, &field.name),
            description: self.catalog.describe_field(owner, field),
            stage: self.gating.stage_at(config, &path),
            inert: self.gating.note_at(config, &path).or_else(|| self.inherited_inertness(&path)),
            unverified: self.gating.is_unverified(&path),
            ..HintEntry::default()
        })
    }

    pub fn inherited_inertness(&self, path: &str) -> Option<InertNote> {
        let (ancestor, rule) = self.gating.inert_above(path)?;
        let note = fields::inert_note(self.catalog.config, rule);
        Some(InertNote { reason: format!("all of {ancestor} is {}", note.reason), ..note })
    }
}
