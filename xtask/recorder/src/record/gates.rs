//! Feature gates: their stage, default and lock at each version that a binary can emulate.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use kubecompat_engine::release::{GateSpec, Stage};
use kubecompat_meta::Version;

use super::fork;
use super::go_binary::GoBinary;
use super::server::{Program, Server};

pub type Gates = BTreeMap<String, GateSpec>;

/// The gates at one emulated version, given a server that runs with their defaults.
pub fn record(
    program: &Program,
    binary: &GoBinary,
    server: &Server,
    since: Version,
    candidates: &Gates,
) -> Result<Gates> {
    let mut gates = from_metrics(server.get("/metrics")?.body.as_str().unwrap_or_default(), since);
    if gates.is_empty() {
        gates = from_help(&program.output(&["--help".into()])?, since);
        let table = from_table(binary, &gates, since).context("the binary's table of gates was not found")?;
        gates = table.into_iter().chain(gates).collect();
        // The table lacks a few gates of the generic server, which an earlier release will have listed.
        for (name, earlier) in candidates {
            if gates.contains_key(name) {
                continue;
            }
            let refusal = program.output(&[format!("--feature-gates={name}=false")])?;
            if !refusal.contains("unrecognized feature gate") {
                // Help hides both stages, and a gate may have been locked on since the earlier release.
                let stage = if earlier.stage == Stage::Deprecated { Stage::Deprecated } else { Stage::GA };
                let default = earlier.default || refusal.contains("locked to true");
                gates.insert(name.clone(), GateSpec { since, stage, default, locked: false });
            }
        }
    }
    gates.retain(|name, _| name != "AllAlpha" && name != "AllBeta" && !fork::GATES.contains(&name.as_str()));
    find_locks(program, &mut gates, since)?;
    Ok(gates)
}

fn stage(word: &str) -> Option<Stage> {
    [("ALPHA", Stage::Alpha), ("BETA", Stage::Beta), ("", Stage::GA), ("DEPRECATED", Stage::Deprecated)]
        .into_iter()
        .find_map(|(name, stage)| (name == word).then_some(stage))
}

fn from_metrics(metrics: &str, since: Version) -> Gates {
    let gate = |line: &str| {
        let (name, rest) =
            line.strip_prefix("kubernetes_feature_enabled{name=\"")?.split_once("\",stage=\"")?;
        let (word, value) = rest.split_once("\"} ")?;
        Some((name.into(), GateSpec { since, stage: stage(word)?, default: value == "1", locked: false }))
    };
    metrics.lines().filter_map(gate).collect()
}

/// Only alpha and beta gates are listed there.
fn from_help(help: &str, since: Version) -> Gates {
    let gate = |line: &str| {
        let (name, rest) = line.trim().split_once("=true|false (")?;
        let (word, default) = rest.split_once(" - default=")?;
        Some((
            name.into(),
            GateSpec { since, stage: stage(word)?, default: default.starts_with("true"), locked: false },
        ))
    };
    help.lines().filter_map(gate).collect()
}

/// Go compiles a large map literal to an array of keys and an array of values. Known gates show where they are.
fn from_table(binary: &GoBinary, known: &Gates, since: Version) -> Option<Gates> {
    const KEY_SIZE: u64 = 16;
    const VALUE_SIZE: u64 = 24;
    let name_at = |at: u64| {
        binary
            .string_at(at)
            .filter(|name| name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric))
    };
    let is_known = |at: u64| name_at(at).is_some_and(|name| known.contains_key(name));
    let anchor = binary.words().find(|at| {
        is_known(*at) && (0..60).filter(|index| is_known(at + index * KEY_SIZE)).take(30).count() == 30
    })?;
    let before = (1..).take_while(|index| name_at(anchor - index * KEY_SIZE).is_some()).count() as u64;
    let names: Vec<&str> =
        (0..).map_while(|index| name_at(anchor - before * KEY_SIZE + index * KEY_SIZE)).collect();

    let spec_at = |start: u64, index: usize| {
        let at = start + index as u64 * VALUE_SIZE;
        let padded = binary.bytes(at + 2, 6) == Some(&[0; 6]) && binary.byte(at) < 2;
        Some(GateSpec {
            since,
            stage: stage(binary.string_at(at + 8).filter(|_| padded)?)?,
            default: binary.byte(at) == 1,
            locked: false,
        })
    };
    let checks: Vec<(usize, GateSpec)> =
        names.iter().enumerate().filter_map(|(index, name)| Some((index, *known.get(*name)?))).collect();
    let values = binary
        .words()
        .find(|start| checks.iter().all(|(index, spec)| spec_at(*start, *index) == Some(*spec)))?;
    Some(
        names
            .iter()
            .enumerate()
            .filter_map(|(index, name)| Some(((*name).into(), spec_at(values, index)?)))
            .collect(),
    )
}

/// Flips every gate and reads the refusal. Older servers name only one locked gate at a time.
fn find_locks(program: &Program, gates: &mut Gates, version: Version) -> Result<()> {
    loop {
        let flips: Vec<String> = gates
            .iter()
            .filter(|(_, spec)| !spec.locked)
            .map(|(name, spec)| format!("{name}={}", !spec.default))
            .collect();
        let flags =
            [program.emulating(version), vec![format!("--feature-gates={}", flips.join(","))]].concat();
        let refusal = program.output(&flags)?;
        let mut found = false;
        for complaint in refusal.split("cannot set feature gate ").skip(1) {
            if let Some(spec) = complaint.split(' ').next().and_then(|name| gates.get_mut(name)) {
                found |= !spec.locked;
                spec.locked = true;
            }
        }
        if !found {
            return Ok(());
        }
    }
}

/// Each gate's states, with an entry only where it changes.
pub fn histories(by_version: &BTreeMap<Version, Gates>) -> BTreeMap<String, Vec<GateSpec>> {
    let mut histories: BTreeMap<String, Vec<GateSpec>> = BTreeMap::new();
    for (name, spec) in by_version.values().flatten() {
        let history = histories.entry(name.clone()).or_default();
        if history.last().is_none_or(|last| GateSpec { since: spec.since, ..*last } != *spec) {
            history.push(*spec);
        }
    }
    histories
}

/// The gates that `AllAlpha` and `AllBeta` would turn.
pub fn switchable(gates: &Gates) -> Vec<String> {
    let free =
        gates.iter().filter(|(_, spec)| !spec.locked && matches!(spec.stage, Stage::Alpha | Stage::Beta));
    // Before 1.20 these need a token issuer, which a server does not have by default.
    let needs_issuer = |name: &str, spec: &GateSpec| {
        spec.since < Version::kube(20)
            && ["BoundServiceAccountTokenVolume", "ServiceAccountIssuerDiscovery"].contains(&name)
    };
    free.filter(|(name, spec)| !needs_issuer(name, spec)).map(|(name, _)| name.clone()).collect()
}
