//! The histories of kinds, fields and CEL functions, from what the engine makes of each release with default flags.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use kubecompat_analysis::timeline::{Arrival, Changes, Standing, Timeline, struct_in};
use kubecompat_engine::config::{Config, Unserved};
use kubecompat_engine::custom::rules;
use kubecompat_engine::gated;
use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_engine::release::gated::{GateRule, Inert};
use kubecompat_engine::release::{Release, Stage};
use kubecompat_engine::schema::TypeId;
use kubecompat_meta::{Gvk, Level};
use kubecompat_scenario::strip::State;

/// `releases` are oldest first.
pub fn timeline(releases: &[ReleaseFile]) -> Result<Timeline> {
    let mut builder = Builder::default();
    for file in releases {
        let release = Release::parse(&serde_json::to_string(file)?)?;
        let config = Config::start(Arc::new(release), &[])
            .map_err(|why| anyhow!("{} does not start with default flags: {why}", file.version))?;
        builder.add(&config);
    }
    Ok(builder.finish())
}

#[derive(Default)]
struct Builder {
    timeline: Timeline,
    /// By kind and dotted path.
    guards: BTreeMap<String, BTreeMap<String, Guard>>,
}

#[derive(Default)]
struct Guard {
    changes: Changes<Standing>,
    /// Its standing in the last release where it had a gate. A gate that is locked or removed cannot be measured.
    last_gated: Option<Standing>,
}

impl Builder {
    fn add(&mut self, config: &Config) {
        let version = config.release.version;
        self.timeline.releases.push(version);
        self.timeline.previews.extend(config.release.is_preview().then_some(version));
        let (kinds, mut seen) = (serving(config), BTreeSet::new());
        for (gvk, standing) in &kinds {
            let root = config.release.type_of(gvk).map(|root| self.add_struct(config, root, &mut seen));
            let kind = self.timeline.kinds.entry(gvk.title()).or_default();
            kind.root.record(version, root);
            kind.serving.record(version, Some(standing.clone()));
            self.add_guards(config, gvk);
        }
        let titles: BTreeSet<String> = kinds.keys().map(Gvk::title).collect();
        for (_, kind) in self.timeline.kinds.iter_mut().filter(|(title, _)| !titles.contains(*title)) {
            kind.serving.record(version, None);
        }
        for name in rules::vocabulary(config) {
            let arrival = Arrival(version, config.min_compatibility);
            self.timeline.vocabulary.entry(name.into()).or_insert(arrival);
        }
    }

    /// Records a struct and those that it holds, and returns its name.
    fn add_struct(&mut self, config: &Config, id: TypeId, seen: &mut BTreeSet<TypeId>) -> String {
        let (graph, version) = (config.types(), config.release.version);
        let declared = graph.get(id);
        let name = format!("{}.{}", declared.package(), declared.short_name());
        if !seen.insert(id) {
            return name;
        }
        let mut present = BTreeMap::new();
        for field in declared.fields() {
            let held = struct_in(graph, &field.shape).map(|held| self.add_struct(config, held, seen));
            present.insert(field.name.clone(), held.unwrap_or_default());
        }
        let fields = self.timeline.structs.entry(name.clone()).or_default();
        for field in present.keys() {
            fields.entry(field.clone()).or_default();
        }
        for (field, changes) in fields {
            changes.record(version, present.remove(field));
        }
        name
    }

    fn add_guards(&mut self, config: &Config, gvk: &Gvk) {
        let (title, measured) = (gvk.title(), &config.release.gated);
        let dotted = |path: &String| path.replace("[]", "");
        // The rules for a whole field, and those for some of its values.
        let mut rules: BTreeMap<String, (Vec<&GateRule>, Vec<&GateRule>)> = BTreeMap::new();
        let of_fields =
            measured.rules.iter().map(|rule| (rule, matches!(rule.outcome, Inert::DroppedUnless(_))));
        for (rule, is_of_values) in of_fields.chain(measured.value_rules.iter().map(|own| (&own.rule, true)))
        {
            for path in rule.paths.get(&title).into_iter().flatten() {
                let (whole, of_values) = rules.entry(dotted(path)).or_default();
                if is_of_values { of_values } else { whole }.push(rule);
            }
        }
        let unverified: BTreeSet<String> = gated::unverified(config, gvk).iter().map(dotted).collect();
        let inert: Vec<&GateRule> =
            gated::inert_fields_and_values(config, gvk).map(|field| field.rule).collect();
        let guards = self.guards.entry(title).or_default();
        for path in rules.keys().chain(&unverified) {
            guards.entry(path.clone()).or_default();
        }
        for (path, guard) in guards {
            let (whole, of_values) = rules.remove(path).unwrap_or_default();
            let by_rule = by_rules(config, &whole, &inert);
            let by_gate = by_rule.clone().or_else(|| graduated(config, guard.last_gated.as_ref()?));
            if by_gate.as_ref().is_none_or(|standing| !standing.gates.is_empty()) {
                guard.last_gated = by_gate.clone();
            }
            let value_gates = gates_off(config, of_values.into_iter().filter(|rule| inert.contains(rule)));
            let standing = by_gate
                .or_else(|| (!value_gates.is_empty()).then(|| State::SomeValues.into()))
                .or_else(|| unverified.contains(path).then(|| State::Unverified.into()))
                .map(|standing| match standing.state {
                    State::Inert => standing,
                    _ => Standing { value_gates, ..standing },
                });
            guard.changes.record(config.release.version, standing);
        }
    }

