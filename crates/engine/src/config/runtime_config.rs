//! `--runtime-config`: which group versions and resources are turned on or off.

use std::collections::BTreeMap;

use kubecompat_meta::text::{parse_bool, quote};
use kubecompat_meta::{Gather, GroupVersion, Level, Version};

use super::StartError;
use super::behavior::{self, Binary};
use crate::release::{Api, Release, Resource};

/// Later ones override earlier ones.
const BY_LEVEL: [(&str, Option<Level>); 4] = [
    ("api/all", None),
    ("api/ga", Some(Level::Stable)),
    ("api/beta", Some(Level::Beta)),
    ("api/alpha", Some(Level::Alpha)),
];

pub struct RuntimeConfig(BTreeMap<String, String>);

impl RuntimeConfig {
    pub fn parse(pairs: &[String]) -> Self {
        let entry = |pair: &String| {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let is_core = ["v1", "api/v1"].iter().any(|core| {
                key.trim().strip_prefix(core).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            });
            (if is_core { "/v1" } else { key.trim() }.into(), value.trim().into())
        };
        Self(pairs.iter().map(entry).filter(|(key, _)| key != "api/legacy").gather())
    }

    /// Each key that names a group version, with that version and the resource if it names one too.
    fn named(&self) -> impl Iterator<Item = Result<(&str, GroupVersion, Option<&str>), StartError>> {
        let keys = self.0.keys().filter(|key| BY_LEVEL.iter().all(|(level, _)| level != key));
        keys.map(|key| match key.split('/').collect::<Vec<_>>().as_slice() {
            [group, version] => Ok((key.as_str(), GroupVersion::new(group, version), None)),
            [group, version, resource] => {
                Ok((key.as_str(), GroupVersion::new(group, version), Some(*resource)))
            }
            _ => Err(StartError::new(format!("runtime-config invalid key {key}"))),
        })
    }

    pub fn unknown_groups(&self, release: &Release) -> Option<String> {
        if self.0.len() == 1 && self.0.get("api/all").is_some_and(|value| value == "false") {
            return Some("invalid key with only api/all=false".into());
        }
        let groups =
            match self.named().map(|named| Ok(named?.1.group)).collect::<Result<Vec<String>, StartError>>() {
                Ok(groups) => groups,
                Err(error) => return Some(error.message),
            };
        let unknown: Vec<String> = groups
            .into_iter()
            .filter(|group| release.registered().all(|known| known.group != *group))
            .collect();
        (!unknown.is_empty()).then(|| format!("unknown api groups {}", unknown.join(",")))
    }

    /// Priority and fairness needs the version of its API that its controller uses.
    pub fn flow_control_conflict(&self, binary: Version) -> Option<String> {
        let is_stable = behavior::FLOW_CONTROL_V1.holds_in(binary);
        let version = match () {
            () if is_stable => "v1",
            () if behavior::FLOW_CONTROL_V1BETA3.holds_in(binary) => "v1beta3",
            () if behavior::FLOW_CONTROL_V1BETA2.holds_in(binary) => "v1beta2",
            () => "v1beta1",
        };
        let own = format!("flowcontrol.apiserver.k8s.io/{version}");
        let keys = [own.as_str(), if is_stable { "api/ga" } else { "api/beta" }, "api/all"];
        let (key, value) = keys.into_iter().find_map(|key| {
            Some((key, self.0.get(key).filter(|value| *value == "true" || *value == "false")?))
        })?;
        let gate = if is_stable { "" } else { " and --feature-gates=APIPriorityAndFairness=true" };
        (value == "false").then(|| {
            format!("--runtime-config={key}=false conflicts with --enable-priority-and-fairness=true{gate}")
        })
    }

