//! The OpenAPI panel: the visible rows of a group version's tree of fields.

use super::fields::{self, Catalog, Gating};
use crate::engine::meta::Gvk;
use crate::engine::schema::{Field, Shape, TypeId};
use crate::engine::server::openapi;
use crate::scenario::question::SchemaQuery;
use crate::scenario::report::{SchemaPanel, SchemaRow};

const MAX_MATCHES: usize = 300;

/// `fallback` is the API version to show if the query names none that is served.
pub fn panel(catalog: Catalog, query: &SchemaQuery, fallback: Option<&str>) -> Option<SchemaPanel> {
    let config = catalog.config;
    let find = |wanted: Option<&str>| {
        config.served_apis().find(|api| Some(api.group_version.to_string().as_str()) == wanted)
    };
    let api = find(query.api_version.as_deref())
        .or_else(|| find(fallback))
        .or_else(|| config.served_apis().next())?;
    let search = query.search.trim().to_lowercase();
    let mut tree = Tree {
        catalog,
        query,
        search,
        kind: api.group_version.with_kind(""),
        gating: Gating::default(),
        rows: Vec::new(),
        matches: 0,
        ancestors: Vec::new(),
    };
    for (kind, id) in openapi::served_kinds(config, api) {
        tree.kind = api.group_version.with_kind(kind);
        tree.gating = Gating::of(config, &tree.kind);
        tree.visit(kind, kind, &Shape::Named(id), None, false);
    }
    let not_published = (!openapi::is_published(config) || !api.published).then(|| {
        format!(
            "This server publishes no OpenAPI v3 for {}. The schemas shown are its own, in that form.",
            api.group_version
        )
    });
    Some(SchemaPanel {
        api_version: api.group_version.to_string(),
        api_versions: config.served_apis().map(|api| api.group_version.to_string()).collect(),
        path: format!("/openapi/v3{}", api.group_version.path()),
        not_published,
        truncated: tree.matches > MAX_MATCHES,
        rows: tree.rows,
    })
}

struct Tree<'a> {
    catalog: Catalog<'a>,
    query: &'a SchemaQuery,
    search: String,
    /// The one being walked.
    kind: Gvk,
    gating: Gating<'a>,
    rows: Vec<SchemaRow>,
    matches: usize,
    ancestors: Vec<TypeId>,
}

impl Tree<'_> {
    /// `was_opened` says that the reader opened the parent, whose fields then show whatever the filter.
    fn visit(&mut self, path: &str, name: &str, shape: &Shape, owner: Option<TypeId>, was_opened: bool) {
        let graph = self.catalog.config.types();
        let is_filtering = self.query.inert_only || !self.search.is_empty();
        let is_match = is_filtering && self.passes_filter(path, name);
        self.matches += usize::from(is_match);
        let inner = graph.struct_within(shape).filter(|id| !graph.get(*id).fields().is_empty());
        let is_open = self.query.expanded.contains(path) && (!is_filtering || is_match || was_opened);
        let (first, depth) = (self.rows.len(), self.ancestors.len());
        // A type that contains itself is searched once.
        if let Some(id) = inner.filter(|id| {
            is_open || (is_filtering && self.matches <= MAX_MATCHES && !self.ancestors.contains(id))
        }) {
            let mut fields: Vec<&Field> = graph.get(id).fields().iter().collect();
            fields.sort_by_key(|field| &field.name);
            self.ancestors.push(id);
            for field in fields {
                self.visit(&format!("{path}.{}", field.name), &field.name, &field.shape, Some(id), is_open);
            }
            self.ancestors.pop();
        }
        let expanded = self.rows.len() > first;
        if !is_filtering || was_opened || expanded || (is_match && self.matches <= MAX_MATCHES) {
            let row = SchemaRow {
                depth,
                expandable: inner.is_some(),
                expanded,
                ..self.row(path, name, shape, owner)
            };
            self.rows.insert(first, row);
        }
    }

    fn passes_filter(&self, path: &str, name: &str) -> bool {
        let is_found = match self.search.rsplit_once('.') {
            Some((_, last)) => {
                path.to_lowercase().contains(&self.search) && name.to_lowercase().contains(last)
            }
            None => name.to_lowercase().contains(&self.search),
        };
        is_found
            && (!self.query.inert_only
                || self.gating.note_at(self.catalog.config, within_kind(path)).is_some())
    }

    fn row(&self, path: &str, name: &str, shape: &Shape, owner: Option<TypeId>) -> SchemaRow {
        let (config, graph, inner_path) =
            (self.catalog.config, self.catalog.config.types(), within_kind(path));
        let description = match owner {
            Some(owner) => {
                graph.get(owner).field(name).and_then(|field| self.catalog.describe_field(owner, field))
            }
            None => graph.struct_within(shape).and_then(|kind| self.catalog.describe_type(kind)),
        };
        SchemaRow {
            path: path.into(),
            depth: 0,
            name: name.into(),
            type_name: fields::type_name(graph, shape),
            required: owner.is_some_and(|owner| fields::is_required(graph, owner, name)),
            values: owner.map(|owner| fields::enum_values(graph, owner, name)).unwrap_or_default(),
            description,
            expandable: false,
            expanded: false,
            stage: self.gating.stage_at(config, inner_path),
            inert: self.gating.note_at(config, inner_path),
            unverified: self.gating.is_unverified(inner_path),
            inert_below: self.gating.inert_below(inner_path),
            history: self.catalog.history(&self.kind, inner_path),
        }
    }
}

/// A row's path without the kind that it starts with.
fn within_kind(path: &str) -> &str {
    path.split_once('.').map_or("", |(_, rest)| rest)
}
