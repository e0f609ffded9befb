//! Every object against every release and emulated version.

use super::address;
use super::bulk::{Batch, Memory};
use super::conversion;
use super::submission::{self, Submission};
use crate::engine::cluster::Cluster;
use crate::engine::document::Document;
use crate::scenario::positions::Positions;
use crate::scenario::releases::{Conversion, MatrixCell, MatrixColumn, MatrixPanel, MatrixQuery, MatrixRow};
use crate::scenario::report::Grade;
use crate::scenario::{Scenario, Servers, Setup, markdown};

/// `None` if a release is not loaded.
pub fn panel(
    (servers, memory): (&mut Servers, &mut Memory),
    scenario: &Scenario,
    query: &MatrixQuery,
    documents: &[Document],
    positions: &Positions,
) -> Option<MatrixPanel> {
    let row = |document: &Document| MatrixRow {
        name: submission::label(document),
        api_version: document.root.text_at(&["apiVersion"]).into(),
        cells: Vec::new(),
        conversion: None,
    };
    let mut panel = MatrixPanel { rows: documents.iter().map(row).collect(), ..MatrixPanel::default() };
    let (batch, mut binaries) = (Batch::new(&scenario.manifest, documents, scenario.validation), Vec::new());
    for release in &query.releases {
        let recorded = servers.release(release)?;
        let older = recorded.emulates.iter().rev().filter(|version| **version != recorded.version);
        let versions: Vec<_> =
            [None].into_iter().chain(older.map(|version| Some(version.to_string()))).collect();
        for emulated in versions {
            let mut setup = Setup {
                release: release.clone(),
                components: scenario.components.clone(),
                ..Setup::default()
            };
            setup.flags.set_emulated_version(emulated.as_deref());
            let mut started = servers.start(&setup)?;
            binaries.extend(started.clone().ok().filter(|_| emulated.is_none()));
            let grades = match &mut started {
                Ok(cluster) => batch.create(memory, cluster, None).iter().map(Submission::grade).collect(),
                Err(refusal) => {
                    vec![(Grade::Unknown, format!("The server refuses to start: {refusal}")); documents.len()]
                }
            };
            for (row, (grade, detail)) in panel.rows.iter_mut().zip(grades) {
                row.cells.push(MatrixCell { grade, detail });
            }
            let title = emulated.map_or_else(|| release.clone(), |version| format!("{release} as {version}"));
            panel.columns.push(MatrixColumn { title, setup });
        }
    }
    for (row, document) in panel.rows.iter_mut().zip(documents) {
        row.conversion = offer(&binaries, document, positions);
    }
    panel.markdown = markdown::matrix(&panel);
    Some(panel)
}

/// From the last binary that knows the object's version to the newest, if that one no longer serves it.
fn offer(binaries: &[Cluster], document: &Document, positions: &Positions) -> Option<Conversion> {
    let own = address::declared_kind(&document.root).ok()?;
    let newest = binaries.iter().max_by_key(|cluster| cluster.config().release.version)?;
    let is_served = |cluster: &Cluster| address::Address::of(cluster.config(), &document.root).is_ok();
    // A version that a flag brings back is not gone.
    address::Address::of(newest.config(), &document.root).err().filter(|unsent| unsent.remedy.is_none())?;
    let knowing = binaries.iter().filter(|cluster| cluster.config().release.type_of(&own).is_some());
    let old = knowing.max_by_key(|cluster| (is_served(cluster), cluster.config().release.version))?;
    let target = address::replacement(newest.config(), &own)?;
    let converted = conversion::convert(old.config(), newest, document, &target.group_version).ok()?;
    Some(converted.offer(document, positions))
}
