//! How much a reader takes before it refuses, so that no object can exhaust the stack or the memory.

/// Deeper than any real object, and shallow enough for the stack of a wasm worker.
pub const MAX_DEPTH: usize = 200;
/// Several times what a real object of the server's largest size holds.
pub(super) const MAX_VALUES: usize = 400_000;

/// Counts the values of a document. Each of its `items` is an object of its own, and starts anew.
#[derive(Default)]
pub(super) struct ValueCount {
    values: usize,
    is_in_items: bool,
}

impl ValueCount {
    /// Before the value of a map's entry. `depth` is that of the map.
    pub fn note_key(&mut self, depth: usize, key: Option<&str>) {
        if depth == 0 {
            self.is_in_items = key == Some("items");
        }
    }

    /// After each item and each entry's value; `None` if it is one too many. `depth` is that of its holder.
    pub fn add(&mut self, depth: usize) -> Option<()> {
        self.values = if depth == 1 && self.is_in_items { 0 } else { self.values + 1 };
        (self.values <= MAX_VALUES).then_some(())
    }
}
