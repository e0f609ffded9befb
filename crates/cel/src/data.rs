//! An object's values as its schema types them.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer};
use cel::common::types::{self, CelBytes, CelInt, CelNull, CelType, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use kubecompat_structural::{ListType, Schema, Shape};
use serde_json::Value;

use crate::functions::{Special, time};
use crate::types::unescape;
use crate::values::{
    Arg, Boxed, Ref, boolean, double, equal, has_entries_of, int, items, length, member, string, weight,
};
use crate::{Dialect, Failure, behavior, unsupported};

/// A list, map or object from the resource. Copies share it.
#[derive(Clone, Debug)]
pub struct Data(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    /// A list's items or a map's keys.
    items: Vec<Boxed<'static>>,
    form: Form,
    weight: usize,
}

#[derive(Debug)]
enum Form {
    List(ListType),
    Map(BTreeMap<String, Boxed<'static>>),
    /// The results of other expressions. A failure harms only the expressions that come to it.
    Results(BTreeMap<String, Result<Boxed<'static>, Failure>>),
    /// `hidden` has the fields that are null or untyped. Rules cannot name them, but they count in `==`.
    Object {
        fields: BTreeMap<String, Boxed<'static>>,
        hidden: BTreeMap<String, Value>,
        equals_nothing: bool,
    },
}

/// Stands in for a value that does not fit its schema. That harms only the rules that come to it.
const UNREADABLE: &str = "@unreadable";

thread_local! {
    /// An error would not do, since `?.` takes any error for an absent field.
    static MET_UNREADABLE: Cell<bool> = const { Cell::new(false) };
}

/// Notes that a rule has come to this value.
pub fn meet<'a>(value: &'a Boxed<'static>) -> Ref<'a, 'static> {
    if value.downcast_ref::<CelType>().is_some() {
        MET_UNREADABLE.set(true);
    }
    &**value
}

pub fn unless_unreadable<T>(evaluate: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    MET_UNREADABLE.set(false);
    let result = evaluate();
    if MET_UNREADABLE.get() {
        unsupported("it needs a value that cannot be read as its schema's type")
    } else {
        result
    }
}

pub fn convert(schema: Schema, value: &Value, dialect: Dialect) -> Boxed<'static> {
    let special = |special: Option<Special>| special.map(Special::boxed);
    let converted = match (schema.shape(), value) {
        (_, Value::Null) => Some(Box::new(CelNull) as Boxed),
        (Shape::Bool, Value::Bool(value)) => Some(boolean(*value)),
        (Shape::Int | Shape::IntOrString, Value::Number(number)) => number.as_i64().map(int),
        (Shape::Double, Value::Number(number)) => number.as_f64().map(double),
        (Shape::String | Shape::IntOrString, Value::String(text)) => Some(string(text)),
        (Shape::Bytes, Value::String(text)) => {
            URL_SAFE.decode(text).ok().map(|bytes| Box::new(CelBytes::from(bytes)) as Boxed)
        }
        (Shape::Duration, Value::String(text)) => special(time::lenient_duration(text)),
        (Shape::Date, Value::String(text)) => special(time::date(text)),
        (Shape::DateTime, Value::String(text)) => special(time::timestamp(text)),
        (Shape::List(item), Value::Array(values)) => {
            let items = values.iter().map(|value| convert(item, value, dialect));
            Some(Data::boxed(items.collect(), Form::List(schema.list_type())))
        }
        (Shape::Map(_) | Shape::Object, Value::Object(members)) => {
            Some(convert_members(schema, members, dialect))
        }
        _ => None,
    };
    converted.unwrap_or_else(|| Box::new(CelType::new_static(UNREADABLE)))
}

/// JSON without a schema.
pub fn untyped(value: &Value) -> Boxed<'static> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(value) => boolean(*value),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| double(number.as_f64().unwrap_or_default()), int)
        }
        Value::String(text) => string(text),
        Value::Array(items) => Data::boxed(items.iter().map(untyped).collect(), Form::List(ListType::Atomic)),
        Value::Object(members) => {
            let fields = members.iter().map(|(name, member)| (name.clone(), untyped(member)));
            Data::boxed(members.keys().map(string).collect(), Form::Map(fields.collect()))
        }
    }
}

