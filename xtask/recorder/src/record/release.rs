//! The server runs that make up one release file.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result};
use kubecompat_document::Json;
use kubecompat_engine::release::format::{Api, Binary, FORMAT, ReleaseFile};
use kubecompat_engine::release::{Dependencies, storage_version_hash};
use kubecompat_meta::{GroupVersion, Version};
use serde_json::json;

use super::discovery::{self, Key};
use super::gates::{self, Gates};
use super::go_binary::GoBinary;
use super::openapi::Published;
use super::server::{Program, Server, Storage, Wait};
use super::switches::{self, Switches};
use super::{attribution, types, upstream};

/// Up to 1.17 these have to be enabled one by one.
const LEGACY_EXTENSIONS: [&str; 5] =
    ["daemonsets", "deployments", "networkpolicies", "podsecuritypolicies", "replicasets"];
const FORWARD_COMPATIBLE: &str = "runtime-config-emulation-forward-compatible";
const MIN_COMPATIBILITY: &str = "min-compatibility-version";

/// Storage version hashes, under the keys of `Resource::storage`.
type Hashes = BTreeMap<Version, BTreeMap<Key, String>>;

/// What was seen at one emulated version.
struct Survey {
    /// With every gate and API on.
    available: BTreeSet<Key>,
    /// With every gate on.
    on_by_default: BTreeSet<Key>,
}

struct Recorder<'a> {
    program: &'a Program,
    storage: Storage,
    apis: Vec<Api>,
    published: Published,
    needs: BTreeMap<Key, Vec<String>>,
    hashes: Hashes,
}

/// `earlier_gates` are those of the release before, if it was recorded.
pub fn record(program: &Program, origin: String, earlier_gates: &Gates) -> Result<ReleaseFile> {
    let file = std::fs::read(&program.path)?;
    let binary = GoBinary::load(&file).with_context(|| format!("cannot read {}", program.path.display()))?;
    let help = program.output(&["--help".into()])?;
    let (flags, emulates) = (flags_in(&help), emulated_versions(program)?);
    let mut recorder = Recorder {
        program,
        storage: Storage::start()?,
        apis: Vec::new(),
        published: Published::default(),
        needs: BTreeMap::new(),
        hashes: Hashes::new(),
    };
    let (mut gates_at, mut dependencies, mut identity) = (BTreeMap::new(), Dependencies::default(), None);
    for version in emulates.iter().copied().chain([program.version]) {
        let server = recorder.storage.serve(program, &program.emulating(version), Wait::Ready)?;
        let gates = gates::record(program, &binary, &server, version, earlier_gates)?;
        identity = Some(identify(&server, &file, origin.clone())?);
        drop(server);
        switches::find_dependencies(program, &gates, version, &mut dependencies)?;
        gates_at.insert(version, gates);
    }
    let switches_at = |version: &Version| {
        let specs: Gates = gates_at[version].clone();
        Switches { switchable: gates::switchable(&specs), specs, dependencies: &dependencies }
    };
    let mut surveys = BTreeMap::new();
    for version in gates_at.keys() {
        eprintln!("  as {version}");
        surveys.insert(*version, recorder.survey(*version, &switches_at(version))?);
    }
    for version in gates_at.keys() {
        if flags.contains_key(FORWARD_COMPATIBLE) && *version < program.version {
            recorder.read_hashes_of_later_apis(*version, &switches_at(version))?;
        }
        if flags.contains_key(MIN_COMPATIBILITY) {
            recorder.read_hashes_without_rollback(*version, &switches_at(version))?;
        }
    }
    let Recorder { mut apis, published, needs, hashes, .. } = recorder;
    let (kinds, types) = types::record(&binary, &published, program.version)?;
    summarize(&mut apis, &surveys, &needs);
    name_storage_versions(&mut apis, &hashes, &kinds)?;
    let binary = identity.context("no version was recorded")?;
    let (gates, operations) = (gates::histories(&gates_at), published.operations);
    Ok(ReleaseFile {
        format: FORMAT,
        version: program.version,
        binary,
        derived_from: None,
        emulates,
        flags,
        admission: super::admission::plugins_in(&help)?,
        gates,
        dependencies,
        apis,
        kinds,
        types,
        operations,
        gated: Default::default(),
    })
}

