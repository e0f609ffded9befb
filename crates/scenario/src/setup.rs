//! What a server is started with.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Remedy;
use crate::{Flags, Scenario};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The binary: a minor version such as `1.34`, or the name of a loaded release file such as `v1.35.0`.
    pub release: String,
    #[serde(default)]
    pub flags: Flags,
    #[serde(default, skip_serializing_if = "Components::is_empty")]
    pub components: Components,
}

/// By the name that a lifecycle gives its component. Those that no lifecycle names are passed over.
pub type Components = BTreeMap<String, ComponentSetup>;

/// How a user's own component runs. A version that is not set follows Kubernetes, or else is the newest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ComponentSetup {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub emulated: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub gates: BTreeMap<String, bool>,
}

impl Setup {
    /// A component's gate is named `component:Gate`. `None` leaves the gate at its default.
    pub fn set_gate(&mut self, name: &str, enabled: Option<bool>) {
        let Some((component, gate)) = name.split_once(':') else { return self.flags.set_gate(name, enabled) };
        let gates = &mut self.components.entry(component.into()).or_default().gates;
        match enabled {
            Some(enabled) => gates.insert(gate.into(), enabled),
            None => gates.remove(gate),
        };
        self.components.retain(|_, setup| *setup != ComponentSetup::default());
    }

    pub fn apply(&mut self, remedy: &Remedy) {
        remedy.gates.iter().for_each(|gate| self.set_gate(gate, Some(true)));
        remedy.runtime_config.iter().for_each(|key| self.flags.enable_api(key));
        remedy.switch.into_iter().for_each(|switch| self.flags.turn(switch, true));
    }
}

impl Scenario {
    /// That of the first server.
    pub fn setup(&self) -> Setup {
        Setup {
            release: self.release.clone(),
            flags: self.flags.clone(),
            components: self.components.clone(),
        }
    }

    pub fn set_setup(&mut self, setup: Setup) {
        (self.release, self.flags, self.components) = (setup.release, setup.flags, setup.components);
    }
}
