//! A component as it runs: one release, emulating another, with its gates set.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubecompat_document::{Json, JsonMut};
use kubecompat_meta::{GroupVersion, Level, Path, Segment, Version};
use kubecompat_structural::{Schema, at_path_mut};
use serde_json::Value;

use super::{Gate, Lifecycle};
use crate::config::ComponentGate;
use crate::custom::Crd;
use crate::release::Stage;
use crate::release::gated::{GateRule, Inert};

const SCHEMA: &str = "schema.openAPIV3Schema";

#[derive(Debug)]
pub struct Operator {
    pub lifecycle: Arc<Lifecycle>,
    pub version: Version,
    pub emulated: Version,
    /// By the gates' own names. A setting for one that is locked, or does not exist yet, has no effect.
    pub settings: BTreeMap<String, bool>,
}

impl Operator {
    pub fn is_on(&self, gate: &Gate) -> bool {
        gate.at(self.emulated).is_some_and(|spec| {
            self.settings.get(&gate.name).filter(|_| !spec.locked).copied().unwrap_or(spec.default)
        })
    }

    pub fn full_name(&self, gate: &Gate) -> String {
        format!("{}:{}", self.lifecycle.component, gate.name)
    }

    /// Those that the binary has.
    pub fn known_gates(&self) -> impl Iterator<Item = &Gate> {
        self.lifecycle.gates.iter().filter(|gate| gate.at(self.version).is_some())
    }

    pub fn gates(&self) -> impl Iterator<Item = ComponentGate> {
        self.known_gates().map(|gate| ComponentGate {
            name: self.full_name(gate),
            emulated: self.emulated,
            spec: gate.at(self.emulated),
            is_on: self.is_on(gate),
            first_on: gate
                .history
                .iter()
                .find(|spec| spec.default && spec.since > self.emulated)
                .map(|spec| spec.since),
        })
    }

    pub fn gate_rules(&self, crd: &Crd) -> Vec<GateRule> {
        let rule = |gate: &Gate, field: &String| {
            let paths = crd.versions.iter().filter_map(|version| {
                let path = self.lifecycle.path_in(&version.name, version.schema(), field)?;
                Some((crd.gvk(version).to_string(), vec![path]))
            });
            GateRule {
                field: format!("{}.{field}", crd.kind),
                gates: vec![self.full_name(gate)],
                any_of: Vec::new(),
                outcome: Inert::Dropped,
                holder: None,
                paths: paths.collect(),
            }
        };
        self.known_gates().flat_map(|gate| gate.fields.iter().map(move |field| rule(gate, field))).collect()
    }

    /// Why the lifecycle keeps a version from being served.
    pub fn unserved(&self, version: &str) -> Option<String> {
        let (life, component) = (self.lifecycle.life_of(version)?, &self.lifecycle.component);
        let too_new = || {
            format!(
                "introduced in {component} {}, after the emulated version {}",
                life.introduced, self.emulated
            )
        };
        let removed = life.removed.filter(|removed| *removed <= self.emulated);
        removed
            .map(|removed| format!("removed in {component} {removed}"))
            .or_else(|| (life.introduced > self.emulated).then(too_new))
    }

    /// From the minimum compatibility version to one past the emulated version.
    pub fn storage_window(&self) -> [Version; 2] {
        [self.lifecycle.before(self.emulated), self.lifecycle.after(self.emulated)]
            .map(|end| end.unwrap_or(self.emulated))
    }

    fn is_known_to_all(&self, version: &str, releases: &[Version]) -> bool {
        self.lifecycle
            .life_of(version)
            .is_none_or(|life| releases.iter().all(|release| life.is_known_to(*release)))
    }

    /// Turns a CRD's versions, preferred first, into those of this release.
    pub(in crate::custom) fn shape(&self, entries: &mut Vec<Value>) {
        let life_of = |entry: &Value| self.lifecycle.life_of(entry.text("name"));
        entries.retain(|entry| life_of(entry).is_none_or(|life| life.introduced <= self.version));
        let first_known_to = |releases: &[Version]| {
            entries.iter().position(|entry| self.is_known_to_all(entry.text("name"), releases))
        };
        let storage =
            first_known_to(&self.storage_window()).or(first_known_to(&[self.emulated])).unwrap_or(0);
        for (index, entry) in entries.iter_mut().enumerate() {
            entry.set("storage", index == storage);
            if let Some(life) = life_of(entry) {
                entry.set("deprecated", life.deprecated.is_some_and(|since| since <= self.emulated));
                entry.set("served", entry.is_true("served") && life.is_known_to(self.emulated));
            }
            for gate in self.lifecycle.gates.iter().filter(|gate| !self.is_on(gate)) {
                gate.fields.iter().for_each(|field| self.switch_off(entry, gate, field));
            }
        }
    }

    /// An inert field gets no default. A binary that is older than the gate does not have the field at all.
    fn switch_off(&self, entry: &mut Value, gate: &Gate, field: &str) {
        let Some(path) = self.lifecycle.path_in(entry.text("name"), Schema(entry.at(SCHEMA)), field) else {
            return;
        };
        let path = Path::parse(&path);
        let Some((Segment::Field(name), parents)) = path.0.split_last() else { return };
        let Some(holder) = entry.at_mut(SCHEMA).and_then(|schema| at_path_mut(schema, parents)) else {
            return;
        };
        if let Some(default) = holder.get_mut("default").and_then(Value::as_object_mut) {
            default.remove(name);
        }
        if gate.at(self.version).is_some() {
            holder
                .at_mut("properties")
                .and_then(|all| all.get_mut(name))
                .map(|property| property.remove("default"));
        } else {
            holder.remove_entry("properties", name);
            let required: Vec<&str> = holder.texts("required").filter(|required| required != name).collect();
            holder.set("required", (!required.is_empty()).then(|| Value::from(required)));
        }
    }

    /// What a Kubernetes component would log, or refuse.
    pub fn warnings(&self, crd: &Crd) -> Vec<String> {
        let is_alpha_and_on = |gate: &&Gate| {
            self.is_on(gate) && gate.at(self.emulated).is_some_and(|spec| spec.stage == Stage::Alpha)
        };
        let alpha_apis = crd.versions.iter().filter(|version| {
            version.unserved.is_none() && GroupVersion::new("", &version.name).level() == Some(Level::Alpha)
        });
        let alpha: Vec<&str> = alpha_apis
            .map(|version| &version.api_version)
            .chain(self.known_gates().filter(is_alpha_and_on).map(|gate| &gate.name))
            .map(String::as_str)
            .collect();
        let mut warnings = Vec::new();
        if self.emulated < self.version && !alpha.is_empty() {
            warnings.push(format!(
                "Alpha under emulation is unsupported, since alpha may change in any release: {}.",
                alpha.join(", ")
            ));
        }
        let [first, last] = self.storage_window();
        if !self.is_known_to_all(&crd.storage, &[first, last]) {
            warnings.push(format!(
                "No version of {} is known to every release from {first} to {last}, so it is stored as {}, which one of them cannot read.",
                crd.kind, crd.storage
            ));
        }
        for gate in self
            .lifecycle
            .gates
            .iter()
            .filter(|gate| self.settings.get(&gate.name).is_some_and(|set| *set != self.is_on(gate)))
        {
            let why = if gate.at(self.emulated).is_some() { "is locked" } else { "does not exist yet" };
            warnings.push(format!(
                "The gate {} {why} at {}, so its setting is passed over.",
                gate.name, self.emulated
            ));
        }
        warnings
    }
}
