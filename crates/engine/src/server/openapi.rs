//! OpenAPI v3, with inert fields marked. It has no descriptions, and each operation only its JSON form.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::{JsonMut, patch};
use kubecompat_meta::{Gather, Path};
use serde_json::{Map, Value, json};

use super::validates_fields;
use crate::config::{Config, behavior};
use crate::custom;
use crate::gated::{self, InertField};
use crate::release::format::Operation;
use crate::release::{Api, Resource};
use crate::schema::{Shape, TypeGraph, TypeId, publish};

const RESOURCE_LIST: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.APIResourceList";
const MARK: &str = "x-kubecompat-inert";

pub fn is_published(config: &Config) -> bool {
    config.is_on("OpenAPIV3")
}

pub fn index(config: &Config) -> Value {
    let paths = config.served_apis().filter(|api| api.published).map(|api| api.group_version.path());
    if config.has(behavior::OPENAPI_INDEX_IS_A_LIST) {
        return json!({"Paths": paths.map(|path| path.trim_start_matches('/').to_string()).gather::<BTreeSet<_>>()});
    }
    let entries = paths.map(|path| {
        (path.trim_start_matches('/').to_string(), json!({"serverRelativeURL": format!("/openapi/v3{path}")}))
    });
    json!({"paths": entries.gather::<Map<_, _>>()})
}

pub fn document(config: &Config, api: &Api, with_marks: bool) -> Value {
    let prefix = api.group_version.path();
    let is_custom = config.release.is_custom(&api.group_version);
    let mut paths = json!({});
    paths.set_entry(
        "",
        &format!("{prefix}/"),
        (!is_custom).then(|| json!({"get": {"responses": responses(Some(RESOURCE_LIST))}})),
    );
    for resource in config.served(&api.group_version) {
        for (pattern, operations) in &resource.paths {
            let operations = operations.iter().filter_map(|index| config.release.operations.get(*index));
            let mut item: Value = operations
                .map(|operation| (operation.method.clone(), describe(config, api, resource, operation)))
                .gather_object();
            let placeholders =
                pattern.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
            item.set("parameters", placeholders.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}})).collect::<Value>());
            paths.set_entry("", &format!("{prefix}/{}", pattern.replace('*', resource.plural())), item);
        }
    }
    let mut schemas = schemas_used_by(config, api, &paths);
    if with_marks && is_custom {
        mark_custom_fields(config, api, &mut schemas);
    } else if with_marks {
        mark_inert_fields(config, api, &mut schemas);
    }
    let info = if is_custom {
        json!({"title": "Kubernetes CRD Swagger", "version": "v0.1.0"})
    } else {
        json!({"title": "Kubernetes", "version": config.release.version})
    };
    json!({"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": schemas}})
}

fn content(type_name: &str) -> Value {
    json!({"application/json": {"schema": publish::reference(type_name)}})
}

fn responses(type_name: Option<&str>) -> Value {
    let mut ok = json!({"description": "OK"});
    ok.set("content", type_name.map(content));
    json!({"200": ok})
}

fn describe(config: &Config, api: &Api, resource: &Resource, operation: &Operation) -> Value {
    let gvk = api.kind_of(resource);
    let own = config.release.type_of(&gvk);
    let name_of = |id: Option<TypeId>| id.map_or("", |id| &config.types().get(id).name);
    let type_name = |recorded: &Option<String>| match (recorded.as_deref()?, own) {
        ("{type}List", Some(id)) if id.is_custom() => Some(name_of(Some(custom::list_type(id))).into()),
        (name, _) => Some(name.replace("{type}", name_of(own))),
    };
    let hides_field_validation = !validates_fields(config);
    let query =
        operation.query.iter().filter(|(name, _)| !(name == "fieldValidation" && hides_field_validation));
    let mut described = json!({
        "parameters": query.map(|(name, kind)| json!({"name": name, "in": "query", "schema": {"type": kind}})).collect::<Value>(),
        "responses": responses(type_name(&operation.response).as_deref()),
        "x-kubernetes-action": operation.action,
        "x-kubernetes-group-version-kind": {"group": gvk.group(), "version": gvk.version(), "kind": gvk.kind},
    });
    described.set("requestBody.content", type_name(&operation.request).as_deref().map(content));
    described
}

