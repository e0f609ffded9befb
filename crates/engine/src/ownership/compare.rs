//! The fields that an object has, and those in which two objects differ.

use std::collections::BTreeMap;

use kubecompat_document::Json;
use serde_json::Value;

use super::fields::{Fields, field_step};
use super::layout::{Grain, Layout};

#[derive(Clone, Default)]
pub struct Changes {
    /// Added, or given another value.
    pub written: Fields,
    pub removed: Fields,
}

/// The items of a list by their steps. Only a list that nobody has applied can have several for one step.
fn by_step<'v>(layout: Layout, list: &'v Value) -> BTreeMap<String, Vec<&'v Value>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    layout.steps(list).into_iter().for_each(|(step, item)| groups.entry(step).or_default().push(item));
    groups
}

/// What the manager owns who applies this value. A struct with fields is not itself owned, but an entry or an item is.
pub fn fields_of(layout: Layout, value: &Value) -> Fields {
    let mut fields = Fields::default();
    match layout.grain(value) {
        Grain::Whole => return Fields::LEAF,
        Grain::Members => {
            for (name, member) in value.entries("") {
                let Some((inner, is_named)) = layout.member(name) else { continue };
                let mut own = fields_of(inner, member);
                own.is_member |=
                    !is_named || member.is_null() || member.as_object().is_some_and(|map| map.is_empty());
                fields.put(|| field_step(name), own);
            }
        }
        Grain::Items => {
            for (step, items) in by_step(layout, value) {
                let own =
                    if let [only] = items.as_slice() { fields_of(layout.item(), only) } else { Fields::LEAF };
                fields.put(|| step, Fields { is_member: true, ..own });
            }
        }
    }
    fields
}

impl Changes {
    pub fn between(layout: Layout, old: Option<&Value>, new: Option<&Value>) -> Self {
        let mut changes = Self::default();
        if old == new {
            return changes;
        }
        let sides = [old, new].map(|side| side.unwrap_or(&Value::Null));
        let grains = sides.map(|side| (!side.is_null()).then(|| layout.grain(side)));
        let [before, after] = sides;
        if grains.contains(&Some(Grain::Members)) {
            let gone = before.entries("").filter(|(name, _)| after.get(name).is_none());
            for (name, _) in after.entries("").chain(gone) {
                changes.put(
                    || field_step(name),
                    Self::between(layout.of_member(name), before.get(name), after.get(name)),
                );
            }
        } else if grains.contains(&Some(Grain::Items)) {
            changes = Self::of_items(layout, before, after);
        }
        let is_leaf = grains.contains(&Some(Grain::Whole)) || (before.lacks("") && after.lacks(""));
        changes.written.is_member = new.is_some() && (old.is_none() || is_leaf);
        changes.removed.is_member = new.is_none();
        changes
    }

    fn of_items(layout: Layout, before: &Value, after: &Value) -> Self {
        let (mut changes, mut earlier) = (Self::default(), by_step(layout, before));
        let mut pairs: Vec<_> = (by_step(layout, after).into_iter())
            .map(|(step, new)| (earlier.remove(&step).unwrap_or_default(), new, step))
            .collect();
        pairs.extend(earlier.into_iter().map(|(step, old)| (old, Vec::new(), step)));
        for (old, new, step) in pairs.iter().filter(|(old, new, _)| old != new) {
            // Items that share their keys are owned as one.
            let [single_old, single_new] =
                [old, new].map(|items| items.first().copied().filter(|_| items.len() == 1));
            let mut own = Self::between(layout.item(), single_old, single_new);
            own.written.is_member |= new.len() > 1;
            own.removed.is_member |= old.len() > 1 && new.len() <= 1;
            changes.put(|| step.clone(), own);
        }
        changes
    }

    fn put(&mut self, step: impl Fn() -> String, inner: Self) {
        self.written.put(&step, inner.written);
        self.removed.put(&step, inner.removed);
    }
}

impl Fields {
    /// With the structs and lists on the way to its members, which go when the last thing in them does.
    pub(super) fn with_holders(mut self, layout: Layout) -> Self {
        for (step, inner) in &mut self.below {
            let member = step.strip_prefix("f:").and_then(|name| layout.member(name));
            let (own, is_named) = member.unwrap_or((layout.item(), false));
            *inner = std::mem::take(inner).with_holders(own);
            inner.is_member |= is_named;
        }
        self
    }

    /// A list or a map may have become atomic since. Who owned a part of it then owns it.
    pub(super) fn fit_to(&mut self, layout: Layout) {
        for (step, inner) in self.below.iter_mut().filter(|(_, inner)| !inner.below.is_empty()) {
            let own = step.strip_prefix("f:").map_or(layout.item(), |name| layout.of_member(name));
            match own.grain(&Value::Null) {
                Grain::Whole => *inner = Self::LEAF,
                _ => inner.fit_to(own),
            }
        }
    }
}
