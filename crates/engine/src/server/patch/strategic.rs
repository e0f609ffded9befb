//! Strategic merge patch: a merge patch in which the schema says which lists merge, and by which key.

use std::collections::BTreeMap;

use kubecompat_document::{Json, Node};
use kubecompat_meta::{Segment, Status};
use serde_json::{Map, Value};

use crate::config::{Config, behavior};
use crate::schema::decode::Mismatch;
use crate::schema::{Shape, TypeId};

pub const PATCH: &str = "$patch";
pub const RETAIN_KEYS: &str = "$retainKeys";
/// These two are followed by the name of a list.
pub const ORDER: &str = "$setElementOrder/";
pub const DELETE_FROM: &str = "$deleteFromPrimitiveList/";

type Members = Map<String, Value>;

pub(super) fn apply(config: &Config, id: TypeId, object: &mut Value, patch: &Node) -> Result<(), Status> {
    match (object, patch.to_value()) {
        (Value::Object(members), Value::Object(patch)) => {
            Place::root(config, &Shape::Named(id)).merge_map(members, patch)
        }
        (_, Value::Null) => Ok(()),
        _ => Err(Status::bad_request(format!(
            "json: cannot unmarshal {} into Go value of type map[string]interface {{}}",
            patch.json_type()
        ))),
    }
}

/// The server converts the patched object without the JSON decoder, and so words a wrong type otherwise.
pub(super) fn reword(config: &Config, id: TypeId, patched: &Value, mismatch: Mismatch) -> String {
    let root = Shape::Named(id);
    let (mut place, mut found) = (Place::root(config, &root), Some(patched));
    for segment in &mismatch.path.0 {
        (place, found) = match segment {
            Segment::Field(name) => (place.member(name), found.and_then(|holder| holder.get(name))),
            Segment::Index(index) => (place.item(), found.and_then(|holder| holder.get(index))),
        };
    }
    let (kind, is_number) = match found {
        Some(Value::Bool(_)) => ("bool", false),
        Some(Value::Number(number)) => (if number.is_f64() { "float64" } else { "int64" }, true),
        Some(Value::Array(_)) => ("slice", false),
        Some(Value::Object(_)) => ("map", false),
        _ => ("string", false),
    };
    let graph = config.types();
    match place.shape.map(|shape| (shape, graph.resolve(shape))) {
        Some((_, Shape::List(_))) => format!("cannot restore slice from {kind}"),
        Some((_, Shape::Map(_))) => format!("cannot restore map from {kind}"),
        Some((shape, Shape::Named(_))) if graph.struct_within(shape).is_some() => {
            format!("cannot restore struct from: {kind}")
        }
        Some((shape, Shape::String)) if kind == "int64" => {
            format!("cannot convert int64 to {}", graph.go_name(shape))
        }
        Some((shape, Shape::Int32 | Shape::Int64)) if kind == "float64" => {
            format!("cannot convert float64 to {}", graph.go_name(shape))
        }
        Some((_, Shape::Int32 | Shape::Int64)) if is_number => mismatch.message,
        Some((_, scalar @ (Shape::String | Shape::Bool | Shape::Int32 | Shape::Int64))) => {
            format!("unrecognized type: {}", graph.go_name(scalar))
        }
        _ => mismatch.message,
    }
}

/// The patch as an error quotes it: without the directives and ordered lists, which the server has consumed.
pub(super) fn remains(mut patch: Value) -> String {
    fn consume(patch: &mut Value) {
        let Value::Object(members) = patch else { return };
        let ordered: Vec<String> =
            members.keys().filter_map(|name| name.strip_prefix(ORDER)).map(Into::into).collect();
        members.retain(|name, _| name != RETAIN_KEYS && !name.starts_with(ORDER) && !ordered.contains(name));
        members.values_mut().for_each(consume);
    }
    consume(&mut patch);
    go_value(&patch)
}

/// A place in the schema, and how a value there is patched.
#[derive(Clone, Copy)]
struct Place<'a> {
    config: &'a Config,
    shape: Option<&'a Shape>,
    strategy: &'a str,
    key: &'a str,
}

