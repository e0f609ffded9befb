//! The forward-compatible flags, offered for an API that is newer than the emulated version.

use std::sync::Arc;

use kubecompat_engine::config::{Config, Unserved};
use kubecompat_scenario::diagnostic::Remedy;
use kubecompat_scenario::report::GroupRow;
use kubecompat_scenario::{Setup, Switch};

use crate::diagnose::wording;

/// Each offer is tried on a server first, so that it is made only where it works.
pub fn offer(config: &Config, setup: &Setup, groups: &mut [GroupRow]) {
    let mut tried: Vec<(Remedy, Option<Config>)> = Vec::new();
    let versions = groups.iter_mut().flat_map(|group| &mut group.versions);
    for ((api, resources), version) in config.apis().zip(versions) {
        let main = resources.filter(|(resource, _)| resource.subresource().is_none());
        for ((resource, unserved), row) in main.zip(&mut version.resources) {
            if !matches!(unserved, Some(Unserved::IntroducedIn(_))) {
                continue;
            }
            let gates: Vec<String> =
                resource.gates.iter().filter(|gate| !config.is_on(gate)).cloned().collect();
            let mut candidates = Switch::ALL.into_iter().filter_map(|switch| {
                let needs_key = switch == Switch::RuntimeConfigEmulationForwardCompatible;
                let remedy =
                    wording::remedy(config, &gates, needs_key.then(|| api.group_version.to_string()))?;
                Some(Remedy {
                    label: format!("Serve it with --{}", switch.name()),
                    switch: Some(switch),
                    ..remedy
                })
            });
            row.remedy = candidates.find(|remedy| {
                if tried.iter().all(|(known, _)| known != remedy) {
                    let mut setup = setup.clone();
                    setup.apply(remedy);
                    tried.push((
                        remedy.clone(),
                        Config::start(Arc::clone(&config.release), &setup.flags.0).ok(),
                    ));
                }
                let started =
                    tried.iter().filter(|(known, _)| known == remedy).flat_map(|(_, started)| started);
                started
                    .flat_map(|started| started.served(&api.group_version))
                    .any(|own| own.name() == resource.name())
            });
        }
    }
}