pub fn results(results: BTreeMap<String, Result<Boxed<'static>, Failure>>) -> Boxed<'static> {
    Data::boxed(results.keys().map(string).collect(), Form::Results(results))
}

/// `None` for a value that JSON has no form for.
pub fn to_json(value: &dyn Val) -> Option<Value> {
    Some(match Arg::of(value) {
        Arg::Bool(value) => value.into(),
        Arg::Int(value) => value.into(),
        Arg::Uint(value) => value.into(),
        Arg::Double(value) => value.into(),
        Arg::Str(text) => text.into(),
        Arg::List(list) => items(list).map(to_json).collect::<Option<_>>()?,
        Arg::Map(map) => {
            let entry = |key| Some((to_json(key)?.as_str()?.to_string(), to_json(&*member(map, key)?)?));
            items(map).map(entry).collect::<Option<_>>()?
        }
        _ => value.downcast_ref::<CelNull>().map(|_| Value::Null)?,
    })
}

fn convert_members(
    schema: Schema,
    members: &serde_json::Map<String, Value>,
    dialect: Dialect,
) -> Boxed<'static> {
    let entry = if let Shape::Map(entry) = schema.shape() { Some(entry) } else { None };
    let is_object = entry.is_none();
    let (mut fields, mut hidden, mut has_null) = (BTreeMap::new(), BTreeMap::new(), false);
    for (name, value) in members {
        let schema = entry.or_else(|| schema.property(name)).filter(|member| is_visible(*member));
        has_null |= is_object && value.is_null() && schema.is_some();
        match schema.filter(|_| !(is_object && value.is_null())) {
            Some(schema) => drop(fields.insert(name.clone(), convert(schema, value, dialect))),
            None => drop(hidden.insert(name.clone(), value.clone())),
        }
    }
    let keys = fields.keys().map(string).collect();
    let equals_nothing = has_null && !dialect.has(behavior::NULL_FIELDS_ARE_EQUAL);
    Data::boxed(
        keys,
        if is_object { Form::Object { fields, hidden, equals_nothing } } else { Form::Map(fields) },
    )
}

/// Whether a value of this schema has a type in CEL.
fn is_visible(schema: Schema) -> bool {
    match schema.shape() {
        Shape::Untyped => false,
        Shape::List(inner) | Shape::Map(inner) => is_visible(inner),
        _ => true,
    }
}

impl Data {
    fn boxed(items: Vec<Boxed<'static>>, form: Form) -> Boxed<'static> {
        let (fields, hidden) = match &form {
            Form::List(_) | Form::Results(_) => (None, 0),
            Form::Map(fields) => (Some(fields), 0),
            Form::Object { fields, hidden, .. } => (Some(fields), hidden.values().map(json_weight).sum()),
        };
        let parts = items.iter().chain(fields.into_iter().flat_map(BTreeMap::values));
        let weight = 1 + hidden + parts.map(|part| weight(&**part)).sum::<usize>();
        Box::new(Self(Arc::new(Contents { items, form, weight })))
    }

    pub fn weight(&self) -> usize {
        self.0.weight
    }

    /// What tells the items of a set or of a map list apart. It is `None` for other lists.
    fn identity(&self, item: &dyn Val) -> Option<String> {
        let print = |value: &dyn Val| format!("{value:?}");
        match &self.0.form {
            Form::List(ListType::Set) => Some(print(item)),
            Form::List(ListType::Map(keys)) => Some(
                keys.iter()
                    .map(|key| member(item, &*string(key)).map(|key| print(&*key)).unwrap_or_default())
                    .collect(),
            ),
            _ => None,
        }
    }

    fn positions(&self) -> BTreeMap<String, usize> {
        self.0
            .items
            .iter()
            .enumerate()
            .filter_map(|(index, item)| Some((self.identity(&**item)?, index)))
            .collect()
    }

    /// A set or a map list with more items, where one that is there already replaces the earlier.
    pub fn merged(&self, other: &dyn Val) -> Option<Result<Boxed<'static>, Failure>> {
        let Form::List(kind @ (ListType::Set | ListType::Map(_))) = &self.0.form else { return None };
        let (mut merged, mut positions) = (self.0.items.clone(), self.positions());
        for item in items(other) {
            let Some(owned) = detach(item) else {
                return Some(unsupported("it adds a literal to a set of objects"));
            };
            let position = *positions.entry(self.identity(item)?).or_insert(merged.len());
            match merged.get_mut(position) {
                Some(earlier) => *earlier = owned,
                None => merged.push(owned),
            }
        }
        Some(Ok(Self::boxed(merged, Form::List(kind.clone()))))
    }

