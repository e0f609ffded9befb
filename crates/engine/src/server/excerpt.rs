//! OpenAPI in excerpts, so that the model of kubectl need not have megabytes built for it at each keystroke.
//!
//! A real server ignores these two parameters and sends the whole document, which holds the same facts.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::GroupVersion;
use serde_json::{Value, json};

use super::patch::media_types;
use super::{Reply, Request, openapi, validates_fields};
use crate::config::{Config, behavior};
use crate::schema::publish;

/// For `apps/v1/Operator`: the name of its `definition`, and its `patch` operation.
pub const OF_KIND: &str = "x-kubecompat-kind";
pub const OF_DEFINITION: &str = "x-kubecompat-definition";

/// `None` if the request is for no excerpt.
pub(super) fn answer(config: &Config, request: &Request) -> Option<Reply> {
    let document = request.path().strip_prefix("/openapi/")?;
    let is_v2 = document == "v2";
    let excerpt = match request.parameter(OF_KIND) {
        Some(kind) => of_kind(config, &kind),
        None => definition(config, &request.parameter(OF_DEFINITION)?, is_v2),
    };
    let is_published = is_v2
        || (openapi::is_published(config)
            && config
                .served_apis()
                .any(|api| api.published && document.strip_prefix("v3") == Some(&api.group_version.path())));
    Some(Ok(if is_published {
        (200, excerpt.unwrap_or_default())
    } else {
        (404, "404 page not found\n".into())
    }))
}

fn of_kind(config: &Config, named: &str) -> Option<Value> {
    let (api, kind) = named.rsplit_once('/')?;
    let api = GroupVersion::parse(api).ok()?;
    let is_named = |own: &str| own == kind || kind.strip_suffix("List") == Some(own);
    let resource = config
        .served(&api)
        .find(|resource| resource.subresource().is_none() && is_named(&resource.listing.kind))?;
    let id = config.release.type_of(&api.with_kind(kind))?;
    let mut operations =
        resource.paths.values().flatten().filter_map(|index| config.release.operations.get(*index));
    let patch = operations
        .find(|operation| operation.method == "patch" && resource.listing.kind == kind)
        .map(|operation| {
            let names = operation.query.iter().map(|(name, _)| name.as_str());
            let offered: Value =
                names.filter(|name| *name != "fieldValidation" || validates_fields(config)).collect();
            json!({"parameters": offered, "consumes": media_types(!id.is_custom())})
        });
    let mut excerpt = json!({"definition": config.types().get(id).name});
    excerpt.set("patch", patch);
    Some(excerpt)
}

fn definition(config: &Config, name: &str, is_v2: bool) -> Option<Value> {
    let mut schema = publish::schema(config.types(), config.types().find(name)?);
    if is_v2 {
        to_v2(config, &mut schema);
    }
    Some(schema)
}

/// v2 cannot say "one of", "or null" or "and any other field", and says less instead.
fn to_v2(config: &Config, schema: &mut Value) {
    if schema.items("oneOf").iter().any(|choice| choice.text("type") == "string") && !schema.has("type") {
        schema.set("type", "string");
    }
    let keeps_unknown = schema.is_true("x-kubernetes-preserve-unknown-fields");
    if keeps_unknown || schema.is_true("nullable") {
        let keeps_type = !schema.is_true("nullable")
            && schema.text("type") == "object"
            && config.has(behavior::OPEN_OBJECTS_HAVE_A_TYPE);
        schema.set("type", keeps_type.then_some("object"));
        schema.remove("items");
        schema.remove("properties");
    }
    let is_nullable =
        |name: &&str| schema.at("properties").get(name).is_some_and(|property| property.is_true("nullable"));
    let required: Value = schema.texts("required").filter(|name| !is_nullable(name)).collect();
    schema.set("required", required);
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(properties)) => {
                properties.values_mut().for_each(|property| to_v2(config, property))
            }
            ("items" | "additionalProperties", inner @ Value::Object(_)) => to_v2(config, inner),
            _ => {}
        }
    }
}
