//! The state of the feature gates.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use kubecompat_meta::text::{aggregate, parse_bool};
use kubecompat_meta::{Gather, NameIndex, Version};

use super::StartError;
use super::behavior::{self, Behavior, Binary};
use crate::release::{GateSpec, Release, Stage, history};

const ALL_OF_A_STAGE: [(&str, Stage); 2] = [("AllAlpha", Stage::Alpha), ("AllBeta", Stage::Beta)];

/// Dependencies with a check of their own: a gate, one that it needs, the servers that check, and their refusal.
const DEPENDENT_GATES: [(&str, &str, Behavior, &str); 5] = [
    (
        "ServiceAccountTokenNodeBinding",
        "ServiceAccountTokenNodeBindingValidation",
        behavior::ALWAYS,
        "the \"{gate}\" feature gate can only be enabled if the \"{needed}\" feature gate is also enabled",
    ),
    (
        "UnknownVersionInteroperabilityProxy",
        "StorageVersionAPI",
        behavior::PEER_PROXY_NEEDS_STORAGE_VERSIONS,
        "{gate} feature requires {needed} feature flag to be enabled",
    ),
    ("AuthorizeNodeWithSelectors", "AuthorizeWithSelectors", behavior::ALWAYS, REQUIRES),
    ("PodCertificateRequest", "AuthorizeNodeWithSelectors", behavior::ALWAYS, REQUIRES),
    ("DRAControlPlaneController", "DynamicResourceAllocation", behavior::ALWAYS, REQUIRES),
];
const REQUIRES: &str = "{gate} feature requires {needed} feature to be enabled";

/// Gates that were once on by default, and were removed with their feature.
const WITHDRAWN_GATES: [&str; 1] = ["DynamicKubeletConfig"];

type Settings = BTreeMap<String, bool>;
/// The emulated version, and the minimum compatibility version.
type Versions = (Version, Version);

#[derive(Debug)]
pub struct Gates {
    release: Arc<Release>,
    emulated: Version,
    settings: Settings,
    of_components: Vec<ComponentGate>,
    /// The gates that are on. Rules ask about several for every object.
    enabled: OnceLock<Arc<(Vec<String>, NameIndex)>>,
}

/// A gate of a user's own component, which has versions of its own.
#[derive(Clone, Debug)]
pub struct ComponentGate {
    /// `component:Gate`.
    pub name: String,
    pub emulated: Version,
    /// `None` if the gate is newer than the emulated version.
    pub spec: Option<GateSpec>,
    pub is_on: bool,
    pub first_on: Option<Version>,
}

impl Gates {
    /// `pairs` are the parts of `--feature-gates`, such as `ImageVolume=true`.
    pub fn new(release: Arc<Release>, versions: Versions, pairs: &[String]) -> Result<Self, StartError> {
        let settings = parse(&release, pairs)?;
        let mut errors = errors(&release, versions, &settings);
        let (emulated, _) = versions;
        let gates = Self { release, emulated, settings, of_components: Vec::new(), enabled: OnceLock::new() };
        if errors.is_empty() {
            errors = gates.broken_chains();
        }
        if errors.is_empty() { Ok(gates) } else { Err(aggregate(errors).into()) }
    }

    /// Without the settings that the server would refuse, so that the page can list gates and mend them.
    pub fn lenient(release: Arc<Release>, emulated: Version, pairs: &[String]) -> Self {
        let settings = pairs
            .iter()
            .filter_map(|pair| parse(&release, std::slice::from_ref(pair)).ok())
            .flatten()
            .gather();
        Self { release, emulated, settings, of_components: Vec::new(), enabled: OnceLock::new() }
    }

    pub(super) fn with_components(&self, of_components: Vec<ComponentGate>) -> Self {
        Self {
            release: Arc::clone(&self.release),
            settings: self.settings.clone(),
            of_components,
            enabled: self.enabled.clone(),
            ..*self
        }
    }

    fn of_component(&self, name: &str) -> Option<&ComponentGate> {
        self.of_components.iter().find(|gate| gate.name == name)
    }