impl<'a> Place<'a> {
    fn root(config: &'a Config, shape: &'a Shape) -> Self {
        Self { config, shape: Some(shape), strategy: "", key: "" }
    }

    fn item(self) -> Self {
        match self.shape.map(|shape| self.config.types().resolve(shape)) {
            Some(Shape::List(item)) => Self::root(self.config, item),
            _ => self,
        }
    }

    /// The items of a list have the members of the list's place.
    fn member(self, name: &str) -> Self {
        let plain = |shape| Self { shape, strategy: "", key: "", ..self };
        match self.shape.map(|shape| self.config.types().resolve(shape)) {
            Some(Shape::List(item)) => plain(Some(item)).member(name),
            Some(Shape::Map(entry)) => plain(Some(entry)),
            Some(Shape::Named(id)) => {
                let owner = self.config.types().get(*id);
                let property = owner.schema_patch().and_then(|schema| schema.at("properties").get(name));
                let extension = |name| property.map_or("", |property| property.text(name));
                Self {
                    strategy: extension("x-kubernetes-patch-strategy"),
                    key: extension("x-kubernetes-patch-merge-key"),
                    ..plain(owner.field(name).map(|field| &field.shape))
                }
            }
            _ => plain(None),
        }
    }

    fn merge_map(self, members: &mut Members, mut patch: Members) -> Result<(), Status> {
        if let Some(directive) = patch.get(PATCH) {
            match directive.as_str() {
                Some("replace") => drop(patch.remove(PATCH)),
                Some("delete") => patch.clear(),
                _ => return Err(unknown_directive(&patch.into())),
            }
            *members = patch;
            return Ok(());
        }
        if let Some(retained) = patch.remove(RETAIN_KEYS) {
            let is_retained = |name: &str| retained.texts("").any(|kept| kept == name);
            let is_covered = |(name, value): (&String, &Value)| {
                value.is_null()
                    || name.starts_with(ORDER)
                    || name.starts_with(DELETE_FROM)
                    || is_retained(name)
            };
            if !retained.is_array() || !patch.iter().all(is_covered) {
                return Err(Status::bad_request("invalid patch format of retainKeys"));
            }
            members.retain(|name, _| is_retained(name));
        }
        let orders: Vec<String> =
            patch.keys().filter_map(|name| name.strip_prefix(ORDER)).map(Into::into).collect();
        for name in orders {
            let order = patch.remove(&format!("{ORDER}{name}")).unwrap_or_default();
            let changes = patch.remove(&name);
            match (members.get_mut(&name), changes) {
                (Some(Value::Array(items)), changes @ (None | Some(Value::Array(_)))) => {
                    self.member(&name).merge_list(items, changes, Some(order.items("")))?;
                }
                (_, changes) => patch.extend(changes.map(|changes| (name, changes))),
            }
        }
        for (name, change) in patch {
            if let Some(list) = name.strip_prefix(DELETE_FROM) {
                if let Some(Value::Array(items)) = members.get_mut(list) {
                    let deleted = self.member(list).positions(change.items(""));
                    items.retain(|item| !deleted.contains_key(&item.to_string()));
                }
                continue;
            }
            let place = self.member(&name);
            match (members.get_mut(&name), change) {
                (Some(Value::Object(inner)), Value::Object(change)) if place.strategy != "replace" => {
                    place.merge_map(inner, change)?;
                }
                (Some(Value::Array(items)), change @ Value::Array(_)) => {
                    place.merge_list(items, Some(change), None)?;
                }
                (_, mut change) => {
                    if !change.is_null()
                        && keep_content(&mut change, self.config.has(behavior::PATCH_DROPS_UNMATCHED_NULLS))
                    {
                        members.insert(name, change);
                    } else {
                        members.remove(&name);
                    }
                }
            }
        }
        Ok(())
    }

    fn identity(self, item: &Value) -> String {
        if self.key.is_empty() { item } else { item.at(self.key) }.to_string()
    }

    /// The first index of each identity.
    fn positions(self, items: &[Value]) -> BTreeMap<String, usize> {
        let mut positions = BTreeMap::new();
        for (index, item) in items.iter().enumerate() {
            positions.entry(self.identity(item)).or_insert(index);
        }
        positions
    }

