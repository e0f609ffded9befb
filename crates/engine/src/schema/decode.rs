//! Reading a document into a type, with the errors of Go's decoder.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use kubecompat_document::{Content, Entry, Node, Span};
use kubecompat_meta::text::quote;
use kubecompat_meta::time::{self, Precision};
use kubecompat_meta::{Path, Quantity, Segment};
use serde_json::map::Entry as Slot;
use serde_json::{Map, Value};

use super::form::{add_unset, conform_value, is_kept, zero};
use super::{Body, Form, Opaque, Shape, Type, TypeGraph, TypeId};

/// Like Go, it ignores stray bits in the last digit.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub struct Decoded {
    /// In memory form.
    pub object: Value,
    /// In the order of the document.
    pub strict_errors: Vec<StrictError>,
    /// How many of them the server names at most.
    pub most_named: usize,
}

pub const MAX_STRICT_ERRORS: usize = 100;

/// A key that field validation objects to.
#[derive(Clone, Debug)]
pub struct StrictError {
    pub path: Path,
    pub span: Span,
    /// The struct that has no such field; `None` if the key is a duplicate.
    pub unknown_in: Option<TypeId>,
}

impl StrictError {
    pub fn message(&self) -> String {
        format!(
            "{} field {}",
            if self.unknown_in.is_some() { "unknown" } else { "duplicate" },
            quote(&self.path.to_string())
        )
    }
}

/// A value that does not fit its field. The server's message names no exact place, so we add it.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub message: String,
    pub path: Path,
    pub span: Span,
}

pub fn decode(graph: &TypeGraph, id: TypeId, root: &Node) -> Result<Decoded, Mismatch> {
    let mut decoder = Decoder {
        graph,
        trail: Vec::with_capacity(16),
        seen: Vec::with_capacity(32),
        strict_errors: Vec::new(),
        first_mismatch: None,
    };
    let mut object = Value::Null;
    decoder.value(&Shape::Named(id), root, &mut object)?;
    if let Some(mismatch) = decoder.first_mismatch {
        return Err(mismatch);
    }
    Ok(Decoded { object, strict_errors: decoder.strict_errors, most_named: MAX_STRICT_ERRORS })
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a Type, &'a str),
    Key(&'a str),
    Index(usize),
}

/// Go reads on after a plain mismatch, but stops at once when a type's own reader fails, and reports that instead.
struct Decoder<'a> {
    graph: &'a TypeGraph,
    trail: Vec<Step<'a>>,
    /// The positions of the fields read so far, in each struct that is open.
    seen: Vec<usize>,
    strict_errors: Vec<StrictError>,
    first_mismatch: Option<Mismatch>,
}

impl<'a> Decoder<'a> {
    fn path(&self) -> Path {
        let segment = |step: &Step| match step {
            Step::Field(_, name) | Step::Key(name) => Segment::Field((*name).into()),
            Step::Index(index) => Segment::Index(*index),
        };
        Path(self.trail.iter().map(segment).collect())
    }

    fn error(&self, node: &Node, message: impl Into<String>) -> Mismatch {
        Mismatch { message: message.into(), path: self.path(), span: node.span }
    }

    fn cannot_unmarshal(&self, node: &Node, shape: &Shape) -> Mismatch {
        let found = match (&node.content, self.graph.resolve(shape)) {
            (Content::Number(digits), Shape::Int32 | Shape::Int64 | Shape::Float) => {
                format!("number {digits}")
            }
            _ => node.json_type().into(),
        };
        let mut fields = self.trail.iter().filter_map(|step| {
            if let Step::Field(owner, name) = step { Some((*owner, *name)) } else { None }
        });
        let mut names: Vec<&str> = Vec::new();
        for (owner, name) in fields.clone() {
            names.extend(owner.field(name).and_then(|field| field.embedded_in.as_deref()));
            names.push(name);
        }
        let place = fields.next_back().map_or("value".into(), |(owner, _)| {
            format!("struct field {}.{}", owner.short_name(), names.join("."))
        });
        self.error(
            node,
            format!("json: cannot unmarshal {found} into Go {place} of type {}", self.graph.go_name(shape)),
        )
    }