    /// The emulated version of the component that a gate belongs to.
    pub fn emulated_for(&self, name: &str) -> Version {
        self.of_component(name).map_or(self.emulated, |gate| gate.emulated)
    }

    /// Older servers check gates as they read the flag, and stop at the first error.
    pub(super) fn check_early(release: &Release, pairs: &[String]) -> Result<(), StartError> {
        errors(release, (release.version, release.version), &parse(release, pairs)?)
            .into_iter()
            .next()
            .map_or(Ok(()), |first| Err(first.into()))
    }

    /// `None` if the binary has no such gate, or not yet at the emulated version.
    pub fn spec(&self, name: &str) -> Option<GateSpec> {
        self.of_component(name).map_or_else(|| self.release.gate_at(name, self.emulated), |gate| gate.spec)
    }

    pub fn is_on(&self, name: &str) -> bool {
        if let Some(gate) = self.of_component(name) {
            return gate.is_on;
        }
        let (names, index) = &**self.enabled.get_or_init(|| {
            let lacking =
                history::recorded().gates_on.keys().filter(|name| !self.release.gates.contains_key(*name));
            let all = self.release.gates.keys().chain(lacking);
            let names: Vec<String> = all.filter(|name| self.decide(name)).cloned().collect();
            let index = NameIndex::new(&mut names.iter().map(String::as_str));
            Arc::new((names, index))
        });
        index.find(names, name, |own| own == name).is_some()
    }

    /// A gate that the binary lacks is on if its feature has graduated, and off if it is still to come.
    fn decide(&self, name: &str) -> bool {
        if !self.release.gates.contains_key(name) {
            let was_on =
                history::recorded().gates_on.get(name).is_some_and(|since| *since <= self.release.version);
            return was_on && !WITHDRAWN_GATES.contains(&name);
        }
        self.release.gate_at(name, self.emulated).is_some_and(|spec| {
            let of_its_stage = || {
                ALL_OF_A_STAGE
                    .iter()
                    .find(|(_, stage)| *stage == spec.stage)
                    .and_then(|(all, _)| self.settings.get(*all))
            };
            self.settings.get(name).or_else(of_its_stage).copied().unwrap_or(spec.default)
        })
    }

    /// The first version after the emulated one at which a gate is on by default, in words.
    pub fn first_on(&self, name: &str) -> Option<String> {
        if let Some(gate) = self.of_component(name) {
            return gate.first_on.map(String::from);
        }
        let own =
            self.release.gates.get(name)?.iter().find(|spec| spec.default && spec.since > self.emulated);
        let history = history::recorded();
        let later = || {
            history
                .gates_on
                .get(name)
                .filter(|since| **since > self.release.version)
                .map(|since| history.since(*since))
        };
        own.map(|spec| spec.since.to_string()).or_else(later)
    }

    /// The gates that are off and must be turned on for these to be on: themselves, and then all that they depend on.
    pub fn to_turn_on(&self, wanted: &[String]) -> Vec<String> {
        let mut all = wanted.to_vec();
        let mut next = 0;
        while let Some(gate) = all.get(next).cloned() {
            let checked_apart =
                self.checked_apart().filter(|(own, ..)| *own == gate).map(|(_, needed, ..)| *needed);
            let recorded = self.release.dependencies.chain(&gate).into_iter().map(String::as_str);
            for needed in recorded.chain(checked_apart) {
                if all.iter().all(|known| known != needed) {
                    all.push(needed.into());
                }
            }
            next += 1;
        }
        all.retain(|gate| !self.is_on(gate));
        all
    }

    fn broken_chains(&self) -> Vec<String> {
        let complaint = |(gate, needed): (&String, &Vec<String>)| {
            let off: Vec<&str> = needed.iter().map(String::as_str).filter(|gate| !self.is_on(gate)).collect();
            (self.is_on(gate) && !off.is_empty()).then(|| {
                format!("{gate} is enabled, but depends on features that are disabled: [{}]", off.join(" "))
            })
        };
        self.release.dependencies.0.iter().filter_map(complaint).collect()
    }