    fn find(&self, key: &dyn Val) -> Result<Ref<'_, 'static>, ExecutionError> {
        let found = match (&self.0.form, Arg::of(key)) {
            (Form::List(_), Arg::Int(index)) => {
                (usize::try_from(index).ok().and_then(|index| self.0.items.get(index)))
                    .ok_or(ExecutionError::IndexOutOfBounds(index.into()))?
            }
            (Form::Map(fields), Arg::Str(key)) => {
                fields.get(key).ok_or_else(|| ExecutionError::no_such_key(key))?
            }
            (Form::Results(results), Arg::Str(key)) => {
                let result = results.get(key).ok_or_else(|| ExecutionError::no_such_key(key))?;
                result.as_ref().map_err(|failure| crate::session::as_error(failure.clone()))?
            }
            (Form::Object { fields, .. }, Arg::Str(key)) => {
                let found = if key.contains("__") { fields.get(&unescape(key)) } else { fields.get(key) };
                found.ok_or_else(|| ExecutionError::no_such_key(key))?
            }
            _ => return Err(ExecutionError::InternalError("an index of another type".into())),
        };
        Ok(meet(found))
    }
}

fn json_weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 10,
        Value::Array(items) => items.iter().map(json_weight).sum(),
        Value::Object(members) => members.values().map(json_weight).sum(),
        _ => 0,
    }
}

/// A copy that borrows nothing.
fn detach(value: &dyn Val) -> Option<Boxed<'static>> {
    Some(match Arg::of(value) {
        Arg::Bool(value) => boolean(value),
        Arg::Int(value) => int(value),
        Arg::Double(value) => double(value),
        Arg::Str(value) => string(value),
        _ => Box::new(value.downcast_ref::<Data>()?.clone()),
    })
}

impl StaticVal for Data {}

impl Val for Data {
    fn get_type(&self) -> &Type {
        if let Form::List(_) = self.0.form { &types::LIST_TYPE } else { &types::MAP_TYPE }
    }

    fn cel_type() -> &'static Type {
        &types::DYN_TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        if self.get_type().kind() != other.get_type().kind() || length(self) != length(other) {
            return false;
        }
        match (&self.0.form, other.downcast_ref::<Self>().map(|other| &other.0.form)) {
            (Form::List(ListType::Atomic), _) => items(self).zip(items(other)).all(|(a, b)| equal(a, b)),
            (Form::List(_), _) => {
                let positions = self.positions();
                let twin = |item| self.0.items.get(*positions.get(&self.identity(item)?)?);
                items(other).all(|item| twin(item).is_some_and(|twin| equal(&**twin, item)))
            }
            (Form::Object { equals_nothing: true, .. }, _) => false,
            (Form::Object { hidden, .. }, Some(Form::Object { hidden: others, .. })) => {
                hidden.iter().all(|(name, value)| others.get(name).is_none_or(|other| other == value))
                    && has_entries_of(self, other)
            }
            _ => has_entries_of(self, other),
        }
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }
}

impl Container for Data {
    fn contains(&self, value: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(match self.0.form {
            Form::List(_) => items(self).any(|item| equal(item, value)),
            _ => self.find(value).is_ok(),
        })
    }
}

impl Indexer for Data {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(CowVal::Borrowed(self.find(key)?))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Boxed<'v>, ExecutionError>
    where
        Self: 'v,
    {
        Ok(self.find(key)?.clone_as_boxed())
    }
}

struct Cursor<'b>(std::slice::Iter<'b, Boxed<'static>>);

impl<'b, 'v> traits::Iterator<'b, 'v> for Cursor<'b> {
    fn next(&mut self) -> Option<Ref<'b, 'v>> {
        Some(meet(self.0.next()?))
    }
}

impl Iterable for Data {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Cursor(self.0.items.iter()))
    }
}

impl Sizer for Data {
    fn size(&self) -> CelInt {
        let hidden = if let Form::Object { hidden, .. } = &self.0.form { hidden.len() } else { 0 };
        ((self.0.items.len() + hidden) as i64).into()
    }
}
