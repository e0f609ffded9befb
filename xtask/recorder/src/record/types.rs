//! API types: their Go declarations from the binary, and their schemas from its OpenAPI.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use kubecompat_document::{Json, JsonMut, patch};
use kubecompat_engine::config::behavior::TYPE_ERRORS_NAME_EMBEDDED_STRUCTS;
use kubecompat_engine::schema::{FieldRecord, Omit, Opaque, TypeGraph, TypeRecord, publish};
use kubecompat_meta::{GroupVersion, Version};
use serde_json::Value;

use super::go_binary::{Descriptor, GoBinary, Kind};
use super::openapi::Published;

pub type Kinds = BTreeMap<GroupVersion, BTreeMap<String, String>>;

/// autoscaling/v1 keeps these in annotations, so no kind leads to them. Up to 1.35 v2beta1 has their like.
const IN_ANNOTATIONS: [&str; 3] = ["MetricSpec", "MetricStatus", "HorizontalPodAutoscalerCondition"];

pub fn record(
    binary: &GoBinary,
    published: &Published,
    version: Version,
) -> Result<(Kinds, BTreeMap<String, TypeRecord>)> {
    let structs: BTreeMap<String, Descriptor> =
        binary.structs().into_iter().map(|(name, found)| (openapi_name(&name), found)).collect();
    let kinds = registered_kinds(binary, &structs, published);
    let mut declarations = Declarations { binary, types: BTreeMap::new() };
    let lacks_v2beta1 = !kinds.contains_key(&GroupVersion::new("autoscaling", "v2beta1"));
    let in_annotations = IN_ANNOTATIONS.map(|name| format!("io.k8s.api.autoscaling.v1.{name}"));
    let of_kinds = kinds.values().flat_map(BTreeMap::values);
    for name in
        published.schemas.keys().chain(of_kinds).chain(in_annotations.iter().filter(|_| lacks_v2beta1))
    {
        match structs.get(name) {
            Some(descriptor) => {
                drop(declarations.notation(*descriptor).with_context(|| format!("in {name}"))?)
            }
            // The linker drops a descriptor that only OpenAPI refers to.
            None => drop(declarations.types.insert(name.clone(), TypeRecord::default())),
        }
    }
    let mut types = declarations.types;
    if !TYPE_ERRORS_NAME_EMBEDDED_STRUCTS.holds_in(version) {
        types.values_mut().for_each(|record| record.embedded.clear());
    }
    let graph = TypeGraph::new(types.clone()).map_err(anyhow::Error::msg)?;
    for ((id, _), (name, record)) in graph.iter().zip(&mut types) {
        let implied = publish::implied_schema(&graph, id);
        let schema = published
            .schemas
            .get(name)
            .map(|schema| if published.is_v2 { as_v3(schema, &implied) } else { schema.clone() });
        record.schema = schema.and_then(|schema| patch::between(&implied, &schema));
    }
    Ok((kinds, types))
}

/// `k8s.io/api/apps/v1.Deployment` is `io.k8s.api.apps.v1.Deployment`.
fn openapi_name(go_name: &str) -> String {
    go_name.replacen("k8s.io/", "io.k8s.", 1).replace('/', ".")
}

/// The implied v3 schema, with what a v2 definition adds to it.
fn as_v3(definition: &Value, implied: &Value) -> Value {
    let mut schema = definition.clone();
    for (name, property) in definition.entries("properties") {
        let mut merged = implied.at("properties").get(name).cloned().unwrap_or_default();
        for (key, value) in property.entries("").filter(|(key, _)| key.starts_with("x-") || *key == "enum") {
            merged.set_entry("", key, value.clone());
        }
        schema.set_entry("properties", name, merged);
    }
    schema
}

