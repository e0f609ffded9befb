//! What a server publishes in OpenAPI, without its prose.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use kubecompat_document::{Json, patch};
use kubecompat_engine::release::format::{Api, Operation};
use kubecompat_meta::{GroupVersion, Gvk};
use serde_json::Value;

use super::server::Server;

const UNSERVED_GROUPS: [&str; 3] = ["admission.k8s.io", "extensions", "imagepolicy.k8s.io"];

#[derive(Default)]
pub struct Published {
    pub schemas: BTreeMap<String, Value>,
    pub operations: Vec<Operation>,
    /// The schemas come from OpenAPI v2, since the server has no v3.
    pub is_v2: bool,
    served: BTreeSet<GroupVersion>,
}

impl Published {
    /// Adds a server's schemas, and gives its resources their paths.
    pub fn read(&mut self, server: &Server, apis: &mut [Api]) -> Result<()> {
        self.is_v2 = server.get("/openapi/v3")?.status != 200;
        let v2 = server.get("/openapi/v2")?.body;
        for api in apis {
            self.served.insert(api.group_version.clone());
            let v3 = server.get(&format!("/openapi/v3{}", api.group_version.path()))?;
            api.published = v3.status == 200;
            for (name, schema) in v3.body.entries("components.schemas") {
                let schema = without_prose(schema);
                let first = self.schemas.entry(name.clone()).or_insert_with(|| schema.clone());
                api.schema_variants
                    .extend(patch::between(first, &schema).map(|variant| (name.clone(), variant)));
            }
            self.read_paths(if api.published { &v3.body } else { &v2 }, api);
        }
        if self.is_v2 {
            self.schemas.extend(
                v2.entries("definitions").map(|(name, schema)| (name.clone(), without_prose(schema))),
            );
        }
        Ok(())
    }

    fn read_paths(&mut self, document: &Value, api: &mut Api) {
        let prefix = format!("{}/", api.group_version.path());
        for (path, item) in document.entries("paths") {
            let Some((resource_name, pattern)) = path.strip_prefix(&prefix).and_then(resource_of) else {
                continue;
            };
            let Some(at) = api.resources.iter().position(|resource| resource.name() == resource_name) else {
                continue;
            };
            let own_type = type_of(document, &api.kind_of(&api.resources[at]));
            let operations = item.entries("").filter(|(method, _)| *method != "parameters");
            let indices = operations
                .map(|(method, operation)| self.intern(read_operation(method, operation, item, own_type)));
            api.resources[at].paths.insert(pattern, indices.collect());
        }
    }

    fn intern(&mut self, operation: Operation) -> usize {
        self.operations.iter().position(|known| *known == operation).unwrap_or_else(|| {
            self.operations.push(operation);
            self.operations.len() - 1
        })
    }

    /// Every group version registers `DeleteOptions`, whether or not it is served. From 1.36 a document names only
    /// its own there, and then the versions of a group are those that `in_binary` finds.
    pub fn registered(&self, in_binary: impl Fn(&str) -> Vec<GroupVersion>) -> BTreeSet<GroupVersion> {
        let options = self.schemas.get("io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions");
        let kinds = options.into_iter().flat_map(|schema| schema.items("x-kubernetes-group-version-kind"));
        let mut registered: BTreeSet<_> =
            kinds.map(|gvk| GroupVersion::new(gvk.text("group"), gvk.text("version"))).collect();
        if registered.iter().all(|api| api.group.is_empty()) {
            let groups = self.served.iter().map(|api| api.group.as_str()).chain(UNSERVED_GROUPS);
            registered.extend(groups.flat_map(in_binary));
        }
        registered.extend(self.served.iter().cloned());
        registered
    }
}

/// The resource that a path serves, and the path with `*` for its plural.
fn resource_of(path: &str) -> Option<(String, String)> {
    let rest = path.strip_prefix("watch/").unwrap_or(path);
    let rest = rest.strip_prefix("namespaces/{namespace}/").unwrap_or(rest);
    let segments: Vec<&str> = rest.split('/').collect();
    let plural = segments.first().filter(|plural| !plural.is_empty())?;
    let name =
        segments.get(2).map_or_else(|| (*plural).into(), |subresource| format!("{plural}/{subresource}"));
    Some((name, format!("{}*{}", path.strip_suffix(rest)?, rest.strip_prefix(plural)?)))
}

fn type_of<'a>(document: &'a Value, gvk: &Gvk) -> Option<&'a str> {
    let is_wanted = |tag: &Value| {
        (tag.text("group"), tag.text("version"), tag.text("kind")) == (gvk.group(), gvk.version(), &gvk.kind)
    };
    let mut schemas = document.entries("components.schemas").chain(document.entries("definitions"));
    schemas
        .find(|(_, schema)| schema.items("x-kubernetes-group-version-kind").iter().any(is_wanted))
        .map(|(name, _)| name.as_str())
}

fn read_operation(method: &str, operation: &Value, item: &Value, own_type: Option<&str>) -> Operation {
    let parameters = || item.items("parameters").iter().chain(operation.items("parameters"));
    let query = parameters().filter(|parameter| parameter.text("in") == "query");
    let typed = |parameter: &Value| {
        (parameter.text("name").into(), [parameter.text("schema.type"), parameter.text("type")].concat())
    };
    // v3 has a schema for each media type, where v2 has one.
    let type_in = |holder: &Value| {
        let holder = holder.entries("content").next().map_or(holder, |(_, media)| media);
        let name = holder.entry_of("schema", "$ref")?.rsplit('/').next()?;
        let suffix =
            own_type.and_then(|own| name.strip_prefix(own)).filter(|suffix| ["", "List"].contains(suffix));
        Some(suffix.map_or_else(|| name.into(), |suffix| format!("{{type}}{suffix}")))
    };
    let body = parameters().find(|parameter| parameter.text("in") == "body");
    Operation {
        method: method.into(),
        action: operation.text("x-kubernetes-action").into(),
        query: query.map(typed).collect(),
        request: type_in(body.unwrap_or_else(|| operation.at("requestBody"))),
        response: type_in(operation.at("responses.200")),
    }
}

fn without_prose(schema: &Value) -> Value {
    match schema {
        Value::Array(items) => items.iter().map(without_prose).collect(),
        Value::Object(members) => {
            // A property that is itself named `description` holds an object.
            let kept = members.iter().filter(|(key, value)| !(*key == "description" && value.is_string()));
            kept.map(|(key, value)| (key.clone(), without_prose(value))).collect()
        }
        scalar => scalar.clone(),
    }
}
