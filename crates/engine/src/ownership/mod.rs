//! Field ownership: who owns which fields after an update, and what a server-side apply makes of an object.

pub mod check;
mod compare;
mod fields;
mod layout;
mod managers;
mod merge;

use std::borrow::Cow;
use std::collections::BTreeMap;

use check::Flaw;
use compare::{Changes, fields_of};
pub use fields::{Fields, Member};
use kubecompat_document::Json;
use kubecompat_meta::Order;
pub use layout::Layout;
pub use managers::{Manager, Managers};
use merge::without;
pub use merge::{atomic_parts, merge};
use serde_json::Value;

use crate::config::behavior;

/// What identifies an object, or is the server's to set. Nobody owns it.
const UNOWNED_METADATA: [&str; 9] = [
    "name",
    "namespace",
    "creationTimestamp",
    "selfLink",
    "uid",
    "clusterName",
    "generation",
    "managedFields",
    "resourceVersion",
];

/// The API versions of one resource.
pub trait Versions {
    /// `None` for a version that the server does not have. It forgets the managers that used it.
    fn layout(&self, api_version: &str) -> Option<Layout<'_>>;

    fn convert(&self, object: &Value, api_version: &str) -> Option<Value>;
}

/// A field that an apply would change, and that another manager owns.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// Without its fields.
    pub manager: Manager,
    /// In that manager's version.
    pub field: Member,
}

pub enum Refusal {
    Conflicts(Vec<Conflict>),
    /// The object does not fit the version of another manager.
    Unconvertible(String),
}

/// One write. Objects are in the version of the request, as the server prints them.
pub struct Tracker<'a> {
    pub versions: &'a dyn Versions,
    pub layout: Layout<'a>,
    /// The manager that writes, with the time of the write and no fields.
    pub writer: Manager,
    /// What this request cannot change, such as `status`.
    pub ignored: Vec<&'static str>,
}

