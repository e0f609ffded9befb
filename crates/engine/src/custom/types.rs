//! A CRD's schemas as types of the graph, for the tree of fields, the editor and OpenAPI.

use std::sync::Arc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Gvk;
use kubecompat_structural::{COMMON_FIELDS, EMBEDDED, INT_OR_STRING, PRESERVE, Schema};
use serde_json::{Map, Value, json};

use super::behavior;
use super::decode::OBJECT_META;
use crate::config::Config;
use crate::schema::{Body, Field, Omit, Opaque, SchemaPatch, Shape, Type, TypeId, publish};

const LIST_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ListMeta";

/// A kind's list stands right after it.
pub fn list_type(kind: TypeId) -> TypeId {
    TypeId { index: kind.index + 1, ..kind }
}

pub struct Builder<'a> {
    config: &'a Config,
    layer: usize,
    types: Vec<Type>,
    /// The schema of the version at hand, and the keys that lead from it to the part at hand.
    root: Arc<Value>,
    keys: Vec<Arc<str>>,
}

impl<'a> Builder<'a> {
    pub fn new(config: &'a Config, layer: usize) -> Self {
        Self { config, layer, types: Vec::new(), root: Arc::default(), keys: Vec::new() }
    }

    pub fn finish(self) -> Arc<[Type]> {
        self.types.into()
    }

    /// Adds a kind's list too. Only these two are published, each whole.
    pub fn add_kind(&mut self, gvk: &Gvk, list_kind: &str, version: &Value, root: &Arc<Value>) -> TypeId {
        self.root = Arc::clone(root);
        let package = gvk.group().rsplit('.').chain([gvk.version()]).collect::<Vec<_>>().join(".");
        let identity = |kind: &str| json!([{"group": gvk.group(), "version": gvk.version(), "kind": kind}]);
        let name = format!("{package}.{}", gvk.kind);

        let mut list = json!({"required": ["items"], "x-kubernetes-group-version-kind": identity(list_kind)});
        list.set("type", self.config.has(behavior::LIST_SCHEMA_HAS_TYPE).then_some("object"));
        list.set("properties.items", json!({"type": "array", "items": publish::reference(&name)}));
        add_common_fields(&mut list, LIST_META);

        let mut additions = json!({"x-kubernetes-group-version-kind": identity(&gvk.kind)});
        let selectable = version
            .items("selectableFields")
            .iter()
            .map(|field| json!({"fieldPath": field.text("jsonPath").trim_start_matches('.')}));
        let is_published = !version.lacks("selectableFields")
            || self.config.has(behavior::EMPTY_SELECTABLE_FIELDS_PUBLISHED);
        if is_published && self.config.is_on("CustomResourceFieldSelectors") {
            [&mut additions, &mut list].into_iter().for_each(|own| {
                own.set("x-kubernetes-selectable-fields", selectable.clone().collect::<Value>())
            });
        }
        let (fields, root) = (self.fields(Schema(root), true), Arc::clone(root));
        let whole = SchemaPatch::derived(move || {
            let mut whole = published(Schema(&root));
            additions.entries("").for_each(|(key, value)| whole.set(key, value.clone()));
            whole
        });
        let id = self.add(name, Body::Struct(fields), Some(whole));
        self.add(format!("{package}.{list_kind}"), Body::Struct(Vec::new()), Some(SchemaPatch::Given(list)));
        id
    }

    fn add(&mut self, name: String, body: Body, schema_patch: Option<SchemaPatch>) -> TypeId {
        self.types.push(Type::new(name, body, schema_patch));
        TypeId { layer: self.layer, index: self.types.len() - 1 }
    }

    fn fields(&mut self, schema: Schema, is_resource: bool) -> Vec<Field> {
        let field =
            |name: &str, shape| Field { name: name.into(), shape, omit: Omit::Empty, embedded_in: None };
        let metadata = self.config.types().find(OBJECT_META).map_or(Shape::String, Shape::Named);
        let common =
            COMMON_FIELDS.into_iter().zip([Shape::String, Shape::String, metadata]).filter(|_| is_resource);
        let own = schema.properties().filter(|(name, _)| !(is_resource && COMMON_FIELDS.contains(name)));
        common
            .chain(own.map(|(name, inner)| (name, self.shape_at(&["properties", name], name, inner))))
            .map(|(name, shape)| field(name, shape))
            .collect()
    }

