//! Changes to the server that the controls show.

use std::rc::Rc;

use kubecompat_scenario::diagnostic::Remedy;
use kubecompat_scenario::question::{PanelQuery, Question};
use kubecompat_scenario::releases::minor;
use kubecompat_scenario::steps::Step;
use kubecompat_scenario::{Setup, offered};

use super::{Notice, State};

pub const FIRST_WITH_MIN_COMPATIBILITY: &str = "1.35";

impl State {
    pub(super) fn edit_setup(&mut self, change: &dyn Fn(&mut Setup)) {
        let mut setup = self.setup();
        change(&mut setup);
        self.untried.clear();
        let step = self.step;
        self.edit().set_setup_at(step, setup);
        self.notices.retain(|notice| !matches!(notice, Notice::ReleaseUnknown(_)));
    }

    /// Takes the place of the first server or of the running one, flags and all.
    pub(super) fn replace_setup(&mut self, setup: Setup, is_first: bool) {
        let step = self.step;
        self.replace_with("Your flags were cleared.", &|scenario| {
            if is_first {
                scenario.set_setup(setup.clone())
            } else {
                scenario.set_setup_at(step, setup.clone())
            }
        });
    }

    /// Gives up an emulated version that the new binary would refuse to start with.
    pub(super) fn pick_release(&mut self, version: String) {
        let emulates = self.release(&version).map(|release| release.emulates.clone()).unwrap_or_default();
        self.edit_setup(&|setup| {
            setup.release = version.clone();
            if !emulates.iter().any(|older| Some(older.as_str()) == setup.flags.emulated_version()) {
                setup.flags.set_emulated_version(None);
            }
        });
        self.fit_min_compatibility();
    }

    pub(super) fn emulate(&mut self, version: Option<&str>) {
        self.edit_setup(&|setup| setup.flags.set_emulated_version(version));
        self.fit_min_compatibility();
    }

    /// The values that `--min-compatibility-version` may take, newest first.
    pub fn compatible_versions(&self, setup: &Setup) -> Vec<String> {
        let Some(release) = self.release(&setup.release) else { return Vec::new() };
        // A release file is named by its full version.
        let own = minor(&release.version).map(|minor| format!("1.{minor}"));
        let emulated = minor(setup.flags.emulated_version().unwrap_or(&release.version));
        own.into_iter().chain(release.emulates.clone()).filter(|version| minor(version) <= emulated).collect()
    }

    /// Gives up a minimum compatibility version that the server would refuse to start with.
    fn fit_min_compatibility(&mut self) {
        let setup = self.setup();
        let has_flag = minor(&setup.release) >= minor(FIRST_WITH_MIN_COMPATIBILITY);
        let fits =
            |chosen| has_flag && self.compatible_versions(&setup).iter().any(|version| version == chosen);
        if !setup.flags.min_compatibility_version().is_none_or(fits) {
            self.edit_setup(&|setup| setup.flags.set_min_compatibility_version(None));
        }
    }

    pub(super) fn apply_remedy(&mut self, remedy: &Remedy) {
        match remedy.file {
            Some(file) => self.rewrite_file(file, &remedy.edits),
            None if remedy.forces => self.force_conflicts(),
            None if !remedy.edits.is_empty() => self.rewrite(remedy.edits.clone()),
            None => {
                self.stay_on_object();
                self.edit_setup(&|setup| setup.apply(remedy));
            }
        }
    }

    /// Keeps the release if it can emulate what the flags ask for, and lines up the others.
    pub(super) fn seek_release(&mut self) {
        let scenario = Rc::make_mut(&mut self.workspace.scenario);
        let mut candidates: Vec<String> =
            offered::candidates(&scenario.flags).into_iter().map(String::from).collect();
        let is_recorded = offered::recorded().any(|release| release.version == scenario.release);
        if is_recorded && !candidates.contains(&scenario.release) {
            scenario.release = candidates.first().cloned().unwrap_or_default();
        }
        candidates.retain(|version| *version != scenario.release);
        // If none starts, the first one's refusal is the one to show.
        if !candidates.is_empty() {
            candidates.push(scenario.release.clone());
        }
        candidates.reverse();
        self.untried = candidates;
    }

    /// Whether the answer is set aside, because another release may start where this one did not.
    pub(super) fn tries_next_release(&mut self, question: &Question, is_refused: bool) -> bool {
        if self.untried.is_empty() || question.scenario.setup() != self.workspace.scenario.setup() {
            return false;
        }
        let Some(next) = self.untried.pop().filter(|_| is_refused) else {
            self.untried.clear();
            return false;
        };
        Rc::make_mut(&mut self.workspace.scenario).release = next;
        if let Some(embed) = &mut self.embed {
            Rc::make_mut(&mut embed.start).release = self.workspace.scenario.release.clone();
        }
        self.navigations = self.navigations.wrapping_add(1);
        true
    }

