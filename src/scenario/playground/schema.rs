//! The OpenAPI panel: the visible rows of a group version's tree of fields.

use std::collections::{BTreeMap, BTreeSet};

use super::wording;
use crate::engine::config::Config;
use crate::engine::document::Json;
use crate::engine::kinds::gated;
use crate::engine::release::gated::GateRule;
use crate::engine::schema::{Field, Shape, TypeGraph, TypeId};
use crate::engine::server::openapi;
use crate::scenario::question::SchemaQuery;
use crate::scenario::report::{InertNote, SchemaPanel, SchemaRow};

const MAX_MATCHES: usize = 300;

/// `fallback` is the API version to show if the query names none that is served.
pub fn panel(config: &Config, query: &SchemaQuery, fallback: Option<&str>) -> Option<SchemaPanel> {
    let find = |wanted: Option<&str>| {
        config.served_apis().find(|api| Some(api.group_version.to_string().as_str()) == wanted)
    };
    let api = find(query.api_version.as_deref())
        .or_else(|| find(fallback))
        .or_else(|| config.served_apis().next())?;
    let search = query.search.trim().to_lowercase();
    let mut tree = Tree {
        config,
        query,
        search,
        inert: BTreeMap::new(),
        unverified: BTreeSet::new(),
        rows: Vec::new(),
        matches: 0,
        ancestors: Vec::new(),
    };
    for (kind, id) in openapi::served_kinds(config, api) {
        let gvk = api.group_version.with_kind(kind);
        let in_tree = |path: &String| format!("{kind}.{}", path.replace("[]", ""));
        tree.inert = gated::inert_fields(config, &gvk)
            .flat_map(|field| field.paths.iter().map(move |path| (in_tree(path), field.rule)))
            .collect();
        tree.unverified = gated::unverified(config, &gvk).iter().map(in_tree).collect();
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
    config: &'a Config,
    query: &'a SchemaQuery,
    search: String,
    /// Of the kind being walked.
    inert: BTreeMap<String, &'a GateRule>,
    unverified: BTreeSet<String>,
    rows: Vec<SchemaRow>,
    matches: usize,
    ancestors: Vec<TypeId>,
}

impl Tree<'_> {
    /// `was_opened` says that the reader opened the parent, whose fields then show whatever the filter.
    fn visit(&mut self, path: &str, name: &str, shape: &Shape, owner: Option<TypeId>, was_opened: bool) {
        let graph = self.config.types();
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
        is_found && (!self.query.inert_only || self.inert.contains_key(path))
    }

    fn row(&self, path: &str, name: &str, shape: &Shape, owner: Option<TypeId>) -> SchemaRow {
        let (config, graph) = (self.config, self.config.types());
        let published = owner.and_then(|id| graph.get(id).schema_patch.as_ref());
        let property = published.and_then(|schema| schema.at("properties").get(name));
        let below = format!("{path}.");
        SchemaRow {
            path: path.into(),
            depth: 0,
            name: name.into(),
            type_name: type_name(graph, shape),
            required: published
                .is_some_and(|schema| schema.texts("required").any(|required| required == name)),
            values: property
                .into_iter()
                .flat_map(|property| property.texts("enum"))
                .map(String::from)
                .collect(),
            expandable: false,
            expanded: false,
            inert: self.inert.get(path).map(|rule| InertNote {
                outcome: rule.outcome.name().into(),
                reason: wording::inert(config, rule),
                remedy: wording::remedy(config, &rule.gates, None),
            }),
            unverified: self.unverified.contains(path),
            inert_below: self
                .inert
                .range(below.clone()..)
                .take_while(|(other, _)| other.starts_with(&below))
                .count(),
        }
    }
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
        Shape::Named(id) => graph.get(*id).short_name().into(),
    }
}
