//! Which release of a user's component runs, and the view of it.

use std::rc::Rc;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::lifecycle::{Deployment, Lifecycle};
use kubecompat_meta::Version;
use kubecompat_scenario::report::GateRow;
use kubecompat_scenario::schemas::ComponentReport;
use kubecompat_scenario::{ComponentSetup, Components};

/// A choice that the lifecycle does not offer counts as none.
pub fn deploy(lifecycle: &Rc<Lifecycle>, components: &Components, config: &Config) -> Rc<Deployment> {
    let setup = components.get(&lifecycle.component).cloned().unwrap_or_default();
    let among = |offered: &[Version], name: &Option<String>| {
        name.as_ref()?.parse().ok().filter(|named| offered.contains(named))
    };
    let chosen = among(&lifecycle.versions_released().collect::<Vec<_>>(), &setup.version);
    let newest = lifecycle.versions_released().next_back();
    let version =
        chosen.or(lifecycle.going_with(config.release.version)).or(newest).unwrap_or(config.release.version);
    let offered = [vec![version], lifecycle.emulated_by(version)].concat();
    let following =
        lifecycle.going_with(config.emulated).filter(|paired| chosen.is_none() && offered.contains(paired));
    let emulated = among(&offered, &setup.emulated).or(following).unwrap_or(version);
    Rc::new(Deployment { lifecycle: Rc::clone(lifecycle), version, emulated, settings: setup.gates })
}

pub fn reports(cluster: &Cluster, components: &Components) -> Vec<ComponentReport> {
    let mut reports: Vec<ComponentReport> = Vec::new();
    for definition in cluster.definitions() {
        let Some(deployment) = &definition.deployment else { continue };
        let name = &deployment.lifecycle.component;
        if reports.iter().all(|report| report.name != *name) {
            reports.push(report(deployment, components.get(name)));
        }
        for report in reports.iter_mut().filter(|report| report.name == *name) {
            report.warnings.extend(deployment.warnings(definition));
            for row in gate_rows(deployment, &definition.kind) {
                match report.gates.iter_mut().find(|same| same.name == row.name) {
                    Some(same) => same.fields.extend(row.fields),
                    None => report.gates.push(row),
                }
            }
        }
    }
    reports
}

fn report(deployment: &Deployment, setup: Option<&ComponentSetup>) -> ComponentReport {
    let lifecycle = &deployment.lifecycle;
    let choices = setup
        .into_iter()
        .flat_map(|setup| [(&setup.version, deployment.version), (&setup.emulated, deployment.emulated)]);
    let passed_over = choices.filter_map(|(chosen, used)| {
        let chosen = chosen.as_ref().filter(|chosen| chosen.parse() != Ok(used))?;
        Some(format!("{chosen} is not on offer here, so {used} is used."))
    });
    ComponentReport {
        name: lifecycle.component.clone(),
        releases: lifecycle.versions_released().rev().map(String::from).collect(),
        version: deployment.version.into(),
        emulates: lifecycle.emulated_by(deployment.version).into_iter().map(String::from).collect(),
        emulated: deployment.emulated.into(),
        follows_kubernetes: lifecycle.releases.iter().any(|release| release.kubernetes.is_some()),
        gates: Vec::new(),
        warnings: passed_over.collect(),
    }
}

fn gate_rows(deployment: &Deployment, kind: &str) -> impl Iterator<Item = GateRow> {
    deployment.known_gates().map(move |gate| {
        let spec = gate.at(deployment.emulated);
        GateRow {
            name: deployment.full_name(gate),
            stage: spec.map(|spec| format!("{:?}", spec.stage)),
            default: spec.is_some_and(|spec| spec.default),
            enabled: deployment.is_on(gate),
            locked: spec.is_some_and(|spec| spec.locked),
            fields: gate.fields.iter().map(|field| format!("{kind}.{field}")).collect(),
        }
    })
}