/// A kind is a struct with a `kind` field, in the package of a registered group version.
fn registered_kinds(
    binary: &GoBinary,
    structs: &BTreeMap<String, Descriptor>,
    published: &Published,
) -> Kinds {
    let is_kind = |descriptor: Descriptor| {
        let first =
            binary.fields(descriptor).into_iter().next().and_then(|field| binary.name(field.descriptor));
        first.is_some_and(|name| name.ends_with(".TypeMeta"))
    };
    // Each with its version, its name and that of its type.
    let kinds_in = |group: &str| -> Vec<(&str, &str, &String)> {
        let folder = match group.split('.').next() {
            Some("") | None => "core",
            Some("internal") => "apiserverinternal",
            Some(label) => label,
        };
        let declared = structs.iter().filter_map(|(name, descriptor)| {
            let [kind, version, declared_in] = name.rsplit('.').take(3).collect::<Vec<_>>()[..] else {
                return None;
            };
            (declared_in == folder && version.starts_with('v') && is_kind(*descriptor))
                .then_some((version, kind, name))
        });
        declared.collect()
    };
    let versions_of =
        |group: &str| kinds_in(group).iter().map(|(version, ..)| GroupVersion::new(group, version)).collect();
    let with_kinds = |api: GroupVersion| {
        let own = kinds_in(&api.group).into_iter().filter(|(version, ..)| *version == api.version);
        let kinds = own.map(|(_, kind, name)| (kind.to_string(), name.clone())).collect();
        (api, kinds)
    };
    published.registered(versions_of).into_iter().map(with_kinds).collect()
}

struct Declarations<'a> {
    binary: &'a GoBinary,
    types: BTreeMap<String, TypeRecord>,
}

impl Declarations<'_> {
    /// A type in Go's notation, declaring the named types within it.
    fn notation(&mut self, descriptor: Descriptor) -> Result<String> {
        let Some(name) = self.binary.name(descriptor).map(|name| openapi_name(&name)) else {
            return self.structure(descriptor);
        };
        if !self.types.contains_key(&name) {
            // Declared before it is filled, since a type may contain itself.
            self.types.insert(name.clone(), TypeRecord::default());
            let record = match self.binary.kind(descriptor) {
                _ if Opaque::of(&name).is_some() => TypeRecord::default(),
                Kind::Struct => self.members(descriptor)?,
                _ => TypeRecord { alias: Some(self.structure(descriptor)?), ..TypeRecord::default() },
            };
            self.types.insert(name.clone(), record);
        }
        Ok(name)
    }

    fn structure(&mut self, descriptor: Descriptor) -> Result<String> {
        Ok(match self.binary.kind(descriptor) {
            Kind::Basic(name) => name.into(),
            Kind::Pointer(inner) => format!("*{}", self.notation(inner)?),
            Kind::Slice(inner) => format!("[]{}", self.notation(inner)?),
            Kind::Map(inner) => format!("map[string]{}", self.notation(inner)?),
            Kind::Struct | Kind::Other => bail!("a field has a type that JSON does not"),
        })
    }

    fn members(&mut self, descriptor: Descriptor) -> Result<TypeRecord> {
        let (mut fields, mut embedded) = (Vec::new(), BTreeMap::new());
        for field in self.binary.fields(descriptor) {
            let options = field.tag.split("json:\"").nth(1).and_then(|rest| rest.split('"').next());
            match options.map(|options| options.split(',').collect::<Vec<_>>()).as_deref() {
                None | Some([] | ["-", ..]) => {}
                Some(["", ..]) => {
                    let inner = self.members(field.descriptor)?.fields;
                    let holder = self.binary.name(field.descriptor).unwrap_or_default();
                    // The kind and the version are read before all else, and have errors of their own.
                    if let Some((_, holder)) = holder.rsplit_once('.').filter(|(_, name)| *name != "TypeMeta")
                    {
                        embedded
                            .extend(inner.iter().map(|FieldRecord(name, ..)| (name.clone(), holder.into())));
                    }
                    fields.extend(inner);
                }
                Some([name, options @ ..]) => {
                    let omit = match options {
                        _ if options.contains(&"omitzero") => Omit::Zero,
                        _ if options.contains(&"omitempty") => Omit::Empty,
                        _ => Omit::Never,
                    };
                    fields.push(FieldRecord((*name).into(), self.notation(field.descriptor)?, omit));
                }
            }
        }
        Ok(TypeRecord { fields, embedded, ..TypeRecord::default() })
    }
}