    pub fn check_values(&self, release: &Release) -> Result<(), StartError> {
        for (key, _) in BY_LEVEL {
            if let Some(value) = self.0.get(key).filter(|value| *value != "true" && *value != "false") {
                return Err(StartError::new(format!("invalid value {key}={value}")));
            }
        }
        for (key, group_version, resource) in self.named().flatten() {
            if resource.is_some() && !can_name_resources(release, &group_version) {
                continue;
            } else if release.registered().all(|known| *known != group_version) {
                return Err(StartError::new(format!(
                    "group version {group_version} that has not been registered"
                )));
            }
            if let Some(value) = self.0.get(key).filter(|value| !value.is_empty()) {
                parse_bool(value).map_err(|why| format!("invalid value of {key}: {value}, err: {why}"))?;
            }
            if let Some(resource) = resource.filter(|name| {
                name.to_ascii_lowercase() != *name && release.has(behavior::RUNTIME_CONFIG_BY_RESOURCE)
            }) {
                return Err(StartError::new(format!(
                    "invalid key {key}: group/version/resource and resource is always lowercase plural, not {}",
                    quote(resource)
                )));
            }
        }
        Ok(())
    }

    pub fn warnings(&self, release: &Release, emulated: Version) -> Vec<String> {
        let warns_of_alpha =
            emulated < release.version && release.has(behavior::WARNS_OF_ALPHA_UNDER_EMULATION);
        let warning = |(key, api, resource): (&str, GroupVersion, Option<&str>)| {
            if resource.is_some() && !can_name_resources(release, &api) {
                return Some(format!(
                    "ignoring invalid key {key}, individual resource enablement/disablement is not supported in {api}, and will prevent starting in future releases"
                ));
            }
            (warns_of_alpha && api.level() == Some(Level::Alpha) && self.setting(key) == Some(true)).then(|| {
                format!(
                    "alpha api enabled with emulated version {emulated} instead of the binary's version {}, this is unsupported, proceed at your own risk: api={api}",
                    release.binary.version_info.get("gitVersion").and_then(|version| version.as_str()).unwrap_or_default().trim_start_matches('v')
                )
            })
        };
        let mut warnings: Vec<String> = self.named().flatten().filter_map(warning).collect();
        warnings.dedup();
        warnings
    }

    fn setting(&self, key: &str) -> Option<bool> {
        self.0.get(key).map(|value| parse_bool(value).unwrap_or(true))
    }

    /// What is said of a group version by its name.
    pub fn names_version(&self, api: &Api) -> Option<bool> {
        self.setting(&format!("{}/{}", api.group_version.group, api.group_version.version))
    }

    pub fn names_resource(&self, api: &Api, resource: &Resource) -> Option<bool> {
        (!self.0.is_empty())
            .then(|| self.setting(&format!("{}/{}", api.group_version, resource.plural())))
            .flatten()
    }

    /// What is said of a group version, by its name or its level.
    pub fn of_version(&self, api: &Api) -> Option<bool> {
        if self.0.is_empty() {
            return None;
        }
        let matching =
            BY_LEVEL.iter().rev().filter(|(_, level)| level.is_none() || *level == api.group_version.level());
        self.names_version(api).or_else(|| matching.filter_map(|(key, _)| self.setting(key)).next())
    }

    /// What is said of a resource by its name, where the server heeds that.
    pub fn by_own_key(&self, release: &Release, api: &Api, resource: &Resource) -> Option<bool> {
        self.names_resource(api, resource).filter(|_| can_name_resources(release, &api.group_version))
    }

    /// What is said of a resource in any way.
    pub fn of_resource(&self, release: &Release, api: &Api, resource: &Resource) -> Option<bool> {
        self.by_own_key(release, api, resource)
            .or_else(|| self.of_version(api).filter(|enabled| !(*enabled && resource.only_by_name)))
    }
}

fn can_name_resources(release: &Release, group_version: &GroupVersion) -> bool {
    group_version.group == "extensions" || release.has(behavior::RUNTIME_CONFIG_BY_RESOURCE)
}
