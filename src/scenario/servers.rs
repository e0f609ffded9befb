//! Starts servers from the loaded releases, with the user's schemas installed.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Setup;
use super::schemas::{SchemaFile, SchemasReport};
use crate::engine::cluster::Cluster;
use crate::engine::config::Config;
use crate::engine::release::Release;

/// Enough for every release at every emulated version.
const REMEMBERED_STARTS: usize = 40;

#[derive(Default)]
pub struct Servers {
    releases: BTreeMap<String, Rc<Release>>,
    files: Vec<SchemaFile>,
    /// The last starts, since most questions differ only in the manifest.
    started: Vec<(Setup, Result<Cluster, String>)>,
}

impl Servers {
    pub fn load_release(&mut self, json: &str) -> Result<(), String> {
        let release = Release::parse(json)?;
        let name = release.version.to_string();
        self.started.retain(|(setup, _)| setup.release != name);
        self.releases.insert(name, Rc::new(release));
        Ok(())
    }

    pub fn release(&self, name: &str) -> Option<&Rc<Release>> {
        self.releases.get(name)
    }

    /// The files that later starts install.
    pub fn use_schemas(&mut self, files: &[SchemaFile]) {
        if self.files != files {
            self.files = files.to_vec();
            self.started.clear();
        }
    }

    /// A cluster that stores nothing but the definitions, or the server's refusal.
    /// `None` if the release is not loaded.
    pub fn start(&mut self, setup: &Setup) -> Option<Result<Cluster, String>> {
        if let Some((_, outcome)) = self.started.iter().find(|(known, _)| known == setup) {
            return Some(outcome.clone());
        }
        let config = Config::start(Rc::clone(self.release(&setup.release)?), &setup.flags.0);
        let outcome = config.map(|config| Cluster::new(Rc::new(config)));
        self.started.truncate(REMEMBERED_STARTS - 1);
        self.started.insert(0, (setup.clone(), outcome.clone()));
        Some(outcome)
    }

    /// Another server on the same storage. After a refusal the cluster is as it was.
    pub fn restart(&mut self, cluster: &mut Cluster, setup: &Setup) -> Option<Result<(), String>> {
        Some(self.start(setup)?.map(|fresh| cluster.restart(Rc::clone(fresh.config()))))
    }

    pub fn schemas_report(&mut self, _setup: &Setup) -> SchemasReport {
        SchemasReport::default()
    }
}
