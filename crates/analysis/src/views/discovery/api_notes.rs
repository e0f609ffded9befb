//! What Discovery says above and below its table: what the flags change, and what the binary no longer has.

use kubecompat_engine::config::Config;
use kubecompat_engine::release::history;
use kubecompat_meta::Gvk;
use kubecompat_scenario::diagnostic::Remedy;
use kubecompat_scenario::report::{ApiNote, GroupRow, Mark, ResourceRow, VersionRow};

use crate::run::address::replacement;

pub fn changes(plain: &[GroupRow], running: &[GroupRow]) -> Vec<ApiNote> {
    fn rows(groups: &[GroupRow]) -> impl Iterator<Item = (&VersionRow, &ResourceRow)> {
        let versions = groups.iter().flat_map(|group| &group.versions);
        versions.flat_map(|version| version.resources.iter().map(move |resource| (version, resource)))
    }
    let mut notes = Vec::new();
    for now @ (version, row) in rows(running) {
        let before =
            rows(plain).find(|(own, other)| own.api_version == version.api_version && other.name == row.name);
        if let Some((mark, text)) = before.and_then(|before| change(before, now)) {
            add(&mut notes, (mark, &version.api_version, &row.kind), text, row.remedy.clone());
        }
    }
    notes
}

fn change(
    (plain_version, plain): (&VersionRow, &ResourceRow),
    (version, row): (&VersionRow, &ResourceRow),
) -> Option<(Mark, String)> {
    match (&plain.not_served, &row.not_served) {
        (Some(_), Some(_)) => None,
        (None, Some(why)) => Some((Mark::Removed, format!("Not served: {why}"))),
        (Some(why), None) => Some((Mark::Added, format!("Served. Without the flags: {why}"))),
        (None, None) => {
            let stored =
                row.stored_as.as_ref().zip(plain.stored_as.as_ref()).filter(|(now, plain)| now != plain);
            let is_warned = row.deprecation.is_some();
            let parts = [
                stored.map(|(now, plain)| format!("Stored as {now}, and not as {plain}")),
                (version.preferred && !plain_version.preferred).then(|| "The preferred version".into()),
                (plain.deprecation.is_some() && !is_warned).then(|| "Not deprecated yet".into()),
                (row.subresources != plain.subresources).then(|| "Other subresources".into()),
            ];
            let parts: Vec<String> = parts.into_iter().flatten().collect();
            (!parts.is_empty()).then(|| (Mark::Same, parts.join(". ")))
        }
    }
}

pub fn removed(config: &Config) -> Vec<ApiNote> {
    let mut notes = Vec::new();
    for (version, kinds) in &history::recorded().kinds {
        for (kind, served) in kinds.iter().filter(|(_, served)| served.1 < config.release.version) {
            if config.resources(version).all(|(resource, _)| resource.listing.kind != *kind) {
                let text =
                    format!("Last served by {}; {}", served.1, instead(config, &version.with_kind(kind)));
                add(&mut notes, (Mark::Removed, &version.to_string(), kind), text, None);
            }
        }
    }
    notes
}

pub fn instead(config: &Config, gvk: &Gvk) -> String {
    replacement(config, gvk)
        .map_or("no other version of it is served".into(), |other| format!("use {}", other.group_version))
}

fn add(
    notes: &mut Vec<ApiNote>,
    (mark, api_version, kind): (Mark, &str, &str),
    text: String,
    remedy: Option<Remedy>,
) {
    match notes
        .iter_mut()
        .find(|note| note.api_version == api_version && note.text == text && note.remedy == remedy)
    {
        Some(note) => note.kinds.push(kind.into()),
        None => notes.push(ApiNote {
            mark,
            api_version: api_version.into(),
            kinds: vec![kind.into()],
            text,
            remedy,
        }),
    }
}