    fn checked_apart(
        &self,
    ) -> impl Iterator<Item = &'static (&'static str, &'static str, Behavior, &'static str)> {
        DEPENDENT_GATES.iter().filter(|(_, _, behavior, _)| self.release.has(*behavior))
    }

    pub(super) fn unmet_dependencies(&self) -> impl Iterator<Item = String> {
        let unmet = self.checked_apart().filter(|(gate, needed, ..)| self.is_on(gate) && !self.is_on(needed));
        unmet.map(|(gate, needed, _, refusal)| refusal.replace("{gate}", gate).replace("{needed}", needed))
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let retiring = |(name, value): (&String, &bool)| {
            let stage = match self.spec(name)?.stage {
                Stage::GA => "GA",
                Stage::Deprecated => "deprecated",
                Stage::Alpha | Stage::Beta => return None,
            };
            const LATER: &str = "It will be removed in a future release.";
            Some(if self.release.has(behavior::GATE_WARNINGS_ARE_STRUCTURED) {
                format!(
                    "\"Warning: setting {stage} feature gate. {LATER}\" featureGate=\"{name}\" value={value}"
                )
            } else {
                format!("Setting {stage} feature gate {name}={value}. {LATER}")
            })
        };
        let mut warnings: Vec<String> = self.settings.iter().filter_map(retiring).collect();
        let is_alpha_and_on =
            |name: &&str| self.spec(name).is_some_and(|spec| spec.stage == Stage::Alpha) && self.is_on(name);
        let alpha: Vec<&str> =
            self.release.gates.keys().map(String::as_str).filter(is_alpha_and_on).collect();
        if self.emulated < self.release.version
            && !alpha.is_empty()
            && self.release.has(behavior::WARNS_OF_ALPHA_UNDER_EMULATION)
        {
            warnings.push(format!("component has alpha features enabled in emulated version, this is unsupported: features=[{}]", alpha.join(" ")));
        }
        warnings
    }
}

fn parse(release: &Release, pairs: &[String]) -> Result<Settings, StartError> {
    let by_component = release.has(behavior::GATES_BY_COMPONENT);
    if by_component
        && pairs.iter().any(|pair| pair.starts_with("kube:"))
        && pairs.iter().any(|pair| !pair.contains(':'))
    {
        return Err(StartError::new(
            "set kube feature gates with default empty prefix or kube: prefix consistently, do not mix use",
        ));
    }
    let setting = |pair: &String| {
        let pair = match pair.split_once(':').filter(|_| by_component) {
            Some((component, pair)) if component.trim() == "kube" => pair,
            Some((component, _)) => {
                return Err(StartError::new(format!("component not registered: {}", component.trim())));
            }
            None => pair,
        };
        let (name, value) =
            pair.split_once('=').ok_or_else(|| format!("missing bool value for {}", pair.trim()))?;
        let (name, value) = (name.trim(), value.trim());
        Ok((
            name.into(),
            parse_bool(value).map_err(|why| format!("invalid value of {name}={value}, err: {why}"))?,
        ))
    };
    Ok(pairs.iter().map(setting).collect::<Result<Vec<_>, StartError>>()?.into_iter().gather())
}

fn errors(release: &Release, (emulated, min_compatibility): Versions, settings: &Settings) -> Vec<String> {
    let mut errors = Vec::new();
    for (name, value) in settings.iter().filter(|(name, _)| ALL_OF_A_STAGE.iter().all(|(all, _)| all != name))
    {
        if !release.gates.contains_key(name) {
            errors.push(format!("unrecognized feature gate: {name}"));
            break;
        }
        let why = match release.gate_at(name, emulated) {
            Some(spec) if spec.locked && spec.default != *value => format!("locked to {}", spec.default),
            Some(_) => continue,
            None if release.has(behavior::GATES_KNOW_MIN_COMPATIBILITY) => {
                format!(
                    "PreAlpha at emulated version {emulated}, min compatibility version {min_compatibility}"
                )
            }
            None => format!("PreAlpha at emulated version {emulated}"),
        };
        errors.push(format!("cannot set feature gate {name} to {value}, feature is {why}"));
    }
    errors
}
