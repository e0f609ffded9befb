//! Starts servers from the loaded releases, with the user's schemas installed.

use std::collections::BTreeMap;
use std::sync::Arc;

use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::config::{Config, StartError};
use kubecompat_engine::release::{Release, ReleaseError};
use kubecompat_scenario::Setup;
use kubecompat_scenario::schemas::{SchemaFile, SchemasReport};

use crate::schemas::{Installation, Library, files_report};

/// Enough for every release at every emulated version.
const REMEMBERED_STARTS: usize = 40;

#[derive(Default)]
pub struct Servers {
    releases: BTreeMap<String, Arc<Release>>,
    library: Library,
    /// The last starts, since most questions differ only in the manifest.
    started: Vec<Start>,
}

struct Start {
    setup: Setup,
    outcome: Result<Installation, StartError>,
    /// Made when it is first asked for.
    report: Option<SchemasReport>,
}

impl Servers {
    pub fn load_release(&mut self, json: &str) -> Result<(), ReleaseError> {
        let release = Release::parse(json)?;
        let name = release.version.to_string();
        self.started.retain(|start| start.setup.release != name);
        self.releases.insert(name, Arc::new(release));
        Ok(())
    }

    pub fn release(&self, name: &str) -> Option<&Arc<Release>> {
        let loaded = || self.library.releases().rfind(|(own, _)| *own == name).map(|(_, release)| release);
        self.releases.get(name).or_else(loaded)
    }

    /// The files that later starts install.
    pub fn use_schemas(&mut self, files: &[SchemaFile]) {
        if !self.library.files.iter().map(|file| &file.source).eq(files) {
            self.library = self.library.updated(files);
            self.started.clear();
        }
    }

    /// The index of a start in `started`.
    fn find_or_start(&mut self, setup: &Setup) -> Option<usize> {
        if let Some(known) = self.started.iter().position(|start| start.setup == *setup) {
            return Some(known);
        }
        let config = Config::start(Arc::clone(self.release(&setup.release)?), &setup.flags.0);
        let outcome =
            config.map(|config| Installation::new(&self.library, Arc::new(config), &setup.components));
        self.started.truncate(REMEMBERED_STARTS - 1);
        self.started.insert(0, Start { setup: setup.clone(), outcome, report: None });
        Some(0)
    }

    /// A cluster that stores nothing but the CRDs, or the server's refusal.
    /// `None` if the release is not loaded.
    pub fn start(&mut self, setup: &Setup) -> Option<Result<Cluster, StartError>> {
        let index = self.find_or_start(setup)?;
        Some(
            self.started
                .get(index)?
                .outcome
                .as_ref()
                .map(|installed| installed.cluster.clone())
                .map_err(StartError::clone),
        )
    }

    /// Another server on the same storage. After a refusal the cluster is as it was.
    pub fn restart(&mut self, cluster: &mut Cluster, setup: &Setup) -> Option<Result<(), StartError>> {
        Some(self.start(setup)?.map(|fresh| cluster.restart_as(&fresh)))
    }

    pub fn schemas_report(&mut self, setup: &Setup) -> SchemasReport {
        match self.find_or_start(setup).and_then(|index| self.started.get_mut(index)) {
            Some(Start { outcome: Ok(installed), report, .. }) => {
                report.get_or_insert_with(|| installed.report(&self.library, &setup.components, true)).clone()
            }
            _ => files_report(&self.library),
        }
    }

    /// As `schemas_report`, without samples and costs.
    pub fn schemas_findings(&mut self, setup: &Setup) -> SchemasReport {
        match self.find_or_start(setup).and_then(|index| self.started.get(index)) {
            Some(Start { outcome: Ok(installed), .. }) => {
                installed.report(&self.library, &setup.components, false)
            }
            _ => files_report(&self.library),
        }
    }

    /// The report, with a revision for each CRD of the first `old_files` files that the rest lack.
    pub fn lint(&mut self, setup: &Setup, old_files: usize) -> SchemasReport {
        let mut report = self.schemas_findings(setup);
        let gone = self.library.served().filter(|source| source.place.file < old_files);
        report.revisions.extend(gone.map(|source| crate::lint::removal(&self.library, source)));
        report
    }
}
