//! API types as Go declares them. Pointers and `omitempty` decide which zero values a reply shows,
//! and OpenAPI tells neither.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use kubecompat_meta::{NameIndex, ParseError};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A type in a release file. It has fields, or is an alias, or has its own JSON form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeRecord {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    /// The fields that come from an embedded struct, each with its name. Only where the server's errors show that.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub embedded: BTreeMap<String, String>,
    /// A merge patch from the schema that the Go type implies to the published one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
}

/// A field's name in JSON, its type in Go's notation, and when it is left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldRecord(pub String, pub String, pub Omit);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Omit {
    Never,
    Empty,
    Zero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeId {
    /// 0 for a release's own types. Each custom resource CRD has another.
    pub layer: usize,
    pub index: usize,
}

impl TypeId {
    pub fn is_custom(self) -> bool {
        self.layer != 0
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Bool,
    Int32,
    Int64,
    Float,
    String,
    Bytes,
    Pointer(Box<Shape>),
    List(Box<Shape>),
    Map(Box<Shape>),
    Named(TypeId),
}

#[derive(Debug)]
pub struct Type {
    /// The name in OpenAPI, such as `io.k8s.api.apps.v1.Deployment`.
    pub name: String,
    pub body: Body,
    schema_patch: Option<SchemaPatch>,
    /// Where the package and the short name start in `name`.
    starts: (usize, usize),
    /// For each form, the indices of the fields that show even when unset.
    pub(super) always_shown: [OnceLock<Vec<usize>>; 2],
    field_index: OnceLock<NameIndex>,
    /// Where `kinds::defaults` keeps what it has looked up for this type.
    pub(crate) defaults: OnceLock<Box<dyn Any + Send + Sync>>,
}

#[derive(Debug)]
pub enum SchemaPatch {
    Given(Value),
    /// Made when it is first shown, since a CRD's are as large as its schema.
    Derived(LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>),
}

impl SchemaPatch {
    pub fn derived(make: impl FnOnce() -> Value + Send + 'static) -> Self {
        Self::Derived(LazyLock::new(Box::new(make)))
    }
}

#[derive(Debug)]
pub enum Body {
    Struct(Vec<Field>),
    Alias(Shape),
    Opaque(Opaque),
}

/// The types that read and write their own JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    Time,
    MicroTime,
    Quantity,
    IntOrString,
    /// A `JSONSchemaProps`, or in its place a list of them or a boolean.
    SchemaOr(TypeId),
    Any,
}

impl Opaque {
    pub fn of(type_name: &str) -> Option<Self> {
        let (package, name) = type_name.rsplit_once('.')?;
        match name {
            _ if package.starts_with("io.k8s.api.") => None,
            "Time" => Some(Self::Time),
            "MicroTime" => Some(Self::MicroTime),
            "Quantity" => Some(Self::Quantity),
            "IntOrString" => Some(Self::IntOrString),
            "RawExtension" | "FieldsV1" | "Patch" | "Duration" | "JSON" => Some(Self::Any),
            _ => name.starts_with("JSONSchemaPropsOr").then_some(Self::Any),
        }
    }
}

#[derive(Debug)]
pub struct Field {
    pub name: String,
    pub shape: Shape,
    pub omit: Omit,
    /// Such as `ProbeHandler`, if type errors name that before the field.
    pub embedded_in: Option<String>,
}

impl Type {
    pub fn schema_patch(&self) -> Option<&Value> {
        self.schema_patch.as_ref().map(|patch| match patch {
            SchemaPatch::Given(value) => value,
            SchemaPatch::Derived(value) => LazyLock::force(value),
        })
    }

    pub fn new(name: String, body: Body, schema_patch: Option<SchemaPatch>) -> Self {
        let start = |from_last| name.rmatch_indices('.').nth(from_last).map_or(0, |(dot, _)| dot + 1);
        Self {
            starts: (start(2), start(0)),
            name,
            body,
            schema_patch,
            always_shown: Default::default(),
            field_index: OnceLock::new(),
            defaults: OnceLock::new(),
        }
    }

