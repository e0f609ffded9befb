//! The OpenAPI panel: the visible rows of a group version's tree of fields.

mod search;
mod subject;

use kubecompat_engine::config::Config;
use kubecompat_engine::release::Api;
use kubecompat_engine::schema::{Field, Shape, TypeId};
use kubecompat_engine::server::openapi;
use kubecompat_meta::text::nearest;
use kubecompat_meta::{GroupVersion, Gvk, Order, Path};
use kubecompat_scenario::question::SchemaQuery;
use kubecompat_scenario::report::{SchemaPanel, SchemaRow};
use search::Search;
pub use subject::Subject;

use super::fields::{self, Catalog, Gating};
use crate::diagnose::wording;
use crate::timeline;

const MAX_MATCHES: usize = 300;

pub fn panel(catalog: Catalog, query: &SchemaQuery, subject: &Subject) -> Option<SchemaPanel> {
    let (config, search) = (catalog.config, Search::new(&query.search));
    let find = |wanted: &GroupVersion| config.served_apis().find(|api| api.group_version == *wanted);
    let asked = query.api_version.as_deref().and_then(|asked| GroupVersion::parse(asked).ok());
    let api = (asked.as_ref().and_then(find))
        .or_else(|| find(&subject.gvk.as_ref()?.group_version))
        .or_else(|| config.served_apis().next())?;
    let api = search.better_api(config, &api.group_version).as_ref().and_then(find).unwrap_or(api);
    let own_kind = subject.gvk.as_ref().filter(|gvk| gvk.group_version == api.group_version);
    let is_filtering = query.inert_only || !search.is_empty();
    let is_about_subject = !is_filtering && query.target.is_none() && (own_kind.is_some() || asked.is_none());
    let summary = subject.summary.clone().filter(|_| is_about_subject);
    let subject = Some(subject).filter(|_| own_kind.is_some() && !is_filtering && query.target.is_none());
    let is_as_asked = asked.as_ref().is_none_or(|asked| *asked == api.group_version);
    let mut tree = Tree {
        catalog,
        query,
        search,
        is_filtering,
        target: query
            .target
            .as_deref()
            .filter(|_| is_as_asked)
            .or(subject.and_then(|own| own.at_cursor.as_deref())),
        used: subject.map_or(&[], |subject| &subject.inert),
        kind: api.group_version.with_kind(""),
        gating: Gating::default(),
        rows: Vec::new(),
        matches: 0,
        ancestors: Vec::new(),
    };
    let mut kinds: Vec<_> = openapi::served_kinds(config, api).collect();
    let is_own = |kind: &str| own_kind.is_some_and(|own| own.kind == kind);
    kinds.order_by_key(|(kind, _)| !is_own(kind));
    for (kind, id) in kinds {
        tree.kind = api.group_version.with_kind(kind);
        tree.gating = Gating::of(config, &tree.kind);
        let opens = subject.is_some_and(|subject| subject.inert.is_empty()) && is_own(kind);
        tree.visit(kind, &Shape::Named(id), None, Wanted { shown: !is_filtering, open: opens });
    }
    let not_published = (!openapi::is_published(config) || !api.published).then(|| {
        format!(
            "This server publishes no OpenAPI v3 for {}. The schemas shown are its own, in that form.",
            api.group_version
        )
    });
    let missing = match (&query.api_version, &query.target) {
        (Some(name), target) if asked.as_ref().and_then(find).is_none() => {
            Some(missing_api(config, name, asked.as_ref(), target.as_deref()))
        }
        (_, Some(target)) if is_as_asked => missing_field(config, api, target),
        _ => None,
    };
    Some(SchemaPanel {
        api_version: api.group_version.to_string(),
        api_versions: config.served_apis().map(|api| api.group_version.to_string()).collect(),
        path: format!("/openapi/v3{}", api.group_version.path()),
        not_published,
        target: tree.target.map(String::from),
        missing,
        summary,
        truncated: tree.matches > MAX_MATCHES,
        rows: tree.rows,
    })
}

fn missing_api(config: &Config, name: &str, asked: Option<&GroupVersion>, target: Option<&str>) -> String {
    let kind = target.and_then(|target| target.split('.').next()).unwrap_or_default();
    let is_custom = asked.is_some_and(|asked| {
        !config.release.is_custom(asked) && wording::absent(config, &asked.with_kind(kind)).is_none()
    });
    if is_custom {
        format!("{name} is not built in. To see it, load its CustomResourceDefinition under Schemas.")
    } else {
        format!("This server does not serve {name}. Discovery says why.")
    }
}

