//! The object in the editor that the OpenAPI tree opens on.

use kubecompat_document::{Content, Document, Node};
use kubecompat_engine::release::gated::Inert;
use kubecompat_meta::Gvk;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::question::SchemaQuery;
use kubecompat_scenario::report::counted;

use crate::editor;
use crate::run::address::{declared_kind, replacement};
use crate::views::fields::{self, Catalog, Gating};

/// Its paths are those of the tree's rows.
#[derive(Default)]
pub struct Subject {
    pub gvk: Option<Gvk>,
    /// The inert fields that it uses.
    pub inert: Vec<String>,
    pub at_cursor: Option<String>,
    /// What the tree shows of it, in a sentence.
    pub summary: Option<String>,
}

impl Subject {
    pub fn of(catalog: Catalog, query: &SchemaQuery, documents: &[Document], positions: &Positions) -> Self {
        let config = catalog.config;
        let field_at = |offset| editor::field_at(catalog, positions.text(), offset);
        let at_cursor = query.cursor.and_then(|cursor| field_at(positions.offset_of(cursor)));
        // Half-typed text gives no documents, and still has a kind.
        let in_text = positions.text().find("kind").filter(|_| documents.is_empty()).and_then(field_at);
        let root = documents.get(query.object).or(documents.last()).map(|document| &document.root);
        let declared = root.and_then(|root| declared_kind(root).ok());
        let Some(own) = at_cursor.as_ref().or(in_text.as_ref()).map(|(gvk, _)| gvk).or(declared.as_ref())
        else {
            return Self::default();
        };
        if editor::served_kinds(config).all(|served| served != *own) {
            let gvk = replacement(config, own);
            let instead = gvk
                .as_ref()
                .map_or("The Object view says why.".into(), |gvk| format!("This is {}.", gvk.group_version));
            return Self {
                gvk,
                summary: Some(format!("This server does not serve {own}. {instead}")),
                ..Self::default()
            };
        }
        let in_tree = |path: &str| fields::child_path(&own.kind, path).trim_end_matches('.').to_owned();
        let (root, mut inert) = (root.filter(|_| declared.as_ref() == Some(own)), Vec::new());
        root.into_iter().for_each(|root| find_inert(&Gating::of(config, own), root, "", &mut inert));
        Self {
            gvk: Some(own.clone()),
            inert: inert.iter().map(|path| in_tree(path)).collect(),
            at_cursor: at_cursor.as_ref().map(|(_, path)| in_tree(path)),
            summary: root.map(|_| match inert.len() {
                0 => format!("Your {} uses no field that is marked inert on this server.", own.kind),
                count => format!("Your {} uses {} on this server.", own.kind, counted(count, "inert field")),
            }),
        }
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