    fn within(
        &mut self,
        step: Step<'a>,
        shape: &Shape,
        node: &'a Node,
        target: &mut Value,
    ) -> Result<(), Mismatch> {
        self.trail.push(step);
        self.value(shape, node, target)?;
        self.trail.pop();
        Ok(())
    }

    /// Reads into `target`, so that a repeated map, or an item of a repeated list, adds to the first.
    fn value(&mut self, shape: &Shape, node: &'a Node, target: &mut Value) -> Result<(), Mismatch> {
        let graph = self.graph;
        let read = match (graph.resolve(shape), &node.content) {
            (_, Content::Null) => {
                let mut zero = zero(graph, shape);
                conform_value(graph, shape, &mut zero, Form::Memory);
                Some(if zero.is_null() || target.is_null() { zero } else { target.take() })
            }
            (Shape::Bool, Content::Bool(truth)) => Some((*truth).into()),
            (Shape::Int32, Content::Number(digits)) => digits.parse::<i32>().ok().map(Value::from),
            (Shape::Int64, Content::Number(digits)) => digits.parse::<i64>().ok().map(Value::from),
            (Shape::Float, Content::Number(digits)) => digits.parse().ok().and_then(float),
            (Shape::String, Content::String(text)) => Some(text.as_str().into()),
            (Shape::Bytes, Content::String(text)) => Some(match read_base64(text) {
                Ok(bytes) => BASE64.encode(bytes).into(),
                Err(at) => {
                    let mismatch = self.error(node, format!("illegal base64 data at input byte {at}"));
                    self.first_mismatch.get_or_insert(mismatch);
                    Value::Null
                }
            }),
            (Shape::Bytes, Content::List(nodes)) => {
                let bytes: Option<Vec<u8>> =
                    nodes.iter().map(|node| node.to_value().as_u64()?.try_into().ok()).collect();
                bytes.map(|bytes| BASE64.encode(bytes).into())
            }
            (Shape::List(item), Content::List(nodes)) => {
                let mut items = if let Value::Array(earlier) = target.take() { earlier } else { Vec::new() };
                items.resize(nodes.len(), Value::Null);
                for (index, (node, target)) in nodes.iter().zip(&mut items).enumerate() {
                    self.within(Step::Index(index), item, node, target)?;
                }
                Some(items.into())
            }
            (Shape::Map(entry), Content::Map(entries)) => Some(self.map(entry, entries, target.take())?),
            (Shape::Named(id), content) => match (&graph.get(*id).body, content) {
                (Body::Opaque(Opaque::SchemaOr(schema)), _) => Some(self.schema_or(*id, *schema, node)?),
                (Body::Opaque(opaque), _) => Some(self.opaque(*opaque, node)?),
                (_, Content::Map(entries)) => Some(self.fields(*id, entries, target.take())?),
                _ => None,
            },
            _ => None,
        };
        match read {
            Some(value) => *target = value,
            None if self.first_mismatch.is_none() => {
                self.first_mismatch = Some(self.cannot_unmarshal(node, shape))
            }
            None => {}
        }
        Ok(())
    }

    fn strict_error(&mut self, entry: &Entry, unknown_in: Option<TypeId>) {
        self.strict_errors.push(StrictError {
            path: self.path().field(&entry.key),
            span: entry.key_span,
            unknown_in,
        });
    }

    fn map(&mut self, shape: &Shape, entries: &'a [Entry], earlier: Value) -> Result<Value, Mismatch> {
        let mut map = Map::new();
        for entry in entries {
            let slot = map.entry(&entry.key);
            if matches!(slot, Slot::Occupied(_)) {
                self.strict_error(entry, None);
            }
            let target = slot.or_insert(Value::Null);
            *target = Value::Null;
            self.within(Step::Key(&entry.key), shape, &entry.value, target)?;
        }
        let Value::Object(mut merged) = earlier else { return Ok(map.into()) };
        merged.append(&mut map);
        Ok(merged.into())
    }