    /// A link or an old draft may name a release that this site lacks, and a release file may be removed.
    pub(super) fn replace_unknown_release(&mut self, question: &Question) {
        let Some(newest) =
            self.releases.iter().find(|release| !release.preview).filter(|_| *question == self.question())
        else {
            return;
        };
        let had_files = !std::mem::take(&mut Rc::make_mut(&mut self.results.schemas).releases).is_empty();
        // These list every release that was known, so it may be enough to ask again without the files.
        if had_files && matches!(question.panel, PanelQuery::Matrix(_) | PanelQuery::Plan(_)) {
            return;
        }
        let recorded = self.releases_to_fetch(question);
        let Some(unknown) = question.releases().into_iter().find(|release| !recorded.contains(release))
        else {
            return;
        };
        let scenario = Rc::make_mut(&mut self.workspace.scenario);
        let restarts = scenario.steps.iter_mut().filter_map(|step| match step {
            Step::Restart(setup) => Some(setup),
            _ => None,
        });
        let releases = restarts
            .chain(&mut scenario.pinned)
            .map(|setup| &mut setup.release)
            .chain([&mut scenario.release]);
        releases.filter(|release| **release == unknown).for_each(|release| *release = newest.version.clone());
        self.navigations = self.navigations.wrapping_add(1);
        self.notify(Notice::ReleaseUnknown(unknown));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{self, link};
    use crate::model::{Action, StepAction};
    use kubecompat_scenario::ReleaseEntry;
    use kubecompat_scenario::report::Report;

    fn after(actions: impl IntoIterator<Item = Action>) -> State {
        let entry = |version: &str, emulates: &[&str]| ReleaseEntry {
            version: version.to_owned(),
            emulates: emulates.iter().map(ToString::to_string).collect(),
            preview: false,
        };
        let releases = vec![entry("1.34", &["1.33", "1.32"]), entry("1.33", &["1.32"]), entry("1.24", &[])];
        let start = [Action::ReceiveReleases(releases), link("v=1&release=1.34&emulate=1.32")];
        testing::after(start.into_iter().chain(actions))
    }

    /// The releases that the page asks, if only `starting` starts.
    fn asked(fragment: &str, starting: &str) -> Vec<String> {
        let mut state = testing::after([link(fragment)]);
        let mut asked = Vec::new();
        while !state.is_answered() {
            asked.push(state.workspace.scenario.release.clone());
            let mut report = Report::default();
            report.server.refusal = (state.workspace.scenario.release != starting).then(String::new);
            state.apply(Action::ReceiveAnswer(Rc::new(state.question()), Some(Box::new(report))));
        }
        asked
    }

    #[test]
    fn a_link_without_a_release_gets_the_newest_that_starts() {
        assert_eq!(asked("v=1&emulate=1.32", "1.35"), ["1.35"]);
        assert_eq!(asked("v=1&emulate=1.31", "1.33"), ["1.34", "1.33"]);
        assert_eq!(asked("v=1&emulate=1.31", "none"), ["1.34", "1.33", "1.32", "1.31", "1.34"]);
        assert_eq!(asked("v=1&release=1.36&emulate=1.31", "1.34"), ["1.36"]);
    }

    #[test]
    fn an_emulated_version_stays_only_with_a_binary_that_takes_it() {
        let flags_on = |release: &str| {
            after([Action::PickRelease(release.to_owned())]).workspace.scenario.flags.0.clone()
        };
        assert_eq!(flags_on("1.33"), ["--emulated-version=1.32"]);
        assert!(flags_on("1.24").is_empty());
    }

    #[test]
    fn an_unknown_release_gives_way_to_the_newest_and_says_so() {
        let mut state = after([link("v=1&release=../x")]);
        state.apply(Action::ReceiveAnswer(Rc::new(state.question()), None));
        assert_eq!(state.workspace.scenario.release, "1.34");
        assert_eq!(state.notices, [Notice::ReleaseUnknown("../x".to_owned())]);
    }

    #[test]
    fn an_unknown_release_of_a_later_step_leaves_the_first_server_alone() {
        let restart = Step::Restart(Setup { release: "v1.35.0".into(), ..Setup::default() });
        let mut state = after([Action::PickRelease("1.24".into()), Action::Steps(StepAction::Add(restart))]);
        state.apply(Action::ReceiveAnswer(Rc::new(state.question()), None));
        assert_eq!(state.question().releases(), ["1.24", "1.34"]);
    }

    #[test]
    fn a_remedy_adds_to_the_flags() {
        let remedy = Remedy {
            label: String::new(),
            gates: vec!["A".to_owned()],
            runtime_config: vec!["b/v1".to_owned()],
            switch: None,
            ..Remedy::default()
        };
        assert_eq!(
            after([Action::ApplyRemedy(remedy)]).workspace.scenario.flags.0,
            ["--emulated-version=1.32", "--feature-gates=A=true", "--runtime-config=b/v1=true"]
        );
    }
}
