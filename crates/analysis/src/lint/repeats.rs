//! One change to a type shows at every place that has the type, and in every version. It is reported once.

use std::collections::BTreeMap;

const MOST_NAMED: usize = 2;

/// By what a change is, the index of its first report and the other places that have it.
#[derive(Default)]
pub struct Repeats(BTreeMap<String, (usize, Vec<String>)>);

impl Repeats {
    pub fn has(&self, change: &str) -> bool {
        self.0.contains_key(change)
    }

    /// Says whether the change is new, and is to be reported at `index`.
    pub fn note(&mut self, change: String, index: usize, place: String) -> bool {
        let is_new = !self.has(&change);
        self.0.entry(change).or_insert((index, Vec::new())).1.extend((!is_new).then_some(place));
        is_new
    }

    /// For each report with repeats, its index and a sentence to add.
    pub fn sentences(&self) -> impl Iterator<Item = (usize, String)> {
        self.0.values().filter(|(_, places)| !places.is_empty()).map(|(index, places)| {
            let named = places.iter().take(MOST_NAMED).map(String::as_str).collect::<Vec<_>>().join("; ");
            let more = places
                .len()
                .checked_sub(MOST_NAMED)
                .filter(|more| *more > 0)
                .map(|more| format!("; and {more} more"));
            (*index, format!(" The same in {named}{}.", more.unwrap_or_default()))
        })
    }
}