fn schemas_used_by(config: &Config, api: &Api, paths: &Value) -> Map<String, Value> {
    let (mut schemas, mut wanted) = (Map::new(), Vec::new());
    publish::references(paths, &mut |name| wanted.push(name.to_string()));
    while let Some(name) = wanted.pop() {
        let Some(id) = config.types().find(&name).filter(|_| !schemas.contains_key(&name)) else { continue };
        let mut schema = publish::schema(config.types(), id);
        api.schema_variants.get(&name).into_iter().for_each(|variant| patch::merge(&mut schema, variant));
        if !config.is_on("OpenAPIEnums") && !id.is_custom() {
            properties(&mut schema).for_each(|property| drop(property.remove("enum")));
        }
        publish::references(&schema, &mut |name| wanted.push(name.to_string()));
        schemas.insert(name, schema);
    }
    schemas
}

fn properties(schema: &mut Value) -> impl Iterator<Item = &mut Value> {
    schema.at_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut)
}

/// The kinds of a group version that have objects, with their types.
pub fn served_kinds<'a>(config: &'a Config, api: &'a Api) -> impl Iterator<Item = (&'a str, TypeId)> {
    let main = config.served(&api.group_version).filter(|resource| resource.subresource().is_none());
    main.filter_map(|resource| {
        Some((resource.listing.kind.as_str(), config.release.type_of(&api.kind_of(resource))?))
    })
}

/// A custom kind is published whole, so each field has one place.
fn mark_custom_fields(config: &Config, api: &Api, schemas: &mut Map<String, Value>) {
    for (kind, root) in served_kinds(config, api) {
        for field in gated::inert_fields(config, &api.group_version.with_kind(kind)) {
            for path in field.paths {
                let whole = schemas.get_mut(&config.types().get(root).name);
                let property =
                    whole.and_then(|whole| kubecompat_structural::at_path_mut(whole, &Path::parse(path).0));
                property.into_iter().for_each(|property| property.set(MARK, gated::mark(config, field.rule)));
            }
        }
    }
}

/// A type is published once, so a mark lists its paths unless every use of the field is inert in the same way.
fn mark_inert_fields(config: &Config, api: &Api, schemas: &mut Map<String, Value>) {
    type Uses<'a> = Vec<(InertField<'a>, Vec<String>)>;
    let graph = config.types();
    let mut by_field: BTreeMap<(TypeId, &str), Uses> = BTreeMap::new();
    for (kind, root) in served_kinds(config, api) {
        for field in gated::inert_fields_and_values(config, &api.group_version.with_kind(kind)) {
            for path in field.paths {
                let Some((owner, declared)) = graph.field_at(root, &path.replace("[]", "")) else { continue };
                let uses = by_field.entry((owner, &declared.name)).or_default();
                match uses.iter_mut().find(|(same, _)| std::ptr::eq(same.rule, field.rule)) {
                    Some((_, paths)) => paths.push(format!("{kind}.{path}")),
                    None => uses.push((field, vec![format!("{kind}.{path}")])),
                }
            }
        }
    }
    for ((owner, name), uses) in by_field {
        let all_uses: usize = served_kinds(config, api)
            .map(|(_, root)| count_uses(graph, &Shape::Named(root), owner, &mut Vec::new()))
            .sum();
        let mut marks = uses.into_iter().map(|(field, paths)| {
            let mut mark = gated::mark(config, field.rule);
            mark.set("onlyForValue", field.only.cloned());
            mark.set("paths", Some(paths).filter(|paths| paths.len() < all_uses));
            mark
        });
        let mut mark = marks.next().unwrap_or_default();
        mark.set("elsewhere", Some(marks.collect::<Vec<_>>()).filter(|others| !others.is_empty()));
        if let Some(property) = schemas
            .get_mut(&graph.get(owner).name)
            .and_then(|schema| schema.at_mut("properties")?.get_mut(name))
        {
            property.set(MARK, mark);
        }
    }
}

/// In how many places a struct occurs below a shape.
fn count_uses(graph: &TypeGraph, shape: &Shape, wanted: TypeId, ancestors: &mut Vec<TypeId>) -> usize {
    let Some(id) = graph.struct_within(shape).filter(|id| !ancestors.contains(id)) else { return 0 };
    ancestors.push(id);
    let below: usize =
        graph.get(id).fields().iter().map(|field| count_uses(graph, &field.shape, wanted, ancestors)).sum();
    ancestors.pop();
    below + usize::from(id == wanted)
}
