//! The standing of a field, a kind or an API version in each release of the timeline.

use kubecompat_meta::{GroupVersion, Gvk, Version};
use kubecompat_scenario::strip::State;

use super::{Kind, Standing, Timeline};

impl Timeline {
    /// `path` is dotted, and empty for the kind itself. `None` if no release has the field.
    pub fn of_field(&self, gvk: &Gvk, path: &str) -> Option<Vec<Standing>> {
        let kind = self.kinds.get(&gvk.title())?;
        let names: Vec<&str> = path.split_terminator('.').collect();
        let paths = self.unrolled(kind, &names);
        let guards: Vec<_> = paths.iter().map(|path| self.guards.get(*kind.guards.get(path)?)).collect();
        let standing = |release: Version| {
            let serving = kind.serving.at(release)?;
            self.holder(kind, &names, release)?;
            if names.is_empty() {
                return Some(serving.clone());
            }
            let mut own_first = guards.iter().rev().map(|guard| guard.and_then(|guard| guard.at(release)));
            let own = own_first.next().flatten();
            let inherited = own_first.flatten().filter(|above| above.state != State::SomeValues);
            let guard = own.into_iter().chain(inherited).min_by_key(|guard| precedence(guard.state));
            Some(match guard {
                Some(guard) if guard.state == State::Inert => guard.clone(),
                _ if self.is_new_in_preview(kind, &names, release) => State::Unverified.into(),
                _ if [own, guard].iter().flatten().any(|guard| guard.state == State::Unverified) => {
                    State::Unverified.into()
                }
                _ if serving.state != State::Served => serving.clone(),
                Some(guard) => guard.clone(),
                None => State::Active.into(),
            })
        };
        with_absences(self.releases.iter().map(|release| standing(*release)).collect())
    }

    /// An API version stands as well as the best of its kinds.
    pub fn of_api(&self, api: &GroupVersion) -> Option<Vec<Standing>> {
        let prefix = format!("{api} ");
        let kinds = self.kinds.range(prefix.clone()..).take_while(|(title, _)| title.starts_with(&prefix));
        let best = |release: &Version| {
            let standings = kinds.clone().filter_map(|(_, kind)| kind.serving.at(*release));
            let rank =
                |state| [State::Served, State::Deprecated, State::Off].iter().position(|own| *own == state);
            standings.min_by_key(|standing| (rank(standing.state), standing.gates.len())).cloned()
        };
        with_absences(self.releases.iter().map(best).collect())
    }

    /// The name of the struct at a path, which is empty for any other value.
    fn holder<'a>(&'a self, kind: &'a Kind, names: &[&str], release: Version) -> Option<&'a String> {
        names
            .iter()
            .try_fold(kind.root.at(release)?, |owner, name| self.structs.get(owner)?.get(*name)?.at(release))
    }

    fn is_new_in_preview(&self, kind: &Kind, names: &[&str], release: Version) -> bool {
        let before = self.releases.iter().rfind(|other| **other < release);
        self.previews.contains(&release)
            && before.is_none_or(|before| self.holder(kind, names, *before).is_none())
    }

    /// The paths of a field's ancestors and then its own. Gates are measured only at the top of a type that holds
    /// itself, as a CRD's schema does, so a path starts afresh where it comes to such a type again.
    fn unrolled(&self, kind: &Kind, names: &[&str]) -> Vec<String> {
        let newest = self.releases.iter().rfind(|release| self.holder(kind, names, **release).is_some());
        let mut trail: Vec<(String, Option<&String>)> = Vec::new();
        for (depth, name) in names.iter().enumerate() {
            if let Some(((_, last), above)) = trail.split_last()
                && let Some(first) = above.iter().position(|(_, holder)| holder == last)
            {
                trail.truncate(first + 1);
            }
            let path =
                trail.last().map_or_else(|| name.to_string(), |(parent, _)| format!("{parent}.{name}"));
            trail.push((path, newest.and_then(|release| self.holder(kind, names.get(..=depth)?, *release))));
        }
        trail.into_iter().map(|(path, _)| path).collect()
    }
}

/// A field is no further along than any that holds it. Less comes first.
fn precedence(state: State) -> u8 {
    match state {
        State::Inert => 0,
        State::GateDeprecated => 1,
        State::SomeValues => 2,
        State::On => 3,
        State::Locked => 4,
        _ => 5,
    }
}

/// What is absent is unknown until it first appears, and gone afterwards.
fn with_absences(standings: Vec<Option<Standing>>) -> Option<Vec<Standing>> {
    let first = standings.iter().position(Option::is_some)?;
    let absent = |index| if index < first { State::Unknown } else { State::Gone };
    let filled =
        standings.into_iter().enumerate().map(|(index, own)| own.unwrap_or_else(|| absent(index).into()));
    Some(filled.collect())
}
