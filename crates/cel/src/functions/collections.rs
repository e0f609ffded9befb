//! Functions of lists, sets and optional values, and those that `lower` builds its loops from.

use std::collections::HashMap;

use cel::common::types::{CelMap, CelMapKey};
use cel::common::value::{CowVal, Val};

use super::{Answer, add, compare, printing};
use crate::session::failure;
use crate::values::{Arg, Boxed, Ref, boolean, equal, int, items, list, member, optional};
use crate::{Failure, error, unsupported};

pub fn call<'v>(name: &str, refs: &[Ref<'_, 'v>], args: &[Arg<'_, 'v>]) -> Answer<'v> {
    let has = |list, item| items(list).any(|other| equal(other, item));
    Ok(Some(match (name, args) {
        ("@range", [Arg::List(range) | Arg::Map(range), _, Arg::Bool(as_pairs), Arg::Bool(is_backwards)]) => {
            let mut steps = steps(*range, *as_pairs);
            if *is_backwards {
                steps.reverse();
            }
            list(steps)
        }
        ("@content", [Arg::Optional(content)]) => list(content.map(Val::clone_as_boxed)),
        ("@range" | "@content", _) => return unsupported("it loops over a value of another type"),
        ("@map", [Arg::List(pairs)]) => map(items(*pairs).filter_map(pair))?,
        ("@merge", [Arg::List(maps)]) => {
            let entries = |map| {
                items(map).filter_map(move |key| Some((key.clone_as_boxed(), member(map, key)?.into_owned())))
            };
            map(items(*maps).flat_map(entries))?
        }
        ("@sortBy", [Arg::List(pairs)]) => {
            let mut pairs: Vec<_> = items(*pairs).filter_map(pair).collect();
            // Sorting needs a total order, which doubles and mixed types lack.
            let kind = pairs.first().map(|(key, _)| key.get_type().kind());
            if !pairs
                .iter()
                .all(|(key, _)| Some(key.get_type().kind()) == kind && compare(&**key, &**key).is_ok())
            {
                return unsupported("it sorts by keys that have no order");
            }
            pairs.sort_by(|(a, _), (b, _)| compare(&**a, &**b).unwrap_or(std::cmp::Ordering::Equal));
            list(pairs.into_iter().map(|(_, item)| item))
        }
        (".isSorted", [Arg::List(all)]) => {
            let orders = items(*all).zip(items(*all).skip(1)).map(|(a, b)| compare(a, b));
            boolean(orders.collect::<Result<Vec<_>, _>>()?.iter().all(|order| order.is_le()))
        }
        (".min" | ".max", [Arg::List(all)]) => {
            let Some(first) = items(*all).next() else {
                return error(format!("{} called on empty list", name.trim_start_matches('.')));
            };
            let better = |best, item| {
                let order = compare(item, best)?;
                Ok(if order.is_ne() && order.is_lt() == (name == ".min") { item } else { best })
            };
            items(*all).try_fold(first, better)?.clone_as_boxed()
        }
        (".sum", [Arg::List(all)]) => {
            let start = items(*all).next().map_or(int(0), Val::clone_as_boxed);
            items(*all).skip(1).try_fold(start, |sum, item| add(&*sum, item))?
        }
        (".indexOf" | ".lastIndexOf", [Arg::List(all), _]) => {
            let is_wanted = |item| refs.last().is_some_and(|wanted| equal(item, *wanted));
            let mut found = items(*all).zip(0..).filter(|(item, _)| is_wanted(*item)).map(|(_, index)| index);
            int(if name == ".indexOf" { found.next() } else { found.last() }.unwrap_or(-1))
        }
        (".first", [Arg::List(all)]) => optional(items(*all).next().map(Val::clone_as_boxed)),
        (".last", [Arg::List(all)]) => optional(items(*all).last().map(Val::clone_as_boxed)),
        (".hasValue", [Arg::Optional(content)]) => boolean(content.is_some()),
        ("optional.unwrap" | ".unwrapOpt", [Arg::List(all)]) => {
            let content = |item| if let Arg::Optional(content) = Arg::of(item) { content } else { None };
            list(items(*all).filter_map(content).map(Val::clone_as_boxed))
        }
        ("sets.contains", [Arg::List(a), Arg::List(b)]) => boolean(items(*b).all(|item| has(*a, item))),
        ("sets.intersects", [Arg::List(a), Arg::List(b)]) => boolean(items(*b).any(|item| has(*a, item))),
        ("sets.equivalent", [Arg::List(a), Arg::List(b)]) => {
            boolean(items(*b).all(|item| has(*a, item)) && items(*a).all(|item| has(*b, item)))
        }
        _ => return Ok(None),
    }))
}

/// What a loop visits. A map's keys are put in order, so that every run gives the same result.
fn steps<'v>(range: Ref<'_, 'v>, as_pairs: bool) -> Vec<Boxed<'v>> {
    let is_map = matches!(Arg::of(range), Arg::Map(_));
    let mut all: Vec<_> = items(range).collect();
    if is_map {
        all.sort_by_cached_key(|key| printing::plain(*key).ok());
    }
    let step = |(item, index): (Ref<'_, 'v>, i64)| match (as_pairs, is_map) {
        (false, _) => item.clone_as_boxed(),
        (true, false) => list([int(index), item.clone_as_boxed()]),
        (true, true) => {
            list([item.clone_as_boxed()].into_iter().chain(member(range, item).map(CowVal::into_owned)))
        }
    };
    all.into_iter().zip(0..).map(step).collect()
}

fn pair<'v>(both: Ref<'_, 'v>) -> Option<(Boxed<'v>, Boxed<'v>)> {
    let mut parts = items(both).map(Val::clone_as_boxed);
    parts.next().zip(parts.next())
}

pub fn map<'v>(entries: impl Iterator<Item = (Boxed<'v>, Boxed<'v>)>) -> Result<Boxed<'v>, Failure> {
    let mut map = HashMap::new();
    for (key, value) in entries {
        let printed = printing::plain(&*key)?;
        if map.insert(CelMapKey::try_from(CowVal::Owned(key)).map_err(failure)?, value).is_some() {
            return error(format!("insert failed: key {printed} already exists"));
        }
    }
    Ok(Box::new(CelMap::from(map)))
}