    fn merge_list(
        self,
        items: &mut Vec<Value>,
        changes: Option<Value>,
        order: Option<&[Value]>,
    ) -> Result<(), Status> {
        let changes = match changes {
            Some(Value::Array(changes)) if !self.merges() => {
                *items = changes;
                return Ok(());
            }
            Some(Value::Array(changes)) => changes,
            _ => Vec::new(),
        };
        let (directives, changes): (Vec<Value>, Vec<Value>) =
            changes.into_iter().partition(|change| change.has(PATCH));
        let length_before = items.len();
        for directive in &directives {
            match directive.text(PATCH) {
                "replace" => items.clear(),
                "delete" => self.require_key(directive)?,
                "merge" => {
                    return Err(Status::internal("merging lists cannot yet be specified in the patch"));
                }
                _ => return Err(unknown_directive(directive)),
            }
        }
        let deleted = self.positions(&directives);
        items.retain(|item| !deleted.contains_key(&self.identity(item)));
        let mut positions = self.positions(items);
        // Under an explicit order, the server counts a new item that fills a deleted one's slot as stored.
        let stored = if order.is_some() { length_before } else { items.len() };
        for change in &changes {
            self.require_key(change)?;
            let index = *positions.entry(self.identity(change)).or_insert(items.len());
            match (items.get_mut(index), change) {
                (Some(Value::Object(item)), Value::Object(change)) => self.merge_map(item, change.clone())?,
                (Some(_), _) => {}
                (None, _) => items.push(change.clone()),
            }
        }
        *items = self.arrange(items, order.unwrap_or(&changes), stored);
        Ok(())
    }

    fn merges(self) -> bool {
        self.strategy.split(',').any(|strategy| strategy == "merge")
    }

    fn require_key(self, item: &Value) -> Result<(), Status> {
        if self.key.is_empty() || item.get(self.key).is_some() {
            return Ok(());
        }
        Err(Status::internal(if item.is_object() {
            format!("map: {} does not contain declared merge key: {}", go_value(item), self.key)
        } else {
            format!("list element types are not identical: {}", go_value(item))
        }))
    }

    /// Items that `order` names follow it. Each other item stays before those that it was stored before.
    fn arrange(self, items: &[Value], order: &[Value], stored: usize) -> Vec<Value> {
        let (mut named, mut others) = (BTreeMap::new(), Vec::new());
        let ranks = self.positions(order);
        for (index, item) in items.iter().enumerate() {
            match ranks.get(&self.identity(item)) {
                Some(rank) => drop(named.insert((rank, index), item)),
                None => others.push((index, item)),
            }
        }
        let (mut arranged, mut others) = (Vec::new(), others.into_iter().peekable());
        for ((_, index), item) in named {
            while let Some((_, other)) = others.next_if(|(other, _)| *other < index && index < stored) {
                arranged.push(other.clone());
            }
            arranged.push(item.clone());
        }
        arranged.extend(others.map(|(_, other)| other.clone()));
        arranged
    }
}

fn unknown_directive(holder: &Value) -> Status {
    Status::internal(format!(
        "unknown patch type: {} in map: {}",
        go_value(holder.at(PATCH)),
        go_value(holder)
    ))
}

/// Where there is nothing to merge into, nulls and directives have nothing to act on. False if nothing is left.
fn keep_content(value: &mut Value, drops_nulls: bool) -> bool {
    match value {
        Value::Null => return !drops_nulls,
        Value::Object(members) if members.contains_key(PATCH) => return false,
        Value::Object(members) => members.retain(|_, member| keep_content(member, drops_nulls)),
        Value::Array(items) => items.retain_mut(|item| item.is_null() || keep_content(item, drops_nulls)),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
    true
}

/// Go's `%v`.
fn go_value(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(" ");
    match value {
        Value::Null => "<nil>".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(go_value).collect())),
        Value::Object(members) => {
            let entry = |(name, member)| format!("{name}:{}", go_value(member));
            format!("map[{}]", joined(members.iter().map(entry).collect()))
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
