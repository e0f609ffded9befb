//! From a document to a custom resource: metadata is read as Go's type, and the schema prunes the rest.

use std::collections::{BTreeMap, BTreeSet};

use kubecompat_document::{Content, Json, JsonMut, Node, Span};
use kubecompat_meta::{Path, Segment};
use kubecompat_structural::{EMBEDDED, Schema};
use serde_json::{Number, Value};

use super::{Crd, CrdVersion, behavior, prune, values};
use crate::config::Config;
use crate::schema::decode::{Decoded, MAX_STRICT_ERRORS, Mismatch, StrictError, decode};
use crate::schema::{Form, Shape, TypeId, conform};

pub const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
/// Up to here a float holds every whole number.
pub const MAX_EXACT: f64 = 9_007_199_254_740_991.0;

impl Crd {
    /// The strict errors are in the server's order: duplicates, metadata, what the schema prunes, embedded metadata.
    pub fn decode(&self, config: &Config, version: &CrdVersion, root: &Node) -> Result<Decoded, Mismatch> {
        let mut strict_errors = Vec::new();
        let mut object = plain(root, &mut Path::default(), &mut strict_errors);
        let mut seen = BTreeSet::new();
        strict_errors
            .retain(|strict_error| seen.len() < MAX_STRICT_ERRORS && seen.insert(strict_error.message()));

        let located = |(path, message): Flaw| Mismatch { span: root.locate(&path).0, path, message };
        let mut unknown = read_metadata(config, &mut object, &Path::default()).map_err(located)?;
        if object.text("kind") == self.kind && object.text("apiVersion") == version.api_version {
            unknown.extend(in_order(self.prune(config, version, &mut object)));
            let mut embedded = Vec::new();
            read_embedded(config, version.schema(), &mut object, &mut Path::default(), &mut embedded)
                .map_err(located)?;
            unknown.extend(in_order(embedded));
        }
        strict_errors.extend(unknown.into_iter().map(|path| StrictError {
            span: key_span(root, &path),
            unknown_in: Some(owner(config, version.type_id, &path)),
            path,
        }));
        Ok(Decoded { object, strict_errors, most_named: usize::MAX })
    }

    pub(super) fn prune(&self, config: &Config, version: &CrdVersion, object: &mut Value) -> Vec<Path> {
        if !self.prunes {
            return Vec::new();
        }
        let removed = prune::prune(version.schema(), object, true);
        if config.has(behavior::NULLS_ARE_PRUNED) {
            prune::drop_nulls(version.schema(), object);
        }
        removed
    }
}

impl CrdVersion {
    pub fn apply_defaults(&self, config: &Config, object: &mut Value) {
        prune::apply_defaults(self.schema(), object, config.has(behavior::NULLS_ARE_PRUNED));
    }
}

fn in_order(paths: Vec<Path>) -> impl Iterator<Item = Path> {
    let by_text = paths.into_iter().map(|path| (path.to_string(), path));
    by_text.collect::<BTreeMap<_, _>>().into_values()
}

/// The last of a repeated key wins. A number is an int64 if it can be, and else a float.
fn plain(node: &Node, path: &mut Path, duplicates: &mut Vec<StrictError>) -> Value {
    match &node.content {
        Content::Number(digits) => digits.parse::<i64>().map(Value::from).unwrap_or_else(|_| {
            let float: f64 = digits.parse().unwrap_or_default();
            let is_whole = float.fract() == 0.0 && float.abs() <= MAX_EXACT;
            if is_whole { (float as i64).into() } else { Number::from_f64(float).into() }
        }),
        Content::List(items) => {
            let item = |(index, item)| {
                path.0.push(Segment::Index(index));
                let value = plain(item, path, duplicates);
                path.0.pop();
                value
            };
            items.iter().enumerate().map(item).collect()
        }
        Content::Map(entries) => {
            let mut members = serde_json::Map::new();
            for entry in entries {
                path.0.push(Segment::Field(entry.key.clone()));
                let value = plain(&entry.value, path, duplicates);
                if members.insert(entry.key.clone(), value).is_some() {
                    duplicates.push(StrictError {
                        path: path.clone(),
                        span: entry.key_span,
                        unknown_in: None,
                    });
                }
                path.0.pop();
            }
            members.into()
        }
        _ => node.to_value(),
    }
}

