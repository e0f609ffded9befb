//! Why a field is inert or a resource is not served, in words, and the flags that would change it.

use kubecompat_engine::config::{Config, Unserved};
use kubecompat_engine::kinds;
use kubecompat_engine::release::gated::{GateRule, Inert};
use kubecompat_engine::release::{Api, Resource, Stage, history};
use kubecompat_meta::text::{is_same_but_for_a_slip, nearest};
use kubecompat_meta::{GroupVersion, Gvk};
use kubecompat_scenario::diagnostic::Remedy;

pub fn stage(stage: Stage) -> String {
    if stage == Stage::GA { "GA".into() } else { format!("{stage:?}").to_ascii_lowercase() }
}

pub fn gate_is_off(config: &Config, name: &str) -> String {
    let at = config.gates.emulated_for(name);
    let state = match config.gates.spec(name) {
        Some(spec) if spec.default => return format!("the gate {name} is turned off by --feature-gates"),
        Some(spec) => format!("the gate {name} is off at {at} ({:?})", spec.stage),
        None => format!("the gate {name} does not exist yet at {at}"),
    };
    match config.gates.first_on(name) {
        Some(version) if config.gates.spec(name).is_some() => {
            format!("{state}, and on by default from {version}")
        }
        Some(version) => format!("{state}, and is on by default from {version}"),
        None => format!("{state}, and no recorded release has it on by default"),
    }
}

fn gates_are_off(config: &Config, gates: &[String]) -> String {
    gates
        .iter()
        .filter(|gate| !config.is_on(gate))
        .map(|gate| gate_is_off(config, gate))
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn inert(config: &Config, rule: &GateRule) -> String {
    let what = match &rule.outcome {
        Inert::Dropped => "dropped".into(),
        Inert::DroppedWithItem => "dropped with its list item".into(),
        Inert::DroppedUnless(kept) => format!(
            "dropped unless it is {}",
            kept.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
        ),
        Inert::Rewritten(value) => format!("rewritten to {value}"),
        Inert::Rejected(_) => "rejected".into(),
    };
    format!("{what}: {}", gates_are_off(config, &rule.gates))
}

/// `None` if a gate cannot be turned on at the emulated version.
pub fn remedy(config: &Config, gates: &[String], runtime_config: Option<String>) -> Option<Remedy> {
    let gates = config.gates.to_turn_on(gates);
    let can_be_set = gates.iter().all(|gate| config.gates.spec(gate).is_some_and(|spec| !spec.locked));
    let names: Vec<&str> = runtime_config.iter().chain(&gates).map(String::as_str).collect();
    let label = match names.as_slice() {
        [first, _, _, ..] => format!("Enable {first} and the {} gates that it needs", names.len() - 1),
        _ => format!("Enable {}", names.join(" and ")),
    };
    can_be_set.then(|| Remedy {
        label,
        gates,
        runtime_config: runtime_config.into_iter().collect(),
        switch: None,
        ..Remedy::default()
    })
}

pub fn unserved(
    config: &Config,
    api: &GroupVersion,
    resource: &Resource,
    why: &Unserved,
) -> (String, Option<Remedy>) {
    match why {
        Unserved::Custom(why) => (why.clone(), None),
        Unserved::RemovedIn(version) => (format!("removed in {version}"), None),
        Unserved::IntroducedIn(version) => {
            (format!("introduced in {version}, after the emulated version {}", config.emulated), None)
        }
        Unserved::Disabled { runtime_config, needs_own_key, gates } => {
            let switch = match runtime_config {
                Some(true) => None,
                Some(false) => Some("turned off by --runtime-config".to_string()),
                None => Some("off by default".into()),
            };
            let key = if *needs_own_key { format!("{api}/{}", resource.plural()) } else { api.to_string() };
            let remedy = remedy(config, gates, switch.is_some().then_some(key));
            let reasons: Vec<String> =
                switch.into_iter().chain((!gates.is_empty()).then(|| gates_are_off(config, gates))).collect();
            (reasons.join("; "), remedy)
        }
    }
}

/// Why the binary has no resource for a kind; `None` if it may be a custom resource.
pub fn absent(config: &Config, gvk: &Gvk) -> Option<String> {
    let history = history::recorded();
    let why = match history.served(gvk) {
        Some(served) if served.0 > config.release.version => {
            format!("Kubernetes serves it from {}", history.since(served.0))
        }
        Some(served) => format!("the last recorded release that serves it is {}", served.1),
        None if gvk.group().contains('.') && history.kinds.keys().all(|known| known.group != gvk.group()) => {
            return near_miss(config, gvk);
        }
        None => match nearest(
            &gvk.kind,
            config.served(&gvk.group_version).map(|resource| resource.listing.kind.as_str()),
        ) {
            Some(kind) => format!("did you mean {kind}?"),
            None => "no recorded release has it".into(),
        },
    };
    Some(why)
}

/// For a group that is not built in. A kind that resembles none that is served may have a CRD that is not loaded.
fn near_miss(config: &Config, gvk: &Gvk) -> Option<String> {
    let apis = || config.apis().map(|(api, _)| api);
    let kinds_of =
        |api: &'_ Api| api.resources.iter().map(|resource| resource.listing.kind.clone()).collect::<Vec<_>>();
    let in_group: Vec<String> =
        apis().filter(|api| api.group_version.group == gvk.group()).flat_map(kinds_of).collect();
    if in_group.contains(&gvk.kind) {
        return Some(format!("its CRD has no version {}", gvk.version()));
    }
    // One group may well have both a TCPRoute and a TLSRoute, so only the least of slips counts.
    let is_slip = |kind: &&String| is_same_but_for_a_slip(kind, &gvk.kind);
    if let Some(kind) = in_group.iter().find(is_slip) {
        return Some(format!("did you mean {kind}?"));
    }
    let label = |group: &str| {
        group.split('.').next().filter(|label| *label != "core").unwrap_or_default().to_string()
    };
    let is_meant = |api: &&Api| {
        let group = &api.group_version.group;
        let is_shortened = gvk.group().ends_with(".k8s.io") && label(group) == label(gvk.group());
        !config.release.is_custom(&api.group_version)
            && (is_shortened || is_same_but_for_a_slip(group, gvk.group()))
            && kinds_of(api).contains(&gvk.kind)
    };
    apis().find(is_meant).map(|_| format!("there is no API group {}", gvk.group()))
}

/// The API versions that serve the same objects as a kind.
pub fn served_versions<'a>(config: &'a Config, gvk: &Gvk) -> Vec<(&'a GroupVersion, &'a Resource)> {
    let mut found = Vec::new();
    for (api, mut resources) in config.apis() {
        let own = resources.find(|(resource, unserved)| {
            resource.listing.kind == gvk.kind
                && unserved.is_none()
                && resource.subresource().is_none()
                && kinds::share_hub(gvk, &api.kind_of(resource))
        });
        found.extend(own.map(|(resource, _)| (&api.group_version, resource)));
    }
    found
}
