//! What changes for an object from one stage of a plan to the next.

use std::collections::BTreeSet;

use kubecompat_engine::gated;
use kubecompat_meta::Path;
use kubecompat_scenario::diagnostic::{Code, Outcome};
use kubecompat_scenario::releases::PlanFinding;

use crate::diagnose::{changes, wording};
use crate::run::address::declared_kind;
use crate::run::submission::{self, Remark, Submission};
use crate::run::{Effect, storage};

pub fn finding(topic: &str, outcome: Outcome, message: String) -> PlanFinding {
    PlanFinding { topic: topic.into(), outcome, message }
}

/// What a server does with a new object.
#[derive(Clone, Default)]
pub struct Standing {
    label: String,
    api_version: String,
    /// Unless it is accepted.
    failure: Option<(Outcome, String)>,
    /// The paths that do not reach storage, each with the reason.
    dropped: Vec<(String, String)>,
    /// The paths that a gate may guard.
    unverified: Vec<String>,
    warnings: BTreeSet<String>,
    stored_as: Option<String>,
    /// The API versions that serve its kind.
    versions: Vec<String>,
}

impl Standing {
    pub fn of(submission: &Submission) -> Self {
        let (config, root) = (&submission.config, &submission.manifest.root);
        let gvk = declared_kind(root).ok();
        let mut standing = Self {
            label: submission::label(submission.manifest),
            api_version: root.text_at(&["apiVersion"]).into(),
            // That a stored object cannot be updated is found by the migration at each stage.
            failure: Some(submission.outcome()).filter(|(outcome, _)| {
                !(outcome.is_accepted() || submission.is_restored && submission.accepted().is_some())
            }),
            stored_as: gvk.as_ref().and_then(|gvk| storage::storage_version(config, gvk)),
            versions: gvk
                .iter()
                .flat_map(|gvk| wording::served_versions(config, gvk))
                .map(|(version, _)| version.to_string())
                .collect(),
            ..Self::default()
        };
        if let Some(exchange) = submission.accepted() {
            let unknown =
                exchange.log.strict_errors.iter().filter(|strict_error| strict_error.unknown_in.is_some());
            standing.dropped.extend(
                unknown.map(|strict_error| {
                    (strict_error.path.to_string(), "this binary does not know it".into())
                }),
            );
            for change in &exchange.changes {
                let why = changes::explain(config, &change.reason).0;
                let why = why.split_once(": ").map_or(why.as_str(), |(_, gates)| gates);
                standing.dropped.extend(change.losses(root).map(|(path, _)| (path.to_string(), why.into())));
            }
            standing.unverified =
                gated::unverified_in(config, &exchange.gvk, &root.to_value()).into_iter().cloned().collect();
            let is_strict_error = |warning: &String| {
                exchange.log.strict_errors.iter().any(|strict_error| strict_error.message() == *warning)
            };
            standing.warnings.extend(
                exchange.response.warnings.iter().filter(|warning| !is_strict_error(warning)).cloned(),
            );
            let remarks = submission.remarks.iter().filter_map(Remark::problem);
            let doubt = remarks.clone().find(|own| own.code == Code::NotModelled);
            standing.failure =
                standing.failure.or_else(|| doubt.map(|own| (Outcome::NotChecked, own.message.clone())));
            standing.warnings.extend(
                remarks.filter(|own| own.code == Code::RemovedApiInUse).map(|own| own.message.clone()),
            );
        }
        standing
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.failure, Some((Outcome::NotChecked, _))) || !self.unverified.is_empty()
    }

    /// `before` is `None` at the first stage, where only what is already wrong is news.
    pub fn news(&self, before: Option<&Self>) -> Vec<PlanFinding> {
        let (fine, mut found) = (Self::default(), Vec::new());
        let (is_first, before) = (before.is_none(), before.unwrap_or(&fine));
        let mut add = |topics: [&str; 2], outcome, message: &str| {
            let [at_first, later] = topics;
            found.push(finding(
                if is_first { at_first } else { later },
                outcome,
                format!("{}: {message}", self.label),
            ));
        };
        let outcomes = [before, self].map(|standing| standing.failure.as_ref().map(|(outcome, _)| *outcome));
        match (outcomes, &self.failure) {
            ([old, new], _) if old == new => {}
            (_, Some((Outcome::NotServed, why))) => {
                add(["Not served", "No longer served"], Outcome::NotServed, why)
            }
            (_, Some((Outcome::NotChecked, why))) => add(["Not checked"; 2], Outcome::NotChecked, why),
            (_, Some((outcome, why))) => add(["Refused", "Now refused"], *outcome, why),
            ([Some(Outcome::NotServed), _], None) => {
                add([PlanFinding::NOW_SERVED; 2], Outcome::Accepted, "its API version is served.")
            }
            (_, None) => add(["Now accepted"; 2], Outcome::Accepted, "the server accepts it."),
        }
        let drops = |standing: &Self, path: &String| standing.dropped.iter().any(|(other, _)| other == path);
        for (path, why) in self.dropped.iter().filter(|(path, _)| !drops(before, path)) {
            add(["Dropped", "Now dropped"], Outcome::Dropped, &format!("a new object loses {path}: {why}."));
        }
        for path in self.unverified.iter().filter(|path| !before.unverified.contains(path)) {
            add(
                ["Not checked"; 2],
                Outcome::NotChecked,
                &format!("it is not known whether a gate guards {path}."),
            );
        }
        let is_kept = |path: &String| {
            let names =
                |path: &str| Path::parse(&path.replace("[]", "")).fields().collect::<Vec<_>>().join(".");
            !drops(self, path) && self.unverified.iter().all(|doubted| names(doubted) != names(path))
        };
        for (path, _) in before.dropped.iter().filter(|(path, _)| self.failure.is_none() && is_kept(path)) {
            add(
                ["Comes alive"; 2],
                Outcome::Warned,
                &format!("{path} was dropped, and takes effect at the next apply."),
            );
        }
        // What serves in place of a removed version changes from stage to stage, and is no news.
        let gist = |warning: &str| warning.split(" is not served").next().map(String::from);
        for warning in
            self.warnings.iter().filter(|own| before.warnings.iter().all(|old| gist(old) != gist(own)))
        {
            add(["Warning", "New warning"], Outcome::Warned, warning);
        }
        let is_new = |version: &&String| {
            !is_first && **version != self.api_version && !before.versions.contains(version)
        };
        for version in self.versions.iter().filter(is_new) {
            add(
                [PlanFinding::NOW_SERVED; 2],
                Outcome::Accepted,
                &format!("it can be read and written as {version}."),
            );
        }
        if let (Some(old), Some(new)) = (&before.stored_as, &self.stored_as)
            && old != new
        {
            add(
                [PlanFinding::STORAGE_VERSION; 2],
                Outcome::Warned,
                &format!("a write now stores it as {new}, and no longer as {old}."),
            );
        }
        found
    }
}

