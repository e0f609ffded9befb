//! `tests/kinds`: generated objects with real servers' answers, in one file for each kind.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use kubecompat_document::JsonMut;
use kubecompat_engine::server::MANAGED_FIELDS;
use kubecompat_meta::Version;
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::compare::Answer;
use super::generate::Case;
use super::{Options, choose, config};
use crate::record::server::Storage;

#[derive(Serialize, Deserialize)]
struct Saved {
    release: Version,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    flags: Vec<String>,
    #[serde(flatten)]
    case: Case,
    answer: Answer,
}

fn directory() -> PathBuf {
    xtask::process::root().join("tests/kinds")
}

/// They would double the size of the files. `tests/scenarios/ownership.yaml` has replies with them.
fn without_managers(mut answer: Answer) -> Answer {
    answer.object.remove(MANAGED_FIELDS);
    answer
}

/// Each with its file and line.
fn read_all() -> Result<Vec<(String, Saved)>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(directory())? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            for (line, number) in fs::read_to_string(&path)?.lines().zip(1..) {
                let place = format!("{}:{number}", path.display());
                all.push((place.clone(), serde_json::from_str(line).context(place)?));
            }
        }
    }
    Ok(all)
}

pub fn extend(release: Version, options: &Options) -> Result<()> {
    let config = config(release, &options.flags)?;
    let mut reached: BTreeSet<String> =
        read_all()?.iter().flat_map(|(_, saved)| choose::branches(&saved.case, &saved.answer)).collect();
    let mut generator = options.generator(&config)?;
    let cases =
        choose::new_cases(&mut generator, &mut Client::of_engine(&config), &mut reached, options.objects)?;

    let storage = Storage::start()?;
    let (mut server, mut count) = (options.real_server(release, &storage)?, 0);
    for case in cases {
        let Some(answer) = server.ask(&case)?.map(without_managers) else { continue };
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(directory().join(format!("{}.jsonl", case.kind)))?;
        writeln!(
            file,
            "{}",
            serde_json::to_string(&Saved { release, flags: options.flags.clone(), case, answer })?
        )?;
        count += 1;
    }
    println!("{release}: {count} objects added");
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::differential::compare::compare;

    #[test]
    fn the_engine_gives_the_saved_answers() {
        let known = fs::read_to_string(directory().join("known-differences.json")).unwrap();
        let mut known: BTreeMap<String, BTreeSet<String>> = serde_json::from_str(&known).unwrap();
        let (mut engines, mut failures) = (BTreeMap::new(), Vec::new());
        for (place, Saved { release, flags, case, answer }) in read_all().unwrap() {
            let start = || Client::of_engine(&config(release, &flags).unwrap());
            let modelled = engines
                .entry((release, flags.clone()))
                .or_insert_with(start)
                .ask(&case)
                .unwrap()
                .map(without_managers)
                .unwrap();
            let short = place.rsplit(['/', '\\']).next().unwrap();
            match (compare(&answer, &modelled), known.values_mut().any(|places| places.remove(short))) {
                (Some(disagreement), false) => {
                    failures.push(format!("{place} on {release}: {}", disagreement.details))
                }
                (None, true) => {
                    failures.push(format!("{place} agrees now; take it off the known differences"))
                }
                _ => {}
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
        assert!(known.values().all(BTreeSet::is_empty), "no such lines: {known:?}");
    }
}