/// A path, and the server's words for what is wrong there.
type Flaw = (Path, String);

/// Puts the metadata of the object at `path` in memory form, and returns its unknown fields.
pub(super) fn read_metadata(config: &Config, object: &mut Value, path: &Path) -> Result<Vec<Path>, Flaw> {
    let (Some(metadata), Some(id)) = (object.get_mut("metadata"), config.types().find(OBJECT_META)) else {
        return Ok(Vec::new());
    };
    let whole = |inner: Path| Path([path.field("metadata").0, inner.0].concat());
    let decoded = decode(config.types(), id, &Node::from(&*metadata))
        .map_err(|mismatch| (whole(mismatch.path), mismatch.message))?;
    *metadata = decoded.object;
    Ok(decoded.strict_errors.into_iter().map(|strict_error| whole(strict_error.path)).collect())
}

pub(super) fn print_metadata(config: &Config, object: &mut Value) {
    if let (Some(metadata), Some(id)) = (object.get_mut("metadata"), config.types().find(OBJECT_META)) {
        conform(config.types(), id, metadata, Form::Wire);
        metadata.set("creationTimestamp", metadata.at("creationTimestamp").clone());
    }
}

fn read_embedded(
    config: &Config,
    schema: Schema,
    value: &mut Value,
    path: &mut Path,
    unknown: &mut Vec<Path>,
) -> Result<(), Flaw> {
    if schema.is_true(EMBEDDED) {
        let flaw = |object: &Value, name: &str, why: &str| {
            let shown = values::printed(config, object.at(name));
            (path.field(name), format!("{}: Invalid value: {shown}: {why}", path.field(name)))
        };
        let is_no_string = |name: &&str| value.get(name).is_some_and(|member| !member.is_string());
        if let Some(name) = ["apiVersion", "kind"].into_iter().find(is_no_string) {
            return Err(flaw(value, name, "must be a string"));
        }
        unknown.extend(read_metadata(config, value, path).map_err(|(_, why)| flaw(value, "metadata", &why))?);
        print_metadata(config, value);
    }
    let mut descend = |segment: &dyn Fn() -> Segment, schema: Option<Schema>, inner: &mut Value| {
        let Some(schema) = schema.filter(|_| prune::is_collection(inner)) else { return Ok(()) };
        path.0.push(segment());
        read_embedded(config, schema, inner, path, unknown).map(|()| drop(path.0.pop()))
    };
    match value {
        Value::Array(items) => {
            let (inner, mut items) = (schema.every(), items.iter_mut().enumerate());
            items.try_for_each(|(index, item)| descend(&|| Segment::Index(index), inner, item))
        }
        Value::Object(members) => members.iter_mut().try_for_each(|(name, member)| {
            descend(&|| Segment::Field(name.clone()), schema.member(name), member)
        }),
        _ => Ok(()),
    }
}

fn key_span(root: &Node, path: &Path) -> Span {
    let mut span = root.locate(path).0;
    let mut node = Some(root);
    for segment in &path.0 {
        node = match segment {
            Segment::Index(index) => node.and_then(|list| list.items().get(*index)),
            Segment::Field(name) => {
                let entry = node.and_then(|map| map.entry(name));
                span = entry.map_or(span, |entry| entry.key_span);
                entry.map(|entry| &entry.value)
            }
        };
    }
    span
}

/// The struct that lacks the last field of a path.
fn owner(config: &Config, root: TypeId, path: &Path) -> TypeId {
    let graph = config.types();
    let (mut id, mut shape) = (root, &Shape::Named(root));
    for segment in path.0.split_last().map_or(&[][..], |(_, parents)| parents) {
        shape = match (graph.resolve(shape), segment) {
            (Shape::List(inner) | Shape::Map(inner), _) => inner,
            (_, Segment::Field(name)) if let Some(field) = graph.get(id).field(name) => &field.shape,
            _ => break,
        };
        id = graph.struct_within(shape).unwrap_or(id);
    }
    id
}
