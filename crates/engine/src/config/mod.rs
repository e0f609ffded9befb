//! From a binary and its flags to a running configuration, or to the server's own refusal.

mod availability;
pub mod behavior;
mod error;
mod flags;
mod gates;
mod runtime_config;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use availability::Unserved;
use behavior::{Behavior, Binary};
pub use error::StartError;
pub use flags::ServerFlags;
pub use gates::{ComponentGate, Gates};
use kubecompat_meta::text::aggregate;
use kubecompat_meta::{GroupVersion, Version};
use runtime_config::RuntimeConfig;

use crate::release::{Api, Release, Resource};
use crate::schema::TypeGraph;

#[derive(Debug)]
pub struct Config {
    pub release: Arc<Release>,
    /// The binary's own version unless a flag says otherwise.
    pub emulated: Version,
    /// The oldest version to which a rollback stays possible. It picks storage versions and the CEL library.
    pub min_compatibility: Version,
    pub gates: Gates,
    /// What the server logs about its flags.
    pub warnings: Vec<String>,
    pub flags: ServerFlags,
    /// For each resource of each API in the release.
    unserved: Vec<Vec<Option<Unserved>>>,
    /// By kind, the indices of the gate rules that apply. `gated` fills it in when first asked.
    pub inert_rules: OnceLock<BTreeMap<String, Vec<usize>>>,
}

impl Config {
    pub fn start(release: Arc<Release>, arguments: &[String]) -> Result<Self, StartError> {
        let (flags, complaint) = ServerFlags::parse(&release, arguments);
        complaint.map_or(Ok(()), Err)?;
        let emulated = flags.emulated_version()?.unwrap_or(release.version);
        let min_compatibility =
            flags.min_compatibility_version()?.unwrap_or(emulated.previous().max(floor(&release)));
        // Below the oldest version the gates' states are not recorded, and the server refuses anyway.
        let oldest = release.emulates.first().copied().unwrap_or(release.version);
        let gates = Gates::new(
            Arc::clone(&release),
            (emulated.max(oldest), min_compatibility),
            &flags.feature_gates,
        )?;
        let runtime_config = RuntimeConfig::parse(&flags.runtime_config);

        let mut errors = version_errors(&release, emulated, min_compatibility);
        if flags.emulation_forward_compatible && emulated == release.version {
            errors.push(same_version_error("EmulationForwardCompatible"));
        }
        if flags.runtime_config_forward_compatible && emulated == release.version {
            errors.push(same_version_error("RuntimeConfigEmulationForwardCompatible"));
        }
        if !flags.priority_and_fairness_off && gates.is_on("APIPriorityAndFairness") {
            errors.extend(runtime_config.flow_control_conflict(release.version));
        }
        errors.extend(runtime_config.unknown_groups(&release));
        errors.extend(gates.unmet_dependencies());
        errors.extend(flags.admission.iter().flat_map(|admission| admission.errors(&release)));
        if !errors.is_empty() {
            return Err(StartError::new(aggregate(errors)));
        }
        runtime_config.check_values(&release)?;

        let warnings = [gates.warnings(), runtime_config.warnings(&release, emulated)].concat();
        let mut config = Self {
            release,
            emulated,
            min_compatibility,
            gates,
            warnings,
            flags,
            unserved: Vec::new(),
            inert_rules: OnceLock::new(),
        };
        config.unserved = availability::decide(&config, &runtime_config)?;
        Ok(config)
    }

    /// The same server with more APIs. `release` is its own, with their types, operations and gate rules added.
    pub fn extended(
        &self,
        mut release: Release,
        apis: Vec<(Api, Vec<Option<Unserved>>)>,
        gates: Vec<ComponentGate>,
    ) -> Self {
        let mut unserved = self.unserved.clone();
        for (api, reasons) in apis {
            let same_group =
                release.apis.iter().rposition(|other| other.group_version.group == api.group_version.group);
            let at = same_group.map_or(release.apis.len(), |last| last + 1);
            release.apis.insert(at, api);
            unserved.insert(at.min(unserved.len()), reasons);
        }
        Self {
            release: Arc::new(release),
            emulated: self.emulated,
            min_compatibility: self.min_compatibility,
            gates: self.gates.with_components(gates),
            warnings: self.warnings.clone(),
            flags: self.flags.clone(),
            unserved,
            inert_rules: OnceLock::new(),
        }
    }

