//! Every object against every release and emulated version.

mod markdown;
mod words;

use kubecompat_document::Document;
use kubecompat_engine::cluster::Cluster;
use kubecompat_engine::gated;
use kubecompat_engine::release::history;
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::Outcome;
use kubecompat_scenario::positions::Positions;
use kubecompat_scenario::releases::{
    Conversion, MatrixCell, MatrixColumn, MatrixPanel, MatrixQuery, MatrixRow, minor,
};
use kubecompat_scenario::{Scenario, Setup, Validation};
use serde_json::Value;

use super::preview;
use crate::run::cache::{Cache, Recall};
use crate::run::submission::{self, Submission};
use crate::run::{address, create_all};
use crate::{Servers, convert, progress};

/// A screenful, which a long table shows while the rest is worked out.
pub const FIRST_ROWS: usize = 10;

/// `None` if a release is not loaded.
#[inline(never)]
pub fn panel(
    (servers, cache): (&mut Servers, &mut Cache),
    scenario: &Scenario,
    query: &MatrixQuery,
    documents: &[Document],
    positions: &Positions,
) -> Option<MatrixPanel> {
    let row = |document: &Document| MatrixRow {
        name: submission::label(document),
        api_version: document.root.text_at(&["apiVersion"]).into(),
        ..MatrixRow::default()
    };
    let mut panel = MatrixPanel { rows: documents.iter().map(row).collect(), ..MatrixPanel::default() };
    let mut binaries = Vec::new();
    let objects: Vec<Value> = documents.iter().map(|document| document.root.to_value()).collect();
    let mut skipped_checks = vec![Vec::<String>::new(); documents.len()];
    for (index, name) in query.releases.iter().enumerate() {
        progress::report(index, query.releases.len());
        panel.previews.extend(servers.release(name)?.caveat());
        for column in columns_of(servers, scenario, name, query.with_emulated)? {
            match servers.start(&column.setup)? {
                Ok(cluster) => {
                    binaries.extend((!column.is_emulated).then(|| cluster.clone()));
                    let recall = Recall::new(cache, &scenario.manifest, None);
                    let submissions =
                        create_all(cluster, documents, (scenario.validation, scenario.stored), Some(recall));
                    for ((row, submission), object) in panel.rows.iter_mut().zip(&submissions).zip(&objects) {
                        row.cells.push(cell(submission, object));
                    }
                    for (skipped, submission) in skipped_checks.iter_mut().zip(&submissions) {
                        let own =
                            submission.accepted().into_iter().flat_map(|exchange| &exchange.log.not_modelled);
                        skipped.extend(
                            own.filter(|check| !skipped.contains(check)).cloned().collect::<Vec<_>>(),
                        );
                    }
                }
                Err(refusal) => {
                    let (outcome, detail) =
                        (Outcome::NotChecked, format!("The server refuses to start: {refusal}"));
                    let cell = MatrixCell { outcome, phrase: outcome.word().into(), detail };
                    panel.rows.iter_mut().for_each(|row| row.cells.push(cell.clone()));
                }
            }
            panel.columns.push(column);
        }
    }
    for ((row, document), skipped) in panel.rows.iter_mut().zip(documents).zip(skipped_checks) {
        row.answer = words::answer(&panel.columns, &row.cells);
        row.lines = words::lines(&panel.columns, &row.cells);
        row.conversion = offer(&binaries, document, positions);
        if !skipped.is_empty() {
            row.answer += "; not fully checked";
            row.caveat = format!("Not checked: {}.", skipped.join("; "));
        }
    }
    panel.groups = groups(&panel.columns);
    panel.markdown = markdown::matrix(&panel);
    Some(panel)
}

/// A binary, and then the older versions that it emulates.
fn columns_of(
    servers: &Servers,
    scenario: &Scenario,
    name: &str,
    with_emulated: bool,
) -> Option<Vec<MatrixColumn>> {
    let release = servers.release(name)?;
    let binary = preview::labelled(name, release);
    let column = |emulated: Option<String>| {
        let mut setup =
            Setup { release: name.into(), components: scenario.components.clone(), ..Setup::default() };
        setup.flags.set_emulated_version(emulated.as_deref());
        setup.flags.set_admission(scenario.flags.has_admission());
        MatrixColumn {
            title: emulated
                .as_ref()
                .map_or_else(|| binary.clone(), |version| format!("{binary} as {version}")),
            is_emulated: emulated.is_some(),
            version: emulated.unwrap_or_else(|| release.version.to_string()),
            is_preview: release.is_preview(),
            is_own_file: name != release.version.to_string(),
            setup,
        }
    };
    let older = release.emulates.iter().rev().filter(|version| with_emulated && **version != release.version);
    Some([None].into_iter().chain(older.map(|version| Some(version.to_string()))).map(column).collect())
}

fn groups(columns: &[MatrixColumn]) -> Vec<(String, usize)> {
    let supported = history::recorded().oldest_supported().map(|oldest| oldest.minor);
    let heading = |column: &MatrixColumn| match column.is_own_file {
        true => "Yours",
        false if minor(&column.version) >= supported => "Supported",
        false => "Older",
    };
    let headings: Vec<&str> = columns.iter().filter(|column| !column.is_emulated).map(heading).collect();
    headings
        .chunk_by(|a, b| a == b)
        .filter_map(|alike| Some((alike.first()?.to_string(), alike.len())))
        .collect()
}

fn cell(submission: &Submission, object: &Value) -> MatrixCell {
    let ((outcome, detail), config) = (submission.outcome(), &*submission.config);
    let Ok(exchange) = &submission.result else {
        return MatrixCell { outcome, phrase: outcome.word().into(), detail };
    };
    let unverified = gated::unverified_in(config, &exchange.gvk, object);
    let mut lost = submission.lost();
    if matches!(outcome, Outcome::Accepted | Outcome::Warned) && lost.is_empty() && !unverified.is_empty() {
        let paths: Vec<Path> = unverified.iter().map(|path| Path::parse(&path.replace("[]", ""))).collect();
        let names = words::names(&paths);
        let doubt = format!("It is not known whether a gate guards {names}. {detail}");
        return MatrixCell {
            outcome: Outcome::NotChecked,
            phrase: format!("{names} unverified"),
            detail: doubt.trim_end().into(),
        };
    }
    // Only Strict refuses an object for what it would lose, and does so with 400.
    if outcome == Outcome::Refused
        && !(exchange.response.status == 400 && submission.validation == Validation::Strict)
    {
        lost.clear();
    }
    if outcome == Outcome::Refused && submission.accepted().is_some() && !submission.is_restored {
        return MatrixCell { outcome, phrase: "Pods refused".into(), detail };
    }
    MatrixCell { outcome, phrase: words::phrase(outcome, &lost, submission.is_deprecated()), detail }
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
    let converted = convert::convert(old.config(), newest, document, &target.group_version).ok()?;
    Some(converted.offer(document, positions))
}
