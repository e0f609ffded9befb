//! API types as Go declares them. Pointers and `omitempty` decide which zero values a reply shows,
//! and OpenAPI tells neither.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A type in a release file. It has fields, or is an alias, or has its own JSON form.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeRecord {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldRecord>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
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
pub struct TypeId(usize);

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
    pub schema_patch: Option<Value>,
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
}

impl Type {
    /// `Deployment`.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// `apps.v1`: the last two parts of the package's path.
    pub fn package(&self) -> &str {
        let package = self.name.rsplit_once('.').map_or("", |(package, _)| package);
        package.rmatch_indices('.').nth(1).and_then(|(dot, _)| package.get(dot + 1..)).unwrap_or(package)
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
        self.fields().iter().find(|field| field.name == name)
    }
}

/// Every type of one release, sorted by name.
#[derive(Debug)]
pub struct TypeGraph(Vec<Type>);

static NO_TYPE: Type = Type { name: String::new(), body: Body::Opaque(Opaque::Any), schema_patch: None };

impl TypeGraph {
    pub fn new(records: BTreeMap<String, TypeRecord>) -> Result<Self, String> {
        let names: Vec<String> = records.keys().cloned().collect();
        let types = records.into_iter().map(|(name, record)| {
            let field = |FieldRecord(name, notation, omit)| {
                Ok(Field { name, shape: parse_shape(&notation, &names)?, omit })
            };
            let body = match (Opaque::of(&name), record.alias) {
                (Some(opaque), _) => Body::Opaque(opaque),
                (None, Some(notation)) => Body::Alias(parse_shape(&notation, &names)?),
                (None, None) => {
                    Body::Struct(record.fields.into_iter().map(field).collect::<Result<_, String>>()?)
                }
            };
            Ok(Type { name, body, schema_patch: record.schema })
        });
        types.collect::<Result<_, _>>().map(Self)
    }

    pub fn get(&self, id: TypeId) -> &Type {
        self.0.get(id.0).unwrap_or(&NO_TYPE)
    }

    pub fn find(&self, name: &str) -> Option<TypeId> {
        self.0.binary_search_by(|candidate| candidate.name.as_str().cmp(name)).ok().map(TypeId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &Type)> {
        self.0.iter().enumerate().map(|(index, declared)| (TypeId(index), declared))
    }

    /// The shape without pointers and aliases around it.
    pub fn resolve<'a>(&'a self, shape: &'a Shape) -> &'a Shape {
        match shape {
            Shape::Pointer(inner) => self.resolve(inner),
            Shape::Named(id) => match &self.get(*id).body {
                Body::Alias(inner) => self.resolve(inner),
                Body::Struct(_) | Body::Opaque(_) => shape,
            },
            _ => shape,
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

fn parse_shape(notation: &str, names: &[String]) -> Result<Shape, String> {
    let inside = |prefix| notation.strip_prefix(prefix).map(|inner| parse_shape(inner, names).map(Box::new));
    match notation {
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
                    .map(|index| Shape::Named(TypeId(index)))
                    .map_err(|_| format!("the type {notation} is not declared"))
            }),
    }
}
