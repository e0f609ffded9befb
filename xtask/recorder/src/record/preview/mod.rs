//! Derives a preview of a release from the one before it and published facts. `docs/releases.md` gives the method.

mod apis;
mod fields;
mod types;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use kubecompat_document::JsonMut;
use kubecompat_engine::release::format::{Binary, ReleaseFile};
use kubecompat_engine::release::{GateSpec, Stage};
use kubecompat_meta::Version;
use serde::Deserialize;
use serde_json::Value;

/// How many older versions a binary can emulate.
const EMULATION_REACH: usize = 3;

/// A file of `xtask/previews`. Kinds are named as in `apps/v1 Deployment`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Facts {
    /// Where all this was published.
    sources: Vec<String>,
    /// Those that are new, or have changed.
    gates: BTreeMap<String, Gate>,
    removed_gates: Vec<String>,
    /// The whole list of each gate whose list has changed.
    dependencies: BTreeMap<String, Vec<String>>,
    /// Those that are new, or have gained a status.
    kinds: BTreeMap<String, apis::Kind>,
    /// Those that are deprecated by now.
    lifecycles: BTreeMap<String, apis::Lifecycle>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gate {
    stage: Stage,
    default: bool,
    #[serde(default)]
    locked: bool,
}

/// OpenAPI v2 definitions, by name.
type Schemas = BTreeMap<String, Value>;

pub fn from_files(earlier: ReleaseFile, schemas: &Path) -> Result<ReleaseFile> {
    let read = |path: &Path| -> Result<Value> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} is not JSON", path.display()))
    };
    let facts = xtask::process::root().join(format!("xtask/previews/{}.json", earlier.version.next()));
    let mut published = read(schemas)?;
    let definitions =
        ["definitions", "$defs"].map(|key| published.remove(key)).into_iter().find(Value::is_object);
    let definitions = definitions.with_context(|| format!("{} has no definitions", schemas.display()))?;
    derive(earlier, &serde_json::from_value(read(&facts)?)?, &serde_json::from_value(definitions)?)
}

fn derive(mut release: ReleaseFile, facts: &Facts, schemas: &Schemas) -> Result<ReleaseFile> {
    let (earlier, version) = (release.version, release.version.next());
    release.emulates.push(earlier);
    release.emulates.drain(..release.emulates.len().saturating_sub(EMULATION_REACH));
    (release.version, release.derived_from) = (version, Some(earlier));
    release.binary = without_binary(release.binary, version, facts);

    fields::forget_gates(&mut release, &facts.removed_gates);
    follow_gates(&mut release, facts);
    let guessed = types::follow(&mut release.types, schemas);
    let promoted = apis::follow(&mut release, facts, schemas)?;
    fields::follow(&mut release, &promoted, &guessed)?;
    Ok(release)
}

fn without_binary(earlier: Binary, version: Version, facts: &Facts) -> Binary {
    let mut version_info = earlier.version_info;
    for key in ["buildDate", "gitCommit", "gitTreeState", "goVersion"] {
        version_info.set(key, "");
    }
    version_info.set("gitVersion", format!("v{version}.0-preview"));
    for (key, version) in
        [("minor", version), ("emulationMinor", version), ("minCompatibilityMinor", version.previous())]
    {
        version_info.set(key, version.minor.to_string());
    }
    let origin = format!("none; derived from {} and from {}", version.previous(), facts.sources.join("; "));
    Binary { origin, sha256: String::new(), version_info, scheme: earlier.scheme }
}

fn follow_gates(release: &mut ReleaseFile, facts: &Facts) {
    for (name, Gate { stage, default, locked }) in &facts.gates {
        let spec = GateSpec { since: release.version, stage: *stage, default: *default, locked: *locked };
        release.gates.entry(name.clone()).or_default().push(spec);
    }
    let stays = |gate: &String| !facts.removed_gates.contains(gate);
    release.gates.retain(|gate, _| stays(gate));
    release.dependencies.0.extend(facts.dependencies.clone());
    release.dependencies.0.retain(|gate, needed| {
        needed.retain(stays);
        needed.sort();
        stays(gate) && !needed.is_empty()
    });
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use kubecompat_engine::config::Config;
    use kubecompat_engine::release::Release;
    use kubecompat_engine::schema::publish;
    use kubecompat_meta::GroupVersion;
    use serde_json::json;

    use super::*;

    const RECORDED: &str = include_str!("../../../../../crates/releases/data/1.34.json");

    /// 1.34 with a new field, a new kind, and a beta kind less.
    fn derived() -> Arc<Release> {
        let earlier = Release::parse(RECORDED).unwrap();
        let own =
            earlier.types.iter().map(|(id, own)| (own.name.clone(), publish::schema(&earlier.types, id)));
        let mut schemas: Schemas = own.collect();
        schemas.remove("io.k8s.api.networking.v1beta1.IPAddress");
        schemas
            .get_mut("io.k8s.api.core.v1.Container")
            .unwrap()
            .set("properties.colour", json!({"type": "string"}));
        let lamp = json!({
            "properties": {"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "watts": {"type": "integer"}},
            "x-kubernetes-group-version-kind": [{"group": "light.k8s.io", "version": "v1", "kind": "Lamp"}],
        });
        schemas.insert("io.k8s.api.light.v1.Lamp".into(), lamp);
        let facts = json!({
            "gates": {"ImageVolume": {"stage": "Beta", "default": true}},
            "removedGates": ["ContainerStopSignals"],
            "kinds": {"light.k8s.io/v1 Lamp": {"resource": "lamps", "namespaced": true, "storedAs": "v1"}},
        });
        let file = derive(
            serde_json::from_str(RECORDED).unwrap(),
            &serde_json::from_value(facts).unwrap(),
            &schemas,
        );
        Arc::new(Release::parse(&serde_json::to_string(&file.unwrap()).unwrap()).unwrap())
    }

    #[test]
    fn a_preview_follows_the_facts_and_vouches_for_nothing_new() {
        let release = derived();
        assert!(release.is_preview());
        assert_eq!((release.version, release.emulates[0]), (Version::kube(35), Version::kube(32)));
        let unverified =
            |kind: &str, path: &str| release.gated.unverified[kind].iter().any(|own| own == path);
        assert!(unverified("apps/v1 Deployment", "spec.template.spec.containers[].colour"));
        assert!(unverified("light.k8s.io/v1 Lamp", "watts"));
        assert!(unverified("v1 Pod", "spec.containers[].lifecycle.stopSignal"));
        assert!(!unverified("v1 Pod", "spec.containers[].image"));

        let facts_as = |emulated: &str| {
            let flags = [format!("--emulated-version={emulated}"), "--runtime-config=api/beta=true".into()];
            let config = Config::start(Arc::clone(&release), &flags).unwrap();
            let serves =
                |api, name| config.served(&GroupVersion::parse(api).unwrap()).any(|own| own.name() == name);
            [
                config.is_on("ImageVolume"),
                serves("light.k8s.io/v1", "lamps"),
                serves("networking.k8s.io/v1beta1", "ipaddresses"),
            ]
        };
        assert_eq!(facts_as("1.35"), [true, true, false]);
        assert_eq!(facts_as("1.34"), [false, false, true]);
    }
}
