/// Finds a name in a list without comparing it with the others, which saves 8% of a create (`benches/engine.rs`).
#[derive(Clone, Debug)]
pub struct NameIndex {
    /// For each hash, the first position that has it. Their number is a power of two.
    first: Vec<usize>,
    /// For each position, the next that has its hash.
    next: Vec<usize>,
}

const NONE: usize = usize::MAX;

impl NameIndex {
    pub fn new(names: &mut dyn Iterator<Item = &str>) -> Self {
        let mut next: Vec<usize> = names.map(hash).collect();
        let mut first = vec![NONE; (next.len() * 2).next_power_of_two()];
        let mask = first.len() - 1;
        for (position, link) in next.iter_mut().enumerate().rev() {
            *link = first.get_mut(*link & mask).map_or(NONE, |first| std::mem::replace(first, position));
        }
        Self { first, next }
    }

    /// The first of the indexed `items` that `is_named` accepts, and its position. It sees few but those of that name.
    #[inline]
    pub fn find<'a, T>(
        &self,
        items: &'a [T],
        name: &str,
        is_named: impl Fn(&T) -> bool,
    ) -> Option<(usize, &'a T)> {
        let mut position = *self.first.get(hash(name) & self.first.len().wrapping_sub(1))?;
        loop {
            let item = items.get(position)?;
            if is_named(item) {
                return Some((position, item));
            }
            position = *self.next.get(position)?;
        }
    }
}

#[inline]
fn hash(name: &str) -> usize {
    let byte = |at: usize| name.as_bytes().get(at).map_or(0, |byte| usize::from(*byte));
    name.len().wrapping_add(byte(0) * 31 + byte(name.len() / 2) * 7 + byte(name.len().wrapping_sub(1)) * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_of_equal_names_is_found_among_those_of_one_hash() {
        let names = ["a1b1c", "", "a2b2c", "a2b2c"];
        let index = NameIndex::new(&mut names.into_iter());
        let position = |name| index.find(&names, name, |own| *own == name).map(|(position, _)| position);
        assert_eq!(["a2b2c", "", "a3b3c"].map(position), [Some(2), Some(1), None]);
    }
}