fn missing_field(config: &Config, api: &Api, target: &str) -> Option<String> {
    let (graph, mut names) = (config.types(), target.split('.'));
    let kind = names.next()?;
    let Some((_, root)) = openapi::served_kinds(config, api).find(|(own, _)| *own == kind) else {
        return Some(format!("This server does not serve {kind} in {}.", api.group_version));
    };
    let (mut owner, mut parent) = (Some(root), kind.to_owned());
    for name in names {
        let fields = owner.map_or(&[][..], |owner| graph.get(owner).fields());
        let Some(field) = fields.iter().find(|field| field.name == name) else {
            let known = timeline::where_known(
                config,
                &api.group_version.with_kind(kind),
                &Path::parse(within_kind(target)),
            );
            let meant = nearest(name, fields.iter().map(|field| field.name.as_str()));
            let hint = known
                .map(|known| format!("; {known}."))
                .or(meant.map(|meant| format!("; did you mean {meant}?")));
            return Some(format!(
                "{parent} has no field {name} on this server{}",
                hint.unwrap_or(".".into())
            ));
        };
        (owner, parent) = (graph.struct_within(&field.shape), fields::child_path(&parent, name));
    }
    None
}

struct Tree<'a> {
    catalog: Catalog<'a>,
    query: &'a SchemaQuery,
    search: Search,
    is_filtering: bool,
    target: Option<&'a str>,
    /// The paths of the inert fields that the manifest uses.
    used: &'a [String],
    /// The one being walked.
    kind: Gvk,
    gating: Gating<'a>,
    rows: Vec<SchemaRow>,
    matches: usize,
    ancestors: Vec<TypeId>,
}

/// What is asked of a row whatever the filter.
struct Wanted {
    shown: bool,
    /// With all its fields.
    open: bool,
}

impl Tree<'_> {
    /// Says whether the row is shown. One that is not open still shows the way to a match or to a field of note.
    fn visit(&mut self, path: &str, shape: &Shape, owner: Option<TypeId>, wanted: Wanted) -> bool {
        let (graph, name) = (self.catalog.config.types(), path.rsplit('.').next().unwrap_or_default());
        let is_match = self.is_filtering && self.passes_filter(path, name);
        self.matches += usize::from(is_match);
        let is_of_note = self.target.into_iter().chain(self.used.iter().map(String::as_str)).any(|noted| {
            noted.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        });
        let inner = graph.struct_within(shape).filter(|id| !graph.get(*id).fields().is_empty());
        let is_open = wanted.open
            || self.query.expanded.contains(path)
            || self
                .target
                .and_then(|target| target.rsplit_once('.'))
                .is_some_and(|(parent, _)| parent == path)
            || (is_match && owner.is_none() && !self.query.inert_only);
        let (first, depth, mut omitted) = (self.rows.len(), self.ancestors.len(), 0);
        // A type that contains itself is searched once.
        let is_searched =
            |id: &TypeId| self.is_filtering && self.matches <= MAX_MATCHES && !self.ancestors.contains(id);
        if let Some(id) = inner.filter(|id| is_open || is_of_note || is_searched(id)) {
            let mut fields: Vec<&Field> = graph.get(id).fields().iter().collect();
            fields.order_by_key(|field| &field.name);
            self.ancestors.push(id);
            for field in fields {
                let wanted = Wanted { shown: is_open, open: false };
                omitted += usize::from(!self.visit(
                    &format!("{path}.{}", field.name),
                    &field.shape,
                    Some(id),
                    wanted,
                ));
            }
            self.ancestors.pop();
        }
        let is_shown = wanted.shown
            || is_of_note
            || self.rows.len() > first
            || (is_match && self.matches <= MAX_MATCHES);
        if self.query.collapsed.contains(path) {
            self.rows.truncate(first);
        }
        if is_shown {
            let expanded = self.rows.len() > first;
            let omitted = if expanded { omitted } else { 0 };
            let row = SchemaRow {
                depth,
                expandable: inner.is_some(),
                expanded,
                omitted,
                ..self.row(path, name, shape, owner)
            };
            self.rows.insert(first, row);
        }
        is_shown
    }

    fn passes_filter(&self, path: &str, name: &str) -> bool {
        let inner_path = within_kind(path);
        let is_found = self.search.finds(path, name)
            || self.gating.gates_at(inner_path).any(|gate| self.search.names_gate(gate))
            || (self.query.inert_only && self.search.finds(&self.kind.kind, &self.kind.kind));
        is_found && (!self.query.inert_only || self.gating.note_at(self.catalog.config, inner_path).is_some())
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
            omitted: 0,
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
