//! One view of any value for our functions, with equality and cost.

use cel::common::types::{
    CelBool, CelBytes, CelDouble, CelInt, CelList, CelOptional, CelString, CelUInt, Kind,
};
use cel::common::value::{CowVal, Val};

use crate::data::Data;
use crate::functions::Special;

pub type Boxed<'v> = Box<dyn Val + 'v>;
pub type Ref<'a, 'v> = &'a (dyn Val + 'v);

#[derive(Clone, Copy)]
pub enum Arg<'a, 'v> {
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(&'a str),
    Bytes(&'a [u8]),
    List(Ref<'a, 'v>),
    Map(Ref<'a, 'v>),
    Optional(Option<Ref<'a, 'v>>),
    Special(&'a Special),
    Other,
}

impl<'a, 'v> Arg<'a, 'v> {
    pub fn of(value: Ref<'a, 'v>) -> Self {
        let known = match value.get_type().kind() {
            Kind::Boolean => value.downcast_ref::<CelBool>().map(|found| Self::Bool(*found.inner())),
            Kind::Int => value.downcast_ref::<CelInt>().map(|found| Self::Int(*found.inner())),
            Kind::UInt => value.downcast_ref::<CelUInt>().map(|found| Self::Uint(*found.inner())),
            Kind::Double => value.downcast_ref::<CelDouble>().map(|found| Self::Double(*found.inner())),
            Kind::String => value.downcast_ref::<CelString>().map(|found| Self::Str(found.inner())),
            Kind::Bytes => value.downcast_ref::<CelBytes>().map(|found| Self::Bytes(found.inner())),
            Kind::List => Some(Self::List(value)),
            Kind::Map => Some(Self::Map(value)),
            _ => (value.downcast_ref::<Special>().map(Self::Special))
                .or_else(|| value.downcast_ref::<CelOptional>().map(|found| Self::Optional(found.option()))),
        };
        known.unwrap_or(Self::Other)
    }
}

pub fn boolean(value: bool) -> Boxed<'static> {
    Box::new(CelBool::from(value))
}

pub fn int(value: i64) -> Boxed<'static> {
    Box::new(CelInt::from(value))
}

pub fn double(value: f64) -> Boxed<'static> {
    Box::new(CelDouble::from(value))
}

pub fn string(value: impl Into<String>) -> Boxed<'static> {
    Box::new(CelString::from(value.into()))
}

pub fn list<'v>(items: impl IntoIterator<Item = Boxed<'v>>) -> Boxed<'v> {
    Box::new(CelList::from(items.into_iter().collect::<Vec<_>>()))
}

pub fn optional(value: Option<Boxed<'_>>) -> Boxed<'_> {
    Box::new(CelOptional::from(value))
}

/// A list's items or a map's keys.
pub fn items<'a, 'v>(value: Ref<'a, 'v>) -> impl Iterator<Item = Ref<'a, 'v>> {
    let mut items = value.as_iterable().map(|iterable| iterable.iter());
    std::iter::from_fn(move || items.as_mut()?.next())
}

pub fn member<'a, 'v>(map: Ref<'a, 'v>, key: &dyn Val) -> Option<CowVal<'a, 'v>> {
    map.as_indexer()?.get(key).ok()
}

pub fn length(value: &dyn Val) -> usize {
    value.as_sizer().and_then(|sizer| usize::try_from(*sizer.size().inner()).ok()).unwrap_or(0)
}

/// What it costs to go through a value once.
pub fn weight(value: &dyn Val) -> usize {
    if let Some(data) = value.downcast_ref::<Data>() {
        return data.weight();
    }
    1 + match Arg::of(value) {
        Arg::Str(text) => text.len() / 10,
        Arg::Bytes(bytes) => bytes.len() / 10,
        Arg::List(list) => items(list).map(weight).sum(),
        Arg::Map(map) => {
            items(map).map(|key| weight(key) + member(map, key).map_or(0, |value| weight(&*value))).sum()
        }
        Arg::Optional(Some(content)) => weight(content),
        Arg::Special(special) => special.weight(),
        _ => 0,
    }
}

/// The left side decides whether the order of a list matters.
pub fn equal(left: &dyn Val, right: &dyn Val) -> bool {
    match (left.downcast_ref::<Data>(), Arg::of(left), Arg::of(right)) {
        (Some(data), ..) => data.equals(right),
        (_, Arg::List(a), Arg::List(b)) => {
            length(a) == length(b) && items(a).zip(items(b)).all(|(a, b)| equal(a, b))
        }
        (_, Arg::Map(a), Arg::Map(b)) => length(a) == length(b) && has_entries_of(a, b),
        (_, Arg::Optional(Some(a)), Arg::Optional(Some(b))) => equal(a, b),
        _ => left.equals(right),
    }
}

pub fn has_entries_of(a: &dyn Val, b: &dyn Val) -> bool {
    items(a).all(|key| member(a, key).zip(member(b, key)).is_some_and(|(a, b)| equal(&*a, &*b)))
}
