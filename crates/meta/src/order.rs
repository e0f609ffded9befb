//! Sorting with one copy of the algorithm. The standard library's, copied for each use, adds 29 kB to the gzipped engine.

use std::cmp::Ordering;

use serde_json::{Map, Value};

/// In place of `collect` for a map or a set, which sorts first.
pub trait Gather: Iterator + Sized {
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut gathered = C::default();
        gathered.extend(self);
        gathered
    }

    fn gather_object<K: Into<String>, V: Into<Value>>(self) -> Value
    where
        Self: Iterator<Item = (K, V)>,
    {
        self.map(|(key, value)| (key.into(), value.into())).gather::<Map<_, _>>().into()
    }
}

impl<I: Iterator> Gather for I {}

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let at =
            |a: usize, b: usize| self.get(a).zip(self.get(b)).map_or(Ordering::Equal, |(a, b)| compare(a, b));
        rearrange(sorted_positions(self.len(), &at), &mut |a, b| self.swap(a, b));
    }
}

fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

/// Gives each position the item at its source, one cycle at a time. A position that is done becomes its own source.
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut position = start;
        while let Some(source) = sources.get_mut(position).map(|source| std::mem::replace(source, position))
            && source != start
        {
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut own: Vec<(u8, usize)> = (0..length).map(|position| (random.u8(..20), position)).collect();
            let mut expected = own.clone();
            own.order_by_key(|(key, _)| *key);
            expected.sort_by_key(|(key, _)| *key);
            assert_eq!(own, expected);
        }
    }
}