    fn fields(&mut self, id: TypeId, entries: &'a [Entry], earlier: Value) -> Result<Value, Mismatch> {
        let owner = self.graph.get(id);
        let mut members = if let Value::Object(members) = earlier { members } else { Map::new() };
        let outer_seen = self.seen.len();
        for entry in entries {
            let Some((position, field)) = owner.numbered_field(&entry.key) else {
                self.strict_error(entry, Some(id));
                continue;
            };
            if self.seen.iter().skip(outer_seen).any(|seen| *seen == position) {
                self.strict_error(entry, None);
            } else {
                self.seen.push(position);
            }
            let target = members.entry(&field.name).or_insert(Value::Null);
            self.within(Step::Field(owner, &field.name), &field.shape, &entry.value, target)?;
            if !is_kept(self.graph, field, target, Form::Memory) {
                members.remove(&field.name);
            }
        }
        self.seen.truncate(outer_seen);
        add_unset(self.graph, owner, &mut members, Form::Memory);
        Ok(members.into())
    }

    /// These types read themselves, and so their unknown fields go unreported.
    fn schema_or(&mut self, id: TypeId, schema: TypeId, node: &'a Node) -> Result<Value, Mismatch> {
        let shape = match (&node.content, self.graph.get(id).name.ends_with("Bool")) {
            (Content::Map(_), _) => Shape::Named(schema),
            (Content::Bool(truth), true) => return Ok((*truth).into()),
            (_, true) => return Err(self.error(node, "boolean or JSON schema expected")),
            (Content::List(_), false) => Shape::List(Box::new(Shape::Named(schema))),
            (_, false) => return Ok(Value::Null),
        };
        let (reported, mut value) = (self.strict_errors.len(), Value::Null);
        self.value(&shape, node, &mut value)?;
        self.strict_errors.truncate(reported);
        Ok(value)
    }

    fn opaque(&self, opaque: Opaque, node: &Node) -> Result<Value, Mismatch> {
        let time = |text, precision| {
            time::normalize(text, precision).map(Value::from).map_err(|message| self.error(node, message))
        };
        let quantity = |text: &str| {
            Quantity::parse(text.trim())
                .map(|read| read.to_string().into())
                .map_err(|message| self.error(node, message))
        };
        match (opaque, &node.content) {
            (Opaque::Any | Opaque::SchemaOr(_), _) => Ok(node.to_value()),
            (Opaque::Time, Content::String(text)) => time(text, Precision::Seconds),
            (Opaque::MicroTime, Content::String(text)) => time(text, Precision::Micros),
            (Opaque::Time | Opaque::MicroTime, _) => Err(self.cannot_unmarshal(node, &Shape::String)),
            (Opaque::Quantity, Content::String(text) | Content::Number(text)) => quantity(text),
            (Opaque::Quantity, _) => quantity(node.json_type()),
            (Opaque::IntOrString, Content::String(text)) => Ok(text.as_str().into()),
            (Opaque::IntOrString, Content::Number(digits)) if let Ok(number) = digits.parse::<i32>() => {
                Ok(number.into())
            }
            (Opaque::IntOrString, _) => Err(self.cannot_unmarshal(node, &Shape::Int32)),
        }
    }
}

/// Go prints a whole float without a point.
fn float(number: f64) -> Option<Value> {
    if number.fract() == 0.0 && number.abs() < 1e18 {
        Some((number as i64).into())
    } else {
        serde_json::Number::from_f64(number).map(Value::Number)
    }
}

/// The bytes, or the offset that Go blames.
pub fn read_base64(text: &str) -> Result<Vec<u8>, usize> {
    let digits = || text.bytes().enumerate().filter(|(_, byte)| !b"\r\n".contains(byte));
    BASE64.decode(digits().map(|(_, byte)| byte).collect::<Vec<u8>>()).map_err(|_| {
        let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte);
        let in_group = digits().take_while(|(_, byte)| is_digit(*byte)).count() % 4;
        let mut tail = digits().skip_while(|(_, byte)| is_digit(*byte));
        match (tail.next(), in_group, tail.next(), tail.next()) {
            (None, ..) => text.len() - in_group,
            (Some((_, b'=')), 2, None, _) => text.len(),
            (Some((_, b'=')), 2, Some((_, b'=')), Some((after, _)))
            | (Some((_, b'=')), 3, Some((after, _)), _) => after,
            (Some((at, _)), ..) => at,
        }
    })
}

pub fn write_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Of a field of bytes that the decoder has passed.
pub fn decoded(value: &Value) -> Vec<u8> {
    read_base64(value.as_str().unwrap_or_default()).unwrap_or_default()
}