    fn shape_at(&mut self, keys: &[&str], name: &str, schema: Schema) -> Shape {
        self.keys.extend(keys.iter().map(|key| Arc::from(*key)));
        let shape = self.shape(name, schema);
        self.keys.truncate(self.keys.len() - keys.len());
        shape
    }

    /// An object has no name of its own, and takes that of its field.
    fn shape(&mut self, name: &str, schema: Schema) -> Shape {
        let mut opaque = |name: &str, opaque| Shape::Named(self.add(name.into(), Body::Opaque(opaque), None));
        match (schema.kind(), schema.every()) {
            _ if schema.is_true(INT_OR_STRING) => opaque("IntOrString", Opaque::IntOrString),
            ("boolean", _) => Shape::Bool,
            ("integer", _) => Shape::Int64,
            ("number", _) => Shape::Float,
            ("string", _) => Shape::String,
            ("array", _) => Shape::List(Box::new(self.shape_at(&["items"], name, schema.item()))),
            ("object", Some(entry)) => {
                let key = if schema.has("items") { "items" } else { "additionalProperties" };
                Shape::Map(Box::new(self.shape_at(&[key], name, entry)))
            }
            ("object", None)
                if schema.has("properties") || schema.is_true(EMBEDDED) || !schema.is_true(PRESERVE) =>
            {
                let fields = self.fields(schema, schema.is_true(EMBEDDED));
                let (root, keys) = (Arc::clone(&self.root), self.keys.clone());
                let outline = SchemaPatch::derived(move || {
                    let own = keys.iter().try_fold(&*root, |outer, key| outer.get(&**key));
                    own.map(|own| outline(Schema(own))).unwrap_or_default()
                });
                Shape::Named(self.add(name.into(), Body::Struct(fields), Some(outline)))
            }
            _ => opaque("any", Opaque::Any),
        }
    }
}

/// What the page says of an object's fields, without the schemas below them.
fn outline(schema: Schema) -> Value {
    let summary = |(name, inner): (&str, Schema)| {
        let mut summary = json!({});
        for keyword in ["description", "enum", "items.enum"] {
            summary.set(keyword, inner.at(keyword).clone());
        }
        (name.to_string(), summary)
    };
    json!({"required": schema.at("required"), "properties": schema.properties().map(summary).collect::<Map<_, _>>()})
}

fn add_common_fields(schema: &mut Value, metadata: &str) {
    schema.set("properties.apiVersion", json!({"type": "string"}));
    schema.set("properties.kind", json!({"type": "string"}));
    schema.set("properties.metadata", json!({"allOf": [publish::reference(metadata)]}));
}

fn published(schema: Schema) -> Value {
    let mut whole = if schema.is_given() { schema.0.clone() } else { json!({"type": "object"}) };
    publish::edit_each(&mut whole, &mut |inner| {
        inner.remove("example");
        inner.remove("externalDocs");
        let either = json!([{"type": "integer"}, {"type": "string"}]);
        let is_spelt_out = *inner.at("anyOf") == either
            || inner.items("allOf").first().is_some_and(|first| *first.at("anyOf") == either);
        if inner.is_true(INT_OR_STRING) && !is_spelt_out {
            if inner.has("anyOf") {
                inner.set("allOf", [&[json!({"anyOf": either})], inner.items("allOf")].concat());
            } else {
                inner.set("anyOf", either);
            }
        }
        if inner.is_true(EMBEDDED) {
            add_common_fields(inner, OBJECT_META);
            let missing = ["kind", "apiVersion"].into_iter().filter(|name| !Schema(inner).requires(name));
            inner.set("required", inner.texts("required").chain(missing).collect::<Value>());
        }
    });
    add_common_fields(&mut whole, OBJECT_META);
    whole
}
