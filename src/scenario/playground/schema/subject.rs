//! The object in the editor that the OpenAPI tree opens on.

use crate::engine::document::{Content, Document, Node};
use crate::engine::meta::Gvk;
use crate::engine::release::gated::Inert;
use crate::scenario::playground::address::{declared_kind, replacement};
use crate::scenario::playground::fields::{self, Catalog, Gating};
use crate::scenario::playground::hints;
use crate::scenario::positions::Positions;
use crate::scenario::question::SchemaQuery;
use crate::scenario::report::counted;

/// Its paths are those of the tree's rows.
#[derive(Default)]
pub struct Subject {
    pub gvk: Option<Gvk>,
    /// The inert fields that it uses.
    pub inert: Vec<String>,
    pub at_cursor: Option<String>,
    /// It is a whole object, in a version that is served.
    is_examined: bool,
}

impl Subject {
    pub fn of(catalog: Catalog, query: &SchemaQuery, documents: &[Document], positions: &Positions) -> Self {
        let config = catalog.config;
        let at_cursor = query
            .cursor
            .and_then(|cursor| hints::field_at(catalog, positions.text(), positions.offset_of(cursor)));
        let root = documents.get(query.object).or(documents.last()).map(|document| &document.root);
        let declared = root.and_then(|root| declared_kind(root).ok());
        let Some(own) = at_cursor.as_ref().map(|(gvk, _)| gvk).or(declared.as_ref()) else {
            return Self::default();
        };
        if hints::served_kinds(config).all(|served| served != *own) {
            return Self { gvk: replacement(config, own), ..Self::default() };
        }
        let in_tree = |path: &str| fields::child_path(&own.kind, path).trim_end_matches('.').to_owned();
        let (root, mut inert) = (root.filter(|_| declared.as_ref() == Some(own)), Vec::new());
        root.into_iter().for_each(|root| find_inert(&Gating::of(config, own), root, "", &mut inert));
        Self {
            gvk: Some(own.clone()),
            inert: inert.iter().map(|path| in_tree(path)).collect(),
            at_cursor: at_cursor.as_ref().map(|(_, path)| in_tree(path)),
            is_examined: root.is_some(),
        }
    }

    pub fn summary(&self) -> Option<String> {
        let kind = &self.gvk.as_ref().filter(|_| self.is_examined)?.kind;
        Some(match self.inert.len() {
            0 => format!("Your {kind} uses no field that is marked inert on this server."),
            count => format!("Your {kind} uses {} on this server.", counted(count, "inert field")),
        })
    }
}

fn find_inert(gating: &Gating, node: &Node, path: &str, found: &mut Vec<String>) {
    let value = (!matches!(node.content, Content::Map(_) | Content::List(_))).then(|| node.to_value());
    let is_inert = gating.inert_at(path).is_some_and(|rule| match (&rule.outcome, &value) {
        (Inert::DroppedUnless(kept), Some(value)) => !kept.contains(value),
        (Inert::Rewritten(replacement), Some(value)) => replacement != value,
        _ => true,
    });
    if !is_inert && value.is_none_or(|value| gating.inert_value_at(path, &value).is_none()) {
        node.items().iter().for_each(|item| find_inert(gating, item, path, found));
        for entry in node.entries() {
            find_inert(gating, &entry.value, &fields::child_path(path, &entry.key), found);
        }
    } else if found.iter().all(|known| known != path) {
        found.push(path.into());
    }
}