/// What stored objects lose to a restart.
pub fn losses(topic: &str, done: &[(Submission, Effect)]) -> Vec<PlanFinding> {
    let mut found = Vec::new();
    for (submission, effect) in done {
        let mut add = |outcome, message: &str| {
            found.push(finding(
                topic,
                outcome,
                format!("{}: {message}", submission::label(submission.manifest)),
            ));
        };
        match effect {
            Effect::Failed => {
                let (outcome, why) = submission.outcome();
                let remarks = submission.remarks.iter().map(Remark::message);
                let why = Some(why.as_str())
                    .filter(|_| submission.result.is_err() || submission.remarks.is_empty());
                add(outcome, &why.into_iter().chain(remarks).collect::<Vec<_>>().join(" "));
            }
            Effect::Read => {
                let hidden = submission
                    .remarks
                    .iter()
                    .filter_map(Remark::problem)
                    .filter(|problem| problem.code == Code::HiddenField);
                hidden.for_each(|problem| add(Outcome::Dropped, &problem.message));
            }
            _ => {}
        }
    }
    found
}

/// The stored objects that a server reads and refuses to take back. Each is reported once, and added to `known`.
pub fn unwritable(
    topic: &str,
    migrated: &[(Submission, Effect)],
    known: &mut BTreeSet<usize>,
) -> Vec<PlanFinding> {
    let is_refused = |submission: &Submission| {
        submission.result.as_ref().is_ok_and(|put| put.method == "PUT" && put.response.status == 422)
    };
    let stuck = migrated
        .iter()
        .enumerate()
        .filter(|(index, (submission, _))| is_refused(submission) && known.insert(*index));
    let report = |(_, (submission, _)): (usize, &(Submission, Effect))| {
        let message = format!(
            "{}: it is stored, and can no longer be updated: {}",
            submission::label(submission.manifest),
            submission.outcome().1
        );
        finding(topic, Outcome::Refused, message)
    };
    stuck.map(report).collect()
}
