//! `crates/releases/data/timeline.json`: what every release, with default flags, does with each kind and field.
//!
//! It is large, so natively it is linked in and read on first use, and in wasm it is loaded after the first result.

mod hints;
mod standings;
mod words;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use hints::{beside_cause, beside_dropped, beside_strict_error, dotted, inert_in, where_known};
use kubecompat_engine::release::Stage;
use kubecompat_engine::schema::{Body, Opaque, Shape, TypeGraph, TypeId};
use kubecompat_meta::Version;
use kubecompat_scenario::strip::State;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// Oldest first.
    pub releases: Vec<Version>,
    pub previews: Vec<Version>,
    /// By titles such as `apps/v1 Operator`.
    pub kinds: BTreeMap<String, Kind>,
    /// The fields of each struct, each with the struct that it holds or else an empty name.
    pub structs: BTreeMap<String, BTreeMap<String, Changes<String>>>,
    /// The distinct histories of gated and unverified fields, which kinds name by index.
    pub guards: Vec<Changes<Standing>>,
    /// What a CEL rule may name: `isIP`, `sets.contains`, a method such as `.sort`, or syntax such as `.?`.
    pub vocabulary: BTreeMap<String, Arrival>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Kind {
    pub root: Changes<String>,
    pub serving: Changes<Standing>,
    /// By dotted paths that do not mention lists and maps.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub guards: BTreeMap<String, usize>,
}

/// What one release does with a field or a kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Standing {
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// Those that are off if any is, and else all that it needs. Empty once they are removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gates: Vec<String>,
    /// What becomes of an inert field, such as "dropped".
    #[serde(skip_serializing_if = "String::is_empty")]
    pub outcome: String,
    /// The gates that some of its values need, and that are off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub value_gates: Vec<String>,
}

/// The first release that takes something in a new rule, and its minimum compatibility version.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Arrival(pub Version, pub Version);

/// A value from each release on at which it changes. A new release then alters few lines of the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes<T>(Vec<(Version, Option<T>)>);

impl<T: PartialEq> Changes<T> {
    pub fn at(&self, release: Version) -> Option<&T> {
        self.0.iter().rfind(|(since, _)| *since <= release)?.1.as_ref()
    }

    /// Releases must come oldest first.
    pub fn record(&mut self, release: Version, value: Option<T>) {
        if self.at(release) != value.as_ref() {
            self.0.push((release, value));
        }
    }
}

impl From<State> for Standing {
    fn from(state: State) -> Self {
        Self { state, ..Self::default() }
    }
}

static TIMELINE: OnceLock<Timeline> = OnceLock::new();

/// Until this is called, answers in wasm lack histories and the hints that come from them.
pub fn load(json: &str) -> Result<(), serde_json::Error> {
    let timeline = serde_json::from_str(json)?;
    TIMELINE.get_or_init(|| timeline);
    Ok(())
}

pub fn get() -> Option<&'static Timeline> {
    #[cfg(not(target_arch = "wasm32"))]
    TIMELINE.get_or_init(|| serde_json::from_str(kubecompat_releases::TIMELINE).unwrap_or_default());
    TIMELINE.get()
}

/// The struct that a shape holds, also where a CRD's schema may have a list or a boolean in its place.
pub fn struct_in(graph: &TypeGraph, shape: &Shape) -> Option<TypeId> {
    match graph.resolve(shape) {
        Shape::List(inner) | Shape::Map(inner) => struct_in(graph, inner),
        Shape::Named(id) if let Body::Opaque(Opaque::SchemaOr(schema)) = graph.get(*id).body => Some(schema),
        other => graph.struct_within(other),
    }
}
