//! The entries of `managedFields`.

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::Order;
use kubecompat_meta::text::quote;
use serde_json::{Value, json};

use super::Fields;

const MOST_UPDATERS: usize = 10;
const OLDEST_UPDATERS: &str = "ancient-changes";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manager {
    pub name: String,
    /// Otherwise its operation is Update.
    pub applies: bool,
    /// The version in which its fields are named.
    pub api_version: String,
    pub subresource: String,
    /// Empty if it has never changed the object.
    pub time: String,
    pub fields: Fields,
}

impl Manager {
    /// One that updates has an entry for each version, and one that applies has one for all.
    pub fn is(&self, other: &Self) -> bool {
        (&self.name, self.applies, &self.subresource) == (&other.name, other.applies, &other.subresource)
            && (self.applies || self.api_version == other.api_version)
    }

    /// As a conflict names it.
    pub fn describe(&self) -> String {
        let mut text = quote(&self.name);
        if !self.subresource.is_empty() {
            text += &format!(" with subresource {}", quote(&self.subresource));
        }
        if self.applies { text } else { format!("{text} using {}", self.api_version) }
    }

    pub fn operation(&self) -> &'static str {
        if self.applies { "Apply" } else { "Update" }
    }

    fn from_json(entry: &Value) -> Option<Self> {
        let is_valid = matches!(entry.text("operation"), "Apply" | "Update")
            && !entry.lacks("apiVersion")
            && entry.text("fieldsType") == "FieldsV1";
        is_valid.then(|| Self {
            name: entry.text("manager").into(),
            applies: entry.text("operation") == "Apply",
            api_version: entry.text("apiVersion").into(),
            subresource: entry.text("subresource").into(),
            time: entry.text("time").into(),
            fields: Fields::from_json(entry.at("fieldsV1")),
        })
    }

    fn to_json(&self) -> Value {
        let mut entry =
            json!({"apiVersion": self.api_version, "operation": self.operation(), "fieldsType": "FieldsV1"});
        for (key, text) in [("manager", &self.name), ("subresource", &self.subresource), ("time", &self.time)]
        {
            entry.set(key, Some(text.as_str()).filter(|text| !text.is_empty()));
        }
        entry.set("fieldsV1", self.fields.to_json());
        entry
    }
}

/// Empty for an object that is not tracked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Managers(pub Vec<Manager>);

impl Managers {
    /// `None` if an entry is malformed.
    #[inline(never)]
    pub fn from_json(entries: &Value) -> Option<Self> {
        let mut all = Self::default();
        for entry in entries.items("") {
            all.put(Manager::from_json(entry)?);
        }
        Some(all)
    }

    /// Null if there is none.
    pub fn to_json(&self) -> Value {
        let mut sorted: Vec<&Manager> = self.0.iter().collect();
        sorted.order_by_key(|own| (!own.applies, &own.time, &own.name, &own.api_version, &own.subresource));
        if sorted.is_empty() { Value::Null } else { sorted.into_iter().map(Manager::to_json).collect() }
    }

    pub fn take(&mut self, identity: &Manager) -> Option<Manager> {
        Some(self.0.remove(self.0.iter().position(|own| own.is(identity))?))
    }

    pub fn put(&mut self, manager: Manager) {
        self.take(&manager);
        self.0.push(manager);
    }

    pub fn drop_empty(&mut self) {
        self.0.retain(|manager| !manager.fields.is_empty());
    }

    pub fn equal_but_for_times(&self, other: &Self) -> bool {
        let is_shared = |own: &Manager| {
            other
                .0
                .iter()
                .any(|twin| twin.is(own) && twin.api_version == own.api_version && twin.fields == own.fields)
        };
        self.0.len() == other.0.len() && self.0.iter().all(is_shared)
    }

    /// Past the limit, the oldest updaters of each version become one.
    pub(super) fn cap(&mut self) {
        while self.0.iter().filter(|own| !own.applies).count() > MOST_UPDATERS {
            self.0.order_by_key(|own| (own.applies, own.time.clone(), own.name.clone()));
            let pair = self.0.iter().enumerate().filter(|(_, own)| !own.applies).find_map(|(later, own)| {
                Some((
                    self.0.iter().take(later).position(|older| older.api_version == own.api_version)?,
                    later,
                ))
            });
            let Some((older, later)) = pair else { return };
            let mut merged =
                Manager { name: OLDEST_UPDATERS.into(), subresource: String::new(), ..self.0.remove(later) };
            merged.fields.add(&self.0.remove(older).fields);
            self.take(&merged).into_iter().for_each(|earlier| merged.fields.add(&earlier.fields));
            self.0.push(merged);
        }
    }
}