    fn finish(self) -> Timeline {
        let Self { mut timeline, guards } = self;
        for (title, of_kind) in guards {
            for (path, Guard { changes, .. }) in of_kind {
                if changes == Changes::default() {
                    continue;
                }
                let index = timeline.guards.iter().position(|known| *known == changes).unwrap_or_else(|| {
                    timeline.guards.push(changes);
                    timeline.guards.len() - 1
                });
                timeline.kinds.entry(title.clone()).or_default().guards.insert(path, index);
            }
        }
        // What the oldest release has is never too new.
        let oldest = timeline.releases.first().copied();
        timeline.vocabulary.retain(|_, Arrival(release, _)| Some(*release) != oldest);
        timeline
    }
}

/// The kinds that a flag can bring to life, or that need none.
fn serving(config: &Config) -> BTreeMap<Gvk, Standing> {
    let mut kinds = BTreeMap::new();
    for (api, resources) in config.apis() {
        let stage = api.group_version.level().map(|level| match level {
            Level::Alpha => Stage::Alpha,
            Level::Beta => Stage::Beta,
            Level::Stable => Stage::GA,
        });
        for (resource, unserved) in resources.filter(|(resource, _)| resource.subresource().is_none()) {
            let (state, gates) = match unserved {
                None if config.deprecation(resource).is_some() => (State::Deprecated, Vec::new()),
                None => (State::Served, Vec::new()),
                Some(Unserved::Disabled { gates, .. }) => (State::Off, gates.clone()),
                Some(_) => continue,
            };
            kinds.insert(api.kind_of(resource), Standing { state, stage, gates, ..Standing::default() });
        }
    }
    kinds
}

fn gates_of<'a>(rules: impl Iterator<Item = &'a GateRule>) -> Vec<String> {
    let gates: BTreeSet<&String> = rules.flat_map(|rule| rule.gates.iter().chain(&rule.any_of)).collect();
    gates.into_iter().cloned().collect()
}

fn gates_off<'a>(config: &Config, rules: impl Iterator<Item = &'a GateRule>) -> Vec<String> {
    gates_of(rules).into_iter().filter(|gate| !config.is_on(gate)).collect()
}

/// A field is as mature as the least mature gate that it needs.
fn stage_of(config: &Config, gates: &[String]) -> Option<Stage> {
    gates.iter().filter_map(|gate| Some(config.gates.spec(gate)?.stage)).min_by_key(|stage| *stage as u8)
}

fn by_rules(config: &Config, rules: &[&GateRule], inert: &[&GateRule]) -> Option<Standing> {
    let holding = || rules.iter().copied().filter(|rule| inert.contains(rule));
    let Some(first) = holding().next() else {
        let gates = gates_of(rules.iter().copied()).into_iter().filter(|gate| config.is_on(gate)).collect();
        return (!rules.is_empty()).then(|| enabled(config, gates));
    };
    let (gates, outcome) = (gates_off(config, holding()), first.outcome.name().into());
    Some(Standing { stage: stage_of(config, &gates), gates, outcome, ..State::Inert.into() })
}

/// The standing of a field whose gates are all on.
fn enabled(config: &Config, mut gates: Vec<String>) -> Standing {
    gates.retain(|gate| config.gates.spec(gate).is_some());
    let is_free = |gate: &String| config.gates.spec(gate).is_some_and(|spec| !spec.locked);
    let is_locked = !gates.iter().any(is_free);
    gates.retain(|gate| is_locked || is_free(gate));
    let stage = stage_of(config, &gates).or(Some(Stage::GA));
    let state = match stage {
        Some(Stage::Deprecated) if !is_locked => State::GateDeprecated,
        _ if is_locked => State::Locked,
        _ => State::On,
    };
    Standing { stage: if is_locked { Some(Stage::GA) } else { stage }, gates, ..state.into() }
}

/// What became of a field that no rule guards any more. `None` if it has left its gates behind.
fn graduated(config: &Config, last: &Standing) -> Option<Standing> {
    if last.gates.iter().all(|gate| config.is_on(gate)) {
        return Some(enabled(config, last.gates.clone()));
    }
    let is_removed = last.gates.iter().all(|gate| config.gates.spec(gate).is_none());
    (last.stage == Some(Stage::Deprecated) && is_removed).then(|| State::GateDeprecated.into())
}

#[cfg(test)]
mod tests {
    use crate::record::{Output, index};

    #[test]
    fn the_files_that_span_the_releases_are_up_to_date() {
        let folder = xtask::process::root().join("crates/releases/data");
        let output = Output { folder, check: true, gated_only: false, admission_only: false };
        index::write_all(&output).expect("run cargo xtask record --index-only");
    }
}