    /// `Deployment`.
    pub fn short_name(&self) -> &str {
        self.name.get(self.starts.1..).unwrap_or_default()
    }

    /// `apps.v1`: the last two parts of the package's path.
    pub fn package(&self) -> &str {
        self.name.get(self.starts.0..self.starts.1.saturating_sub(1)).unwrap_or_default()
    }

    /// `v1.Deployment`, as Go's errors name it.
    pub fn go_name(&self) -> String {
        format!("{}.{}", self.package().rsplit('.').next().unwrap_or_default(), self.short_name())
    }

    pub fn fields(&self) -> &[Field] {
        match &self.body {
            Body::Struct(fields) => fields,
            Body::Alias(_) | Body::Opaque(_) => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.numbered_field(name).map(|(_, field)| field)
    }

    /// With its position among the fields.
    #[inline]
    pub(super) fn numbered_field(&self, name: &str) -> Option<(usize, &Field)> {
        let names = || NameIndex::new(&mut self.fields().iter().map(|field| field.name.as_str()));
        self.field_index.get_or_init(names).find(self.fields(), name, |field| field.name == name)
    }
}

/// The types by layer. Those of the release are sorted by name.
#[derive(Clone, Debug)]
pub struct TypeGraph(Vec<Arc<[Type]>>);

/// Of a type in Go's notation, and of the structs that one struct holds by value. A release file is user input.
const MAX_NOTATION: usize = 250;
const MAX_HELD: usize = 500;

static NO_TYPE: Type = Type {
    name: String::new(),
    body: Body::Opaque(Opaque::Any),
    schema_patch: None,
    starts: (0, 0),
    always_shown: [OnceLock::new(), OnceLock::new()],
    field_index: OnceLock::new(),
    defaults: OnceLock::new(),
};

impl TypeGraph {
    pub fn new(records: BTreeMap<String, TypeRecord>) -> Result<Self, ParseError> {
        let names: Vec<String> = records.keys().cloned().collect();
        let types = records.into_iter().map(|(name, record)| {
            let field = |FieldRecord(name, notation, omit)| {
                let embedded_in = record.embedded.get(&name).cloned();
                Ok(Field { name, shape: parse_shape(&notation, &names)?, omit, embedded_in })
            };
            let body = match (Opaque::of(&name), record.alias) {
                (Some(_), _)
                    if let Some((schema, "Array" | "Bool")) = name.rsplit_once("Or")
                        && let Ok(Shape::Named(id)) = parse_shape(schema, &names) =>
                {
                    Body::Opaque(Opaque::SchemaOr(id))
                }
                (Some(opaque), _) => Body::Opaque(opaque),
                (None, Some(notation)) => Body::Alias(parse_shape(&notation, &names)?),
                (None, None) => {
                    Body::Struct(record.fields.into_iter().map(field).collect::<Result<_, ParseError>>()?)
                }
            };
            Ok(Type::new(name, body, record.schema.map(SchemaPatch::Given)))
        });
        let graph = Self(vec![types.collect::<Result<_, ParseError>>()?]);
        let endless = graph.iter().find(|(id, _)| !graph.is_finite(&Shape::Named(*id), &mut { MAX_HELD }));
        match endless.map(|(_, declared)| format!("the type {} holds itself", declared.name)) {
            Some(why) => Err(ParseError::new(why)),
            None => Ok(graph),
        }
    }

    /// Whether aliases, and structs held by value, come to an end.
    fn is_finite(&self, shape: &Shape, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        match shape {
            Shape::Named(id) => match &self.get(*id).body {
                Body::Alias(inner) => self.is_finite(inner, budget),
                Body::Struct(fields) => fields
                    .iter()
                    .filter(|field| matches!(field.shape, Shape::Named(_)))
                    .all(|field| self.is_finite(&field.shape, budget)),
                Body::Opaque(_) => true,
            },
            Shape::Pointer(inner) | Shape::List(inner) | Shape::Map(inner) => {
                matches!(**inner, Shape::Named(id) if matches!(self.get(id).body, Body::Struct(_)))
                    || self.is_finite(inner, budget)
            }
            _ => true,
        }
    }