    pub fn types(&self) -> &TypeGraph {
        &self.release.types
    }

    /// Whether the binary behaves in a certain way. Emulation does not change that.
    pub fn has(&self, behavior: Behavior) -> bool {
        self.release.has(behavior)
    }

    pub fn is_on(&self, gate: &str) -> bool {
        self.gates.is_on(gate)
    }

    pub fn has_admission(&self) -> bool {
        self.flags.admission.is_some()
    }

    /// Every API of the binary in discovery's order, each resource with the reason if it is not served.
    pub fn apis(
        &self,
    ) -> impl Iterator<Item = (&Api, impl Iterator<Item = (&Resource, Option<&Unserved>)> + Clone)> {
        let pairs = self.release.apis.iter().zip(&self.unserved);
        pairs.map(|(api, unserved)| (api, api.resources.iter().zip(unserved.iter().map(Option::as_ref))))
    }

    pub fn served_apis(&self) -> impl Iterator<Item = &Api> {
        self.apis().filter_map(|(api, mut resources)| {
            resources.any(|(_, unserved)| unserved.is_none()).then_some(api)
        })
    }

    pub fn resources<'a>(
        &'a self,
        group_version: &GroupVersion,
    ) -> impl Iterator<Item = (&'a Resource, Option<&'a Unserved>)> + use<'a> {
        self.apis()
            .find(|(api, _)| api.group_version == *group_version)
            .into_iter()
            .flat_map(|(_, resources)| resources)
    }

    pub fn served<'a>(
        &'a self,
        group_version: &GroupVersion,
    ) -> impl Iterator<Item = &'a Resource> + use<'a> {
        self.resources(group_version)
            .filter_map(|(resource, unserved)| unserved.is_none().then_some(resource))
    }

    pub fn storage_version<'a>(&self, resource: &'a Resource) -> Option<&'a GroupVersion> {
        let current = resource.storage.range(..=self.storage_key()).next_back();
        current.or_else(|| resource.storage.first_key_value()).map(|(_, version)| version)
    }

    /// See `Resource::storage`. The oldest emulated version has no version below it to be compatible with.
    fn storage_key(&self) -> Version {
        if self.release.flags.contains_key("min-compatibility-version") {
            self.min_compatibility.next()
        } else {
            self.emulated
        }
    }

    pub fn deprecation<'a>(&self, resource: &'a Resource) -> Option<&'a str> {
        let current = resource.deprecation.as_ref().filter(|deprecation| deprecation.since <= self.emulated);
        current.map(|deprecation| deprecation.warning.as_str())
    }
}

/// The lowest that the emulated and the minimum compatibility version go.
fn floor(release: &Release) -> Version {
    release.emulates.first().copied().unwrap_or(release.version.previous())
}

fn version_errors(release: &Release, emulated: Version, min_compatibility: Version) -> Vec<String> {
    let floor = floor(release);
    let mut errors = Vec::new();
    if emulated < floor || emulated > release.version {
        errors.push(format!("emulation version {emulated} is not between [{floor}, {}.0]", release.version));
    }
    if release.emulates.is_empty() && emulated != release.version {
        errors.push(format!("emulation version needs to be equal to binary version({}) in compatibility-version alpha, got {emulated}", release.version));
    }
    if !(floor..=emulated).contains(&min_compatibility)
        && release.has(behavior::COMPATIBILITY_FOLLOWS_EMULATION)
    {
        errors.push(format!(
            "minCompatibilityVersion version {min_compatibility} is not between [{floor}, {emulated}]"
        ));
    }
    errors
}

fn same_version_error(option: &str) -> String {
    format!(
        "ServerRunOptions.{option} cannot be set to true if the emulation version is the same as the binary version"
    )
}
