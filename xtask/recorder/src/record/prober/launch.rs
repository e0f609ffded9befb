//! Starts servers with every API on and a choice of gates off.

use std::cell::Cell;

use anyhow::Result;
use kubecompat_engine::release::{Release, Stage};
use kubecompat_meta::Version;

use super::client::Client;
use super::fit::Setting;
use crate::record::gates::{self, Gates};
use crate::record::server::{Program, Storage, Wait};
use crate::record::switches::Switches;

/// Emulating a version before 1.33 with this on, a server waits in vain for a later API, and then exits.
/// So does 1.27, where it is new.
const ALLOCATOR_GATE: &str = "MultiCIDRServiceAllocator";

/// Every probe is a dry run. And with snapshots off, they would not show as a claim's source that needs no other gate.
const GATES_LEFT_ON: [&str; 2] = ["DryRun", "VolumeSnapshotDataSource"];

pub struct Launcher<'a> {
    program: &'a Program,
    release: &'a Release,
    storage: Storage,
    starts: Cell<usize>,
}

impl<'a> Launcher<'a> {
    pub fn new(program: &'a Program, release: &'a Release) -> Result<Self> {
        Ok(Self { program, release, storage: Storage::start()?, starts: Cell::new(0) })
    }

    pub fn starts(&self) -> usize {
        self.starts.get()
    }

    /// Every gate that is not locked, whatever its stage.
    pub fn switchable(&self, version: Version) -> Vec<String> {
        self.switches(version).switchable
    }

    fn switches(&self, version: Version) -> Switches<'a> {
        let spec = |name: &String| Some((name.clone(), self.release.gate_at(name, version)?));
        let specs: Gates = self.release.gates.keys().filter_map(spec).collect();
        let mut names = gates::switchable(&specs);
        let late = specs.iter().filter(|(_, spec)| matches!(spec.stage, Stage::GA | Stage::Deprecated));
        names.extend(late.filter(|(_, spec)| !spec.locked).map(|(name, _)| name.clone()));
        names.retain(|name| {
            !GATES_LEFT_ON.contains(&name.as_str())
                && (name != ALLOCATOR_GATE
                    || (version == self.release.version && version != Version::kube(27)))
        });
        names.sort();
        Switches { specs, dependencies: &self.release.dependencies, switchable: names }
    }

    fn serve(&self, version: Version, gates: Option<String>) -> Result<Client> {
        let mut apis = "--runtime-config=api/all=true".to_string();
        for api in &self.release.apis {
            for resource in
                api.resources.iter().filter(|found| found.only_by_name && found.subresource().is_none())
            {
                apis += &format!(",{}/{}=true", api.group_version, resource.name());
            }
        }
        let mut flags = self.program.emulating(version);
        // Filling the watch caches is a good part of a start, and dry runs have no use for them.
        flags.extend([apis, "--watch-cache=false".into()].into_iter().chain(gates));
        self.starts.set(self.starts.get() + 1);
        Ok(Client::new(self.storage.serve(self.program, &flags, Wait::Serving)?))
    }

    pub fn with_default_gates(&self, version: Version) -> Result<Client> {
        self.serve(version, None)
    }

    /// A server without the gates in `off`, and without those that it refuses for lack of one of them.
    /// The latter are returned, each with a gate that it needs.
    pub fn without(&self, version: Version, off: &[String]) -> Result<(Client, Vec<(String, String)>)> {
        let (switches, mut off, mut requires) = (self.switches(version), off.to_vec(), Vec::new());
        let switchable = &switches.switchable;
        for gate in switchable {
            let lacking = switches.dependencies.chain(gate).into_iter().filter(|needed| off.contains(needed));
            requires.extend(lacking.map(|needed| (gate.clone(), needed.clone())));
        }
        // Before 1.35 the few dependencies are checked one by one, and only a refusal tells of them.
        loop {
            let refusal = match self.serve(version, Some(switches.flag(&|gate| off.contains(gate)))) {
                Ok(server) => return Ok((server, requires)),
                Err(refusal) => refusal,
            };
            let text = refusal.to_string();
            let is_named = |gate: &&String| {
                text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == *gate)
            };
            let (lacking, on): (Vec<&String>, Vec<&String>) =
                switchable.iter().filter(is_named).partition(|gate| off.contains(gate));
            let Some(blamed) = on.first().copied().filter(|_| !lacking.is_empty()) else {
                return Err(refusal);
            };
            requires.extend(lacking.into_iter().map(|required| (blamed.clone(), required.clone())));
            off.push(blamed.clone());
        }
    }

    /// A server with `gates` set as nearly as it allows, which `setting` is corrected to.
    pub fn nearest(&self, version: Version, gates: &[String], setting: &mut Setting) -> Option<Client> {
        let off: Vec<String> =
            gates.iter().zip(&setting.on).filter(|(_, on)| !**on).map(|(gate, _)| gate.clone()).collect();
        let started = self.without(version, &off);
        let (server, requires) = started
            .inspect_err(|refusal| eprintln!("    skipping a combination of gates: {refusal}"))
            .ok()?;
        let index = |name: &String| gates.iter().position(|gate| gate == name);
        for (dependent, required) in &requires {
            if let Some(dependent) = index(dependent) {
                setting.on[dependent] = false;
                setting.requires.extend(index(required).map(|required| (dependent, required)));
            }
        }
        Some(server)
    }
}
