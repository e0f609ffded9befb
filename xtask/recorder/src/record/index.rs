//! The files that span all releases.

use anyhow::Result;
use kubecompat_engine::release::format::ReleaseFile;
use kubecompat_engine::release::history::{History, Served};
use kubecompat_scenario::{ReleaseEntry, ReleaseIndex};

use super::timeline::timeline;
use super::{Output, releases_in};

pub(super) fn write_all(output: &Output) -> Result<()> {
    let releases = releases_in(&output.folder)?;
    output.write("index.json", &serde_json::to_value(index(&releases))?)?;
    output.write("history.json", &serde_json::to_value(history(&releases))?)?;
    output.write("timeline.json", &serde_json::to_value(timeline(&releases)?)?)
}

fn index(releases: &[ReleaseFile]) -> ReleaseIndex {
    let entry = |release: &ReleaseFile| ReleaseEntry {
        version: release.version.to_string(),
        emulates: release.emulates.iter().rev().map(ToString::to_string).collect(),
        preview: release.derived_from.is_some(),
    };
    ReleaseIndex { releases: releases.iter().rev().map(entry).collect() }
}

/// `releases` are oldest first.
fn history(releases: &[ReleaseFile]) -> History {
    let mut history =
        History { releases: releases.iter().map(|release| release.version).collect(), ..History::default() };
    for release in releases {
        for (name, _) in
            release.gates.iter().filter(|(_, specs)| specs.last().is_some_and(|spec| spec.default))
        {
            history.gates_on.entry(name.clone()).or_insert(release.version);
        }
        for api in &release.apis {
            for resource in api
                .resources
                .iter()
                .filter(|resource| resource.subresource().is_none() && resource.removed.is_none())
            {
                let kinds = history.kinds.entry(api.group_version.clone()).or_default();
                kinds
                    .entry(resource.listing.kind.clone())
                    .or_insert(Served(release.version, release.version))
                    .1 = release.version;
            }
        }
    }
    history
}