impl Tracker<'_> {
    /// Of an object that the server has or has decoded, which in later releases may repeat a key.
    pub fn flaws_of_stored(&self, object: &Value) -> Vec<Flaw> {
        check::flaws(self.layout, object, self.layout.config.has(behavior::DUPLICATE_KEYS_ARE_TRACKED))
    }

    /// The writer takes what it has changed from all others.
    pub fn update(&self, live: &Value, new: &Value, mut managers: Managers) -> Result<Managers, Refusal> {
        self.refresh(&mut managers);
        let changes = self.changes(self.layout, live, new);
        self.take_changed(&mut managers, (live, new), &changes)?;
        let mut writer = Manager { fields: changes.written, ..self.writer.clone() };
        remove_unowned(&mut writer.fields);
        if !writer.fields.is_empty() {
            managers.take(&writer).into_iter().for_each(|earlier| writer.fields.add(&earlier.fields));
            managers.put(writer);
        }
        if self.layout.config.has(behavior::MANAGED_FIELDS_ON_EVERY_OBJECT) {
            managers.cap();
        }
        Ok(managers)
    }

    /// The writer owns just what it sends. `may_take` says which conflicts it overrides.
    pub fn apply(
        &self,
        live: &Value,
        wanted: &Value,
        mut managers: Managers,
        may_take: &dyn Fn(&Member) -> bool,
    ) -> Result<(Value, Managers), Refusal> {
        self.refresh(&mut managers);
        let earlier = managers.take(&self.writer);
        let mut writer = Manager { fields: fields_of(self.layout, wanted), ..self.writer.clone() };
        self.ignored.iter().for_each(|field| writer.fields.cut(field));
        let mut merged = merge(self.layout, live, wanted);
        if let Some(earlier) = &earlier {
            let owners: Vec<&Manager> = managers.0.iter().chain([&writer]).collect();
            merged = self.without_abandoned(&merged, earlier, &owners).unwrap_or(merged);
        }
        let changes = self.changes(self.layout, live, &merged);
        if changes.written.is_empty()
            && changes.removed.is_empty()
            && !self.layout.config.has(behavior::APPLY_MAY_ONLY_REORDER)
        {
            merged.clone_from(live);
        }
        let mut conflicts = self.take_changed(&mut managers, (live, &merged), &changes)?;
        conflicts.retain(|conflict| !may_take(&conflict.field));
        if !conflicts.is_empty() {
            conflicts.order_by_key(|conflict| conflict.manager.describe());
            return Err(Refusal::Conflicts(conflicts));
        }
        if merged == *live && self.layout.config.has(behavior::IDLE_APPLY_KEEPS_ITS_TIME) {
            writer.time = earlier.map(|earlier| earlier.time).unwrap_or_default();
        }
        remove_unowned(&mut writer.fields);
        managers.put(writer);
        managers.drop_empty();
        Ok((merged, managers))
    }

    /// The fields of `applied` that still have its values.
    pub fn unchanged_since(&self, applied: &Value, live: &Value) -> Vec<Member> {
        let (mut fields, changes) =
            (fields_of(self.layout, applied), Changes::between(self.layout, Some(applied), Some(live)));
        fields.subtract(&changes.written);
        fields.subtract(&changes.removed);
        fields.members()
    }

    /// The server may have changed since the managers wrote.
    fn refresh(&self, managers: &mut Managers) {
        managers.0.retain_mut(|manager| {
            self.versions.layout(&manager.api_version).map(|layout| manager.fields.fit_to(layout)).is_some()
        });
    }

    fn changes(&self, layout: Layout, old: &Value, new: &Value) -> Changes {
        let mut changes = Changes::between(layout, Some(old), Some(new));
        for field in &self.ignored {
            changes.written.cut(field);
            changes.removed.cut(field);
        }
        changes
    }

    fn in_version<'v>(&self, object: &'v Value, api_version: &str) -> Option<Cow<'v, Value>> {
        if object.text("apiVersion") == api_version {
            return Some(Cow::Borrowed(object));
        }
        self.versions.convert(object, api_version).map(Cow::Owned)
    }

    /// Each manager loses what the write changes or removes, as its own version sees that. Returns what was changed.
    fn take_changed(
        &self,
        managers: &mut Managers,
        (old, new): (&Value, &Value),
        own: &Changes,
    ) -> Result<Vec<Conflict>, Refusal> {
        let (mut by_version, mut conflicts) = (BTreeMap::new(), Vec::new());
        for api_version in managers.0.iter().map(|manager| &manager.api_version) {
            if *api_version != self.writer.api_version && !by_version.contains_key(api_version) {
                by_version.insert(api_version.clone(), self.changes_in(api_version, old, new)?);
            }
        }
        for manager in &mut managers.0 {
            let changes = by_version.get(&manager.api_version).unwrap_or(own);
            let mut fields = std::mem::take(&mut manager.fields);
            let taken = fields.shared_with(&changes.written);
            conflicts.extend(
                taken.members().into_iter().map(|field| Conflict { manager: manager.clone(), field }),
            );
            fields.subtract(&taken);
            fields.subtract(&changes.removed);
            manager.fields = fields;
        }
        managers.drop_empty();
        Ok(conflicts)
    }

    #[inline(never)]
    fn changes_in(&self, api_version: &str, old: &Value, new: &Value) -> Result<Changes, Refusal> {
        let Some(layout) = self.versions.layout(api_version) else { return Ok(Changes::default()) };
        let convert = |object, age: &str| {
            let converted = self.versions.convert(object, api_version).unwrap_or_default();
            match check::flaws(layout, &converted, true).as_slice() {
                [] => Ok(converted),
                flaws => Err(Refusal::Unconvertible(format!(
                    "failed to convert {age} object: {}",
                    check::describe(flaws)
                ))),
            }
        };
        Ok(self.changes(layout, &convert(old, "old")?, &convert(new, "new")?))
    }

    /// Removes what `earlier` had applied, unless one of the owners has it. `None` if a version is missing.
    fn without_abandoned(&self, merged: &Value, earlier: &Manager, owners: &[&Manager]) -> Option<Value> {
        let (own_version, own_layout) = (&earlier.api_version, self.versions.layout(&earlier.api_version)?);
        let (whole, released) =
            (self.in_version(merged, own_version)?, earlier.fields.clone().with_holders(own_layout));
        let missing = |layout, whole: &Value, rest: &Value| {
            let mut missing = fields_of(layout, whole).with_holders(layout);
            missing.subtract(&fields_of(layout, rest).with_holders(layout));
            missing
        };
        let mut owned = BTreeMap::<_, Fields>::new();
        for owner in owners {
            owned
                .entry((owner.api_version != *own_version, &owner.api_version))
                .or_default()
                .add(&owner.fields);
        }
        // An owner names its fields in its own version, so they are put back in that one.
        let mut rest = without(own_layout, &whole, &released);
        for ((_, api_version), fields) in owned {
            let (layout, whole) = (self.versions.layout(api_version)?, self.in_version(merged, api_version)?);
            let mut unowned = missing(layout, &whole, &*self.in_version(&rest, api_version)?);
            unowned.subtract(&fields.with_holders(layout));
            rest = without(layout, &whole, &unowned);
        }
        let abandoned =
            missing(own_layout, &whole, &*self.in_version(&rest, own_version)?).shared_with(&released);
        Some(
            self.in_version(&without(own_layout, &whole, &abandoned), &self.writer.api_version)?.into_owned(),
        )
    }
}

fn remove_unowned(fields: &mut Fields) {
    fields.cut("apiVersion");
    fields.cut("kind");
    if let Some((step, mut metadata)) = fields.below.remove_entry("f:metadata") {
        metadata.below.retain(|step, _| !UNOWNED_METADATA.contains(&step.trim_start_matches("f:")));
        fields.put(|| step, Fields { is_member: false, ..metadata });
    }
}
