//! Which resources are served, from their lifecycles, the gates and `--runtime-config`.

use kubecompat_meta::{Level, Version};

use super::runtime_config::RuntimeConfig;
use super::{Config, StartError, behavior};
use crate::release::{Api, Resource};

const ADVICE: &str = "Consider setting --runtime-config-emulation-forward-compatible=true";

#[derive(Clone, Debug, PartialEq)]
pub enum Unserved {
    RemovedIn(Version),
    IntroducedIn(Version),
    /// A version of a custom resource, and the reason in words.
    Custom(String),
    Disabled {
        /// `Some(false)` if `--runtime-config` turns it off, `None` if it is off by default.
        runtime_config: Option<bool>,
        /// Whether only a key with the resource's own name turns it on.
        needs_own_key: bool,
        /// The gates that it needs and that are off.
        gates: Vec<String>,
    },
}

pub fn decide(
    config: &Config,
    runtime_config: &RuntimeConfig,
) -> Result<Vec<Vec<Option<Unserved>>>, StartError> {
    let decider = Decider { config, runtime_config };
    config.release.apis.iter().map(|api| decider.api(api)).collect()
}

struct Decider<'a> {
    config: &'a Config,
    runtime_config: &'a RuntimeConfig,
}

impl Decider<'_> {
    fn api(&self, api: &Api) -> Result<Vec<Option<Unserved>>, StartError> {
        let unserved: Vec<_> = api.resources.iter().map(|resource| self.unserved(api, resource)).collect();
        if !self.config.has(behavior::REFUSES_LATER_APIS) {
            return Ok(unserved);
        }
        let emulated = self.config.emulated;
        let mut any_too_new = false;
        for (resource, unserved) in api.resources.iter().zip(&unserved) {
            let Some(Unserved::IntroducedIn(introduced)) =
                unserved.as_ref().filter(|_| self.disabled(api, resource).is_none())
            else {
                continue;
            };
            any_too_new = true;
            if self.runtime_config.names_resource(api, resource) == Some(true) {
                let named = format!(
                    "{}/{}, Resource={}",
                    api.group_version.group,
                    api.group_version.version,
                    resource.plural()
                );
                return Err(StartError::new(format!(
                    "cannot enable resource {named} in runtime-config because it is introduced at {introduced} after the current version {emulated}. {ADVICE}"
                )));
            }
        }
        if any_too_new
            && unserved.iter().all(Option::is_some)
            && self.runtime_config.names_version(api) == Some(true)
        {
            return Err(StartError::new(format!(
                "cannot enable version {} in runtime-config because all the resources have been introduced after the current version {emulated}. {ADVICE}",
                api.group_version
            )));
        }
        Ok(unserved)
    }

    fn unserved(&self, api: &Api, resource: &Resource) -> Option<Unserved> {
        let emulated = self.config.emulated;
        let removed = resource.removed.filter(|removed| *removed <= emulated).map(Unserved::RemovedIn);
        let too_new = resource
            .introduced
            .filter(|introduced| *introduced > emulated && !self.is_brought_forward(api, resource));
        removed.or(too_new.map(Unserved::IntroducedIn)).or_else(|| self.disabled(api, resource))
    }

    fn disabled(&self, api: &Api, resource: &Resource) -> Option<Unserved> {
        let said = self.runtime_config.of_resource(&self.config.release, api, resource);
        let named =
            self.runtime_config.names_resource(api, resource).or(self.runtime_config.names_version(api));
        let follows_older =
            named.is_none() && self.forerunners(api).any(|older| self.enables_successors(older, resource));
        let runtime_config =
            if follows_older || (said.is_none() && resource.on_by_default) { Some(true) } else { said };
        let gates: Vec<String> =
            resource.gates.iter().filter(|gate| !self.config.is_on(gate)).cloned().collect();
        let needs_own_key = resource.only_by_name
            || self.runtime_config.by_own_key(&self.config.release, api, resource).is_some();
        (runtime_config != Some(true) || !gates.is_empty()).then_some(Unserved::Disabled {
            runtime_config,
            needs_own_key,
            gates,
        })
    }

    /// Under `--emulation-forward-compatible`, the beta and stable versions of the group that rank below this one.
    fn forerunners<'a>(&'a self, api: &'a Api) -> impl Iterator<Item = &'a Api> {
        let own = &api.group_version;
        let apis = self
            .config
            .flags
            .emulation_forward_compatible
            .then_some(&self.config.release.apis)
            .into_iter()
            .flatten();
        apis.filter(|other| {
            let other = &other.group_version;
            other.group == own.group
                && other.priority() < own.priority()
                && other.level() != Some(Level::Alpha)
        })
    }

    fn enables_successors(&self, older: &Api, resource: &Resource) -> bool {
        let is_enabled = |same: &Resource| {
            self.runtime_config.of_resource(&self.config.release, older, same).unwrap_or(same.on_by_default)
        };
        self.runtime_config.of_version(older) == Some(true)
            || older.resources.iter().any(|same| same.name() == resource.name() && is_enabled(same))
    }

    fn is_brought_forward(&self, api: &Api, resource: &Resource) -> bool {
        let is_named =
            [self.runtime_config.names_resource(api, resource), self.runtime_config.names_version(api)]
                .contains(&Some(true));
        let serves_it = |older: &Api| {
            older
                .resources
                .iter()
                .any(|same| same.name() == resource.name() && self.unserved(older, same).is_none())
        };
        (is_named && self.config.flags.runtime_config_forward_compatible)
            || self.forerunners(api).any(serves_it)
    }
}