impl Recorder<'_> {
    fn serve(&self, version: Version, flags: &[String], wait: Wait) -> Result<Server> {
        self.storage.serve(self.program, &[&self.program.emulating(version), flags].concat(), wait)
    }

    fn served(&self, version: Version, flags: &[String]) -> Result<BTreeSet<Key>> {
        discovery::served(
            &self.serve(version, flags, Wait::Serving)?,
            self.apis.iter().map(|api| &api.group_version),
        )
    }

    fn every_api(&self) -> String {
        let by_name = LEGACY_EXTENSIONS.iter().filter(|_| self.program.version < Version::kube(18));
        by_name.fold("--runtime-config=api/all=true".into(), |flag, name| {
            format!("{flag},extensions/v1beta1/{name}=true")
        })
    }

    fn survey(&mut self, version: Version, switches: &Switches) -> Result<Survey> {
        let every_gate = switches.flag(&|_| false);
        let server = self.serve(version, &[self.every_api(), every_gate.clone()], Wait::Listing)?;
        // Discovery and OpenAPI settle just after readiness.
        std::thread::sleep(Duration::from_secs(2));
        let (mut apis, hashes) = discovery::read(&server)?;
        discovery::read_deprecations(&server, &mut apis, version)?;
        self.published.read(&server, &mut apis)?;
        drop(server);
        let available: BTreeSet<Key> = discovery::resources_mut(&mut apis).map(|(key, _)| key).collect();
        discovery::merge(&mut self.apis, apis);
        self.hashes.insert(version, hashes);

        let on_by_default = self.served(version, &[every_gate])?;
        let ungated = self.served(version, &[self.every_api(), switches.flag(&|_| true)])?;
        let unexplained: BTreeSet<Key> =
            available.difference(&ungated).filter(|key| !self.needs.contains_key(key)).cloned().collect();
        if !unexplained.is_empty() {
            let observe = |off: &attribution::Off| {
                self.served(version, &[self.every_api(), switches.flag(&|gate| off.contains(gate))])
            };
            let found =
                attribution::attribute(&switches.switchable, switches.dependencies, &unexplained, observe)?;
            self.needs.extend(found);
        }
        Ok(Survey { available, on_by_default })
    }

    /// An API newer than the emulated version has a storage version there too, once it is forced on.
    fn read_hashes_of_later_apis(&mut self, version: Version, switches: &Switches) -> Result<()> {
        let named = self.apis.iter().filter(|api| !api.group_version.group.is_empty());
        let forced: Vec<String> = named.map(|api| format!("{}=true", api.group_version)).collect();
        let flags = [
            format!("--runtime-config={}", forced.join(",")),
            format!("--{FORWARD_COMPATIBLE}"),
            switches.flag(&|_| false),
        ];
        self.read_hashes(version, &flags, version)
    }

    /// With the minimum compatibility version as high as it goes.
    fn read_hashes_without_rollback(&mut self, version: Version, switches: &Switches) -> Result<()> {
        let flags = [self.every_api(), format!("--{MIN_COMPATIBILITY}={version}"), switches.flag(&|_| false)];
        self.read_hashes(version, &flags, version.next())
    }

    fn read_hashes(&mut self, version: Version, flags: &[String], key: Version) -> Result<()> {
        let (_, hashes) = discovery::read(&self.serve(version, flags, Wait::Listing)?)?;
        self.hashes.entry(key).or_default().extend(hashes);
        Ok(())
    }
}

fn identify(server: &Server, file: &[u8], origin: String) -> Result<Binary> {
    let unknown_kind = json!({"apiVersion": "v1", "kind": "Absent"});
    let refusal =
        server.send("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", &unknown_kind)?.body;
    let scheme = refusal.text("message").split("in scheme ").nth(1).context("the server named no scheme")?;
    let (sha256, version_info) = (upstream::sha256(file), server.get("/version")?.body);
    Ok(Binary { origin, sha256, version_info, scheme: scheme.trim_matches('"').into() })
}

/// Turns what was seen at each version into each resource's lifecycle.
fn summarize(apis: &mut [Api], surveys: &BTreeMap<Version, Survey>, needs: &BTreeMap<Key, Vec<String>>) {
    for (key, resource) in discovery::resources_mut(apis) {
        let serves = |(_, survey): &(&Version, &Survey)| survey.available.contains(&key);
        let first = surveys.iter().find(serves).map(|(version, _)| *version);
        resource.introduced = first.filter(|first| surveys.keys().any(|version| version < first));
        resource.removed = surveys
            .iter()
            .skip_while(|entry| !serves(entry))
            .find(|entry| !serves(entry))
            .map(|(version, _)| *version);
        resource.on_by_default = surveys.values().any(|survey| survey.on_by_default.contains(&key));
        resource.only_by_name = key.0.group == "extensions" && LEGACY_EXTENSIONS.contains(&resource.plural());
        resource.gates = needs.get(&key).cloned().unwrap_or_default();
    }
}

fn name_storage_versions(apis: &mut [Api], hashes: &Hashes, kinds: &types::Kinds) -> Result<()> {
    let gvks = kinds
        .iter()
        .flat_map(|(group_version, kinds)| kinds.keys().map(|kind| group_version.with_kind(kind)));
    let by_hash: BTreeMap<String, GroupVersion> =
        gvks.map(|gvk| (storage_version_hash(&gvk), gvk.group_version)).collect();
    for (key, resource) in discovery::resources_mut(apis) {
        for (version, hashes) in hashes {
            let Some(hash) = hashes.get(&key) else { continue };
            let stored_as = by_hash
                .get(hash)
                .with_context(|| format!("the storage version of {key:?} is not a known kind"))?;
            if resource.storage.values().next_back() != Some(stored_as) {
                resource.storage.insert(*version, stored_as.clone());
            }
        }
    }
    Ok(())
}

/// Each flag in `--help`, with whether it needs a value.
fn flags_in(help: &str) -> BTreeMap<String, bool> {
    let flag = |line: &str| {
        let declaration = line
            .get(..8)
            .filter(|lead| lead.ends_with(" --") && lead.trim().len() <= 6)
            .and(line.get(8..))?;
        let words: Vec<&str> = declaration.split("  ").next()?.split(' ').collect();
        Some(((*words.first()?).into(), words.get(1).is_some_and(|value| !value.contains("[="))))
    };
    help.lines().filter_map(flag).collect()
}

/// Tries ever older versions until the binary objects.
fn emulated_versions(program: &Program) -> Result<Vec<Version>> {
    let mut versions = Vec::new();
    for minor in (0..program.version.minor).rev() {
        let version = Version { minor, ..program.version };
        let complaints = program.output(&program.emulating(version))?;
        if complaints.contains("emulation version") || complaints.contains("unknown flag") {
            break;
        }
        versions.insert(0, version);
    }
    Ok(versions)
}
