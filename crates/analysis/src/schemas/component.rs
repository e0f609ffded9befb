//! Which release of a user's component runs, and the view of it.

use std::sync::Arc;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::Config;
use kubecompat_engine::custom::lifecycle::{Lifecycle, Operator};
use kubecompat_meta::Version;
use kubecompat_scenario::report::GateRow;
use kubecompat_scenario::schemas::ComponentReport;
use kubecompat_scenario::{ComponentSetup, Components};

/// A choice that the lifecycle does not offer counts as none.
pub fn operator(lifecycle: &Arc<Lifecycle>, components: &Components, config: &Config) -> Arc<Operator> {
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
    Arc::new(Operator { lifecycle: Arc::clone(lifecycle), version, emulated, settings: setup.gates })
}

pub fn reports(cluster: &Cluster, components: &Components) -> Vec<ComponentReport> {
    let mut reports: Vec<ComponentReport> = Vec::new();
    for crd in cluster.crds() {
        let Some(operator) = &crd.operator else { continue };
        let name = &operator.lifecycle.component;
        if reports.iter().all(|report| report.name != *name) {
            reports.push(report(operator, components.get(name)));
        }
        for report in reports.iter_mut().filter(|report| report.name == *name) {
            report.warnings.extend(operator.warnings(crd));
            for row in gate_rows(operator, &crd.kind) {
                match report.gates.iter_mut().find(|same| same.name == row.name) {
                    Some(same) => same.fields.extend(row.fields),
                    None => report.gates.push(row),
                }
            }
        }
    }
    reports
}

fn report(operator: &Operator, setup: Option<&ComponentSetup>) -> ComponentReport {
    let lifecycle = &operator.lifecycle;
    let choices = setup
        .into_iter()
        .flat_map(|setup| [(&setup.version, operator.version), (&setup.emulated, operator.emulated)]);
    let passed_over = choices.filter_map(|(chosen, used)| {
        let chosen = chosen.as_ref().filter(|chosen| chosen.parse() != Ok(used))?;
        Some(format!("{chosen} is not on offer here, so {used} is used."))
    });
    ComponentReport {
        name: lifecycle.component.clone(),
        releases: lifecycle.versions_released().rev().map(String::from).collect(),
        version: operator.version.into(),
        emulates: lifecycle.emulated_by(operator.version).into_iter().map(String::from).collect(),
        emulated: operator.emulated.into(),
        follows_kubernetes: lifecycle.releases.iter().any(|release| release.kubernetes.is_some()),
        gates: Vec::new(),
        warnings: passed_over.collect(),
    }
}

fn gate_rows(operator: &Operator, kind: &str) -> impl Iterator<Item = GateRow> {
    operator.known_gates().map(move |gate| {
        let spec = gate.at(operator.emulated);
        GateRow {
            name: operator.full_name(gate),
            stage: spec.map(|spec| format!("{:?}", spec.stage)),
            default: spec.is_some_and(|spec| spec.default),
            enabled: operator.is_on(gate),
            locked: spec.is_some_and(|spec| spec.locked),
            fields: gate.fields.iter().map(|field| format!("{kind}.{field}")).collect(),
        }
    })
}