    pub fn set_layer(&mut self, layer: usize, types: Arc<[Type]>) {
        self.0.resize(self.0.len().max(layer + 1), Arc::new([]));
        self.0.get_mut(layer).into_iter().for_each(|slot| *slot = Arc::clone(&types));
    }

    #[inline]
    pub fn get(&self, id: TypeId) -> &Type {
        self.0.get(id.layer).and_then(|layer| layer.get(id.index)).unwrap_or(&NO_TYPE)
    }

    pub fn find(&self, name: &str) -> Option<TypeId> {
        match self.0.first()?.binary_search_by(|candidate| candidate.name.as_str().cmp(name)) {
            Ok(index) => Some(TypeId { layer: 0, index }),
            Err(_) => self.iter().find(|(_, declared)| declared.name == name).map(|(id, _)| id),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        self.0.iter().enumerate().flat_map(|(layer, types)| {
            types.iter().enumerate().map(move |(index, declared)| (TypeId { layer, index }, declared))
        })
    }

    /// The shape without pointers and aliases around it.
    #[inline]
    pub fn resolve<'a>(&'a self, mut shape: &'a Shape) -> &'a Shape {
        loop {
            shape = match shape {
                Shape::Pointer(inner) => inner,
                Shape::Named(id) if let Body::Alias(inner) = &self.get(*id).body => inner,
                _ => return shape,
            };
        }
    }

    /// The struct that a shape holds, through pointers, lists and maps.
    pub fn struct_within(&self, shape: &Shape) -> Option<TypeId> {
        match self.resolve(shape) {
            Shape::List(inner) | Shape::Map(inner) => self.struct_within(inner),
            Shape::Named(id) => matches!(self.get(*id).body, Body::Struct(_)).then_some(*id),
            _ => None,
        }
    }

    /// The field at a dotted path below a struct, and its owner. Lists and maps on the way need no mention.
    pub fn field_at(&self, root: TypeId, path: &str) -> Option<(TypeId, &Field)> {
        let (parents, name) = path.rsplit_once('.').unwrap_or(("", path));
        let owner = parents
            .split_terminator('.')
            .try_fold(root, |id, step| self.struct_within(&self.get(id).field(step)?.shape))?;
        Some((owner, self.get(owner).field(name)?))
    }

    /// The shape as Go's errors name it.
    pub fn go_name(&self, shape: &Shape) -> String {
        match shape {
            Shape::Bool => "bool".into(),
            Shape::Int32 => "int32".into(),
            Shape::Int64 => "int64".into(),
            Shape::Float => "float64".into(),
            Shape::String => "string".into(),
            Shape::Bytes => "[]uint8".into(),
            Shape::Pointer(inner) => self.go_name(inner),
            Shape::List(inner) => format!("[]{}", self.go_name(inner)),
            Shape::Map(inner) => format!("map[string]{}", self.go_name(inner)),
            Shape::Named(id) => self.get(*id).go_name(),
        }
    }
}

fn parse_shape(notation: &str, names: &[String]) -> Result<Shape, ParseError> {
    let inside = |prefix| notation.strip_prefix(prefix).map(|inner| parse_shape(inner, names).map(Box::new));
    match notation {
        _ if notation.len() > MAX_NOTATION => {
            Err(ParseError::new(format!("a type is longer than {MAX_NOTATION} bytes")))
        }
        "bool" => Ok(Shape::Bool),
        "int32" => Ok(Shape::Int32),
        "int64" => Ok(Shape::Int64),
        "float64" => Ok(Shape::Float),
        "string" => Ok(Shape::String),
        "[]uint8" => Ok(Shape::Bytes),
        _ => (inside("*").map(|inner| inner.map(Shape::Pointer)))
            .or_else(|| inside("[]").map(|inner| inner.map(Shape::List)))
            .or_else(|| inside("map[string]").map(|inner| inner.map(Shape::Map)))
            .unwrap_or_else(|| {
                let found = names.binary_search_by(|name| name.as_str().cmp(notation));
                found
                    .map(|index| Shape::Named(TypeId { layer: 0, index }))
                    .map_err(|_| ParseError::new(format!("the type {notation} is not declared")))
            }),
    }
}
